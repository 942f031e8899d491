"""Weighted draws in constant time, by Walker's alias method.

Each slot of a row holds a threshold and a second candidate. A draw picks a slot at random, and
takes the slot's own candidate if 32 random bits fall below the threshold.
"""

import numpy as np

from hopkit.arrays import Array, frozen
from hopkit.engine.compiler import inline, loop
from hopkit.engine.runner import run
from hopkit.primitives.access import choose, row
from hopkit.primitives.random import LOW_HALF


def alias_tables(indptr: Array, candidates: Array, weights: Array) -> Array:
    """One table for each row of positive weights, as (candidate << 32 | threshold) by slot."""
    table = np.empty(len(weights), np.int64)
    longest = int(np.diff(indptr).max(initial=0))
    run(
        _build_alias_tables,
        len(indptr) - 1,
        frozen(indptr, np.int64),
        frozen(candidates, np.uint32),
        frozen(weights, np.float64),
        table,
        cost=indptr * 15,
        scratch=lambda: (np.empty(longest), np.empty(longest, np.uint32)),
    )
    return frozen(table)


@inline
def resolve(entry: int, own: int, bits: int) -> int:
    """The candidate that a slot gives, by the low half of a draw."""
    chosen: int = choose((bits & LOW_HALF) < (entry & LOW_HALF), own, entry >> 32)
    return chosen


@loop
def _build_alias_tables(
    start: int,
    stop: int,
    indptr: Array,
    candidates: Array,
    weights: Array,
    table: Array,
    heights: Array,
    stacks: Array,
) -> None:
    for node in range(start, stop):
        own = row(indptr, candidates, node)
        weight = row(indptr, weights, node)
        entries = row(indptr, table, node)
        size = len(own)
        total = 0.0
        for value in weight:
            total += value
        # Short slots are stacked from the front, tall ones from the back.
        n_short, first_tall = 0, size
        for slot in range(size):
            heights[slot] = weight[slot] / total * size
            entries[slot] = np.int64(own[slot]) << 32
            if heights[slot] < 1:
                stacks[n_short] = slot
                n_short += 1
            else:
                first_tall -= 1
                stacks[first_tall] = slot
        while n_short > 0 and first_tall < size:
            short, tall = stacks[n_short - 1], stacks[first_tall]
            entries[short] = np.int64(own[tall]) << 32 | np.int64(heights[short] * 2.0**32)
            heights[tall] = (heights[tall] + heights[short]) - 1
            if heights[tall] < 1:
                stacks[n_short - 1] = tall
                first_tall += 1
            else:
                n_short -= 1
