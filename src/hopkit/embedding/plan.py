"""Which pairs of a walk are scored, and what each pair weighs.

A walk's rows are laid out in blocks of four: its nodes as centres, its nodes again as contexts,
then a pool of negatives. Pairs are scored a tile at a time, one centre block against one other.

word2vec shrinks its window at random. Instead, each positive pair here is weighted by the chance
that such a window would reach it. The four centres of a block share a few negatives, weighted so
that they total K times the centre's positive weight. In expectation the loss is the usual one.

All of this depends on the walk's length alone, so a plan is reused until the length changes.
"""

from typing import NamedTuple

import numpy as np

from hopkit.arrays import Array, aligned_zeros
from hopkit.engine.compiler import inline, loop
from hopkit.primitives.tiles import BLOCK, TILE

# Fewer negatives, or more centres sharing them, costs accuracy on dense graphs.
GROUP = 4  # blocks of negatives that each centre meets
SHARERS = 5  # centre blocks that share a group


class Objective(NamedTuple):
    window: int
    negatives: int  # K, for each positive pair
    n_tables: int


class Plan(NamedTuple):
    length: Array  # one number: the walk length that the rest describes
    positive_weight: Array  # one number: the total over the walk's pairs
    weights: Array  # by tile and pair; below zero for negatives
    starts: Array  # by block: where its links begin
    tiles: Array  # by link
    partners: Array  # by link: the tile's other block


def empty_plan(objective: Objective, length: int) -> Plan:
    n_centres = -(-length // BLOCK)
    n_tiles = n_centres * (min(objective.window, length) // 2 + 2 + GROUP)
    n_blocks = rows_per_walk(objective, length) // BLOCK
    weights = aligned_zeros(n_tiles * TILE, np.float32)
    links = np.zeros(n_blocks + 2, np.int64), *np.zeros((2, 2 * n_tiles), np.uint32)
    return Plan(np.zeros(1, np.int64), np.zeros(1), weights, *links)


@loop
def rows_per_walk(objective: Objective, length: int) -> int:
    return block_bounds(objective, length)[2] * BLOCK


@inline
def block_bounds(objective: Objective, length: int) -> tuple[int, int, int]:
    """Where a walk's centre, context and negative blocks end."""
    n_centres = (length + BLOCK - 1) // BLOCK
    n_contexts = (length + objective.window % BLOCK + BLOCK - 1) // BLOCK
    n_groups = (n_centres + SHARERS - 1) // SHARERS
    return n_centres, n_centres + n_contexts, n_centres + n_contexts + n_groups * GROUP


@inline
def context_shift(objective: Objective) -> int:
    """Unused rows before the first context, which make a block's window begin on a block."""
    return objective.window % BLOCK


@inline
def _centre_weight(window: int, position: int, length: int) -> float:
    """The total weight of one centre's positive pairs."""
    before, after = min(position, window), min(length - 1 - position, window)
    return before + after - (before * (before - 1) + after * (after - 1)) / (2 * window)


@inline
def make_plan(objective: Objective, length: int, plan: Plan) -> None:
    window, shift = objective.window, context_shift(objective)
    n_centres, contexts_end, n_blocks = block_bounds(objective, length)
    n_groups = (n_blocks - contexts_end) // GROUP
    tile, plan.positive_weight[0] = 0, 0.0
    for block in range(n_centres):
        plan.starts[block] = tile
        first = max(0, block * BLOCK - window + shift) // BLOCK
        last = (min(length - 1, block * BLOCK + BLOCK - 1 + window) + shift) // BLOCK
        for other in range(first, last + 1 + GROUP):
            is_positive = other <= last
            for pair in range(TILE):
                centre = block * BLOCK + pair // BLOCK
                context = other * BLOCK + pair % BLOCK - shift
                weight = 0.0
                if centre < length and not is_positive:
                    weight = _centre_weight(window, centre, length)
                    weight *= -objective.negatives / (GROUP * BLOCK)
                elif centre < length and 0 <= context < length and context != centre:
                    weight = max(0, window + 1 - abs(context - centre)) / window
                    plan.positive_weight[0] += weight
                plan.weights[tile * TILE + pair] = weight
            negative = contexts_end + block % n_groups * GROUP + other - last - 1
            plan.tiles[tile] = tile
            plan.partners[tile] = n_centres + other if is_positive else negative
            tile += 1
    _link_back(plan, n_centres, n_blocks, tile)
    plan.length[0] = length


@inline
def _link_back(plan: Plan, n_centres: int, n_blocks: int, n_tiles: int) -> None:
    """List the tiles again by their other block: a counting sort, with starts as its cursors."""
    starts = plan.starts
    for block in range(n_centres, n_blocks + 2):
        starts[block] = n_tiles if block < n_centres + 2 else 0
    for tile in range(n_tiles):
        starts[plan.partners[tile] + 2] += 1
    for block in range(n_centres + 2, n_blocks + 2):
        starts[block] += starts[block - 1]
    for block in range(n_centres):
        for tile in range(starts[block], starts[block + 1]):
            link = starts[plan.partners[tile] + 1]
            starts[plan.partners[tile] + 1] += 1
            plan.tiles[link], plan.partners[link] = tile, block
