"""Building a .hopkit file from a table that is larger than memory.

DuckDB numbers the nodes and sorts the rows, on disk if need be. An undirected row is sorted once
from each end, so that the slots come out in the order in which the file holds them.
"""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from hopkit.arrays import offsets
from hopkit.engine.config import n_threads
from hopkit.engine.progress import progress_bar
from hopkit.errors import HopkitError, check_choice
from hopkit.graph.build import DUPLICATES, count_name, merge_rows
from hopkit.graph.ids import MAX_NODES
from hopkit.graph.saving import graph_facts
from hopkit.io.blocks import edge_blocks
from hopkit.io.staging import Staged, stage
from hopkit.store.atomic import PathLike, writing
from hopkit.store.container import Spool, write_container
from hopkit.store.tables import TableWriter, table_parts

# Of the memory limit:
ENGINE_SHARE, TEXT_SHARE, ROW_SHARE = 0.55, 1 / 80, 1 / 1500
BYTES_PER_NODE = 24
LARGEST_BLOCK = 1 << 25


def stream_graph(
    path: PathLike,
    output: PathLike,
    limit: int,
    *,
    directed: bool | None,
    bipartite: bool | None,
    duplicates: str,
    format: str | None,
    encoding: str | None,
    header: bool | None,
    picks: tuple[Any, ...],
) -> None:
    import duckdb

    check_choice("duplicates rule", duplicates, DUPLICATES)
    n_bytes = min(int(limit * TEXT_SHARE), LARGEST_BLOCK)
    blocks = partial(edge_blocks, path, format, encoding, header, picks, n_bytes)
    with writing(output), ExitStack() as stack:
        folder = Path(
            stack.enter_context(
                tempfile.TemporaryDirectory(".part", ".hopkit-", Path(output).expanduser().parent)
            )
        )
        staged = stage(blocks, picks, folder)
        settings: dict[str, Any] = {
            "memory_limit": f"{int(limit * ENGINE_SHARE)}B",
            "temp_directory": str(folder / "spill"),
        }
        settings |= {
            "threads": max(1, min(n_threads(), limit >> 28)),
            "autoinstall_known_extensions": False,
        }
        engine = stack.enter_context(duckdb.connect(config=settings))
        build = _Build(
            engine, staged, lambda *dtype: stack.enter_context(Spool(folder, *dtype)), limit
        )
        try:
            engine.sql("SET enable_progress_bar = false")
            engine.read_parquet(
                [*map(str, sorted(folder.glob("*.parquet")))],
                union_by_name=True,
                hive_partitioning=False,
            ).create_view("rows")
            n_sources = build.number_nodes(
                staged.roles.two_sided if bipartite is None else bipartite
            )
            directed = bool(staged.directed if directed is None else directed)
            n_edges = build.merge_edges(directed, duplicates)
        except duckdb.OutOfMemoryException as error:
            raise HopkitError(
                f"sorting {path} needs more than {limit / 1e6:,.0f} MB; raise --memory-limit"
            ) from error
        except duckdb.Error as error:
            raise HopkitError(f"cannot write {output}: {str(error).splitlines()[0]}") from error
        facts = graph_facts(directed, staged.n_rows - n_edges, n_sources, n_edges)
        write_container(output, "graph", facts, build.arrays)


