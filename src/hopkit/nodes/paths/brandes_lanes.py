"""Brandes's dependencies by hops from several nearby sources at once, one to a vector lane.

A level is a list of entries: a node, and the lanes in which it lies at that distance. Each level
is made from the one beside it by pushing or by pulling, whichever reads fewer edges.

Going back, a node holds (its size + its dependency) / its paths, so its dependency is its paths
times the sum of that over its successors. Nodes no further than it still hold 0 in that lane, so
the sum may run over all its neighbours.
"""

from typing import NamedTuple

import numpy as np

from hopkit.arrays import Array, aligned_zeros
from hopkit.engine.compiler import inline, loop
from hopkit.graph.csr import CSR
from hopkit.nodes.paths.network import Network
from hopkit.primitives.access import row, span
from hopkit.primitives.vectors import Vector, blend, load, nonzero_lanes, store, total, zeros

WIDTH = 16
LANE_COST = 0.5, 6  # rough nanoseconds for a slot and a node, for each source
MOST_PATHS = 1e280


class Lanes(NamedTuple):
    paths: Array  # WIDTH for each node
    shares: Array
    source_sizes: Array
    seen: Array  # a bit for each lane
    marks: Array
    reached: Array  # nodes
    nodes: Array  # by entry
    masks: Array
    starts: Array  # by level: its first entry
    volumes: Array  # by level: the slots of its entries


def empty_lanes(n: int) -> Lanes:
    floats = (aligned_zeros(size * WIDTH, np.float64) for size in (n, n, 1))
    entries = np.empty((2, n * WIDTH + 1), np.uint32)
    return Lanes(
        *floats, *np.zeros((3, n + 1), np.uint32), *entries, *np.zeros((2, n + 2), np.int64)
    )


@loop
def add_lane_dependencies(
    network: Network, sources: Array, sizes: Array, by_slot: bool, scores: Array, lanes: Lanes
) -> bool:
    """As `add_dependencies`, for rising sources. False if path counts grew too large to trust."""
    zero = zeros(lanes.paths, WIDTH)
    for first in range(0, len(sources), WIDTH):
        own = span(sources, first, min(WIDTH, len(sources) - first))
        n_levels, n_reached = _count_paths(network, own, sizes, lanes)
        for level in range(n_levels - 1, -1 if by_slot else 0, -1):
            is_pushed = not by_slot and 2 * lanes.volumes[level + 1] < lanes.volumes[level]
            if is_pushed:
                _push_back(network.incoming, level, lanes)
            _settle(network.outgoing, level, is_pushed, sizes, by_slot, scores, lanes)
        for node in span(lanes.reached, 0, n_reached):
            store(lanes.paths, node * WIDTH, zero)
            store(lanes.shares, node * WIDTH, zero)
            lanes.seen[node] = 0
        if n_levels == 0:
            return False
    return True


@inline
def _count_paths(network: Network, sources: Array, sizes: Array, lanes: Lanes) -> tuple[int, int]:
    """List the levels. Returns their number, or 0 on overflow, and the number of nodes reached."""
    paths, _, _, seen, marks, reached, nodes, masks, starts, volumes = lanes
    outgoing, all_paths = network.outgoing, zeros(paths, WIDTH)
    first, end = network.firsts[sources[0]], network.ends[sources[len(sources) - 1]]
    for lane, source in enumerate(sources):
        paths[source * WIDTH + lane], lanes.source_sizes[lane] = 1, sizes[source]
        nodes[lane], marks[source] = source, 1 << lane
    every, level, stop, n_reached = (1 << len(sources)) - 1, 0, len(sources), 0
    unfinished = outgoing.indptr[end] - outgoing.indptr[first] + end - first
    while stop > starts[level]:
        volume = 0
        for entry in range(max(starts[level], 0), stop):
            node = nodes[entry]
            masks[entry], reached[np.uint64(n_reached)] = marks[node], node
            n_reached += seen[node] == 0
            seen[node] |= marks[node]
            marks[node] = 0
            degree = len(row(outgoing.indptr, outgoing.indices, node))
            volume += degree
            unfinished -= degree * (seen[node] == every)
            all_paths += load(paths, node * WIDTH, all_paths)
        volumes[level], starts[level + 1] = volume, stop
        if 2 * volume < unfinished:
            stop = _push(outgoing, starts[level], stop, lanes)
        else:
            stop = _pull(network.incoming, first, end, every, stop, lanes)
        level += 1
    volumes[level], starts[level + 1] = 0, stop
    return (level if total(all_paths) < MOST_PATHS else 0), n_reached


