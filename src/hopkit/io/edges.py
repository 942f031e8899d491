"""Reading a graph from a file."""

import ast
import os
import re
from typing import Any

import pandas as pd

from hopkit.errors import HopkitError, check_choice
from hopkit.graph.columns import Column, edge_roles, folded, usual_ends
from hopkit.graph.frames import from_columns
from hopkit.graph.graph import Graph
from hopkit.graph.saving import load_graph
from hopkit.io.layout import NUMBER, SAMPLE_ROWS
from hopkit.io.nodes import node_test, read_nodes
from hopkit.io.table import (
    Table,
    file_format,
    occurs_below,
    read_parquet,
    starts_with_header,
    text_table,
    undecided_header,
)
from hopkit.io.text import TextRows, read_utf8
from hopkit.store.atomic import PathLike
from hopkit.store.container import is_container

_NETWORKX_ROW = re.compile(rb"(?m)(?:# .*\n)*+[^\s,;]+([ \t,;])[^\s,;]+\1\{('.*)?\}[ \t\r]*$")


def read_graph(
    path: PathLike,
    *,
    directed: bool | None = None,
    source: Column | None = None,
    target: Column | None = None,
    weight: Column | bool | None = None,
    time: Column | bool | None = None,
    bipartite: bool | None = None,
    nodes: Any = None,
    header: bool | None = None,
    duplicates: str = "sum",
    format: str | None = None,
    encoding: str | None = None,
) -> Graph:
    """Read a table of edges, as text or Parquet, or a graph that `Graph.save` wrote.

    Columns are picked by name, or by position counted from 0. Those without a role become edge
    attributes.

    Args:
        directed: Whether a row's order matters. By default it does not.
        source, target: The id columns; by default those with usual names, or the first two.
        weight: The column of strengths; by default one named weight. False for none.
        time: The column that makes each row an event; by default one named time or timestamp.
            False for none.
        bipartite: Whether the two columns name different kinds of node; by default they do under
            a header such as ``userId,movieId``.
        nodes: More nodes, and their attributes: a file, a DataFrame indexed by id, or some ids.
        header: Whether the first row holds names; by default the content decides.
        duplicates: How the weights of a repeated edge merge: "sum", "mean", "min", "max",
            "first" or "last". "error" refuses any repeat.
        format: "text", "parquet" or "hopkit"; by default the suffix decides.
        encoding: Of a text file; by default UTF-8.
    """
    if not isinstance(path, str | os.PathLike):
        raise HopkitError(f"expected the path of a file, not a {type(path).__name__}")
    picks = source, target, weight, time
    if (format or file_format(path)) == "hopkit" or is_container(path):
        graph = load_graph(path)
        _check_fits_saved(graph, path, directed, bipartite, *picks)
    else:
        table = edge_table(path, format, encoding, header, picks)
        try:
            roles = edge_roles(table.names, *picks)
        except HopkitError as error:
            raise HopkitError(f"{path}: {error}") from None
        graph = from_columns(
            table.ids(roles.source, roles.target),
            lambda at: table.values(at, quantity=at in (roles.weight, roles.time)),
            table.names,
            roles,
            directed=bool(directed),
            bipartite=bipartite,
            duplicates=duplicates,
            where=table.where,
        )
    if isinstance(nodes, str | os.PathLike):
        nodes = read_nodes(nodes, graph, encoding=encoding)
    return graph if nodes is None else graph.with_nodes(nodes)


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
    format = format or file_format(path)
    check_choice("format of table", format, ("text", "parquet"))
    is_text = format == "text"
    table = (
        _text(read_utf8(path, encoding), str(path), header, picks, graph)
        if is_text
        else read_parquet(path)
    )
    if not len(table):
        raise HopkitError(f"{path} has a header and no edges")
    return table


def _check_fits_saved(
    graph: Graph, path: PathLike, directed: bool | None, bipartite: bool | None, *picks: Any
) -> None:
    agrees = directed in (None, graph.directed) and bipartite in (None, graph.bipartite)
    if not agrees or any(pick is not None for pick in picks):
        raise HopkitError(f"{path} holds a finished {graph!r}, which reading options cannot change")


def _text(
    text: bytes, name: str, header: bool | None, picks: tuple[Any, ...], graph: Graph | None
) -> Table:
    if text.startswith(b"%%MatrixMarket"):
        raise HopkitError(f"{name} is a Matrix Market file; use from_scipy(scipy.io.mmread(path))")
    if first := _NETWORKX_ROW.match(text):
        text, header = _spread_dictionaries(text, name, first[1].decode()), True
    # A name that the caller picked shows where the header is, as usual names do.
    picked = {folded(pick) for pick in picks if isinstance(pick, str) and not pick.isdecimal()}
    picked = {pick for pick in picked if not re.fullmatch(r"column\d+", pick)}

    def names_columns(row: list[str]) -> bool:
        return bool(usual_ends(row)) or not picked.isdisjoint(map(folded, row))

    rows = TextRows(text, name, names_columns if header is not False else lambda row: False)
    if len(rows.columns) < 2:
        raise HopkitError(
            f"{name}, line {rows.layout.first_line}: {rows.layout.first_row[0][:60]!r} has one "
            "field, and an edge needs two, separated by a comma, tab, semicolon or blanks"
        )
    if not picked and _is_matrix(rows):
        raise HopkitError(
            f"{name} looks like an adjacency matrix, not a list of edges; in Python, use "
            "from_scipy(pandas.read_csv(path, index_col=0))"
        )
    if header is None:
        header = names_columns(rows.layout.first_row)
        if header and not picked and _could_be_numbered_nodes(rows):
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


def _is_matrix(rows: TextRows) -> bool:
    first, n_rows = rows.layout.first_row, len(rows.columns[0])
    if len(first) != n_rows:
        return False
    is_labelled = n_rows > 2 and first[1:] == rows.columns[0][1:].to_pylist()
    return is_labelled or (n_rows > 5 and all(map(NUMBER.fullmatch, first)))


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
