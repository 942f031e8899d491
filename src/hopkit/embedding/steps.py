"""Moving random walkers, and the first-order step.

A step is a chain of loads that each may miss the cache. So a batch of walkers moves together, in
stages: each stage prefetches for all of them what the next stage will read.
"""

from typing import NamedTuple

import numpy as np

from hopkit.arrays import Array
from hopkit.engine.compiler import inline, loop
from hopkit.primitives.access import prefetch, row
from hopkit.primitives.alias import resolve
from hopkit.primitives.random import STEP, below, mix, stream

BATCH = 128
DEAD_END = -1

# Fields are unsigned where they subscript an array.
WALKER = np.dtype(
    [
        ("state", np.int64),  # of its random stream
        ("slot", np.uint64),  # proposed in the current node's row
        ("bits", np.int64),
        ("height", np.float64),  # of the trial
        ("cursor", np.uint64),  # the next place in the output
        ("end", np.uint64),
        ("previous", np.uint32),
        ("current", np.uint32),
        ("proposed", np.uint32),
        ("trials", np.int32),  # that failed in this step
        ("accepted", np.bool_),
        ("may_return", np.bool_),
        ("must_return", np.bool_),
    ],
    align=True,
)


class Terrain(NamedTuple):
    """A graph as walkers see it. Arrays that a walk does not need are empty."""

    indptr: Array
    indices: Array
    weights: Array
    totals: Array  # of each row's weights
    aliases: Array
    words: Array  # the edge filter
    is_open: Array  # 1 for a node that is known to be in no triangle
    bars: Array  # for node2vec+, the weight from which an edge at a node is tight
    directed: bool


def walker_space() -> tuple[Array, Array, Array]:
    return np.empty(BATCH, WALKER), np.empty(BATCH + 1, np.uint32), np.empty(BATCH + 1, np.uint32)


@loop
def first_order_walks(
    start: int,
    stop: int,
    terrain: Terrain,
    seed: int,
    numbers: Array,
    length: int,
    out: Array,
    walkers: Array,
    moving: Array,
    _: Array,
) -> None:
    for first in range(start, stop, BATCH):
        count = set_out(terrain, seed, numbers, first, stop, length, out, walkers, moving)
        for _step in range(1, length):
            count = step_freely(terrain, out, walkers, moving, count)


@inline
def set_out(
    terrain: Terrain,
    seed: int,
    numbers: Array,
    first: int,
    stop: int,
    length: int,
    out: Array,
    walkers: Array,
    moving: Array,
) -> int:
    count = min(BATCH, stop - first)
    for at in range(count):
        walker, number = walkers[at], numbers[first + at]
        walker.state = stream(seed, number)
        walker.current = out[(first + at) * length] = number % (len(terrain.indptr) - 1)
        walker.cursor, walker.end = (first + at) * length + 1, (first + at + 1) * length
        walker.trials = 0
        moving[at] = at
    return count


@inline
def draw(walker: np.record) -> int:
    state = walker.state + STEP
    walker.state = state
    return mix(state)


@inline
def pick_slot(terrain: Terrain, walker: np.record) -> int:
    """Choose where in its row a walker will look, and return the row's length."""
    row_start = terrain.indptr[walker.current]
    degree: int = len(row(terrain.indptr, terrain.indices, walker.current))
    if degree == 0:
        return 0
    bits = draw(walker)
    slot = row_start + below(bits, degree)
    walker.bits, walker.slot = bits, slot
    prefetch(terrain.indices, slot)
    if len(terrain.aliases):
        prefetch(terrain.aliases, slot)
    return degree


@inline
def halt(walker: np.record, out: Array) -> None:
    for place in range(walker.cursor, walker.end):
        out[place] = DEAD_END


@inline
def picked_node(terrain: Terrain, walker: np.record) -> int:
    node: int = np.int64(terrain.indices[walker.slot])  # type: ignore[assignment]
    if len(terrain.aliases):
        node = resolve(terrain.aliases[walker.slot], node, draw(walker))
    return node


@inline
def step_freely(terrain: Terrain, out: Array, walkers: Array, moving: Array, count: int) -> int:
    """Take a first-order step, and return how many walkers are still moving."""
    kept = 0
    for at in range(count):
        index = moving[at]
        if pick_slot(terrain, walkers[index]):
            moving[kept] = index
            kept += 1
        else:
            halt(walkers[index], out)
    for at in range(kept):
        walker = walkers[moving[at]]
        node = picked_node(terrain, walker)
        prefetch(terrain.indptr, node)
        out[walker.cursor] = node
        walker.previous, walker.current = walker.current, node
        walker.cursor += np.uint64(1)
    return kept