class _Build:
    def __init__(self, engine: Any, staged: Staged, new_spool: Any, limit: int) -> None:
        self.engine, self.staged, self.new_spool, self.limit = engine, staged, new_spool, limit
        self.columns = [f"c{at}" for at in range(len(staged.attributes))]
        self.weights = ["weight"] * (staged.roles.weight is not None)
        self.arrays: dict[str, Any] = {}
        self.n_nodes = 0

    def _batches(self, query: str) -> Any:
        n_rows = int(self.limit * ROW_SHARE / (1 + len(self.columns)))
        return self.engine.sql(query).to_arrow_reader(min(n_rows, 1 << 21))

    def _store(self, name: str, parts: Iterator[pd.DataFrame]) -> None:
        self.arrays[name] = spool = self.new_spool()
        with TableWriter(spool, compressed=name != "ids") as writer:
            for part in parts:
                writer.write(part)

    def number_nodes(self, bipartite: bool) -> int | None:
        """Also make the view `placed`, with positions for ids. Returns the first side's size."""
        side = int(bipartite)
        self.engine.sql(
            "CREATE TABLE nodes AS SELECT *, row_number() OVER (ORDER BY side, id) - 1 AS place "
            "FROM "
            f"(SELECT false AS side, source AS id FROM rows UNION SELECT {side} = 1, target FROM "
            "rows)"
        )
        self.engine.sql(
            "CREATE VIEW placed AS SELECT a.place AS source, b.place AS target, r.* EXCLUDE "
            "(source, target) FROM rows r "
            "JOIN nodes a ON a.id = r.source AND NOT a.side JOIN nodes b ON b.id = r.target AND "
            f"b.side = ({side} = 1)"
        )
        [(self.n_nodes, n_targets)] = self.engine.sql(
            "SELECT count(*), count_if(side) FROM nodes"
        ).fetchall()
        if self.n_nodes > MAX_NODES:
            raise HopkitError(
                f"a graph may have {MAX_NODES:,} nodes, and this one has {self.n_nodes:,}"
            )
        if (needed := BYTES_PER_NODE * self.n_nodes / (1 - ENGINE_SHARE)) > self.limit:
            raise HopkitError(
                f"{self.n_nodes:,} nodes need a --memory-limit of {needed / 1e6:,.0f} MB"
            )
        names = (
            batch["id"].to_numpy(zero_copy_only=False)
            for batch in self._batches("SELECT id FROM nodes ORDER BY place")
        )
        self._store("ids", (pd.DataFrame({"id": pd.Series(own, dtype=own.dtype)}) for own in names))
        return int(self.n_nodes - n_targets) if bipartite else None

    def _sorted_rows(self, directed: bool, in_order: bool) -> Iterator[Any]:
        """Tables that never part the rows of one key."""
        kept = [
            *self.weights,
            *["source > target AS backward"] * len(self.weights),
            *self.columns,
            *["row"] * in_order,
        ]
        key, back = "(source << 32) | target", "(target << 32) | source"
        keys = (
            key
            if directed
            else f"unnest(CASE WHEN source = target THEN [{key}] ELSE [{key}, {back}] END)"
        )
        query = (
            f"SELECT * FROM (SELECT {', '.join([f'{keys} AS key', *kept])} FROM placed) ORDER BY "
            f"key{', row' * in_order}"
        )
        rest: list[Any] = []
        for batch in self._batches(query):
            table = pa.concat_tables([*rest, pa.table(batch)])
            last = np.searchsorted(sorted_keys := table["key"].to_numpy(), sorted_keys[-1])
            rest = [table[last:]]
            yield from [table[:last]] * bool(last)
        yield from rest

    def _attributes(self, table: Any) -> pd.DataFrame:
        return pd.DataFrame(
            {
                name: table[own].to_pandas().astype(self.dtypes[own])
                for name, own in zip(self.staged.attributes, self.columns, strict=True)
            }
        )

    def merge_edges(self, directed: bool, duplicates: str) -> int:
        """Returns their number."""
        self.dtypes = {name: self._dtype(name) for name in self.columns}
        degrees, timed = np.zeros(self.n_nodes, np.uint32), self.staged.roles.time is not None
        indices = self.new_spool(np.uint32)
        values = self.new_spool(np.float64)
        edges = self.new_spool()
        n_edges, has_events = 0, timed
        with progress_bar("Sorting") as report, TableWriter(edges, compressed=True) as writer:
            for table in self._sorted_rows(directed, duplicates in ("first", "last")):
                keys = table["key"].to_numpy()
                firsts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))
                sources = keys[firsts] >> 32
                targets = keys[firsts].astype(np.uint32)
                bounds = np.append(firsts, len(keys))
                if duplicates == "error" and len(firsts) < len(keys):
                    raise HopkitError(
                        f"edge {self._name(keys[1:][keys[1:] == keys[:-1]][0])} is a repeat, and "
                        "duplicates is 'error'"
                    )
                weights = table["weight"].to_numpy() if self.weights else None
                backward = table["backward"].to_numpy() & (not directed) if self.weights else None
                columns, differ, merged = merge_rows(
                    np.arange(len(keys)),
                    bounds,
                    weights,
                    backward,
                    self._attributes(table) if self.columns else None,
                    timed,
                    duplicates,
                )
                if merged is None:
                    columns[count_name(columns)] = np.diff(bounds).astype(np.int32)
                else:
                    values.write(merged)
                indices.write(targets)
                degrees[sources[0] : sources[-1] + 1] += np.bincount(sources - sources[0]).astype(
                    np.uint32
                )
                is_edge = (sources <= targets) | directed
                if columns and is_edge.any():
                    writer.write(pd.DataFrame(columns)[is_edge])
                n_edges, has_events = n_edges + int(is_edge.sum()), has_events or differ
                report(sources[-1] / self.n_nodes)
        self.arrays |= {"indptr": offsets(degrees), "indices": indices, "values": values}
        has_count = not self.weights and n_edges < self.staged.n_rows
        if has_count or (self.columns and self.weights):
            self.arrays["edges"] = edges
        elif self.columns:
            self._store("edges", (part.iloc[:, :-1] for part in table_parts(edges.opened())))
        if has_events:
            order = ", ".join(
                [*["c0"] * timed, "source", "target", *self.weights, *self.columns[timed:]]
            )
            batches = self._batches(f"SELECT * EXCLUDE (row) FROM placed ORDER BY {order}")
            ends = ["source", "target", *self.weights]
            self._store(
                "events",
                (
                    pd.concat([x.select(ends).to_pandas(), self._attributes(x)], axis=1)
                    for x in batches
                ),
            )
        return n_edges

    def _dtype(self, column: str) -> Any:
        """As if the column were read whole: with a gap anywhere, whole numbers are floats."""
        query = (
            f"(FROM rows WHERE {column} IS NULL LIMIT 1) UNION ALL (FROM rows WHERE {column} IS "
            "NOT NULL LIMIT 1)"
        )
        values = self.engine.sql(f"SELECT {column} FROM ({query})").to_arrow_table()[0]
        if values.type in (pa.string(), pa.large_string()):
            return "string"
        return self.staged.zoned.get(column, values.to_pandas().dtype)

    def _name(self, key: int) -> str:
        query = "SELECT id FROM nodes WHERE place = ?"
        return "-".join(
            str(self.engine.cursor().execute(query, [int(at)]).fetchone()[0])
            for at in (key >> 32, key & 0xFFFFFFFF)
        )
