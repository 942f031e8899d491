"""Giving a type to a column of text."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hopkit.arrays import Array, frozen, offsets
from hopkit.engine.compiler import loop
from hopkit.engine.runner import run
from hopkit.primitives.access import span

MISSING = pa.array(["", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "null", "NULL", "None"])
_MINUS, _ZERO = b"-0"


def exact_integers(column: Any) -> Array | None:
    """The column as int64 if every cell is written as Python would write it: not 007, not +7."""
    chunks = [chunk for chunk in column.chunks if len(chunk)]
    starts = offsets(np.array([len(chunk) for chunk in chunks], np.int64))
    numbers = np.empty(len(column), np.int64)

    def convert(first: int, stop: int) -> bool:
        return all(
            _read_integers(*_buffers(chunks[at]), numbers[starts[at] : starts[at + 1]])
            for at in range(first, stop)
        )

    return numbers if all(run(convert, len(chunks), cost=starts * 10)) else None


def _buffers(chunk: Any) -> tuple[Array, Array]:
    _, bounds, letters = chunk.buffers()
    ends = np.frombuffer(bounds, np.int32, len(chunk) + 1, 4 * chunk.offset)
    return frozen(ends), frozen(np.frombuffer(letters or b"", np.uint8))


def id_cells(columns: Sequence[Any]) -> list[Any]:
    """Columns of ids as integers if all of them are, and otherwise as the text they were."""
    numbers = []
    for column in columns:
        if (converted := exact_integers(column)) is None:
            return list(columns)
        numbers.append(converted)
    return numbers


def typed(column: Any, separator: str, *, quantity: bool = False) -> pd.Series:
    """A column as integers, floats or text. Empty cells are missing, as is NA among numbers.

    Args:
        quantity: The column must hold numbers, so "007" is 7 rather than a code.
    """
    if (integers := exact_integers(column)) is not None:
        return pd.Series(integers)
    if (floats := _floats(column)) is None:
        present = pc.if_else(pc.is_in(column, MISSING), None, column)
        if present.null_count < len(present) and (floats := _floats(present)) is None:
            present = pc.replace_substring(present, "\N{MINUS SIGN}", "-")
            floats = _floats(_without_local_marks(present, separator))
    if floats is not None and (quantity or not _any_match(column, r"^0\d")):
        return floats.to_pandas()
    return pc.if_else(pc.equal(column, ""), None, column).to_pandas()


def _floats(column: Any) -> Any:
    try:
        column[:100].cast(pa.float64())  # fail early on a column of words
        return column.cast(pa.float64())
    except pa.ArrowInvalid:
        return None


def _without_local_marks(column: Any, separator: str) -> Any:
    """Numbers such as 1,234.5 or 1.234,5 in plain form, if the column reads in one way only."""
    fitting = []
    for point, thousands in ((",", "[.\xa0\u202f]"), (r"\.", "[,\xa0\u202f]")):
        number = rf"^[-+]?(\d+|[1-9]\d{{0,2}}({thousands}\d{{3}})+)({point}\d+)?([eE][-+]?\d+)?$"
        if pc.all(pc.match_substring_regex(column, number)).as_py():
            fitting.append(thousands)
    # 1,234 fits both ways, but a file has semicolons because its commas are decimal.
    if not fitting or (len(fitting) == 2 and separator != ";" and _any_match(column, ",")):
        return column
    return pc.replace_substring(pc.replace_substring_regex(column, fitting[0], ""), ",", ".")


def _any_match(column: Any, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(column, pattern)).as_py())


@loop
def _read_integers(ends: Array, letters: Array, numbers: Array) -> bool:
    for at in range(len(numbers)):
        first, size = ends[at], ends[at + 1] - ends[at]
        negative = size > 1 and letters[first] == _MINUS
        digits = span(letters, first + negative, size - negative)
        if not 0 < len(digits) <= 19 or (digits[0] == _ZERO and size > 1):
            return False
        value, largest = 0, 0
        for letter in digits:
            digit = (int(letter) - _ZERO) & 0xFF
            value = np.int64(np.uint64(value) * np.uint64(10) + np.uint64(digit))  # type: ignore[assignment]
            largest = max(largest, digit)
        if largest > 9 or value < 0:  # 19 digits can pass 2**63, and not 2**64
            return False
        numbers[at] = -value if negative else value
    return True
