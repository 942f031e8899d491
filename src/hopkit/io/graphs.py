"""Reading a graph from a file, in whichever format."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from hopkit.errors import HopkitError, check_choice
from hopkit.graph.columns import Column, edge_roles
from hopkit.graph.frames import as_frame, from_columns
from hopkit.graph.graph import Graph
from hopkit.graph.saving import load_graph
from hopkit.io.edges import edge_rows, has_edges, with_header
from hopkit.io.files import FORMATS, WORKBOOK, as_utf8, file_format, read_bytes
from hopkit.io.formats import READERS, format_of
from hopkit.io.formats.listing import Listing, assemble
from hopkit.io.formats.matrix import is_matrix, read_matrix
from hopkit.io.formats.xml import read_xml
from hopkit.io.nodes import read_nodes
from hopkit.io.spreadsheets import has_sheet
from hopkit.io.table import Table, read_parquet
from hopkit.store.atomic import PathLike
from hopkit.store.container import is_container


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
    """Read a table of edges, or a graph in any of the formats of docs/reading.md.

    Columns are picked by name, or by position counted from 0. Those without a role become edge
    attributes.

    Args:
        directed: Whether a row's order matters. By default it does not, unless the format says so.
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
        format: "text", "parquet", "xlsx", "hopkit", "graphml", "gexf", "gml", "json", "pajek",
            "mtx", "metis", "dimacs", "konect", "adjlist", "sif" or "matrix". By default the
            file's opening decides, or else its suffix.
        encoding: Of a text file; by default UTF-8.
    """
    if not isinstance(path, str | os.PathLike):
        raise HopkitError(f"expected the path of a file, not a {type(path).__name__}")
    picks, kind = (source, target, weight, time), format or file_format(path)
    check_choice("format", kind, FORMATS)
    has_nodes = kind == "xlsx" and has_sheet(read_bytes(path), str(path), "nodes")
    if kind == "hopkit" or is_container(path):
        graph = load_graph(path)
        _check_fits_saved(graph, path, directed, bipartite, *picks)
    elif isinstance(content := _content(path, format, encoding, header, picks), Table):
        graph = _from_table(
            content if has_nodes else has_edges(content), picks, directed, bipartite, duplicates
        )
    else:
        with _naming(path):
            if source is not None or target is not None:
                raise HopkitError("it is no table of edges, so it has no source and target to pick")
            graph = assemble(content, directed, bipartite, weight, time, duplicates)
    if has_nodes:
        graph = graph.with_nodes(read_nodes(path, graph))
    if isinstance(nodes, str | os.PathLike):
        nodes = read_nodes(nodes, graph, encoding=encoding)
    return graph if nodes is None else graph.with_nodes(as_frame(nodes))


@contextmanager
def _naming(path: PathLike) -> Iterator[None]:
    try:
        yield
    except HopkitError as error:
        raise HopkitError(f"{path}: {error}") from None


def _content(
    path: PathLike,
    format: str | None,
    encoding: str | None,
    header: bool | None,
    picks: tuple[Any, ...],
) -> Table | Listing:
    kind = format or file_format(path)
    if kind == "parquet":
        return read_parquet(path)
    text = read_bytes(path)
    if kind in ("graphml", "gexf") and encoding is None:  # XML names its own
        with _naming(path):
            return read_xml(text, None)
    is_workbook, text = text.startswith(WORKBOOK), as_utf8(text, path, encoding, "edges")
    text = text if b"\n" in text else text.replace(b"\r", b"\n")
    kind = kind if format or is_workbook else format_of(text, kind)
    if kind in READERS:
        with _naming(
            f"{path}, as {kind} (--format names another)"
            if format is None and kind != file_format(path)
            else path
        ):
            return READERS[kind](text)
    rows, header = edge_rows(text, str(path), header, picks)
    if kind == "matrix" or (not format and picks[:2] == (None, None) and is_matrix(rows)):
        with _naming(path):
            return read_matrix(rows, kind == "matrix")
    return with_header(rows, header, picks)


def _from_table(
    table: Table,
    picks: tuple[Any, ...],
    directed: bool | None,
    bipartite: bool | None,
    duplicates: str,
) -> Graph:
    with _naming(table.name):
        roles = edge_roles(table.names, *picks)
    return from_columns(
        table.ids(roles.source, roles.target),
        lambda at: table.values(at, quantity=at in (roles.weight, roles.time)),
        table.names,
        roles,
        directed=directed,
        bipartite=bipartite,
        duplicates=duplicates,
        where=table.where,
    )


def _check_fits_saved(
    graph: Graph, path: PathLike, directed: bool | None, bipartite: bool | None, *picks: Any
) -> None:
    agrees = directed in (None, graph.directed) and bipartite in (None, graph.bipartite)
    if not agrees or any(pick is not None for pick in picks):
        raise HopkitError(f"{path} holds a finished {graph!r}, which reading options cannot change")
