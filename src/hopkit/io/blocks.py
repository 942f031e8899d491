"""A table of edges that may be larger than memory, a block of rows at a time."""

import io
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from hopkit.errors import HopkitError
from hopkit.graph.graph import Graph
from hopkit.io.edges import NETWORKX_ROW, edge_rows, edge_table, has_edges, with_header
from hopkit.io.files import file_format, opened, reading
from hopkit.io.formats import OPENING, format_of
from hopkit.io.layout import LONGEST_LINE, line_number
from hopkit.io.table import Table, parquet_parts
from hopkit.io.text import TextRows
from hopkit.store.atomic import PathLike

BYTES_PER_ROW = 16  # of text, roughly


def comes_in_blocks(path: PathLike, format: str | None) -> bool:
    if (kind := format or file_format(path)) != "text" or not Path(path).expanduser().is_file():
        return kind == "parquet"
    with reading(path), opened(path) as file:
        opening = file.read(OPENING)
    is_table = format or format_of(opening, kind) == "text"
    return (
        bool(is_table) and not opening.startswith(b"\x89hopkit") and not NETWORKX_ROW.match(opening)
    )


def edge_blocks(
    path: PathLike,
    format: str | None,
    encoding: str | None,
    header: bool | None,
    picks: tuple[Any, ...],
    n_bytes: int,
    graph: Graph | None = None,
) -> Iterator[Table]:
    """As `edge_table`, in blocks of about that much text. The first decides the layout."""
    if not comes_in_blocks(path, format):
        yield edge_table(path, format, encoding, header, picks, graph)
    elif (format or file_format(path)) == "parquet":
        parts = (part for part in parquet_parts(path, n_bytes // BYTES_PER_ROW) if len(part))
        if (part := next(parts, None)) is None:
            raise HopkitError(f"{path} has no edges")
        yield from chain([part], parts)
    else:
        texts = _whole_lines(path, encoding, n_bytes)
        rows, header = edge_rows(text := next(texts), str(path), header, picks)
        yield (first := has_edges(with_header(rows, header, picks, graph)))
        layout = rows.layout
        first = replace(first, columns=[], where=str)
        n_lines = line_number(text, len(text)) - 1
        for text in texts:
            rows = TextRows(b"\n" + text, str(path), replace(layout, first_line=n_lines, body=0))
            yield _below(first, rows)
            n_lines += line_number(text, len(text)) - 1


def _below(first: Table, rows: TextRows) -> Table:
    columns = [column[1:] for column in rows.columns[: len(first.names)]]
    return replace(
        first, columns=columns, where=lambda row: f"{rows.name}, line {rows.line_of(row + 1)}: "
    )


def _whole_lines(path: PathLike, encoding: str | None, n_bytes: int) -> Iterator[bytes]:
    """At least one block of UTF-8, each ending with a line and outside any quotes."""
    with (
        reading(path, encoding),
        io.TextIOWrapper(opened(path), encoding or "utf-8-sig", newline="") as file,
    ):
        text = file.read(n_bytes)
        while True:
            lines = [text, file.readline(LONGEST_LINE + 1)]
            n_quotes, n_more = sum(line.count('"') for line in lines), 0
            while (
                n_quotes % 2 and n_more < LONGEST_LINE and (line := file.readline(LONGEST_LINE + 1))
            ):
                lines.append(line)
                n_quotes, n_more = n_quotes + line.count('"'), n_more + len(line)
            yield "".join(lines).removeprefix("\ufeff").encode()
            if not (text := file.read(n_bytes)):
                return
