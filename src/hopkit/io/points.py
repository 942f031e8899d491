"""Reading a table of points."""

from collections.abc import Sequence

import pandas as pd

from hopkit.errors import HopkitError
from hopkit.graph.columns import find_column, folded, id_column, is_row_number
from hopkit.io.files import read_utf8
from hopkit.io.layout import NUMBER
from hopkit.io.nodes import plain_ids
from hopkit.io.table import Table, is_parquet, read_parquet, text_table
from hopkit.io.text import TextRows
from hopkit.store.atomic import PathLike

_COORDINATES = [
    ("lat", "lon"),
    ("lat", "lng"),
    ("lat", "long"),
    ("latitude", "longitude"),
    ("x", "y", "z"),
    ("x", "y"),
]


def read_points(
    path: PathLike, columns: Sequence[str] | None, header: bool | None, encoding: str | None
) -> pd.DataFrame:
    """Coordinates indexed by id, or by row number if no column holds ids.

    By default they are the columns with usual names, such as lat and lon, or else all the numeric.
    """
    if is_parquet(path):
        table = read_parquet(path)
    else:
        text = read_utf8(path, encoding)
        rows = TextRows(
            text, str(path), lambda row: id_column(row) is not None or bool(_usual(row))
        )
        first = rows.layout.first_row
        is_numbered = (
            first[-3:] == [str(len(first) - at) for at in (4, 3, 2)] or folded(first[0]) == "node"
        )
        is_header = is_numbered or not any(map(NUMBER.fullmatch, first))
        table = text_table(rows, is_header if header is None else header).without_total(0)
    names = table.names
    places = [find_column(names, name, "coordinate") for name in columns or []] or _usual(names)
    ids_at = id_column(names)
    is_named = is_row_number(names[0]) or folded(names[0]).endswith("id")
    if (
        ids_at is None
        and 0 not in places
        and (is_named or not table.is_numeric(0) or _is_serial(table))
    ):
        ids_at = 0
    if not places:
        places = [at for at, name in enumerate(names) if at != ids_at and not is_row_number(name)]
        places = [at for at in places if table.is_numeric(at)]
    if not places or not len(table):
        raise HopkitError(f"{path} has no coordinates")
    points = pd.DataFrame({names[at]: table.numbers(at) for at in places})
    return points if ids_at is None else points.set_axis(plain_ids(table, ids_at))


def _is_serial(table: Table) -> bool:
    """Whether the first column has distinct whole numbers, and no other is whole."""
    first, *others = (table.values(at) for at in range(len(table.names)))
    is_alone = len(others) > 1 and all(column.dtype.kind != "i" for column in others)
    return bool(first.dtype.kind == "i" and first.is_unique and is_alone)


def _usual(names: Sequence[str]) -> list[int]:
    plain = list(map(folded, names))
    found = next((wanted for wanted in _COORDINATES if {*wanted} <= {*plain}), ())
    return [plain.index(name) for name in found]
