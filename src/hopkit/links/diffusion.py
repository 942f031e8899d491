"""Sums over walks, from 16 sources at once, one to a vector lane.

A step moves x to A'(leave * x). It pushes from the nodes that hold something while those are few,
and pulls into all nodes once they are many, or in the last step into the targets. Walk counts,
the Katz index, personalised PageRank and the recommenders' filters are weighted sums of such steps.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hopkit.arrays import Array, aligned_zeros, frozen
from hopkit.engine.compiler import inline, loop
from hopkit.engine.limits import require_time
from hopkit.engine.runner import Output, run
from hopkit.graph.csr import CSR
from hopkit.graph.graph import Graph
from hopkit.graph.pairs import Pairs, side_range
from hopkit.links.best import Heaps, Ranking, Request, collect, heap_start, offer
from hopkit.primitives.access import row, span
from hopkit.primitives.vectors import (
    Vector,
    at_least,
    blend,
    fma,
    load,
    nonzero_lanes,
    store,
    zeros,
)

WIDTH = 16
EXACT_SLOTS, FLOOR = 4_000_000, 1e-5  # on a larger graph, a model follows only the likely walks


class _Medium(NamedTuple):
    outgoing: CSR
    incoming: CSR
    seeds: CSR
    leave: Array
    floor: float
    middle: int


class _Space(NamedTuple):
    leaving: Array  # WIDTH for each node
    arrived: Array
    totals: Array
    bars: Array  # one for each lane
    marks: Array  # 1: in `listed`; 2: in `reached`
    frontier: Array
    listed: Array
    reached: Array


@dataclass(frozen=True)
class Diffusion:
    """The score of (u, v) is of_source[u] * of_target[v] * the sum of shares[k] * x_k[v]."""

    outgoing: CSR
    incoming: CSR
    leave: Array  # its dtype is that of the arithmetic
    shares: Array  # from step 0
    of_source: Array | None = None
    of_target: Array | None = None
    seeds: CSR | None = None  # x_0 for each source; by default 1 at the source itself
    floor: float = 0.0  # drop what would leave a node below this, which bounds the work
    middle: int = 0  # of a bipartite graph: the first node of its second side

    def at(self, pairs: Pairs) -> Array:
        return self._at(pairs, np.zeros(len(self.shares), np.int64))[:, 0]

    def by_step(self, pairs: Pairs) -> Array:
        """The terms of the sum apart, a column for each step."""
        return self._at(pairs, np.arange(len(self.shares)))

    def _at(self, pairs: Pairs, columns: Array) -> Array:
        indptr, numbers = pairs.by_source(self.outgoing.n_nodes)
        sources = frozen(np.flatnonzero(np.diff(indptr)), np.uint32)
        out = np.zeros((pairs.size, columns[-1] + 1), self.leave.dtype)
        shares, n_batches = frozen(self.shares, np.float64), -(-len(sources) // WIDTH)
        firsts = np.append(indptr[sources[::WIDTH]], pairs.size)
        run(
            _spread_to_pairs,
            n_batches,
            self._medium(),
            sources,
            (indptr, numbers, pairs.targets),
            shares,
            columns,
            out,
            cost=self._cost(n_batches),
            scratch=self._space,
            label="Following walks",
            outputs=[Output(out, lambda start, stop: numbers[firsts[start] : firsts[stop]])],
        )
        for factors, ends in zip((self.of_source, self.of_target), pairs, strict=True):
            if factors is not None:
                out *= factors[ends, None]
        return out

    def best(self, request: Request) -> Ranking:
        n_batches, ones = -(-len(request.sources) // WIDTH), np.ones(self.outgoing.n_nodes)
        factors = (ones if x is None else x for x in (self.of_source, self.of_target))
        return collect(
            _spread_to_heaps,
            n_batches,
            request,
            self._medium(),
            frozen(self.shares, np.float64),
            *(frozen(x, self.leave.dtype) for x in factors),
            cost=self._cost(n_batches),
            scratch=self._space,
            label="Following walks",
            per_item=WIDTH,
        )

    def _medium(self) -> _Medium:
        n = self.outgoing.n_nodes
        seeds = self.seeds or CSR(frozen(np.arange(n + 1)), frozen(np.arange(n), np.uint32))
        return _Medium(
            self.outgoing, self.incoming, seeds, frozen(self.leave), self.floor, self.middle
        )

    def _space(self) -> tuple[_Space]:
        n = self.outgoing.n_nodes
        vectors = (aligned_zeros(size * WIDTH, self.leave.dtype) for size in (n, n, n, 1))
        return (_Space._make([*vectors, np.zeros(n, np.uint8), *np.empty((3, n + 1), np.uint32)]),)

    def _cost(self, n_batches: int) -> float:
        """Of one batch, if walks spread as fast as in a random graph of these degrees."""
        degrees, n_slots = self.outgoing.degrees(), len(self.outgoing.indices)
        growth = max(1.0, (degrees * (degrees - 1.0)).sum() / max(n_slots, 1))
        most = min(n_slots + 4.0 * len(degrees), 3 * WIDTH / self.floor if self.floor else np.inf)
        spread = np.log(10 * WIDTH) + np.arange(len(self.shares)) * np.log(growth)
        cost = float(np.exp(np.minimum(spread, np.log(most + 1))).sum()) * self.leave.itemsize / 4
        require_time(
            cost * n_batches, "following the walks", "take fewer sources, or shorter walks"
        )
        return cost


def random_walk(graph: Graph, shares: Array, alpha: float = 1.0) -> Diffusion:
    """Random walks on an undirected graph, in float32, with work bounded for each source.

    Args:
        alpha: Raise each step's chance to this power. Below 1, hubs dilute a walk less.
    """
    csr = graph.csr
    strengths = csr.row_sums()
    leave = ((strengths > 1e-30) / np.maximum(strengths, 1e-30) ** alpha).astype(np.float32)
    floor = (
        FLOOR / float(csr.values.mean() if csr.weighted else 1) * (len(csr.indices) > EXACT_SLOTS)
    )
    return Diffusion(csr, csr, leave, shares, floor=floor, middle=middle_of(graph))


def middle_of(graph: Graph) -> int:
    return side_range(graph, "target").start


@loop
def _spread_to_pairs(
    start: int,
    stop: int,
    medium: _Medium,
    sources: Array,
    pairs: tuple[Array, Array, Array],
    shares: Array,
    columns: Array,
    out: Array,
    space: _Space,
) -> None:
    indptr, numbers, targets = pairs
    for batch in range(start, stop):
        own = span(sources, batch * WIDTH, min(WIDTH, len(sources) - batch * WIDTH))
        n_listed, n_wanted = _seed(medium.seeds, own, space), 0
        for number in span(numbers, indptr[own[0]], indptr[own[len(own) - 1] + 1] - indptr[own[0]]):
            n_wanted = _reach(targets[number], n_wanted, space)
        for step, share in enumerate(shares):
            for lane in range(len(own) * (share != 0)):
                for number in row(indptr, numbers, own[lane]):
                    out[number, columns[step]] += (
                        share * space.arrived[targets[number] * WIDTH + lane]
                    )
            wanted = span(space.reached, 0, n_wanted * (step + 2 == len(shares)))
            n_listed = _step(medium, n_listed, step + 1 == len(shares), wanted, space)
        for node in span(space.reached, 0, n_wanted):
            space.marks[node] = 0


@loop
def _spread_to_heaps(
    start: int,
    stop: int,
    request: Request,
    medium: _Medium,
    shares: Array,
    of_source: Array,
    of_target: Array,
    heaps: Heaps,
    space: _Space,
) -> None:
    _, arrived, totals, bars, marks, _, listed, reached = space
    zero = zeros(totals, WIDTH)
    for batch in range(start, stop):
        first = batch * WIDTH
        own = span(request.sources, first, min(WIDTH, len(request.sources) - first))
        n_listed, n_reached = _seed(medium.seeds, own, space), 0
        for step, share in enumerate(shares):
            for node in span(listed, 0, n_listed * (share != 0)):
                at = node * WIDTH
                store(totals, at, fma(load(arrived, at, zero), share, load(totals, at, zero)))
                n_reached = _reach(node, n_reached, space)
            n_listed = _step(medium, n_listed, step + 1 == len(shares), span(reached, 0, 0), space)
        for lane in range(WIDTH):
            bars[lane] = 1e-37
        for node in span(reached, 0, n_reached):
            passing = at_least(
                load(totals, node * WIDTH, zero) * of_target[node], load(bars, 0, zero)
            )
            for lane in range(len(own) * (passing != 0)):
                if passing >> lane & 1:
                    source, heap = own[lane], heap_start(request, first + lane)
                    score = totals[node * WIDTH + lane] * of_target[node] * of_source[source]
                    offer(request, heaps, heap, source, node, score)
                    bars[lane] = max(bars[lane], heaps.scores[heap] / of_source[source] * 0.99999)
            store(totals, node * WIDTH, zero)
            marks[node] = 0


@inline
def _seed(seeds: CSR, sources: Array, space: _Space) -> int:
    n_listed = 0
    for lane, source in enumerate(sources):
        for at, node in enumerate(row(seeds.indptr, seeds.indices, source)):
            value = seeds.values[seeds.indptr[source] + at] if len(seeds.values) else 1.0
            space.arrived[node * WIDTH + lane] = value
            n_listed = _list(node, n_listed, space)
    return n_listed


@inline
def _list(node: int, n_listed: int, space: _Space) -> int:
    space.listed[np.uint64(n_listed)] = node
    is_new = ~space.marks[node] & 1
    space.marks[node] |= 1
    return int(n_listed + is_new)


@inline
def _reach(node: int, n_reached: int, space: _Space) -> int:
    space.reached[np.uint64(n_reached)] = node
    is_new = space.marks[node] < 2
    space.marks[node] |= 2
    return int(n_reached + is_new)


@inline
def _step(medium: _Medium, n_listed: int, is_last: bool, wanted: Array, space: _Space) -> int:
    """Move what has arrived one step on, and return how many nodes are now listed.

    If some nodes are `wanted`, it may leave out the others.
    """
    leaving, arrived, _, _, marks, frontier, listed, _ = space
    outgoing, incoming, zero = medium.outgoing, medium.incoming, zeros(arrived, WIDTH)
    n_frontier = volume = 0
    for node in span(listed, 0, n_listed):
        amounts = load(arrived, node * WIDTH, zero) * medium.leave[node]
        store(arrived, node * WIDTH, zero)
        marks[node] &= 2
        if not is_last:
            if medium.floor:
                amounts = blend(at_least(amounts, zero + medium.floor), amounts, 0)
            store(leaving, node * WIDTH, amounts)
            frontier[np.uint64(n_frontier)], is_live = node, nonzero_lanes(amounts) != 0
            n_frontier += is_live
            volume += is_live * len(row(outgoing.indptr, outgoing.indices, node))
    first, end, n_listed = 0, len(marks), 0
    if medium.middle and n_frontier:  # only the other side can receive
        first, end = (medium.middle, end) if frontier[0] < medium.middle else (0, medium.middle)
    to_pull = (
        0 if len(wanted) else incoming.indptr[end] - incoming.indptr[first] + 2 * (end - first)
    )
    for node in wanted:
        to_pull += 2 + len(row(incoming.indptr, incoming.indices, node))
    if 3 * volume < to_pull:
        for node in span(frontier, 0, n_frontier):
            amounts = load(leaving, node * WIDTH, zero)
            for at, other in enumerate(row(outgoing.indptr, outgoing.indices, node)):
                value = outgoing.values[outgoing.indptr[node] + at] if len(outgoing.values) else 1.0
                store(
                    arrived, other * WIDTH, fma(amounts, value, load(arrived, other * WIDTH, zero))
                )
                n_listed = _list(other, n_listed, space)
    else:
        n_listed = len(wanted) if len(wanted) else end - first
        for at in range(n_listed):
            listed[at] = wanted[at] if len(wanted) else first + at
            store(arrived, listed[at] * WIDTH, _gathered(incoming, listed[at], leaving))
    for node in span(frontier, 0, n_frontier):
        store(leaving, node * WIDTH, zero)
    return n_listed


@inline
def _gathered(incoming: CSR, node: int, leaving: Array) -> Vector:
    total, others = zeros(leaving, WIDTH), row(incoming.indptr, incoming.indices, node)
    if len(incoming.values):
        for at, value in enumerate(row(incoming.indptr, incoming.values, node)):
            total = fma(load(leaving, others[at] * WIDTH, total), value, total)
    else:
        for other in others:
            total += load(leaving, other * WIDTH, total)
    return total
