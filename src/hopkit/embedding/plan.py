"""Which pairs of rows are scored for a walk, and what each pair weighs.

A walk's rows are laid out in blocks of four: its nodes as centres, then the rows that the
objective scores them against. Pairs are scored a tile at a time: a centre block against another.

word2vec shrinks its window at random. Instead, each pair here is weighted by the chance that such a
window would reach it. In expectation the loss is the usual one.
"""

from typing import NamedTuple

import numpy as np

from hopkit.arrays import Array, aligned_zeros
from hopkit.engine.compiler import inline
from hopkit.primitives.tiles import BLOCK, TILE

OBJECTIVES = ("negative_sampling", "hierarchical_softmax", "softmax")
SAMPLING, TREE, SOFTMAX = range(3)
UNUSED = -1


class Objective(NamedTuple):
    kind: int
    window: int
    negatives: int  # K, for each positive pair
    n_tables: int


class Plan(NamedTuple):
    shape: Array  # the walk's length, and its number of blocks
    positive_weight: Array  # one number: the total over the walk's pairs
    weights: Array  # by tile and pair; below zero for a pair that should score low
    starts: Array  # by block: where its links begin
    tiles: Array  # by link
    partners: Array  # by link: the tile's other block


def empty_plan(n_blocks: int, n_tiles: int) -> Plan:
    weights = aligned_zeros(n_tiles * TILE, np.float32)
    links = np.zeros(n_blocks + 2, np.int64), *np.zeros((2, 2 * n_tiles), np.uint32)
    return Plan(np.zeros(2, np.int64), np.zeros(1), weights, *links)


@inline
def blocks_for(n_rows: int) -> int:
    return (n_rows + BLOCK - 1) // BLOCK


@inline
def pair_weight(window: int, centre: int, context: int, length: int) -> float:
    is_pair = centre < length and 0 <= context < length and context != centre
    return max(0, window + 1 - abs(context - centre)) / window if is_pair else 0.0


@inline
def centre_weight(window: int, position: int, length: int) -> float:
    """The total weight of one centre's pairs."""
    before, after = min(position, window), min(length - 1 - position, window)
    return before + after - (before * (before - 1) + after * (after - 1)) / (2 * window)


@inline
def finish_plan(plan: Plan, length: int, n_blocks: int, n_tiles: int) -> None:
    """List the tiles again by their other block: a counting sort, with starts as its cursors."""
    starts, n_centres = plan.starts, blocks_for(length)
    plan.shape[0], plan.shape[1] = length, n_blocks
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
            plan.tiles[tile], plan.tiles[link], plan.partners[link] = tile, tile, block
