"""Moving nodes between communities to raise modularity.

Joining a community gains the weight of the edges to it, less `scale` times the product of the two
masses. With a scale of 0 this is label propagation.
"""

import numpy as np

from hopkit.arrays import Array
from hopkit.communities.levels import Groups, Level, add_links, tally_space
from hopkit.engine.compiler import inline, loop
from hopkit.engine.runner import DEAREST_CHUNK, run
from hopkit.primitives.access import span
from hopkit.primitives.random import STEP, mix

RUN = 32  # nodes that are visited together, since they lie together in memory
ROUNDING = 1e-10  # of a node's strength: a gain below it is a tie, so the search must end
_SLOTS_AT_ONCE = int(DEAREST_CHUNK / 5)


def move_nodes(level: Level, labels: Array, scale: float, seed: int) -> None:
    """Move each node to its best community until none wants to. `labels` are below their number."""
    n = level.n_nodes
    totals, sizes, unused = np.zeros((n, 2)), np.zeros(n, np.uint32), np.empty(n + 1, np.uint32)
    queue, is_queued = np.empty(n + 1, np.uint32), np.ones(n, np.bool_)
    runs = np.random.default_rng(seed).permutation(-(-n // RUN))
    state = np.array([0, n, _set_up(level, labels, runs, totals, sizes, unused, queue)])
    space = tally_space(n)
    while state[0] != state[1]:  # it pauses so that Ctrl-C is heard
        _move(level, scale, seed, labels, totals, sizes, unused, queue, is_queued, state, *space)


@loop
def _set_up(
    level: Level,
    labels: Array,
    runs: Array,
    totals: Array,
    sizes: Array,
    unused: Array,
    queue: Array,
) -> int:
    at = n_unused = 0
    for number in runs:
        for node in range(number * RUN, min((number + 1) * RUN, len(labels))):
            queue[at], at = node, at + 1
    for node, label in enumerate(labels):
        _shift(level, node, label, 1.0, totals)
        sizes[label] += 1
    for label, size in enumerate(sizes):
        unused[n_unused] = label
        n_unused += size == 0
    return n_unused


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
    totals: Array,
    sizes: Array,
    unused: Array,
    queue: Array,
    is_queued: Array,
    state: Array,
    weights: Array,
    listed: Array,
) -> None:
    """A node is visited again only after a neighbour has moved (Traag et al., 2019)."""
    head, tail, n_unused, spent = state[0], state[1], state[2], 0
    while head != tail and spent < _SLOTS_AT_ONCE:
        node = queue[np.uint64(head)]
        head = head + 1 if head + 1 < len(queue) else 0
        own, is_queued[node] = labels[node], False
        count = add_links(level, node, labels, weights, listed, 0)
        outward, inward = scale * level.masses[node, 0], scale * level.masses[node, 1]
        rest = totals[own, 0] - level.masses[node, 0], totals[own, 1] - level.masses[node, 1]
        staying = weights[own] - outward * rest[1] - inward * rest[0]
        margin = ROUNDING * (level.masses[node, 0] + level.masses[node, 1])
        best, most = own, staying + margin
        for label in span(listed, 0, count):
            gain = weights[label] - outward * totals[label, 1] - inward * totals[label, 0]
            weights[label] = 0
            if (
                gain >= most
                and label != own
                and (gain > most or (best != own and _wins(seed, node, label, best)))
            ):
                best, most = label, gain
        if most < 0 and sizes[own] > 1:  # better alone
            n_unused -= 1
            best = unused[n_unused]
        spent += 10 + count
        if best == own:
            continue
        _shift(level, node, own, -1.0, totals)
        _shift(level, node, best, 1.0, totals)
        labels[node], unused[n_unused] = best, own
        sizes[own] -= 1
        sizes[best] += 1
        n_unused += sizes[own] == 0
        for other in span(level.indices, level.starts[node], level.ends[node] - level.starts[node]):
            is_woken = (not is_queued[other]) & (labels[other] != best)
            queue[np.uint64(tail)] = other
            is_queued[other] |= is_woken
            tail += is_woken
            tail = tail if tail < len(queue) else 0
    state[0], state[1], state[2] = head, tail, n_unused


@inline
def _wins(seed: int, node: int, label: int, other: int) -> bool:
    """Ties go to a random one."""
    return mix(seed + node * STEP + label) > mix(seed + node * STEP + other)


def refined(level: Level, labels: Array, n_labels: int, scale: float) -> Array:
    """Connected parts of each community: a node that is still alone joins its best neighbour's."""
    n, groups = level.n_nodes, Groups.of(level, labels, n_labels)
    parts, totals, is_alone = (
        np.arange(n, dtype=np.uint32),
        level.masses.copy(),
        np.ones(n, np.bool_),
    )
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
