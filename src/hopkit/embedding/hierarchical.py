"""Hierarchical softmax: a context is predicted by the turns on its path down a Huffman tree.

After the centres come the tree's rows along the contexts' paths. Every other node of a walk serves
as a context, at twice the weight, and chance decides whether the odd or the even ones do.
"""

import numpy as np

from hopkit.arrays import Array, frozen
from hopkit.embedding.plan import UNUSED, Objective, Plan, blocks_for, finish_plan, pair_weight
from hopkit.engine.compiler import loop
from hopkit.primitives.random import mix
from hopkit.primitives.tiles import BLOCK, TILE

STRIDE = 2
_ROOT = -1


def prepare_tree(objective: Objective, visits: Array, length: int) -> tuple[Array, int, int]:
    """The tree, and the most blocks and tiles that a walk needs.

    The tree lists the nodes, then the forks. An entry is twice the fork above, plus 1 on its right.
    """
    n = len(visits)
    tree, sizes = np.full(2 * n - 1, _ROOT), np.append(visits, np.empty(n - 1))
    depth = _join_rarest(np.argsort(visits, kind="stable"), sizes, tree)
    n_centres, n_forks = -(-length // BLOCK), -(-length // STRIDE) * -(-max(depth, 1) // BLOCK)
    return frozen(tree), n_centres + n_forks, n_forks * (min(objective.window, length) // 2 + 2)


@loop
def _join_rarest(order: Array, sizes: Array, tree: Array) -> int:
    """Huffman's method, on a queue of sorted nodes and one of forks. Returns the tree's depth."""
    n, next_node, next_fork = len(order), 0, 0
    for fork in range(n - 1):
        sizes[n + fork] = 0
        for side in range(2):
            is_node = next_node < n
            if is_node and next_fork < fork:
                is_node = sizes[order[next_node]] <= sizes[n + next_fork]
            child = order[next_node] if is_node else n + next_fork
            next_node, next_fork = next_node + is_node, next_fork + (not is_node)
            tree[child] = 2 * fork + side
            sizes[n + fork] += sizes[child]
    depth, at = 0, order[0]  # nothing lies deeper than the rarest
    while tree[at] != _ROOT:
        depth, at = depth + 1, n + (tree[at] >> 1)
    return depth


@loop
def plan_tree(
    objective: Objective, tree: Array, state: int, walk: Array, keys: Array, plan: Plan, room: Array
) -> None:
    """`room` holds each row's context, as its position + 1, and negated for a turn to the left."""
    length, window, n_nodes = len(walk), objective.window, (len(tree) + 1) // 2
    n_blocks = n_centres = blocks_for(length)
    plan.positive_weight[0] = 0
    for context in range(mix(state) & (STRIDE - 1), length, STRIDE):
        at, end = np.int64(walk[context]), n_blocks * BLOCK
        while tree[at] != _ROOT:
            keys[end], room[end] = tree[at] | 1, (context + 1) * (2 * (tree[at] & 1) - 1)
            at, end = n_nodes + (tree[at] >> 1), end + 1
        n_blocks = blocks_for(end)
        for centre in range(max(0, context - window), min(length, context + window + 1)):
            plan.positive_weight[0] += STRIDE * pair_weight(window, centre, context, length)
    tile, first = 0, n_centres
    for block in range(n_centres):
        plan.starts[block] = tile
        for other in range(first, n_blocks):
            context = abs(room[other * BLOCK]) - 1
            if context < block * BLOCK - window:
                first = other + 1
                continue
            if context >= (block + 1) * BLOCK + window:
                break
            for down in range(BLOCK):
                weight = STRIDE * pair_weight(window, block * BLOCK + down, context, length)
                for across in range(BLOCK):
                    fork = np.uint64(other * BLOCK + across)
                    signed = (keys[fork] != UNUSED) * (weight if room[fork] > 0 else -weight)
                    plan.weights[np.uint64(tile * TILE + down * BLOCK + across)] = signed
            plan.partners[tile] = other
            tile += 1
    finish_plan(plan, length, n_blocks, tile)
