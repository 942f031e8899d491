"""The exact softmax. After the centres come all the graph's nodes as contexts."""

import math

import numpy as np

from hopkit.arrays import Array, frozen
from hopkit.embedding.plan import Objective, Plan, blocks_for, finish_plan, pair_weight
from hopkit.engine.compiler import inline, loop
from hopkit.primitives.logistic import sigmoid_and_softplus
from hopkit.primitives.tiles import BLOCK, TILE
from hopkit.primitives.vectors import load, store, zeros

MOST_NODES = 5000


def prepare_softmax(objective: Objective, visits: Array, length: int) -> tuple[Array, int, int]:
    """The nodes, and the most blocks and tiles that a walk needs."""
    n_centres, n_contexts = -(-length // BLOCK), -(-len(visits) // BLOCK)
    return frozen(np.arange(len(visits))), n_centres + n_contexts, n_centres * n_contexts


@loop
def plan_softmax(objective: Objective, n_nodes: int, walk: Array, keys: Array, plan: Plan) -> None:
    length, window = len(walk), objective.window
    n_centres, n_contexts = blocks_for(length), blocks_for(n_nodes)
    for node in range(n_nodes):
        keys[n_centres * BLOCK + node] = 2 * node + objective.n_tables - 1
    if plan.shape[0] != length:
        for block in range(n_centres):
            plan.starts[block] = block * n_contexts
            for other in range(n_contexts):
                plan.partners[block * n_contexts + other] = n_centres + other
        finish_plan(plan, length, n_centres + n_contexts, n_centres * n_contexts)
    for tile in range(n_centres * n_contexts):
        store(plan.weights, tile * TILE, zeros(plan.weights, TILE))
    plan.positive_weight[0] = 0
    for centre in range(length):
        for context in range(max(0, centre - window), min(length, centre + window + 1)):
            tile = centre // BLOCK * n_contexts + walk[context] // BLOCK
            weight = pair_weight(window, centre, context, length)
            plan.weights[tile * TILE + centre % BLOCK * BLOCK + walk[context] % BLOCK] += weight
            plan.positive_weight[0] += weight


@loop
def softmax_errors(scores: Array, weights: Array, n_nodes: int) -> float:
    """Turn one centre block's scores into minus the loss's slopes, and return the loss."""
    loss, like = 0.0, zeros(scores, TILE)
    for down in range(BLOCK):
        highest = -math.inf
        for node in range(n_nodes):
            highest = max(highest, scores[_place(down, node)])
        for node in range(len(scores) // BLOCK):
            at = _place(down, node)
            scores[at] = scores[at] - highest if node < n_nodes else -1e3
            loss -= weights[at] * scores[at]
    for first in range(0, len(scores), TILE):
        chance = sigmoid_and_softplus(load(scores, first, like))[0]
        store(scores, first, chance / (chance * -1 + 1))  # the exponential
    for down in range(BLOCK):
        total = weight = 0.0
        for node in range(n_nodes):
            total, weight = total + scores[_place(down, node)], weight + weights[_place(down, node)]
        loss += weight * math.log(total)
        for node in range(len(scores) // BLOCK):
            at = _place(down, node)
            scores[at] = weights[at] - scores[at] * (weight / total)
    return loss


@inline
def _place(down: int, node: int) -> np.uint64:
    return np.uint64(node // BLOCK * TILE + down * BLOCK + node % BLOCK)
