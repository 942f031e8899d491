"""Applying a round's gradients to the tables.

Each row belongs to one task, which adds the row's gradients in the order of the round. How rows
are shared out among tasks therefore changes no bit.
"""

import math
from typing import NamedTuple

import numpy as np

from hopkit.arrays import Array, aligned_zeros
from hopkit.embedding.gradients import Tables, prefetch_row
from hopkit.embedding.plan import UNUSED
from hopkit.engine.compiler import inline
from hopkit.primitives.access import span
from hopkit.primitives.random import STEP, below
from hopkit.primitives.tiles import TILE
from hopkit.primitives.vectors import fma, load, store, total, zeros

# A hub meets hundreds of gradients in a round, all taken at one point, and their plain sum would
# overshoot. A sum is shrunk smoothly to stay below this length, which few single visits reach.
LONGEST_GRADIENT = 10.0
_AHEAD = 6  # rows that are prefetched


class Sorting(NamedTuple):
    """One thread's space for grouping a round's rows by key."""

    owned: Array
    distinct: Array
    order: Array
    row_sum: Array


def empty_sorting(n_rows: int, width: int) -> Sorting:
    owned, distinct, order = np.zeros((3, n_rows + _AHEAD), np.uint32)
    return Sorting(owned, distinct, order, aligned_zeros(width, np.float32))


@inline
def group_rows(part: int, n_parts: int, keys: Array, cursors: Array, space: Sorting) -> int:
    """Put one part's rows in `space.order`, equal keys together, and return how many there are.

    `cursors` has a zero for each key, and is left so.
    """
    owned, distinct, order, _ = space
    n_owned = n_distinct = 0
    for at, key in enumerate(keys):
        owned[n_owned] = at
        # Keys that share a cache line of `cursors` have one owner.
        n_owned += (key != UNUSED) & (below((key >> 4) * STEP, n_parts) == part)
    for at in span(owned, 0, n_owned):
        key = distinct[n_distinct] = keys[at]
        n_distinct += cursors[key] == 0
        cursors[key] += 1
    start = 0
    for key in span(distinct, 0, n_distinct):
        start, cursors[key] = start + cursors[key], start
    for at in span(owned, 0, n_owned):
        order[cursors[keys[at]]] = at
        cursors[keys[at]] += 1
    for key in span(distinct, 0, n_distinct):
        cursors[key] = 0
    for at in range(n_owned, n_owned + _AHEAD):
        order[at] = 0
    return n_owned


@inline
def apply_rows(
    tables: Tables, rate: float, keys: Array, gradients: Array, n_rows: int, space: Sorting
) -> None:
    centres, contexts, width = tables
    order, row_sum = space.order, space.row_sum
    zero = zeros(gradients, TILE)
    for at in range(n_rows):
        coming = keys[order[at + _AHEAD]]
        prefetch_row(gradients, order[at + _AHEAD] * width, width)
        prefetch_row(contexts if coming & 1 else centres, (coming >> 1) * width, width)
        key, squares = keys[order[at]], zero
        for column in range(0, width, TILE):
            both = load(row_sum, column, zero) + load(gradients, order[at] * width + column, zero)
            squares = fma(both, both, squares)
            store(row_sum, column, both)
        if at + 1 == n_rows or keys[order[at + 1]] != key:
            step = rate / math.sqrt(1 + total(squares) * LONGEST_GRADIENT**-2)
            target = span(contexts if key & 1 else centres, (key >> 1) * width, width)
            for column in range(0, width, TILE):
                moved = fma(load(row_sum, column, zero), step, load(target, column, zero))
                store(target, column, moved)
                store(row_sum, column, zero)
