"""Moving nodes between communities to raise modularity.

Joining a community gains the weight of the edges to it, less `scale` times the product of the two
masses. With a scale of 0 this is label propagation.
"""

import math
from typing import NamedTuple

import numpy as np

from hopkit.arrays import Array
from hopkit.communities.levels import Groups, Level, add_links, tally_space
from hopkit.engine.compiler import inline, loop
from hopkit.engine.runner import DEAREST_CHUNK, run
from hopkit.primitives.access import CACHED_NODES, choose, prefetch, span
from hopkit.primitives.random import STEP, mix, unit

RUNS = 2000  # of nodes that lie together in memory, and are visited together
ROUNDING = 1e-10  # of a node's strength: a gain below it is a tie, so the search must end
_SLOTS_AT_ONCE, _VISIT = int(DEAREST_CHUNK / 2), 10  # a visit costs as much as that many slots


class _Search(NamedTuple):
    totals: Array  # by community: its masses
    sizes: Array
    unused: Array  # a stack of empty communities
    queue: Array  # a ring
    leads: Array  # by node: how much weight must move before it may want to; below 0 if queued
    counters: Array  # the queue's head and tail, and the stack's height


def move_nodes(
    level: Level, labels: Array, scale: float, seed: int, most_sweeps: float = math.inf
) -> None:
    """Move each node to its best community until none wants to. `labels` are below their number."""
    n = level.n_nodes
    search = _Search(
        totals=np.zeros((n, 2)),
        sizes=np.zeros(n, np.uint32),
        unused=np.empty(n + 1, np.uint32),
        queue=np.empty(n + 1, np.uint32),
        leads=np.full(n, -1.0),
        counters=np.array([0, n, 0]),
    )
    _set_up(level, labels, np.random.default_rng(seed).permutation(min(n, RUNS)), search)
    space, left = tally_space(n), most_sweeps * (len(level.indices) + _VISIT * n)
    while search.counters[0] != search.counters[1] and left > 0:  # pauses let Ctrl-C be heard
        _move(level, scale, seed, labels, search, int(min(left, _SLOTS_AT_ONCE)), *space)
        left -= _SLOTS_AT_ONCE


