"""Finding how a text table is laid out, from its first lines."""

import csv
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from hopkit.errors import HopkitError

BLANKS = " "  # as a separator: any run of spaces and tabs
SEPARATORS = ("\t", ";", ",", BLANKS, "|")  # on a tie the earlier wins: names hold the later ones
SAMPLE_ROWS = 200
MOST_TITLE_ROWS = 20
LONGEST_LINE = 1 << 20

NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|\.\d+)([eE][-+]?\d+)?(?<!,)")
_LINE = re.compile(rb"[^\r\n]+")
_COMMENT = re.compile(r"[ \t]*([#%]([ \t]|$)|```)|sep=.$")
_QUOTED_OR_WORD = re.compile(r'"((?:[^"]|"")*)"(?!\S)|([^ \t]+)')


@dataclass(frozen=True)
class Layout:
    separator: str
    first_row: list[str]  # the header, or the first row of data
    first_line: int  # its number in the file
    body: int  # the offset of the bytes after it


@dataclass(frozen=True)
class _Line:
    text: str
    start: int
    end: int


def split_fields(line: str, separator: str) -> list[str]:
    if separator == BLANKS:
        return [word or quoted.replace('""', '"') for quoted, word in _QUOTED_OR_WORD.findall(line)]
    fields = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    return [field.strip() for field in fields]


def is_marked(line: str) -> bool:
    """Whether a line is a comment if it has the wrong number of fields."""
    return line.lstrip().startswith(("#", "%", "```"))


def line_number(text: bytes, offset: int) -> int:
    breaks = (text.count(end, 0, offset) for end in (b"\n", b"\r", b"\r\n"))
    return next(breaks) + next(breaks) - next(breaks) + 1


def find_layout(
    text: bytes, name: str, names_columns: Callable[[list[str]], bool], may_be_list: bool
) -> Layout:
    """The separator and first row of a table, past any comments and title.

    Args:
        names_columns: Whether a row holds usual column names. Only above such a row can lines be
            a title; elsewhere a short line is a mistake.
        may_be_list: One column is enough, so lines with uneven numbers of words are names.
    """
    lines = _sample(text, name)
    if not lines:
        raise HopkitError(f"{name} is empty")
    separator, n_fields = _find_separator([line.text for line in lines])
    if may_be_list and separator == BLANKS and len(split_fields(lines[0].text, BLANKS)) != n_fields:
        separator, n_fields = "\t", 1
    rows = [
        (line, fields)
        for line in lines
        if any(fields := split_fields(line.text, separator))
        and (len(fields) == n_fields or not is_marked(line.text))
    ]
    if not rows:
        raise HopkitError(f"{name} is empty")
    first = 0
    if not names_columns(rows[0][1]) or len(rows[0][1]) != n_fields:
        for at, (line, fields) in enumerate(rows[1:MOST_TITLE_ROWS], 1):
            above, its_fields = rows[at - 1]
            gap = line_number(text, line.start) - line_number(text, above.start) > 1
            set_apart = gap or len(its_fields) != len(fields) or not all(its_fields)
            if set_apart and names_columns(fields):
                first = at
                break
    line, fields = rows[first]
    below = Counter(len(fields) for _, fields in rows[first + 1 :])
    if below and len(fields) not in below:
        n_fields = below.most_common(1)[0][0]
        last_is_empty = not any(row[-1] for _, row in rows[first + 1 :] if len(row) == n_fields)
        is_matrix = all(row[0] in fields for _, row in rows[first + 1 :])
        if len(fields) == n_fields + 1 and not fields[-1]:
            fields = fields[:-1]
        elif len(fields) == n_fields - 1 and last_is_empty:
            fields = [*fields, ""]
        elif (
            len(fields) == n_fields - 1
            and line.text.startswith('"')
            and (names_columns(fields) or is_matrix)
        ):
            fields = ["", *fields]  # R leaves its column of row names out of the header
        elif below.total() > 1:
            number = line_number(text, line.start)
            raise ragged(name, number, line.text, len(fields), n_fields)
    return Layout(separator, fields, line_number(text, line.start), line.end)


def ragged(name: str, number: int, line: str, found: int, expected: int) -> HopkitError:
    return HopkitError(
        f"{name}, line {number}: {line[:60]!r} has {found} field{'s' * (found != 1)} where the "
        f"other rows have {expected}"
    )


def _sample(text: bytes, name: str) -> list[_Line]:
    lines = []
    for match in _LINE.finditer(text):
        if match.end() - match.start() > LONGEST_LINE:
            number = line_number(text, match.start())
            raise HopkitError(f"{name}, line {number} is longer than the limit of 1 MB")
        line = match[0].decode()
        if line.strip() and not _COMMENT.match(line):
            lines.append(_Line(line, match.start(), match.end()))
        if len(lines) == SAMPLE_ROWS:
            break
    return lines


def _find_separator(lines: list[str]) -> tuple[str, int]:
    """The separator that gives the most lines one number of fields, and that number."""
    lines = [line for line in lines if not is_marked(line)] or lines
    best = (0, ",", 1)
    for separator in SEPARATORS:
        rows = [split_fields(line, separator) for line in lines]
        counts = Counter(len(row) for row in rows if len(row) > 1)
        for n_fields, n_lines in counts.most_common(1):
            if n_lines > best[0] and (2 * n_lines >= len(lines) or len(lines) <= MOST_TITLE_ROWS):
                best = (n_lines, separator, n_fields)
    # "1 2 0,5" and "1<tab>2 3" are rows of three numbers, whatever else splits them evenly.
    words = [line.split() for line in lines]
    numeric = all(NUMBER.fullmatch(word) for row in words for word in row)
    if numeric and len({len(row) for row in words}) == 1 and len(words[0]) >= best[2] > 1:
        return BLANKS, len(words[0])
    return best[1], best[2]
