"""A graph in the .hopkit container. The layout is in docs/formats.md."""

import secrets
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from hopkit.arrays import Array
from hopkit.engine.compiler import loop
from hopkit.engine.runner import run
from hopkit.errors import HopkitError
from hopkit.graph.csr import CSR
from hopkit.graph.graph import Graph
from hopkit.graph.ids import SIDES, as_index, two_sided
from hopkit.primitives.access import row
from hopkit.primitives.random import mix
from hopkit.store.atomic import PathLike
from hopkit.store.container import Stored, read_container, write_container
from hopkit.store.tables import column_names, pack_table, unpack_table

_LAYOUT = [("<i8", 1), ("<u4", 1), ("<f8", 1)]


def save_graph(graph: Graph, path: PathLike) -> None:
    names = graph.ids.get_level_values(-1)
    arrays = graph.csr._asdict()
    arrays["ids"] = pack_table(pd.DataFrame({"id": pd.Series(names, dtype=names.dtype)}))
    tables = {"nodes": graph._node_table, "edges": graph._edge_table, "events": graph._event_table}
    arrays |= {name: pack_table(x, compressed=True) for name, x in tables.items() if x is not None}
    n_sources = (
        int((graph.ids.codes[0] == SIDES.index("source")).sum()) if graph.bipartite else None
    )
    write_container(
        path, "graph", graph_facts(graph.directed, graph.n_merged, n_sources, graph.n_edges), arrays
    )


def graph_facts(
    directed: bool, n_merged: int, n_sources: int | None, n_edges: int
) -> dict[str, Any]:
    return {"directed": directed, "n_merged": n_merged, "n_sources": n_sources, "n_edges": n_edges}


def load_graph(path: PathLike) -> Graph:
    facts, stored = read_container(path, "graph")
    graph = object.__new__(SavedGraph)
    vars(graph).update(_stored=stored, _facts=facts, _memos={})
    with graph._checking():
        vars(graph).update(directed=bool(facts["directed"]), n_merged=int(facts["n_merged"]))
        layout = [
            (stored.entries[x]["dtype"], len(stored.entries[x]["shape"])) for x in CSR._fields
        ]
        if layout != _LAYOUT or graph.n_nodes < 0 or not isinstance(facts["n_sources"], int | None):
            raise ValueError("the arrays do not form a graph")
    return graph


class SavedGraph(Graph):
    """A graph whose parts stay in its file until each is first used, and are checked then."""

    _stored: Stored
    _facts: dict[str, Any]

    def __new__(cls, *fields: Any, **named: Any) -> Any:
        return Graph(*fields, **named)  # so a changed copy is an ordinary graph

    @property
    def n_nodes(self) -> int:
        return int(self._stored.entries["indptr"]["shape"][0]) - 1

    @property
    def n_edges(self) -> int:
        return int(self._facts["n_edges"]) if "n_edges" in self._facts else super().n_edges

    @property
    def weighted(self) -> bool:
        return bool(self._stored.entries["values"]["shape"][0])

    @property
    def bipartite(self) -> bool:
        return self._facts["n_sources"] is not None

    @property
    def edge_attribute_names(self) -> list[Hashable]:
        with self._checking():
            return column_names(self._stored["edges"]) if "edges" in self._stored.entries else []

    @cached_property
    def ids(self) -> pd.Index:
        with self._checking():
            column = _of_length(unpack_table(self._stored["ids"]), self.n_nodes)["id"]
            ids, middle = as_index(pd.Index(column, dtype=column.dtype)), self._facts["n_sources"]
            return ids if middle is None else two_sided(ids[:middle], ids[middle:])

    @cached_property
    def csr(self) -> CSR:
        with self._checking():
            csr = CSR(*(self._stored[name] for name in CSR._fields))
            n_edges = _edges_if_sound(csr, self.directed)
            if n_edges != self._facts.get("n_edges", n_edges) or n_edges is None:
                raise ValueError("the arrays do not form a graph")
            return csr

    @cached_property
    def _node_table(self) -> pd.DataFrame | None:
        return self._table("nodes", self.n_nodes)

    @cached_property
    def _edge_table(self) -> pd.DataFrame | None:
        return self._table("edges", self.n_edges)

    @cached_property
    def _event_table(self) -> pd.DataFrame | None:
        with self._checking():
            if (events := self._table("events", None)) is not None and len(events):
                ends = events[list(SIDES)].to_numpy()
                if ends.dtype.kind not in "iu" or not 0 <= ends.min() <= ends.max() < self.n_nodes:
                    raise ValueError("an event names no node")
            return events

    def _table(self, name: str, n_rows: int | None) -> pd.DataFrame | None:
        with self._checking():
            is_there = name in self._stored.entries
            return _of_length(unpack_table(self._stored[name]), n_rows) if is_there else None

    @contextmanager
    def _checking(self) -> Iterator[None]:
        try:
            yield
        except HopkitError:
            raise
        except (AttributeError, KeyError, TypeError, ValueError, OSError) as error:
            raise HopkitError(f"{self._stored.path} is damaged: {error}") from error


def _of_length(table: pd.DataFrame, n_rows: int | None) -> pd.DataFrame:
    if n_rows is not None and not table.shape[1]:
        return pd.DataFrame(index=range(n_rows))
    if n_rows not in (None, len(table)):
        raise ValueError(f"a table has {len(table):,} rows, not {n_rows:,}")
    return table


def _edges_if_sound(csr: CSR, directed: bool) -> int | None:
    """Compiled code trusts these arrays, and a checksum does not show that they are right."""
    indptr, indices, values = csr
    if indptr[0] != 0 or indptr[-1] != len(indices) or (indptr[1:] < indptr[:-1]).any():
        return None
    if len(values) and (
        len(values) != len(indices) or not 0 <= values.min() <= values.max() < np.inf
    ):
        return None
    parts = run(
        _inspect, csr.n_nodes, csr, values.view(np.int64), secrets.randbits(62), cost=csr.work
    )
    n_faults, n_loops, imbalance = map(sum, zip(*parts, strict=True))
    if n_faults or (imbalance % 2**64 and not directed):
        return None
    return len(indices) if directed else (len(indices) + int(n_loops)) // 2


@loop
def _inspect(start: int, stop: int, csr: CSR, bits: Array, salt: int) -> tuple[int, int, int]:
    """Count faulty slots and self-loops. The hashes of an edge's two slots cancel."""
    n_faults = n_loops = imbalance = 0
    for node in range(start, stop):
        previous = -1
        for at, slot in enumerate(row(csr.indptr, csr.indices, node)):
            other = slot + 0  # as int64
            weight = mix(bits[csr.indptr[node] + at] + salt) if len(bits) else salt
            side = (other > node) - (other < node)
            imbalance += side * mix((min(node, other) << 32 | max(node, other)) + weight)
            n_faults += (other <= previous) | (other >= len(csr.indptr) - 1)
            n_loops += other == node
            previous = other
    return n_faults, n_loops, imbalance
