"""The skip-gram loss of one walk, and its gradient for each row that the walk touches."""

from typing import NamedTuple

from hopkit.arrays import Array
from hopkit.embedding.plan import Objective, Plan, block_bounds, context_shift, make_plan
from hopkit.engine.compiler import inline
from hopkit.primitives.access import prefetch, row, span
from hopkit.primitives.alias import resolve
from hopkit.primitives.logistic import sigmoid_and_softplus
from hopkit.primitives.random import STEP, below, mix
from hopkit.primitives.tiles import BLOCK, TILE, WIDE, add_tile_product, block_at, dot_tile
from hopkit.primitives.vectors import Vector, fma, load, store, total, zeros

UNUSED = -1


class Tables(NamedTuple):
    """Flat float32 tables with `width` columns. They may be one and the same."""

    centres: Array
    contexts: Array
    width: int


@inline
def list_rows(objective: Objective, noise: Array, state: int, walk: Array, keys: Array) -> int:
    """Fill `keys` in the plan's layout, and return the walk's length, or 0 if it has no pair.

    A row's key is twice its node, plus 1 if it lies in a separate table of contexts.
    """
    length = len(walk)
    while walk[length - 1] < 0:
        length -= 1
    for at in range(len(keys)):
        keys[at] = UNUSED
    if length < 2:
        return 0
    n_centres, contexts_end, n_blocks = block_bounds(objective, length)
    first_context, table = n_centres * BLOCK + context_shift(objective), objective.n_tables - 1
    for at in range(length):
        keys[at] = 2 * walk[at]
        keys[first_context + at] = 2 * walk[at] + table
    for at in range(contexts_end * BLOCK, n_blocks * BLOCK):
        bits = mix(state + at * STEP)
        slot = below(bits, len(noise))
        keys[at] = 2 * resolve(noise[slot], slot, bits) + table
    return length


@inline
def prefetch_row(table: Array, offset: int, width: int) -> None:
    for column in range(0, width, TILE):
        prefetch(table, offset + column)


@inline
def walk_gradients(
    objective: Objective,
    tables: Tables,
    length: int,
    keys: Array,
    gradients: Array,
    plan: Plan,
    offsets: Array,
    errors: Array,
) -> float:
    """Write minus the gradient of each row in `keys` to `gradients`, and return the loss."""
    if plan.length[0] != length:
        make_plan(objective, length, plan)
    centres, contexts, width = tables
    n_centres, contexts_end, n_blocks = block_bounds(objective, length)
    for at in range(n_blocks * BLOCK):  # unused rows weigh nothing, so any row serves for them
        offsets[at] = ((keys[at] if keys[at] != UNUSED else keys[0]) >> 1) * width
    loss = zeros(errors, TILE)
    for block in range(n_centres):
        rows, tiles = block_at(offsets, block), range(plan.starts[block], plan.starts[block + 1])
        for tile in tiles:
            others = block_at(offsets, plan.partners[tile])
            store(errors, tile * TILE, dot_tile(centres, rows, contexts, others, width))
        for tile in tiles:
            sign = -1 if plan.partners[tile] < contexts_end else 1
            chance, surprise = sigmoid_and_softplus(load(errors, tile * TILE, loss) * sign)
            weights = load(plan.weights, tile * TILE, loss)
            loss = fma(surprise, weights * -sign, loss)
            store(errors, tile * TILE, chance * weights)
        _block_gradient(plan, block, errors, 1, BLOCK, contexts, offsets, width, gradients)
    for block in range(n_centres, n_blocks):
        _block_gradient(plan, block, errors, BLOCK, 1, centres, offsets, width, gradients)
    return float(total(loss))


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
