"""The rows of a large edge table, as typed Parquet parts for DuckDB to sort."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from hopkit.errors import HopkitError
from hopkit.graph.columns import Roles, edge_roles
from hopkit.graph.frames import as_weights, direction_column
from hopkit.graph.graph import WEIGHT_RULE, first_bad_weight
from hopkit.graph.times import as_times
from hopkit.io.cells import MISSING
from hopkit.io.table import Table


class Staged(NamedTuple):
    """The parts have the columns source, target, row, perhaps weight, and c0, c1..."""

    roles: Roles
    attributes: list[Hashable]  # the names of c0, c1...; a time comes first
    n_rows: int
    directed: bool | None  # if a column tells
    zoned: dict[str, Any]  # the dtypes of columns with a time zone, which DuckDB forgets


def stage(blocks: Callable[[], Iterator[Table]], picks: tuple[Any, ...], folder: Path) -> Staged:
    """A column is text throughout if it is in any block, and then the parts are made again."""
    texts: set[int] = set()
    telling_date = cache(partial(_telling_date, blocks))
    while (staged := _stage(blocks(), picks, folder, texts, telling_date)) is None:
        pass
    return staged


def _telling_date(blocks: Callable[[], Iterator[Table]], at: int) -> pd.Series:
    """A date past the 12th, if there is one, which shows every block whether days come first."""
    for table in blocks():
        with suppress(HopkitError):
            texts = table.values(at, quantity=True)
            dates = as_times(texts, table.where)
            if dates.dtype.kind == "M" and (is_late := dates.dt.day > 12).any():
                return texts[is_late][:1]
    return pd.Series(dtype=object)


def _times(table: Table, at: int, telling_date: Callable[[int], pd.Series]) -> Any:
    values = table.values(at, quantity=True)
    if values.dtype.kind == "O":
        values = pd.concat([values, telling_date(at)], ignore_index=True)
    return pa.array(
        as_times(values, lambda row: table.where(min(row, len(table) - 1)))[: len(table)]
    )


def _attribute(table: Table, at: int, is_text: bool) -> Any:
    column = table.columns[at].combine_chunks()
    if table.separator is None:
        return column.dictionary_decode() if pa.types.is_dictionary(column.type) else column
    if is_text:
        return pc.if_else(pc.equal(column, ""), None, column)
    if pc.all(pc.is_in(column, MISSING)).as_py():  # a gap among numbers, unless others are text
        return pa.nulls(len(column), pa.float64())
    return pa.array(table.values(at))


def _stage(
    blocks: Iterator[Table],
    picks: tuple[Any, ...],
    folder: Path,
    texts: set[int],
    telling_date: Callable[[int], pd.Series],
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
        values = [] if roles.time is None else [_times(table, roles.time, telling_date)]
        for at in others:
            values.append(column := _attribute(table, at, at in texts))
            if table.separator is not None:
                (texts if column.type in (pa.string(), pa.large_string()) else numeric).add(at)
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
    zoned = {x.name: x.type.to_pandas_dtype() for x in part.schema if getattr(x.type, "tz", None)}
    return Staged(roles, names, n_rows, "directed" in kinds or None, zoned)


def _ends(table: Table, roles: Roles) -> dict[str, Any]:
    columns = dict(zip(("source", "target"), table.ids(roles.source, roles.target), strict=True))
    for side, ids in columns.items():
        if isinstance(ids, np.ndarray) and ids.dtype.kind != "i":
            if ids.dtype.kind != "f" or (ids % 1).any() or np.abs(ids).max() > 2**53:
                raise HopkitError(f"{table.name}: ids must be whole numbers or text")
            columns[side] = ids.astype(np.int64)
    if roles.weight is not None:

        def edge_at(row: int) -> str:
            return f"{table.where(row)}edge {columns['source'][row]}-{columns['target'][row]}"

        weights = columns["weight"] = as_weights(table.values(roles.weight, quantity=True), edge_at)
        if (bad := first_bad_weight(weights)) is not None:
            raise HopkitError(f"{edge_at(bad)} has weight {weights[bad]:g}; {WEIGHT_RULE}")
    return columns
