"""The loops that move random walkers.

A step is a chain of loads that each may miss the cache. So a batch of walkers moves together, in
stages: each stage prefetches for all of them what the next stage will read.

A second-order step is drawn by rejection, after KnightKing (Yang et al., SOSP 2019). A neighbour
is proposed by the first-order law and accepted with a chance proportional to its bias. The law is
exact, and no table depends on the previous node.
"""

from typing import NamedTuple

import numpy as np

from hopkit.arrays import Array
from hopkit.engine.compiler import inline, loop
from hopkit.primitives.access import choose, prefetch, row
from hopkit.primitives.alias import resolve
from hopkit.primitives.edge_filter import filter_place
from hopkit.primitives.random import LOW_HALF, STEP, below, mix, stream, unit
from hopkit.primitives.search import find

BATCH = 128
DEAD_END = -1
_FEW_NEIGHBOURS = 6
_FREE_TRIALS = 24  # and one for every fourth neighbour; then a scan of the row is cheaper

# Fields are unsigned where they subscript an array.
WALKER = np.dtype(
    [
        ("state", np.int64),  # of its random stream
        ("slot", np.uint64),  # proposed in the current node's row
        ("bits", np.int64),
        ("cursor", np.uint64),  # the next place in the output
        ("end", np.uint64),
        ("previous", np.uint32),
        ("current", np.uint32),
        ("proposed", np.uint32),
        ("trials", np.int32),  # left in this step; 0 before its first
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
    directed: bool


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
        count = _set_out(terrain, seed, numbers, first, stop, length, out, walkers, moving)
        for _step in range(1, length):
            count = _step_freely(terrain, out, walkers, moving, count)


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
        count = _set_out(terrain, seed, numbers, first, stop, length, out, walkers, moving)
        count = _step_freely(terrain, out, walkers, moving, count)
        while count:
            count = _propose_all(terrain, bias, out, walkers, moving, count)
            n_doubtful = _judge(terrain, walkers, moving, count, doubtful)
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
def _set_out(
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
def _draw(walker: np.record) -> int:
    state = walker.state + STEP
    walker.state = state
    return mix(state)


@inline
def _pick_slot(terrain: Terrain, walker: np.record, out: Array) -> int:
    """Choose where in its row a walker will look, and return the row's length."""
    row_start = terrain.indptr[walker.current]
    degree: int = len(row(terrain.indptr, terrain.indices, walker.current))
    if degree == 0:
        for place in range(walker.cursor, walker.end):
            out[place] = DEAD_END
        return 0
    bits = _draw(walker)
    slot = row_start + below(bits, degree)
    walker.bits, walker.slot = bits, slot
    prefetch(terrain.indices, slot)
    if len(terrain.aliases):
        prefetch(terrain.aliases, slot)
    return degree


@inline
def _picked_node(terrain: Terrain, walker: np.record) -> int:
    node: int = np.int64(terrain.indices[walker.slot])  # type: ignore[assignment]
    if len(terrain.aliases):
        node = resolve(terrain.aliases[walker.slot], node, _draw(walker))
    return node


@inline
def _step_freely(terrain: Terrain, out: Array, walkers: Array, moving: Array, count: int) -> int:
    """Take a first-order step, and return how many walkers are still moving."""
    kept = 0
    for at in range(count):
        index = moving[at]
        if _pick_slot(terrain, walkers[index], out):
            moving[kept] = index
            kept += 1
    for at in range(kept):
        walker = walkers[moving[at]]
        node = _picked_node(terrain, walker)
        prefetch(terrain.indptr, node)
        out[walker.cursor] = node
        walker.previous, walker.current = walker.current, node
        walker.cursor += np.uint64(1)
    return kept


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
    degree = _pick_slot(terrain, walker, out)
    if degree == 0:
        return False
    # With no neighbour that could be near, the far ones may fill the whole height.
    is_open = terrain.is_open[walker.current]
    back, sure = bias.back_by_openness[is_open], bias.sure_by_openness[is_open]
    height = (walker.bits & LOW_HALF) * 2.0**-32
    if bias.back > bias.far:
        # A return bias above 1 gets an area of its own on top, so the rest is accepted as often.
        height *= 1 + max(back - 1, 0.0) * _chance_of_return(terrain, walker)
    forced = degree == 1
    walker.must_return = height >= 1
    walker.may_return = forced | (height < back)
    walker.accepted = forced | (height < sure)
    walker.trials = choose(walker.trials == 0, _FREE_TRIALS + (degree >> 2), walker.trials)
    return True


@inline
def _chance_of_return(terrain: Terrain, walker: np.record) -> float:
    neighbours = row(terrain.indptr, terrain.indices, walker.current)
    if not terrain.directed and not len(terrain.weights):
        return 1 / len(neighbours)
    place = find(neighbours, walker.previous)
    if place < 0:
        return 0.0
    if not len(terrain.weights):
        return 1 / len(neighbours)
    weight: float = row(terrain.indptr, terrain.weights, walker.current)[place]
    return weight / terrain.totals[walker.current]  # type: ignore[no-any-return]


@inline
def _judge(terrain: Terrain, walkers: Array, moving: Array, count: int, doubtful: Array) -> int:
    """Settle the proposals whose fate does not hang on an edge from the previous node."""
    n_doubtful = 0
    for at in range(count):
        index = moving[at]
        walker = walkers[index]
        node = choose(walker.must_return, walker.previous, _picked_node(terrain, walker))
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
        node, accepted, trials = walker.proposed, walker.accepted, walker.trials - 1
        if choose(accepted, 1, trials) == 0:
            node, accepted = _scan(terrain, bias, walker), True
        out[walker.cursor] = node
        walker.cursor += np.uint64(accepted)
        walker.trials = choose(accepted, 0, trials)
        walker.previous = choose(accepted, walker.current, walker.previous)
        walker.current = choose(accepted, node, walker.current)
        moving[kept] = index
        kept += walker.cursor < walker.end
    return kept


@inline
def _scan(terrain: Terrain, bias: Bias, walker: np.record) -> int:
    """Draw a step straight from its definition, holding each neighbour in turn with its share."""
    total, chosen = 0.0, walker.proposed
    for place, node in enumerate(row(terrain.indptr, terrain.indices, walker.current)):
        mass = bias.back
        if node != walker.previous:
            mass = bias.near if _has_edge(terrain, walker.previous, node) else bias.far
        if len(terrain.weights):
            weight = row(terrain.indptr, terrain.weights, walker.current)[place]
            mass *= weight / terrain.totals[walker.current]
        total += mass
        if unit(_draw(walker)) * total < mass:
            chosen = node
    return chosen  # type: ignore[no-any-return]
