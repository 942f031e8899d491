"""Reading a table whose rows are edges."""

import ast
import re
from typing import Any

import pandas as pd

from hopkit.errors import HopkitError, check_choice
from hopkit.graph.columns import folded, usual_ends
from hopkit.graph.graph import Graph
from hopkit.io.files import TABLE_FORMATS, read_utf8
from hopkit.io.layout import SAMPLE_ROWS
from hopkit.io.nodes import node_test
from hopkit.io.table import (
    Table,
    is_parquet,
    occurs_below,
    read_parquet,
    starts_with_header,
    text_table,
    undecided_header,
)
from hopkit.io.text import TextRows
from hopkit.store.atomic import PathLike

NETWORKX_ROW = re.compile(rb"(?m)(?:# .*\n)*+[^\s,;]+([ \t,;])[^\s,;]+\1\{('.*)?\}[ \t\r]*$")


def edge_table(
    path: PathLike,
    format: str | None,
    encoding: str | None,
    header: bool | None,
    picks: tuple[Any, ...],
    graph: Graph | None = None,
) -> Table:
    """The rows of a file. `picks` are the caller's source, target and other columns.

    `graph` is the one whose nodes the rows name, if it is already read.
    """
    if format is not None:
        check_choice("format of table", format, TABLE_FORMATS)
    if format == "parquet" or (format is None and is_parquet(path)):
        return has_edges(read_parquet(path))
    rows, header = edge_rows(read_utf8(path, encoding, "edges"), str(path), header, picks)
    return has_edges(with_header(rows, header, picks, graph))


def has_edges(table: Table) -> Table:
    if not len(table):
        raise HopkitError(f"{table.name} has a header and no edges")
    return table


def _picked(picks: tuple[Any, ...]) -> set[str]:
    names = {folded(pick) for pick in picks if isinstance(pick, str) and not pick.isdecimal()}
    return {name for name in names if not re.fullmatch(r"column\d+", name)}


def _names_columns(picks: tuple[Any, ...], row: list[str]) -> bool:
    """A name that the caller picked shows where the header is, as usual names do."""
    return bool(usual_ends(row)) or not _picked(picks).isdisjoint(map(folded, row))


def edge_rows(
    text: bytes, name: str, header: bool | None, picks: tuple[Any, ...]
) -> tuple[TextRows, bool | None]:
    """Also whether the first is a header, if that is known by now."""
    if first := NETWORKX_ROW.match(text):
        text, header = _spread_dictionaries(text, name, first[1].decode()), True
    rows = TextRows(
        text,
        name,
        lambda row: header is not False and (_names_columns(picks, row) or _opens_matrix(row)),
    )
    if len(rows.columns) < 2:
        raise HopkitError(
            f"{name}, line {rows.layout.first_line}: {rows.layout.first_row[0][:60]!r} has one "
            "field, and an edge needs two, separated by a comma, tab, semicolon or blanks"
        )
    return rows, header


def _opens_matrix(row: list[str]) -> bool:
    return len(row) > 2 and not row[0] and all(row[1:])


def with_header(
    rows: TextRows, header: bool | None, picks: tuple[Any, ...], graph: Graph | None = None
) -> Table:
    if header is None:
        header = _names_columns(picks, rows.layout.first_row)
        if header and not _picked(picks) and _could_be_numbered_nodes(rows):
            header = None
        elif not header:
            ends = [
                int(pick) if str(pick).isdecimal() and int(pick) < len(rows.columns) else default
                for default, pick in enumerate(picks[:2])
            ]
            header = starts_with_header(rows, ends, lambda cell: occurs_below(rows, ends, cell))
    if header is None and graph is not None:
        if not any(map(node_test(graph), rows.layout.first_row[:2])):
            raise undecided_header(rows, "give the file the header source,target")
        header = False
    if header is None:
        raise undecided_header(rows, "pass --header or --no-header (header=True or False)")
    return text_table(rows, header)


def _could_be_numbered_nodes(rows: TextRows) -> bool:
    """Whether "node1,node2" stands above ids such as node2 and node7."""
    pattern = re.escape(rows.layout.first_row[0].removesuffix("1")) + r"\d+"
    cells = [cell for column in rows.columns[:2] for cell in column[:SAMPLE_ROWS].to_pylist()]
    return len(cells) > 2 and all(re.fullmatch(pattern, cell) for cell in cells)


def _spread_dictionaries(text: bytes, name: str, separator: str) -> bytes:
    """NetworkX writes rows like ``a b {'weight': 2}``. Give each key a column."""
    records = []
    for number, line in enumerate(text.splitlines(), 1):
        if line.strip() and not line.startswith(b"# "):
            try:
                source, target, data = line.decode().strip().split(separator, 2)
                data = re.sub(r"np\.\w+\(([^()]*)\)", r"\1", data)  # np.float64(2.0)
                attributes = ast.literal_eval(data) if data != "{}" else {}
                records.append({**attributes, "source": source, "target": target})
            except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError) as error:
                raise HopkitError(
                    f"{name}, line {number}: expected two ids and a dictionary of plain values"
                ) from error
    table = pd.DataFrame(records).fillna({"weight": 1})
    return str(table.to_csv(index=False, sep="\t")).encode()
