"""The graph that community detection works on, and its coarser copies."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from hopkit.arrays import Array, frozen
from hopkit.engine.compiler import inline, loop
from hopkit.engine.runner import run
from hopkit.graph.graph import Graph
from hopkit.primitives.access import span


class Level(NamedTuple):
    """Symmetric rows without self-loops. Rows are unsorted, and there may be gaps between them."""

    starts: Array
    ends: Array
    indices: Array
    values: Array  # positive; empty when all are 1
    masses: Array  # each node's strength out and in, with its self-loops; half each if undirected

    @classmethod
    def of(cls, graph: Graph, weight: Hashable | None) -> "Level":
        csr, masses = graph.adjacency(weight).without_zeros(), np.empty((graph.n_nodes, 2))
        masses[:, 0] = csr.row_sums()
        if graph.directed:
            masses[:, 1] = np.bincount(
                csr.indices, csr.values if csr.weighted else None, csr.n_nodes
            )
        else:
            masses[:, 1] = masses[:, 0] = (
                masses[:, 0] + (csr.diagonal() if len(graph.looped) else 0)
            ) / 2
        csr = csr.without_loops() if len(graph.looped) else csr
        indptr, indices, values = csr.symmetrized() if graph.directed else csr
        return cls(indptr[:-1], indptr[1:], indices, values, frozen(masses))

    @property
    def n_nodes(self) -> int:
        return len(self.starts)


class Groups(NamedTuple):
    bounds: Array
    members: Array
    slots: Array  # the running total of the members' slots

    @classmethod
    def of(cls, level: Level, labels: Array, n_groups: int) -> "Groups":
        bounds, slots = np.zeros((2, n_groups + 2), np.int64)
        members = np.empty(len(labels), np.uint32)
        _group(level, labels, bounds, members, slots)
        return cls(bounds[:-1], members, slots[:-1])

    def cost(self, per_slot: int) -> Array:
        return np.asarray(per_slot * self.slots + 20 * self.bounds)


def tally_space(n: int) -> tuple[Array, Array]:
    """For `add_links`: a weight for each label, and the list of those that have one."""
    return np.zeros(n), np.empty(n + 1, np.uint32)


@inline
def add_links(
    level: Level, node: int, labels: Array, weights: Array, listed: Array, count: int
) -> int:
    """Add a node's edges to the weights of its neighbours' labels, and return how many have one."""
    first, size = level.starts[node], level.ends[node] - level.starts[node]
    for at, other in enumerate(span(level.indices, first, size)):
        label = listed[np.uint64(count)] = labels[other]
        count += weights[label] == 0
        weights[label] += level.values[np.uint64(first + at)] if len(level.values) else 1.0
    return count


def compacted(labels: Array) -> tuple[Array, int]:
    """Labels below their number, renumbered from 0 in order of first appearance."""
    new = np.empty(len(labels), np.uint32)
    return new, _compact(labels, np.zeros(len(labels), np.uint32), new)


def coarsened(level: Level, labels: Array, n_groups: int) -> Level:
    """A node for each group."""
    groups = Groups.of(level, labels, n_groups)
    starts, ends = np.empty((2, n_groups), np.int64)
    room = groups.slots[-1]
    new = Level(starts, ends, np.empty(room, np.uint32), np.empty(room), np.zeros((n_groups, 2)))
    run(
        _merge,
        n_groups,
        level,
        labels,
        groups,
        new,
        cost=groups.cost(4),
        scratch=lambda: tally_space(n_groups),
    )
    return Level(*map(frozen, new))


@loop
def _compact(labels: Array, numbers: Array, new: Array) -> int:
    count = 0
    for node, label in enumerate(labels):
        is_new = numbers[label] == 0
        count += is_new
        numbers[label] += is_new * count
        new[node] = numbers[label] - 1
    return count


@loop
def _group(level: Level, labels: Array, bounds: Array, members: Array, slots: Array) -> None:
    """A counting sort, with `bounds` one place ahead as its cursors."""
    for node, label in enumerate(labels):
        bounds[label + 2] += 1
        slots[label + 1] += level.ends[node] - level.starts[node]
    for at in range(1, len(bounds)):
        bounds[at] += bounds[at - 1]
        slots[at] += slots[at - 1]
    for node, label in enumerate(labels):
        members[np.uint64(bounds[label + 1])] = node
        bounds[label + 1] += 1


@loop
def _merge(
    start: int,
    stop: int,
    level: Level,
    labels: Array,
    groups: Groups,
    new: Level,
    weights: Array,
    listed: Array,
) -> None:
    out = groups.slots[start]  # room enough for this chunk, whatever the others need
    for group in range(start, stop):
        count, first = 0, groups.bounds[group]
        for node in span(groups.members, first, groups.bounds[group + 1] - first):
            count = add_links(level, node, labels, weights, listed, count)
            new.masses[group, 0] += level.masses[node, 0]
            new.masses[group, 1] += level.masses[node, 1]
        new.starts[group] = out
        for other in span(listed, 0, count):
            if other != group:
                new.indices[np.uint64(out)], new.values[np.uint64(out)] = other, weights[other]
                out += 1
            weights[other] = 0
        new.ends[group] = out
