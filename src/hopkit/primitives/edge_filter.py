"""A Bloom filter of edges, which rules out most absent ones with a single load.

It has a byte for each slot, and a row's bits lie together, so nearby nodes share cache lines.
"""

import numpy as np

from hopkit.arrays import Array, frozen
from hopkit.engine.compiler import inline, loop
from hopkit.primitives.access import row
from hopkit.primitives.random import STEP, below


def edge_filter(indptr: Array, indices: Array) -> Array:
    words = np.zeros(len(indices) // 8 + 1, np.int64)
    _add_edges(indptr, indices, words)
    return frozen(words)


@inline
def filter_place(row_start: int, degree: int, target: int) -> tuple[int, int]:
    """The word of the filter, and the bits in it that are all set if a row holds `target`."""
    hashed = (target ^ (row_start << 7)) * STEP
    bits = 1 << (hashed >> 26 & 63) | 1 << (hashed >> 32 & 63) | 1 << (hashed >> 38 & 63)
    return (row_start + below(hashed, degree)) >> 3, bits


@loop
def _add_edges(indptr: Array, indices: Array, words: Array) -> None:
    for node in range(len(indptr) - 1):
        targets = row(indptr, indices, node)
        for target in targets:
            word, bits = filter_place(indptr[node], len(targets), target)
            words[word] |= bits