@loop
def _set_up(level: Level, labels: Array, runs: Array, search: _Search) -> None:
    for node, label in enumerate(labels):
        _shift(level, node, label, 1.0, search.totals)
        search.sizes[label] += 1
    at, length = 0, -(-len(labels) // max(len(runs), 1))
    for number in runs:
        for node in range(number * length, min((number + 1) * length, len(labels))):
            search.queue[at], at = node, at + 1
    n_unused = 0
    for label, size in enumerate(search.sizes):
        search.unused[n_unused] = label
        n_unused += size == 0
    search.counters[2] = n_unused


@inline
def _shift(level: Level, node: int, label: int, sign: float, totals: Array) -> None:
    totals[label, 0] += sign * level.masses[node, 0]
    totals[label, 1] += sign * level.masses[node, 1]


@loop
def _move(
    level: Level,
    scale: float,
    seed: int,
    labels: Array,
    search: _Search,
    most: int,
    weights: Array,
    listed: Array,
) -> None:
    """A node is visited again once enough of its neighbours have moved to close its lead."""
    totals, sizes, unused, queue, leads, counters = search
    head, tail, n_unused, spent = counters[0], counters[1], counters[2], 0
    while head != tail and spent < most:
        node = queue[np.uint64(head)]
        head = head + 1 if head + 1 < len(queue) else 0
        if len(labels) > CACHED_NODES:
            _look_ahead(level, labels, search, head, weights)
        own, first, size = labels[node], level.starts[node], level.ends[node] - level.starts[node]
        count = add_links(level, node, labels, weights, listed, 0)
        outward, inward = scale * level.masses[node, 0], scale * level.masses[node, 1]
        rest = totals[own, 0] - level.masses[node, 0], totals[own, 1] - level.masses[node, 1]
        margin = ROUNDING * (level.masses[node, 0] + level.masses[node, 1])
        best = own
        most_gain = weights[own] - outward * rest[1] - inward * rest[0] + margin
        second = 0.0
        weights[own] = -np.inf
        for label in span(listed, 0, count):
            gain = weights[label]
            if scale:
                gain = gain - outward * totals[label, 1] - inward * totals[label, 0]
            weights[label], second = 0, max(second, min(gain, most_gain))
            if not scale:  # ties are common then, and the first label would flood the graph
                gain -= margin * unit(mix(seed + node * STEP + label))
            best, most_gain = choose(gain > most_gain, label, best), max(gain, most_gain)
        weights[own], leads[node], spent = 0, max(most_gain - second, 0.0), spent + _VISIT + size
        if most_gain < 0 and sizes[own] > 1:  # better alone
            n_unused -= 1
            best = unused[n_unused]
        if best == own:
            continue
        labels[node] = best
        if scale:
            _shift(level, node, own, -1.0, totals)
            _shift(level, node, best, 1.0, totals)
            sizes[own] -= 1
            sizes[best] += 1
            unused[n_unused] = own
            n_unused += sizes[own] == 0
        if len(labels) > CACHED_NODES:
            for other in span(level.indices, first, size):
                prefetch(leads, other)
        for at, other in enumerate(span(level.indices, first, size)):
            value = level.values[np.uint64(first + at)] if len(level.values) else 1.0
            lead = leads[other]
            leads[other] = new = lead - value * ((labels[other] != best) + (labels[other] == own))
            queue[np.uint64(tail)] = other
            tail += (new < 0) & (lead >= 0)
            tail = tail if tail < len(queue) else 0
    counters[0], counters[1], counters[2] = head, tail, n_unused


@inline
def _look_ahead(level: Level, labels: Array, search: _Search, head: int, weights: Array) -> None:
    """Fetch for the next nodes in the queue, in stages: each load tells where the next lies."""
    if head + 4 >= len(search.queue):
        return
    last = len(labels) - 1  # past its tail, the queue holds anything
    far, middle = min(search.queue[head + 4], last), min(search.queue[head + 2], last)
    near, next_ = min(search.queue[head + 1], last), min(search.queue[head], last)
    prefetch(level.starts, far)
    prefetch(level.ends, far)
    prefetch(level.masses, 2 * far)
    for ahead in range(0, 48, 16):
        prefetch(level.indices, level.starts[middle] + ahead)
    for other in span(level.indices, level.starts[near], level.ends[near] - level.starts[near]):
        prefetch(labels, other)
    for other in span(level.indices, level.starts[next_], level.ends[next_] - level.starts[next_]):
        prefetch(weights, labels[other])
        prefetch(search.totals, 2 * labels[other])


def refined(level: Level, labels: Array, n_labels: int, scale: float) -> Array:
    """Connected parts of each community: a node that is still alone joins its best neighbour's."""
    n, groups = level.n_nodes, Groups.of(level, labels, n_labels)
    parts = np.arange(n, dtype=np.uint32)
    totals = level.masses.copy()
    is_alone = np.ones(n, np.bool_)
    shared = level, labels, groups, scale, parts, totals, is_alone
    run(_refine, n_labels, *shared, cost=groups.cost(3), scratch=lambda: tally_space(n))
    return parts


@loop
def _refine(
    start: int,
    stop: int,
    level: Level,
    labels: Array,
    groups: Groups,
    scale: float,
    parts: Array,
    totals: Array,
    is_alone: Array,
    weights: Array,
    listed: Array,
) -> None:
    """It reads the parts of other communities, which other threads change, but never uses them."""
    for node in span(
        groups.members, groups.bounds[start], groups.bounds[stop] - groups.bounds[start]
    ):
        if not is_alone[node]:
            continue
        outward, inward = scale * level.masses[node, 0], scale * level.masses[node, 1]
        best, most = node, 0.0
        for part in span(listed, 0, add_links(level, node, parts, weights, listed, 0)):
            gain = weights[part] - outward * totals[part, 1] - inward * totals[part, 0]
            weights[part] = 0
            if gain > most and labels[part] == labels[node]:
                best, most = part, gain
        if best != node:
            parts[node], is_alone[best] = best, False
            _shift(level, node, best, 1.0, totals)
