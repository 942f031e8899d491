"""Lines with any number of words, split by Arrow."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hopkit.arrays import Array
from hopkit.errors import HopkitError


def lines_of(text: bytes, comment: str = "") -> Any:
    """Without blanks around them, and without those that match `comment`."""
    lines = pc.split_pattern(pa.array([text], pa.large_binary()).cast(pa.large_string()), "\n")
    lines = pc.ascii_trim_whitespace(lines.flatten())
    return (
        lines.filter(pc.invert(pc.match_substring_regex(lines, f"^({comment})")))
        if comment
        else lines
    )


class Words(NamedTuple):
    cells: Any
    lines: Array  # of each word
    places: Array  # within its line
    sizes: Array  # of each line

    @classmethod
    def of(cls, lines: Any, separator: str | None = None) -> "Words":
        """By default they are separated by blanks. Empty words are left out."""
        lists = (
            pc.split_pattern_regex(lines, separator)
            if separator
            else pc.ascii_split_whitespace(lines)
        )
        cells = pc.ascii_trim_whitespace(lists.flatten())
        is_word = pc.not_equal(cells, "")
        owners = pc.list_parent_indices(lists).filter(is_word).to_numpy()
        sizes = np.bincount(owners, minlength=len(lines))
        return cls(
            cells.filter(is_word),
            owners,
            np.arange(len(owners)) - (sizes.cumsum() - sizes)[owners],
            sizes,
        )

    def numbers(self, wanted: Array | None = None) -> Array:
        try:
            return np.asarray(
                (self.cells if wanted is None else self.cells.filter(wanted)).cast(pa.float64())
            )
        except pa.ArrowInvalid as error:
            raise HopkitError(f"a number was expected: {str(error)[:80]}") from error

    def heads(self, wanted: Array) -> Array:
        """For some words, the number of their line's first word."""
        return np.asarray(np.flatnonzero(wanted) - self.places[wanted])
