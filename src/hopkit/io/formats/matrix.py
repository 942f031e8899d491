"""An adjacency matrix as a spreadsheet holds it."""

import re
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hopkit.arrays import Array
from hopkit.errors import HopkitError
from hopkit.graph.columns import usual_ends
from hopkit.graph.ids import as_index, some_of
from hopkit.io.formats.listing import Listing
from hopkit.io.layout import NUMBER, SAMPLE_ROWS
from hopkit.io.table import TOTALS, Table
from hopkit.io.text import TextRows

_EMPTY = ("", "-", "NA")
_MARKS = {"-": "", "x": "1", "true": "1", "false": "0"}
_SERIAL = re.compile(r"[VX]\d+")  # R's names for columns that had none
PLAINLY_WIDE = 6  # columns; an edge list with as many is seldom all numbers, and square


def _share_of_numbers(cells: list[str]) -> float:
    is_number = [x in _EMPTY or x.lower() in _MARKS or bool(NUMBER.fullmatch(x)) for x in cells]
    return float(np.mean(is_number))


def is_matrix(rows: TextRows) -> bool:
    """Whether the rows are named as the columns are, or are plainly a table of links."""
    first, n_rows = rows.layout.first_row, len(rows.columns[0])
    if min(len(first), n_rows) < 3 or usual_ends(first):
        return False
    left = rows.columns[0][1 : len(first) + SAMPLE_ROWS].to_pylist()
    body = [cell for column in rows.columns[1:20] for cell in column[1:20].to_pylist()]
    if (share := _share_of_numbers(body)) < 0.6:
        return False
    if len(first) == n_rows + 1 > PLAINLY_WIDE and _share_of_numbers(first[1:]) == share == 1:
        return True  # names on the left only
    is_big = n_rows > 3 or not first[0]
    if is_big and len(first) == n_rows and sorted(first[1:]) == sorted(left):
        return not NUMBER.fullmatch(first[0]) or _is_square_of_links(rows)
    if _share_of_numbers(left) == 1:
        return share == 1 and n_rows - len(first) in (0, 1) and _is_square_of_links(rows)
    if any(map(NUMBER.fullmatch, first[1:])):
        return False
    n_shared = len({*map(str.casefold, first[1:])} & {*map(str.casefold, left)})
    is_sparse = np.mean([cell.lower() in (*_EMPTY, "0", "0.0", "false") for cell in body]) >= 0.25
    is_two_sided = not first[0] and share == 1 and len(first) > 3 and bool(is_sparse)
    return is_two_sided or (is_big and n_shared >= max(2, len(first) // 2))


def _is_square_of_links(rows: TextRows) -> bool:
    try:
        values = _labelled(rows)[2]
    except HopkitError:
        return False
    if not (n := len(values)) == values.shape[1] >= 3:
        return False
    is_mirrored = np.array_equal(values, values.T) and not values.diagonal().any()
    return n >= PLAINLY_WIDE or is_mirrored or (n > 3 and bool(np.isin(values, (0, 1)).all()))


def read_matrix(rows: TextRows, is_asked: bool) -> Listing:
    """It is directed unless symmetric, or left empty on one side. Other names make two sides."""
    down, across, values, has_names = _labelled(rows)
    if not (across.is_unique and down.is_unique):
        raise HopkitError("two rows or two columns of the matrix have one name")
    places = _places(down, across)
    is_empty, values, directed = np.isnan(values), np.where(np.isnan(values), 0, values), False
    is_binary, is_symmetric = np.isin(values, (0, 1)).all(), False
    if places is not None:
        values, is_empty = values[:, places], is_empty[:, places]
        is_symmetric = np.allclose(values, values.T, rtol=1e-6, atol=0)
        is_half = any(side[np.tril_indices(len(down), -1)].all() for side in (is_empty, is_empty.T))
        values = np.triu(values) if is_symmetric else values
        directed = not (is_symmetric or is_half)
        if directed and not (has_names or is_asked or is_binary) and values.diagonal().any():
            raise HopkitError(
                "it could be an adjacency matrix or a list of edges; pass --format matrix or text"
            )
    sources, targets = np.nonzero(values)
    edges = pd.DataFrame({} if is_binary else {"weight": values[sources, targets]})
    if places is not None:
        return Listing(down, sources, targets, directed, edges=edges, is_symmetric=is_symmetric)
    return Listing(
        down.append(across), sources, targets + len(down), edges=edges, n_first=len(down)
    )


def _labelled(rows: TextRows) -> tuple[pd.Index, pd.Index, Array, bool]:
    """The names of the rows and the columns, the numbers, and whether the rows have names."""
    first, left = rows.layout.first_row, rows.columns[0].to_pylist()
    if len(first) == len(left) + 1 > PLAINLY_WIDE and _share_of_numbers(first[1:]) == 1:
        table = Table(rows.name, first, rows.columns, lambda row: "", rows.layout.separator)
        values = np.array([table.numbers(at) for at in range(1, len(first))], np.float64).T
        return as_index(left), as_index(left), values, True
    is_taller = len(left) == len(first) + 1
    has_header = not first[0] or _share_of_numbers(first) < 1 or is_taller
    has_names = has_header and not (is_taller and first[0] and _share_of_numbers(left[1:]) == 1)
    columns = [_unmarked(column[int(has_header) :]) for column in rows.columns]
    table = Table(
        rows.name,
        first,
        columns,
        lambda row: f"line {rows.line_of(row + has_header)}: ",
        rows.layout.separator,
    )
    kept = [at for at in range(has_names, len(first)) if first[at]]
    if not kept or not len(table):
        raise HopkitError("the matrix has no numbers")
    values = np.array([table.numbers(at) for at in kept], np.float64).T
    across: Any = [first[at] for at in kept] if has_header else list(range(len(kept)))
    down = left[1:] if has_names else across if len(values) == len(across) else range(len(values))
    is_counted = has_names and down == [str(at + (down[0] == "1")) for at in range(len(across))]
    if is_counted and {*down} != {*across}:  # the rows are numbered, and only the columns named
        down = across = down if all(map(_SERIAL.fullmatch, across)) else across
    down, across = ([*x[:-1]] if str(x[-1]).casefold() in TOTALS else [*x] for x in (down, across))
    return as_index(down), as_index(across), values[: len(down), : len(across)], has_names


def _unmarked(column: Any) -> Any:
    places = pc.index_in(pc.utf8_lower(column), pa.array(_MARKS))
    return pc.coalesce(pc.take(pa.array(_MARKS.values()), places), column)


def _places(down: pd.Index, across: pd.Index) -> Array | None:
    """Each row's own column, or None if the columns are another kind of node."""
    places = across.get_indexer(down)
    if (places < 0).any() and (plain := across.map(str).map(str.casefold)).is_unique:
        places = plain.get_indexer(down.map(str).map(str.casefold))
    if len(down) == len(across) == len({*places} - {-1}):
        return np.asarray(places)
    if (places >= 0).mean() > 0.5 and not all(NUMBER.fullmatch(str(name)) for name in down):
        strays = down[places < 0].append(across.delete(places[places >= 0]))
        raise HopkitError(
            f"the matrix names {some_of(strays)} as a row or a column, and not as both"
        )
    return None
