"""Searching the sorted rows of a graph."""

import numpy as np

from hopkit.arrays import Array
from hopkit.engine.compiler import inline
from hopkit.primitives.access import choose

SEARCH_COST = 8  # against looking a node up in an array


@inline
def find(values: Array, wanted: int) -> int:
    """The position of `wanted` in a sorted array, or -1."""
    if len(values) == 0:
        return -1
    place = _last_up_to(values, wanted)
    found: int = choose(values[np.uint64(place)] == wanted, place, -1)
    return found


@inline
def count_below(values: Array, bound: int) -> int:
    if len(values) == 0 or values[0] >= bound:
        return 0
    return _last_up_to(values, bound - 1) + 1


@inline
def _last_up_to(values: Array, most: int) -> int:
    """The last position whose value is at most that, or 0."""
    base, size = 0, len(values)
    while size > 1:
        half = size >> 1
        base = choose(values[np.uint64(base + half)] <= most, base + half, base)
        size -= half
    return base
