"""Negative sampling. After the centres come the walk's nodes as contexts, then a pool of negatives.

The four centres of a block share a few negatives, weighted so that they total K times the centre's
positive weight. The plan depends on the walk's length alone, so it is kept until that changes.
"""

import numpy as np

from hopkit.arrays import Array, frozen
from hopkit.embedding.plan import (
    Objective,
    Plan,
    blocks_for,
    centre_weight,
    finish_plan,
    pair_weight,
)
from hopkit.engine.compiler import inline, loop
from hopkit.primitives.alias import alias_tables, resolve
from hopkit.primitives.random import STEP, below, mix
from hopkit.primitives.tiles import BLOCK, TILE

# Fewer negatives, or more centres sharing them, costs accuracy on dense graphs.
GROUP = 4  # blocks of negatives that each centre meets
SHARERS = 5  # centre blocks that share a group
NOISE_POWER = 0.75


def prepare_sampling(objective: Objective, visits: Array, length: int) -> tuple[Array, int, int]:
    """An alias table for the negatives, and the most blocks and tiles that a walk needs."""
    nodes = frozen(np.arange(len(visits)), np.uint32)
    noise = alias_tables(np.array([0, len(visits)]), nodes, visits**NOISE_POWER)
    n_centres, _, n_blocks = _block_bounds(objective, length)
    return noise, n_blocks, n_centres * (min(objective.window, length) // 2 + 2 + GROUP)


@loop
def _block_bounds(objective: Objective, length: int) -> tuple[int, int, int]:
    """Where a walk's centre, context and negative blocks end."""
    n_centres, n_contexts = blocks_for(length), blocks_for(length + _context_shift(objective))
    n_groups = (n_centres + SHARERS - 1) // SHARERS
    return n_centres, n_centres + n_contexts, n_centres + n_contexts + n_groups * GROUP


@inline
def _context_shift(objective: Objective) -> int:
    """Unused rows before the first context, which make a block's window begin on a block."""
    return objective.window % BLOCK


@inline
def plan_sampling(
    objective: Objective, noise: Array, state: int, walk: Array, keys: Array, plan: Plan
) -> None:
    n_centres, contexts_end, n_blocks = _block_bounds(objective, len(walk))
    first_context, table = n_centres * BLOCK + _context_shift(objective), objective.n_tables - 1
    for at in range(len(walk)):
        keys[first_context + at] = 2 * walk[at] + table
    for at in range(contexts_end * BLOCK, n_blocks * BLOCK):
        bits = mix(state + at * STEP)
        slot = below(bits, len(noise))
        keys[at] = 2 * resolve(noise[slot], slot, bits) + table
    if plan.shape[0] != len(walk):
        _weigh(objective, len(walk), plan)


@inline
def _weigh(objective: Objective, length: int, plan: Plan) -> None:
    window, shift = objective.window, _context_shift(objective)
    n_centres, contexts_end, n_blocks = _block_bounds(objective, length)
    n_groups = (n_blocks - contexts_end) // GROUP
    tile, plan.positive_weight[0] = 0, 0.0
    for block in range(n_centres):
        plan.starts[block] = tile
        first = max(0, block * BLOCK - window + shift) // BLOCK
        last = (min(length - 1, block * BLOCK + BLOCK - 1 + window) + shift) // BLOCK
        for other in range(first, last + 1 + GROUP):
            is_positive = other <= last
            for pair in range(TILE):
                centre, weight = block * BLOCK + pair // BLOCK, 0.0
                if is_positive:
                    weight = pair_weight(
                        window, centre, other * BLOCK + pair % BLOCK - shift, length
                    )
                    plan.positive_weight[0] += weight
                elif centre < length:
                    weight = centre_weight(window, centre, length)
                    weight *= -objective.negatives / (GROUP * BLOCK)
                plan.weights[tile * TILE + pair] = weight
            negative = contexts_end + block % n_groups * GROUP + other - last - 1
            plan.partners[tile] = n_centres + other if is_positive else negative
            tile += 1
    finish_plan(plan, length, n_blocks, tile)
