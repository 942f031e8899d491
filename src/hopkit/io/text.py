"""Reading a text table into columns of text. Arrow does the parsing."""

import csv
import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import reduce
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from hopkit.arrays import Array
from hopkit.engine.compiler import loop
from hopkit.engine.config import n_threads
from hopkit.errors import HopkitError
from hopkit.io.formulas import unescape
from hopkit.io.layout import (
    BLANKS,
    LONGEST_LINE,
    Layout,
    find_layout,
    is_marked,
    ragged,
    split_fields,
)

_COMMENT = re.compile(rb"[#%](?<=[\r\n].)[ \t][^\r\n]*")
_SPACE, _TAB, _QUOTE, _LF, _CR = b' \t"\n\r'


class TextRows:
    """Every row of a text table, the header included, with comments and empty rows left out."""

    def __init__(
        self,
        text: bytes,
        name: str,
        layout: Layout | Callable[[list[str]], bool],
        may_be_list: bool = False,
    ) -> None:
        """`layout` is known, or is the test of a header that `find_layout` takes."""
        self.name = name
        try:
            self.layout = (
                find_layout(text, name, layout, may_be_list) if callable(layout) else layout
            )
        except csv.Error as error:
            raise HopkitError(f"{name} is not a table: {error}") from error
        self._text = text
        first = pa.array(self.layout.first_row)
        self.columns = [
            pa.chunked_array([first[at : at + 1], *column.chunks], pa.string())
            for at, column in enumerate(self._body())
        ]
        if not text.isascii():  # macOS stores accents as separate characters
            self.columns = [_composed(column) for column in self.columns]
        if b"'" in text:
            self.columns = [unescape(column) for column in self.columns]

    def line_of(self, row: int) -> int:
        """The line on which a row starts. This reads the file again, so it is for errors."""
        if row == 0:
            return self.layout.first_line
        return next(islice(self._records(), row - 1, None), (0,))[0]

    def _body(self) -> list[Any]:
        text, layout = self._text, self.layout
        if layout.separator == BLANKS:
            # Most such files use one space or one tab throughout, and need no squeezing.
            blanks = [blank for blank in " \t" if text.find(blank.encode(), layout.body) >= 0]
            if len(blanks) == 1:
                columns = _parse(text, layout, blanks[0])
                if columns and not any(map(_has_empty_cell, columns)):
                    return self._checked(columns)
            return self._checked(_parse(_squeezed(text, layout.body), layout, " "))
        separator = re.escape(layout.separator.encode())
        if b'"' in text and b' "' in text:  # Arrow sees no quote that follows padding
            padded = re.compile(rb'("[^"]*")|(?<=[\r\n%s]) +(?=")' % separator)
            text = text[: layout.body] + padded.sub(rb"\1", text[layout.body :])
        columns = self._checked(_parse(text, layout, layout.separator))
        if b" " in text or (b"\t" in text and layout.separator != "\t") or not text.isascii():
            columns = [pc.utf8_trim_whitespace(column) for column in columns]
        if all(map(_has_empty_cell, columns)):
            filled = reduce(pc.or_, (pc.not_equal(column, "") for column in columns))
            columns = [column.filter(filled) for column in columns]
        return columns

    def _checked(self, columns: list[Any] | None) -> list[Any]:
        unclosed = b'"' in self._text and self._text.count(b'"') % 2 == 1
        if columns and not (unclosed and any(map(_spans_lines, columns))):
            return columns
        expected, separator = len(self.layout.first_row), self.layout.separator
        for number, record, fields in self._records():
            if len(record) > LONGEST_LINE:
                raise HopkitError(f"{self.name}, line {number} is longer than the limit of 1 MB")
            if _is_open(record, separator):
                raise HopkitError(f"{self.name}, line {number}: a quote is never closed")
            if len(fields) != expected:
                raise ragged(self.name, number, record, len(fields), expected)
        raise HopkitError(f"{self.name} has a quote out of place")

    def _records(self) -> Iterator[tuple[int, str, list[str]]]:
        """The rows after the first, slowly: line number, text and fields."""
        layout = self.layout
        lines = enumerate(self._text[layout.body :].splitlines(), layout.first_line)
        for number, line in lines:
            record = line.decode()
            if re.match(r"[#%][ \t]", record):
                continue
            while _is_open(record, layout.separator) and (more := next(lines, None)):
                record += " " + more[1].decode()
                if len(record) > csv.field_size_limit():
                    yield number, record, []
                    return
            try:
                fields = split_fields(record, layout.separator)
            except csv.Error:
                fields = record.split(layout.separator)
            if any(fields) and (len(fields) == len(layout.first_row) or not is_marked(record)):
                yield number, record, fields


