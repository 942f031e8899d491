"""node2vec's biased step.

A second-order step is drawn by rejection, after KnightKing (Yang et al., SOSP 2019). A neighbour
is proposed by the first-order law and accepted with a chance proportional to its bias. The law is
exact, and no table depends on the previous node.
"""

from typing import NamedTuple

import numpy as np

from hopkit.arrays import Array
from hopkit.embedding.steps import (
    BATCH,
    Terrain,
    draw,
    halt,
    pick_slot,
    picked_node,
    set_out,
    step_freely,
)
from hopkit.engine.compiler import inline, loop
from hopkit.primitives.access import choose, prefetch, row
from hopkit.primitives.edge_filter import filter_place
from hopkit.primitives.random import LOW_HALF, unit
from hopkit.primitives.search import find

_FEW_NEIGHBOURS = 6
_MOST_TRIALS = 64


class Bias(NamedTuple):
    """node2vec's 1/p, 1 and 1/q, divided by the larger of the last two."""

    back: float
    near: float
    far: float
    # The heights below which a return, or any other step, is accepted: [usually, at an open node].
    back_by_openness: Array
    sure_by_openness: Array

    @classmethod
    def of(cls, p: float, q: float) -> "Bias":
        near, far = min(q, 1.0), 1 / max(q, 1.0)
        back, back_if_open = (min(ratio, 1e290) for ratio in (near / p, q / p))
        return cls(back, near, far, np.array([back, back_if_open]), np.array([min(near, far), 1]))


@loop
def second_order_walks(
    start: int,
    stop: int,
    terrain: Terrain,
    bias: Bias,
    seed: int,
    numbers: Array,
    length: int,
    out: Array,
    walkers: Array,
    moving: Array,
    doubtful: Array,
) -> None:
    for first in range(start, stop, BATCH):
        count = set_out(terrain, seed, numbers, first, stop, length, out, walkers, moving)
        count = step_freely(terrain, out, walkers, moving, count)
        while count:
            count = _propose_all(terrain, bias, out, walkers, moving, count)
            n_doubtful = _judge(terrain, walkers, moving, count, doubtful)
            if len(terrain.bars):
                for index in doubtful[:n_doubtful]:
                    walker = walkers[index]
                    walker.accepted = walker.height < _bias_to(
                        terrain, bias, walker, walker.proposed
                    )
            else:
                _test_edges(terrain, bias, walkers, doubtful, n_doubtful)
            count = _advance(terrain, bias, out, walkers, moving, count)


@loop
def find_open_nodes(start: int, stop: int, indptr: Array, indices: Array, is_open: Array) -> None:
    """Mark the nodes of an undirected graph that have few neighbours, and no edge among them."""
    for node in range(start, stop):
        neighbours = row(indptr, indices, node)
        closed = len(neighbours) > _FEW_NEIGHBOURS
        for first in range(0 if closed else len(neighbours) - 1):
            theirs = row(indptr, indices, neighbours[first])
            for second in range(first + 1, len(neighbours)):
                closed |= find(theirs, neighbours[second]) >= 0
        is_open[node] = not closed


@inline
def _propose_all(
    terrain: Terrain, bias: Bias, out: Array, walkers: Array, moving: Array, count: int
) -> int:
    kept = 0
    for at in range(count):
        index = moving[kept] = moving[at]
        kept += _propose(terrain, bias, walkers[index], out)
    return kept


@inline
def _propose(terrain: Terrain, bias: Bias, walker: np.record, out: Array) -> bool:
    """Start a trial: pick a slot and a height. False at a dead end."""
    degree = pick_slot(terrain, walker)
    if degree == 0:
        halt(walker, out)
        return False
    # With no neighbour that could be near, the far ones may fill the whole height.
    is_open = terrain.is_open[walker.current]
    back, sure = bias.back_by_openness[is_open], bias.sure_by_openness[is_open]
    height = (walker.bits & LOW_HALF) * 2.0**-32
    if bias.back > bias.far:
        # A return bias above 1 gets an area of its own on top, so the rest is accepted as often.
        chance = 1 / degree
        if terrain.directed or len(terrain.weights):
            chance = _chance_of(terrain, walker.current, walker.previous)
        height *= 1 + max(back - 1, 0.0) * chance
    forced = degree == 1
    walker.height, walker.must_return = height, height >= 1
    walker.may_return = forced | (height < back)
    walker.accepted = forced | (height < sure)
    return True


@inline
def _chance_of(terrain: Terrain, source: int, target: int) -> float:
    """The chance of a first-order step."""
    neighbours = row(terrain.indptr, terrain.indices, source)
    place = find(neighbours, target)
    if place < 0 or not len(terrain.weights):
        return (place >= 0) / len(neighbours)
    return float(row(terrain.indptr, terrain.weights, source)[place] / terrain.totals[source])


