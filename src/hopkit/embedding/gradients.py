"""The skip-gram loss of one walk, and its gradient for each row that the walk touches."""

from typing import NamedTuple

import numpy as np

from hopkit.arrays import Array, aligned_zeros
from hopkit.embedding.hierarchical import plan_tree, prepare_tree
from hopkit.embedding.negative_sampling import plan_sampling, prepare_sampling
from hopkit.embedding.plan import (
    SAMPLING,
    SOFTMAX,
    TREE,
    UNUSED,
    Objective,
    Plan,
    blocks_for,
    empty_plan,
)
from hopkit.embedding.softmax import plan_softmax, prepare_softmax, softmax_errors
from hopkit.engine.compiler import inline
from hopkit.primitives.access import prefetch, row, span
from hopkit.primitives.logistic import sigmoid_and_softplus
from hopkit.primitives.tiles import BLOCK, TILE, WIDE, add_tile_product, block_at, dot_tile
from hopkit.primitives.vectors import Vector, fma, load, signs, store, total, zeros

# Each gives the objective's own array, and the most blocks and tiles that a walk needs.
PREPARE = {SAMPLING: prepare_sampling, TREE: prepare_tree, SOFTMAX: prepare_softmax}


class Tables(NamedTuple):
    """Flat float32 tables with `width` columns. They may be one and the same."""

    centres: Array
    contexts: Array
    width: int


class Desk(NamedTuple):
    """One thread's space for a walk."""

    plan: Plan
    offsets: Array  # by row
    errors: Array  # by tile and pair

    @classmethod
    def empty(cls, n_blocks: int, n_tiles: int) -> "Desk":
        errors = aligned_zeros(n_tiles * TILE, np.float32)
        return cls(empty_plan(n_blocks, n_tiles), np.zeros(n_blocks * BLOCK, np.int64), errors)


@inline
def plan_walk(
    objective: Objective, aid: Array, state: int, walk: Array, keys: Array, desk: Desk
) -> int:
    """Fill `keys` and the plan, and return the walk's length, or 0 if it has no pair.

    A row's key is twice its number, plus 1 if it lies in a separate table of contexts.
    """
    length = len(walk)
    while walk[length - 1] < 0:
        length -= 1
    for at in range(len(keys)):
        keys[at] = UNUSED
    if length < 2:
        return 0
    walk = span(walk, 0, length)
    for at in range(length):
        keys[at] = 2 * walk[at]
    if objective.kind == SAMPLING:
        plan_sampling(objective, aid, state, walk, keys, desk.plan)
    elif objective.kind == TREE:
        plan_tree(objective, aid, state, walk, keys, desk.plan, desk.offsets)
    else:
        plan_softmax(objective, len(aid), walk, keys, desk.plan)
    return length


@inline
def prefetch_row(table: Array, offset: int, width: int) -> None:
    for column in range(0, width, TILE):
        prefetch(table, offset + column)


@inline
def walk_gradients(
    objective: Objective, tables: Tables, keys: Array, gradients: Array, desk: Desk
) -> float:
    """Write minus the gradient of each row in `keys` to `gradients`, and return the loss."""
    (centres, contexts, width), (plan, offsets, errors) = tables, desk
    n_centres, n_blocks = blocks_for(plan.shape[0]), plan.shape[1]
    for at in range(n_blocks * BLOCK):  # unused rows weigh nothing, so any row serves for them
        offsets[at] = ((keys[at] if keys[at] != UNUSED else keys[0]) >> 1) * width
    losses, loss = zeros(errors, TILE), 0.0
    for block in range(n_centres):
        rows, first, end = block_at(offsets, block), plan.starts[block], plan.starts[block + 1]
        for tile in range(first, end):
            others = block_at(offsets, plan.partners[tile])
            store(errors, tile * TILE, dot_tile(centres, rows, contexts, others, width))
        if objective.kind == SOFTMAX:
            at, size = first * TILE, (end - first) * TILE
            scores, weights = span(errors, at, size), span(plan.weights, at, size)
            loss += softmax_errors(scores, weights, len(contexts) // width)
        else:
            for at in range(first * TILE, end * TILE, TILE):
                signed = load(plan.weights, at, losses)
                sign = signs(signed)
                chance, surprise = sigmoid_and_softplus(load(errors, at, losses) * sign * -1)
                losses = fma(surprise, signed * sign, losses)
                store(errors, at, chance * signed)
        _block_gradient(plan, block, errors, 1, BLOCK, contexts, offsets, width, gradients)
    for block in range(n_centres, n_blocks):
        _block_gradient(plan, block, errors, BLOCK, 1, centres, offsets, width, gradients)
    return loss + float(total(losses))


@inline
def _block_gradient(
    plan: Plan,
    block: int,
    errors: Array,
    across: int,
    down: int,
    table: Array,
    offsets: Array,
    width: int,
    gradients: Array,
) -> None:
    links = row(plan.starts, plan.tiles, block), row(plan.starts, plan.partners, block)
    out = span(gradients, block * BLOCK * width, BLOCK * width)
    wide_end = width - width % WIDE
    for column in range(0, wide_end, WIDE):
        _sum_columns(zeros(table, WIDE), column, links, errors, across, down, table, offsets, out)
    for column in range(wide_end, width, TILE):
        _sum_columns(zeros(table, TILE), column, links, errors, across, down, table, offsets, out)


@inline
def _sum_columns(
    zero: Vector,
    column: int,
    links: tuple[Array, Array],
    errors: Array,
    across: int,
    down: int,
    table: Array,
    offsets: Array,
    out: Array,
) -> None:
    tiles, partners = links
    sums = zero, zero, zero, zero
    for link in range(len(tiles)):
        tile = span(errors, tiles[link] * TILE, TILE)
        rows = span(offsets, partners[link] * BLOCK, BLOCK)
        sums = add_tile_product(sums, tile, across, down, table, rows, column)
    width = len(out) // BLOCK
    store(out, column, sums[0])
    store(out, column + width, sums[1])
    store(out, column + 2 * width, sums[2])
    store(out, column + 3 * width, sums[3])
