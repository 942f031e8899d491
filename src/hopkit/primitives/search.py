"""Searching the sorted rows of a graph."""

import numpy as np

from hopkit.arrays import Array
from hopkit.engine.compiler import inline
from hopkit.primitives.access import choose


@inline
def find(values: Array, wanted: int) -> int:
    """The position of `wanted` in a sorted array, or -1."""
    size = len(values)
    if size == 0:
        return -1
    base = 0
    while size > 1:
        half = size >> 1
        base = choose(values[np.uint64(base + half)] <= wanted, base + half, base)
        size -= half
    found: int = choose(values[np.uint64(base)] == wanted, base, -1)
    return found
