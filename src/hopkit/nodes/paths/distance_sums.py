"""For each node, sums over the distances to it from a set of sources.

Hops are counted for 512 sources at once, one to a bit (Then et al., VLDB 2014). A node's new bits
at level d are the sources d away, so counting them is all that closeness needs.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from hopkit.arrays import Array, aligned_zeros, frozen
from hopkit.engine.compiler import inline, loop
from hopkit.engine.sums import run_sum
from hopkit.graph.csr import CSR
from hopkit.nodes.paths.length_lanes import WIDTH, search_lanes
from hopkit.nodes.paths.network import Network, batch_costs
from hopkit.nodes.paths.search import Search, empty_search, forget, search_from
from hopkit.primitives.access import row, span
from hopkit.primitives.vectors import (
    at_least,
    blend,
    count_bits,
    load,
    nonzero_lanes,
    store,
    total,
    zeros,
)

WORDS = 8
BATCH = 64 * WORDS
HOP_COST = 0.02, 1  # rough nanoseconds for a slot and a node, for each source
LENGTH_COST = 1, 30
REACH, TOTAL, INVERSES = range(3)


class _Waves(NamedTuple):
    seen: Array  # WORDS for each node
    current: Array
    coming: Array
    n_seen: Array
    is_listed: Array
    frontier: Array
    listed: Array


def batch_size(csr: CSR) -> int:
    return WIDTH if csr.weighted else BATCH


def costs(network: Network, sources: Array) -> Array:
    return network.search_costs(sources, LENGTH_COST if network.outgoing.weighted else HOP_COST)


def distance_sums(network: Network, sources: Array, label: str | None) -> Array:
    """By node, over the other sources that reach it: their number, distances and inverse distances.

    The sources must rise.
    """
    sources = frozen(sources, np.uint32)
    n, cost = network.outgoing.n_nodes, costs(network, sources)

    def waves() -> tuple[_Waves]:
        masks = aligned_zeros((3, n * WORDS), np.int64)
        counts = np.zeros(n, np.int16), np.zeros(n, np.uint8)
        return (_Waves._make([*masks, *counts, *np.empty((2, n + 1), np.uint32)]),)

    def search() -> tuple[Search]:
        return (empty_search(network.outgoing),)

    def lanes() -> tuple[Search, Array]:
        distances = aligned_zeros(n * WIDTH, np.float64)
        distances[:] = np.inf
        return empty_search(network.outgoing), distances

    task: Callable[..., None] = _add_singly
    scratch: Callable[[], tuple[Any, ...]] = search
    if network.in_batches:
        task, scratch = (_add_lengths, lanes) if network.outgoing.weighted else (_add_hops, waves)
        cost = batch_costs(cost, batch_size(network.outgoing))
    return run_sum(
        task,
        len(cost) - 1,
        network,
        sources,
        shape=(n, 3),
        cost=cost,
        scratch=scratch,
        label=label,
        spreads=True,
    )


@loop
def _add_singly(
    start: int, stop: int, network: Network, sources: Array, sums: Array, search: Search
) -> None:
    for source in span(sources, start, stop - start):
        n_settled, _ = search_from(network.outgoing, source, search)
        for node in span(search.settled, 1, n_settled - 1):
            sums[node, REACH] += 1
            sums[node, TOTAL] += search.distances[node]
            sums[node, INVERSES] += 1 / search.distances[node]
        forget(search, n_settled)


@loop
def _add_lengths(
    start: int,
    stop: int,
    network: Network,
    sources: Array,
    sums: Array,
    search: Search,
    distances: Array,
) -> None:
    ones = zeros(distances, WIDTH) + 1
    for first in range(start * WIDTH, stop * WIDTH, WIDTH):
        own = span(sources, first, min(WIDTH, len(sources) - first))
        n_reached = search_lanes(network.outgoing, own, distances, search)
        for node in span(search.settled, 0, n_reached):
            found = load(distances, node * WIDTH, ones)
            counted = nonzero_lanes(found) & ~at_least(found, ones * np.inf)
            sums[node, REACH] += total(blend(counted, ones, 0))
            sums[node, TOTAL] += total(blend(counted, found, 0))
            sums[node, INVERSES] += total(blend(counted, ones / found, 0))
            store(distances, node * WIDTH, ones * np.inf)
        forget(search, n_reached)


@loop
def _add_hops(
    start: int, stop: int, network: Network, sources: Array, sums: Array, waves: _Waves
) -> None:
    seen, current, coming, n_seen, is_listed, frontier, listed = waves
    nothing, indptr = zeros(seen, WORDS), network.outgoing.indptr
    for batch in range(start, stop):
        own = span(sources, batch * BATCH, min(BATCH, len(sources) - batch * BATCH))
        first, end = network.firsts[own[0]], network.ends[own[len(own) - 1]]
        for node in range(first, end):
            store(seen, node * WORDS, nothing)
            n_seen[node] = 0
        for lane, source in enumerate(own):
            word = source * WORDS + (lane >> 6)
            seen[word] = current[word] = 1 << (lane & 63)
            n_seen[source], frontier[lane] = 1, source
        n_frontier, level, to_push = len(own), 0, 0
        to_pull = indptr[end] - indptr[first] + end - first  # the slots of unfinished nodes
        while n_frontier:
            level += 1
            if 2 * to_push > to_pull:
                n_listed = _pull(network, first, end, len(own), current, coming, n_seen, listed)
            else:
                wave = span(frontier, 0, n_frontier)
                n_listed = _push(network, wave, current, coming, is_listed, listed)
            for node in span(frontier, 0, n_frontier):
                store(current, node * WORDS, nothing)
            n_frontier, to_push, inverse = 0, 0, 1 / level
            for node in span(listed, 0, n_listed):
                before = load(seen, node * WORDS, nothing)
                after = before | load(coming, node * WORDS, nothing)
                store(seen, node * WORDS, after)
                store(current, node * WORDS, after ^ before)
                store(coming, node * WORDS, nothing)
                count = count_bits(after ^ before)
                sums[node, REACH] += count
                sums[node, TOTAL] += count * level
                sums[node, INVERSES] += count * inverse
                n_seen[node] += count
                is_listed[node], frontier[np.uint64(n_frontier)] = 0, node
                n_frontier += count > 0
                degree = len(row(indptr, network.outgoing.indices, node)) * (count > 0)
                to_push += degree
                to_pull -= degree * (n_seen[node] == len(own))


@inline
def _push(
    network: Network, wave: Array, current: Array, coming: Array, is_listed: Array, listed: Array
) -> int:
    n_listed, like = 0, zeros(current, WORDS)
    for node in wave:
        arriving = load(current, node * WORDS, like)
        for other in row(network.outgoing.indptr, network.outgoing.indices, node):
            store(coming, other * WORDS, load(coming, other * WORDS, like) | arriving)
            listed[np.uint64(n_listed)] = other
            n_listed += 1 - is_listed[other]
            is_listed[other] = 1
    return n_listed


@inline
def _pull(
    network: Network,
    first: int,
    end: int,
    n_sources: int,
    current: Array,
    coming: Array,
    n_seen: Array,
    listed: Array,
) -> int:
    n_listed = 0
    for node in range(first, end):
        if n_seen[node] < n_sources:
            arriving = zeros(current, WORDS)
            for other in row(network.incoming.indptr, network.incoming.indices, node):
                arriving |= load(current, other * WORDS, arriving)
            store(coming, node * WORDS, arriving)
            listed[n_listed] = node
            n_listed += 1
    return n_listed