def _is_open(record: str, separator: str) -> bool:
    """Whether a line ends inside a quoted field."""
    if '"' not in record:
        return False
    opening = r"(?:^|(?<=[%s]))[ ]*\"" % (r" \t" if separator == BLANKS else re.escape(separator))
    quoted = re.findall(opening + r'(?:[^"]|"")*+("?)', record)
    return bool(quoted) and not quoted[-1]


def _parse(text: bytes, layout: Layout, delimiter: str) -> list[Any] | None:
    """The columns below the first row, or None if a row is ragged."""
    start = layout.body
    if text.find(b"#", start) >= 0 or text.find(b"%", start) >= 0:
        text, start = _COMMENT.sub(b"", text[start:]), 0
    names = [str(at) for at in range(len(layout.first_row))]
    if start == len(text):
        return [pa.chunked_array([], pa.string()) for _ in names]

    def on_ragged(row: Any) -> str:
        return "skip" if is_marked(row.text) or not row.text.strip(f' \t"{delimiter}') else "error"

    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(text)[start:],
            pyarrow.csv.ReadOptions(
                column_names=names, use_threads=n_threads() > 1, block_size=LONGEST_LINE
            ),
            pyarrow.csv.ParseOptions(
                delimiter=delimiter, newlines_in_values=b'"' in text, invalid_row_handler=on_ragged
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), check_utf8=False
            ),
        )
    except pa.ArrowInvalid:
        return None
    return list(table.columns)


def _has_empty_cell(column: Any) -> bool:
    return bool(pc.min(pc.binary_length(column)).as_py() == 0)


def _spans_lines(column: Any) -> bool:
    return bool(pc.any(pc.match_substring_regex(column, r"[\r\n]")).as_py())


def _composed(column: Any) -> Any:
    # Arrow 19's NFC leaves accents apart, so Python does the few distinct values that need it.
    marked = pc.match_substring_regex(column, r"[\p{M}\x{1100}-\x{11FF}]")
    if not pc.any(marked).as_py():
        return column
    distinct = pc.unique(column.filter(marked))
    joined = pa.array([unicodedata.normalize("NFC", value) for value in distinct.to_pylist()])
    return pc.coalesce(pc.take(joined, pc.index_in(column, distinct)), column)


def _squeezed(text: bytes, start: int) -> bytes:
    """The text from `start` on with one space between fields, and none around a line."""
    squeezed = np.frombuffer(text, np.uint8).copy()
    return squeezed[: _squeeze_blanks(squeezed, start)].tobytes()


@loop
def _squeeze_blanks(text: Array, start: int) -> int:
    end, previous, quoted, gap = start, _LF, False, False
    for at in range(start, len(text)):
        byte = text[at]
        if byte == _LF or byte == _CR:  # noqa: SIM109 (Numba compiles `in` to a loop)
            quoted = gap = False
        elif not quoted and (byte == _SPACE or byte == _TAB):  # noqa: SIM109
            gap = previous != _LF and previous != _CR
            continue
        elif gap:
            text[end] = previous = _SPACE
            end += 1
            gap = False
        if byte == _QUOTE and (quoted or previous <= _SPACE or previous == _QUOTE):
            quoted = not quoted
        text[end] = previous = byte
        end += 1
    return end