@inline
def _push(outgoing: CSR, start: int, stop: int, lanes: Lanes) -> int:
    paths, _, _, seen, marks, _, nodes, masks, _, _ = lanes
    like, end = zeros(paths, WIDTH), stop
    for entry in range(max(start, 0), stop):
        node, mask = nodes[entry], masks[entry]
        arriving = load(paths, node * WIDTH, like)
        for other in row(outgoing.indptr, outgoing.indices, node):
            fresh, before = mask & ~seen[other], load(paths, other * WIDTH, like)
            store(paths, other * WIDTH, blend(fresh, before + arriving, before))
            nodes[np.uint64(end)] = other
            end += (marks[other] == 0) & (fresh != 0)
            marks[other] |= fresh
    return end


@inline
def _pull(incoming: CSR, first: int, end: int, every: int, stop: int, lanes: Lanes) -> int:
    paths, shares, _, seen, marks, _, nodes, _, _, _ = lanes
    zero, start = zeros(paths, WIDTH), stop
    for node in range(max(first, 0), end):
        if seen[node] != every:
            arriving = _sum_rows(paths, row(incoming.indptr, incoming.indices, node))
            marks[node] = fresh = nonzero_lanes(arriving) & ~np.int64(seen[node])
            # Parked, since later nodes of this level must not see it yet.
            store(shares, node * WIDTH, blend(fresh, arriving, 0))
            nodes[np.uint64(stop)] = node
            stop += fresh != 0
    for node in span(nodes, start, stop - start):
        store(
            paths, node * WIDTH, load(paths, node * WIDTH, zero) + load(shares, node * WIDTH, zero)
        )
        store(shares, node * WIDTH, zero)
    return stop


@inline
def _sum_rows(table: Array, nodes: Array) -> Vector:
    result = zeros(table, WIDTH)
    for node in nodes:
        result += load(table, node * WIDTH, result)
    return result


@inline
def _push_back(incoming: CSR, level: int, lanes: Lanes) -> None:
    """Leave in each entry's lanes of `shares` the sum over its successors."""
    _, shares, _, _, marks, _, nodes, masks, starts, _ = lanes
    like = zeros(shares, WIDTH)
    for entry in range(starts[level], starts[level + 1]):
        marks[nodes[entry]] = masks[entry]
    for entry in range(starts[level + 1], starts[level + 2]):
        node, mask = nodes[entry], masks[entry]
        share = load(shares, node * WIDTH, like)
        for other in row(incoming.indptr, incoming.indices, node):
            before = load(shares, other * WIDTH, like)
            store(shares, other * WIDTH, blend(mask & marks[other], before + share, before))
    for entry in range(starts[level], starts[level + 1]):
        marks[nodes[entry]] = 0


@inline
def _settle(
    outgoing: CSR,
    level: int,
    is_pushed: bool,
    sizes: Array,
    by_slot: bool,
    scores: Array,
    lanes: Lanes,
) -> None:
    paths, shares, _, _, _, _, nodes, masks, starts, _ = lanes
    source_sizes = load(lanes.source_sizes, 0, zeros(paths, WIDTH))
    entries = range(max(starts[level], 0), starts[level + 1])
    for entry in entries:
        node, mask = nodes[entry], masks[entry]
        counts = load(paths, node * WIDTH, source_sizes)
        neighbours = row(outgoing.indptr, outgoing.indices, node)
        below = load(shares, node * WIDTH, counts) if is_pushed else _sum_rows(shares, neighbours)
        own = blend(mask, counts, 0)
        if by_slot:
            for at, other in enumerate(neighbours):
                flow = total(own * load(shares, other * WIDTH, own))
                scores[np.uint64(outgoing.indptr[node] + at)] += flow
        else:
            scores[node] += total(own * below)
        # The count is spent, so its place holds the share until the whole level has been read.
        store(paths, node * WIDTH, blend(mask, source_sizes * sizes[node] / counts + below, counts))
    for entry in entries:
        at = nodes[entry] * WIDTH
        parked = load(paths, at, source_sizes)
        store(shares, at, blend(masks[entry], parked, load(shares, at, parked)))
