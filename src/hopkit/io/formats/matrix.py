"""An adjacency matrix as a spreadsheet holds it."""

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from hopkit.errors import HopkitError
from hopkit.graph.ids import as_index
from hopkit.io.formats.listing import Listing
from hopkit.io.layout import NUMBER
from hopkit.io.table import Table
from hopkit.io.text import TextRows


def is_matrix(rows: TextRows) -> bool:
    """Whether the rows are named as the columns are, or are plainly a square of links."""
    first, n_rows = rows.layout.first_row, len(rows.columns[0])
    if len(first) == n_rows - 1 > 2 and not any(map(NUMBER.fullmatch, first)):  # names above only
        return (
            all(NUMBER.fullmatch(column[1].as_py()) for column in rows.columns) and len(first) > 5
        )
    if len(first) != n_rows:
        return False
    if n_rows > 2 and sorted(first[1:]) == sorted(rows.columns[0][1:].to_pylist()):
        return all(
            NUMBER.fullmatch(x) or x in ("", "-", "NA")
            for x in (column[1].as_py() for column in rows.columns[1:])
        ) and (n_rows > 3 or not first[0])
    return n_rows > 5 and all(map(NUMBER.fullmatch, first))


def read_matrix(rows: TextRows, is_asked: bool) -> Listing:
    """It is directed unless symmetric, or left empty on one side. Other names make two sides."""
    first, left = rows.layout.first_row, rows.columns[0].to_pylist()
    has_header = not all(map(NUMBER.fullmatch, first)) or len(left) == len(first) + 1
    has_names = has_header and (
        len(left) != len(first) + 1 or not first[0] or not all(map(NUMBER.fullmatch, left[1:]))
    )
    columns = [
        pc.if_else(pc.equal(x[int(has_header) :], "-"), "", x[int(has_header) :])
        for x in rows.columns[has_names:]
    ]
    table = Table(
        rows.name,
        first[has_names:],
        columns,
        lambda row: f"line {rows.line_of(row + has_header)}: ",
        rows.layout.separator,
    )
    values = np.array([table.numbers(at) for at in range(len(columns))], np.float64).T.reshape(
        len(left) - has_header, len(columns)
    )
    across = as_index(table.names if has_header else np.arange(len(columns)))
    down = (
        as_index(left[1:])
        if has_names
        else across
        if len(values) == len(across)
        else as_index(np.arange(len(values)))
    )
    if not (across.is_unique and down.is_unique):
        raise HopkitError("two rows or two columns of the matrix have one name")
    is_square, is_empty = len(down) == len(across) and down.isin(across).all(), np.isnan(values)
    values, directed = np.where(is_empty, 0, values), False
    if is_square:
        values, is_empty = (
            values[:, across.get_indexer(down)],
            is_empty[:, across.get_indexer(down)],
        )
        is_symmetric = np.allclose(values, values.T, rtol=1e-6, atol=0)
        is_half = any(side[np.tril_indices(len(down), -1)].all() for side in (is_empty, is_empty.T))
        values, directed = (
            np.triu(values) if is_symmetric else values,
            not (is_symmetric or is_half),
        )
        if directed and not (has_header or is_asked or np.isin(values, (0, 1)).all()):
            raise HopkitError(
                "it could be an adjacency matrix or a list of edges; pass --format matrix or text"
            )
    sources, targets = np.nonzero(values)
    edges = pd.DataFrame(
        {"weight": values[sources, targets]} if not np.isin(values, (0, 1)).all() else {}
    )
    if is_square:
        return Listing(down, sources, targets, directed, edges=edges, is_symmetric=is_symmetric)
    return Listing(
        down.append(across), sources, targets + len(down), edges=edges, n_first=len(down)
    )
