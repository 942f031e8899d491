"""An adjacency matrix as a spreadsheet holds it."""

from typing import Any

import numpy as np
import pandas as pd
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


def _share_of_numbers(cells: list[str]) -> float:
    return float(np.mean([cell in _EMPTY or bool(NUMBER.fullmatch(cell)) for cell in cells]))


def is_matrix(rows: TextRows) -> bool:
    """Whether the rows are named as the columns are, or are plainly a square of links."""
    first, n_rows = rows.layout.first_row, len(rows.columns[0])
    if min(len(first), n_rows) < 3 or usual_ends(first):
        return False
    left = rows.columns[0][1 : len(first) + SAMPLE_ROWS].to_pylist()
    body = [cell for column in rows.columns[1:20] for cell in column[1:20].to_pylist()]
    if _share_of_numbers(body) < 0.6:
        return False
    is_big = n_rows > 3 or not first[0]
    if any(map(NUMBER.fullmatch, first[1:])):
        is_square = len(first) == n_rows
        is_bare = n_rows > 5 and all(map(NUMBER.fullmatch, first))
        return is_square and (is_bare or (is_big and sorted(first[1:]) == sorted(left)))
    if _share_of_numbers(left) == 1:  # names above only
        return len(first) == n_rows - 1 > 5
    n_shared = len({*map(str.casefold, first[1:])} & {*map(str.casefold, left)})
    is_dense = not first[0] and _share_of_numbers(body) == 1
    return is_dense or (is_big and n_shared >= max(2, len(first) // 2))


def read_matrix(rows: TextRows, is_asked: bool) -> Listing:
    """It is directed unless symmetric, or left empty on one side. Other names make two sides."""
    down, across, values, has_header = _labelled(rows)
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
        if directed and not (has_header or is_asked or is_binary):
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
    """The names of the rows and the columns, the numbers, and whether there is a header."""
    first, left = rows.layout.first_row, rows.columns[0].to_pylist()
    has_header = not all(map(NUMBER.fullmatch, first)) or len(left) == len(first) + 1
    is_above_only = len(left) == len(first) + 1 and first[0] and _share_of_numbers(left[1:]) == 1
    has_names = has_header and not is_above_only
    columns = [pc.if_else(pc.equal(x, "-"), "", x)[int(has_header) :] for x in rows.columns]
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
    down, across = ([*x[:-1]] if str(x[-1]).casefold() in TOTALS else [*x] for x in (down, across))
    return as_index(down), as_index(across), values[: len(down), : len(across)], has_header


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