@inline
def _bias_to(terrain: Terrain, bias: Bias, walker: np.record, node: int) -> float:
    """Of a step other than the return. node2vec+ (Liu et al., 2023) grades it by the weights."""
    place = find(row(terrain.indptr, terrain.indices, walker.previous), node)
    if not len(terrain.bars):
        return bias.near if place >= 0 else bias.far
    tie = row(terrain.indptr, terrain.weights, walker.previous)[place] if place >= 0 else 0.0
    if place >= 0 and tie >= terrain.bars[node]:
        return bias.near
    step = _chance_of(terrain, walker.current, node) * terrain.totals[walker.current]
    if step < terrain.bars[walker.current]:
        return min(bias.near, bias.far)
    return bias.far + (bias.near - bias.far) * (tie / terrain.bars[node] if place >= 0 else 0.0)


@inline
def _judge(terrain: Terrain, walkers: Array, moving: Array, count: int, doubtful: Array) -> int:
    """Settle the proposals whose fate does not hang on an edge from the previous node."""
    n_doubtful = 0
    for at in range(count):
        index = moving[at]
        walker = walkers[index]
        node = choose(walker.must_return, walker.previous, picked_node(terrain, walker))
        returns = node == walker.previous
        accepted = choose(returns, walker.may_return | walker.must_return, walker.accepted)
        walker.proposed, walker.accepted = node, accepted
        prefetch(terrain.indptr, node)
        doubtful[n_doubtful] = index
        n_doubtful += 1 - (accepted | returns)
    return n_doubtful


@inline
def _test_edges(terrain: Terrain, bias: Bias, walkers: Array, doubtful: Array, count: int) -> None:
    indptr, indices = terrain.indptr, terrain.indices
    n_likely = 0
    for at in range(count):
        index = doubtful[at]
        walker = walkers[index]
        degree = len(row(indptr, indices, walker.previous))
        word, bits = filter_place(indptr[walker.previous], degree, walker.proposed)
        walker.accepted = bias.far > bias.near
        doubtful[n_likely] = index
        n_likely += terrain.words[np.uint64(word)] & bits == bits
    for at in range(n_likely):
        walker = walkers[doubtful[at]]
        walker.accepted ^= _has_edge(terrain, walker.previous, walker.proposed)


@inline
def _has_edge(terrain: Terrain, source: int, target: int) -> bool:
    indptr, indices = terrain.indptr, terrain.indices
    shorter = len(row(indptr, indices, target)) < len(row(indptr, indices, source))
    searched = choose(shorter & (not terrain.directed), target, source)
    return find(row(indptr, indices, searched), np.int64(source) + target - searched) >= 0


@inline
def _advance(
    terrain: Terrain, bias: Bias, out: Array, walkers: Array, moving: Array, count: int
) -> int:
    kept = 0
    for at in range(count):
        index = moving[at]
        walker = walkers[index]
        node, accepted = walker.proposed, walker.accepted
        trials = choose(accepted, 0, walker.trials + 1)
        if trials == _MOST_TRIALS:
            node, accepted, trials = _draw_directly(terrain, bias, walker), True, 0
        out[walker.cursor] = node
        walker.cursor += np.uint64(accepted)
        walker.trials = trials
        walker.previous = choose(accepted, walker.current, walker.previous)
        walker.current = choose(accepted, node, walker.current)
        moving[kept] = index
        kept += walker.cursor < walker.end
    return kept


@inline
def _draw_directly(terrain: Terrain, bias: Bias, walker: np.record) -> int:
    """An exact step for a walker whose proposals keep failing.

    Candidates are met one by one, and each replaces the one held with its share of the mass so far.
    """
    own = row(terrain.indptr, terrain.indices, walker.current)
    before = row(terrain.indptr, terrain.indices, walker.previous)
    if bias.near > bias.far and not len(terrain.bars):
        # Give every neighbour the far bias, and the rest to those few that have more. The shorter
        # row lists them, which spares a walker that came from a leaf the whole of a hub's row.
        total, chosen = bias.far, -1
        shorter = before if len(before) < len(own) else own
        for at in range(len(shorter) + 1):
            node = shorter[at] if at < len(shorter) else walker.previous
            extra = max(bias.back - bias.far, 0.0)
            if at < len(shorter):
                extra = (bias.near - bias.far) * (node != walker.previous)
                extra *= find(before, node) >= 0
            extra *= _chance_of(terrain, walker.current, node)
            total += extra
            chosen = node if unit(draw(walker)) * total < extra else chosen
        if chosen >= 0:
            return chosen
        pick_slot(terrain, walker)
        chosen = picked_node(terrain, walker)
        if chosen != walker.previous or unit(draw(walker)) * bias.far < bias.back:
            return chosen
    total, chosen = 0.0, int(own[0])
    for node in own:
        mass = bias.back if node == walker.previous else _bias_to(terrain, bias, walker, node)
        mass *= _chance_of(terrain, walker.current, node)
        total += mass
        chosen = node if unit(draw(walker)) * total < mass else chosen
    return int(chosen)
