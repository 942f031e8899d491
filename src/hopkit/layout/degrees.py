"""The points of a chart of degrees."""

from typing import NamedTuple

import numpy as np

from hopkit.arrays import Array

MOST_BARS = 40


class DegreeChart(NamedTuple):
    degrees: Array
    heights: Array
    has_tail: bool  # then both axes are logarithmic

    @classmethod
    def of(cls, degrees: Array) -> "DegreeChart":
        values, counts = np.unique(degrees, return_counts=True)
        if not len(values) or values[-1] <= max(MOST_BARS, 3 * np.median(degrees)):
            return cls(values, counts, False)
        return cls(values[values > 0], counts[::-1].cumsum()[::-1][values > 0], True)

    @property
    def meaning(self) -> str:
        return "Nodes with at least this degree" if self.has_tail else "Nodes"
