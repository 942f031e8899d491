"""Lists of numbered pairs under a header: DIMACS and PACE, KONECT, and Matrix Market."""

import io
import re
from typing import Any

import numpy as np
import pandas as pd

from hopkit.errors import HopkitError
from hopkit.graph.ids import intern
from hopkit.io.formats.listing import Listing, numbered, positions
from hopkit.io.table import Table, text_table
from hopkit.io.text import TextRows

DIMACS = re.compile(
    rb"(?:\s*+c\b[^\n]*+)*+\s*+p[ \t]+([a-z]+)((?:[ \t]+\d{1,18}\b){2,3})[ \t\r]*(?:\n|\Z)"
)
MATRIX_MARKET = re.compile(rb"(?i)\s*%%?MatrixMarket")  # Network Repository's have one sign
KONECT = re.compile(rb"% ?(sym|asym|bip) +(\w*weighted|positive|\w*signed|dynamic)\b")
_THIRD_COLUMNS = {"sp": "distance", "max": "capacity"}


def _rows(text: bytes, least: int) -> Table | None:
    if not re.search(rb"(?m)^[ \t]*[^%\s]", text):
        return None
    table = text_table(TextRows(text, "its list of edges", lambda row: False), header=False)
    if len(table.columns) < least:
        raise HopkitError("an edge needs two nodes")
    return table


def read_dimacs(text: bytes) -> Listing:
    if not (header := DIMACS.match(text)):
        raise HopkitError("a DIMACS or PACE file opens with a line such as 'p edge 10 15'")
    problem, (*sizes, n_edges) = header[1].decode(), map(int, header[2].split())
    body = text[header.end() :]
    marks = re.findall(rb"(?m)^n[ \t]+(\d+)[ \t]+(\S+)", body) if b"n" in body else []
    body = re.sub(rb"(?m)^[cn]\b.*", b"", body) if b"c" in body or marks else body
    first = body[:200].lstrip()[:1]
    has_letter = int(first.isalpha())
    table, n = _rows(body, 2 + has_letter), sum(sizes)
    n_rows = len(table) if table else 0
    # Some collections count an edge from both ends, or list it so.
    if n_edges not in (n_rows, 2 * n_rows, n_rows / 2):
        raise HopkitError(f"it promises {n_edges:,} edges, and has {n_rows:,}")
    ids = numbered(n, 2 * n_rows)
    columns = (
        [table.numbers(at) for at in range(has_letter, len(table.columns))]
        if table
        else [np.zeros(0)] * 2
    )
    names = (
        [_THIRD_COLUMNS.get(problem, "weight")]
        if len(columns) == 3
        else ["low", "capacity", "cost"]
    )
    nodes = pd.DataFrame(
        {"value": [value.decode() for _, value in marks]},
        positions([float(x) for x, _ in marks], n),
    )
    nodes = nodes[~nodes.index.duplicated()].reindex(range(n)) if marks else pd.DataFrame()
    if marks and pd.to_numeric(nodes["value"], errors="coerce").count() == nodes["value"].count():
        nodes["value"] = pd.to_numeric(nodes["value"])
    edges = pd.DataFrame(dict(zip(names, columns[2:], strict=False)))
    ends = positions(columns[0], n), positions(columns[1], n)
    return Listing(
        ids,
        *ends,
        first == b"a",
        nodes,
        edges,
        sizes[0] if len(sizes) > 1 else None,
        is_mirrored=True,
    )


def read_konect(text: bytes) -> Listing:
    if not (header := KONECT.match(text)) or not (
        table := _rows(text[header.end() :].partition(b"\n")[2], 2)
    ):
        raise HopkitError("a KONECT file has a line such as '% sym unweighted', and then its edges")
    edges = pd.DataFrame(
        {
            name: table.numbers(at)
            for at, name in enumerate(["weight", "time"], 2)
            if at < len(table.columns)
        }
    )
    if "weight" in edges and (edges["weight"] == 1).all():
        del edges["weight"]
    elif "weight" in edges and (edges["weight"] < 0).any():  # signs and ratings are no strengths
        edges = edges.rename(columns={"weight": "rating"})
    ends = table.ids(0, 1)
    if header[1] == b"bip":
        (left, [sources]), (right, [targets]) = (intern([end]) for end in ends)
        return Listing(
            left.append(right), sources, targets + len(left), edges=edges, n_first=len(left)
        )
    ids, (sources, targets) = intern(ends)
    return Listing(ids, sources, targets, header[1] == b"asym", edges=edges)


def read_matrix_market(text: bytes) -> tuple[Any, bool]:
    """A SciPy matrix, and whether it is declared symmetric."""
    from scipy import sparse
    from scipy.io import mminfo, mmread

    if banner := MATRIX_MARKET.match(text):
        text = b"%%MatrixMarket" + text[banner.end() :]
    try:
        n_rows, n_columns, n_entries, _, field, symmetry = mminfo(io.BytesIO(text))
        if not 0 <= n_entries <= len(text) or field == "complex":
            raise ValueError(
                "its values are complex"
                if field == "complex"
                else f"it promises {n_entries:,} entries, and is too short for them"
            )
        numbered(max(n_rows, n_columns), 2 * n_entries)
        # SciPy's parser can crash on a NUL, or on a last line without an ending.
        if b"\0" in text:
            raise ValueError("it holds a NUL character")
        return sparse.coo_array(mmread(io.BytesIO(text + b"\n"))), symmetry != "general"
    except (ValueError, OverflowError, RuntimeError, IndexError) as error:
        raise HopkitError(f"cannot read it as Matrix Market: {error}") from error


def read_mtx(text: bytes) -> Listing:
    """A square matrix is directed unless declared symmetric. Any other has two sides."""
    matrix, is_symmetric = read_matrix_market(text)
    n, width = matrix.shape
    is_kept = (matrix.data != 0) & ((matrix.row <= matrix.col) | (not is_symmetric))
    sources = matrix.row[is_kept]
    targets = matrix.col[is_kept].astype(np.int64)
    values = matrix.data[is_kept]
    edges = pd.DataFrame({"weight": values} if (values != 1).any() else {})
    if n == width:
        return Listing(
            np.arange(n) + 1,
            sources,
            targets,
            not is_symmetric,
            edges=edges,
            is_symmetric=is_symmetric,
        )
    return Listing(
        np.append(np.arange(n), np.arange(width)) + 1, sources, targets + n, edges=edges, n_first=n
    )
