"""The rows of a large edge table, as typed Parquet parts for DuckDB to sort."""

from collections.abc import Callable, Hashable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from hopkit.errors import HopkitError
from hopkit.graph.columns import Roles, edge_roles
from hopkit.graph.frames import as_weights, direction_column
from hopkit.graph.graph import WEIGHT_RULE, first_bad_weight
from hopkit.graph.times import as_times
from hopkit.io.table import Table


class Staged(NamedTuple):
    """The parts have the columns source, target, row, perhaps weight, and c0, c1..."""

    roles: Roles
    attributes: list[Hashable]  # the names of c0, c1...; a time comes first
    n_rows: int
    directed: bool | None  # if a column tells


def stage(blocks: Callable[[], Iterator[Table]], picks: tuple[Any, ...], folder: Path) -> Staged:
    """A column is text throughout if it is in any block, and then the parts are made again."""
    texts: set[int] = set()
    while (staged := _stage(blocks(), picks, folder, texts)) is None:
        pass
    return staged


def _stage(
    blocks: Iterator[Table], picks: tuple[Any, ...], folder: Path, texts: set[int]
) -> Staged | None:
    n_rows, numeric, kinds = 0, set[int](), set[str]()
    for number, table in enumerate(blocks):
        if number == 0:
            try:
                roles = edge_roles(table.names, *picks)
            except HopkitError as error:
                raise HopkitError(f"{table.name}: {error}") from None
            kind_at = direction_column(table.values, table.names, roles)
            others = {at: name for at, name in roles.others(table.names).items() if at != kind_at}
        if not len(table):
            continue
        columns = _ends(table, roles) | {"row": np.arange(n_rows, n_rows + len(table))}
        values = (
            []
            if roles.time is None
            else [as_times(table.values(roles.time, quantity=True), table.where)]
        )
        for at in others:
            column = pa.array(_as_text(table.columns[at]) if at in texts else table.values(at))
            column = column.dictionary_decode() if pa.types.is_dictionary(column.type) else column
            if column.null_count == len(column):
                column = pa.nulls(len(column))
            elif table.separator is not None:
                (
                    texts
                    if pa.types.is_string(column.type) or pa.types.is_large_string(column.type)
                    else numeric
                ).add(at)
            values.append(column)
        if kind_at is not None:
            kinds |= {*table.values(kind_at).fillna("directed").str.lower().unique()}
        if texts & numeric:
            return None
        part = pa.table(columns | {f"c{at}": column for at, column in enumerate(values)})
        pyarrow.parquet.write_table(
            part,
            folder / f"{number:09}.parquet",
            use_dictionary=False,
            write_statistics=False,
            column_encoding={"row": "DELTA_BINARY_PACKED"},
            row_group_size=1 << 17,
        )
        n_rows += len(table)
    if "directed" in kinds and len(kinds) > 1:
        raise HopkitError(
            f"{table.name} mixes directed and undirected rows, so it must fit in memory"
        )
    names = ["time"] * (roles.time is not None) + list(others.values())
    return Staged(roles, names, n_rows, "directed" in kinds or None)


def _as_text(column: Any) -> Any:
    return pc.if_else(pc.equal(column, ""), None, column).combine_chunks()


def _ends(table: Table, roles: Roles) -> dict[str, Any]:
    columns = dict(zip(("source", "target"), table.ids(roles.source, roles.target), strict=True))
    if any(isinstance(ids, np.ndarray) and ids.dtype.kind != "i" for ids in columns.values()):
        raise HopkitError(f"{table.name}: ids must be whole numbers or text")
    if roles.weight is not None:

        def edge_at(row: int) -> str:
            return f"{table.where(row)}edge {columns['source'][row]}-{columns['target'][row]}"

        weights = columns["weight"] = as_weights(table.values(roles.weight, quantity=True), edge_at)
        if (bad := first_bad_weight(weights)) is not None:
            raise HopkitError(f"{edge_at(bad)} has weight {weights[bad]:g}; {WEIGHT_RULE}")
    return columns
