"""Numbering nodes anew, so that those worked on together lie together."""

import numpy as np

from hopkit.arrays import Array, frozen, offsets, stable_order
from hopkit.engine.compiler import inline, loop
from hopkit.graph.csr import CSR
from hopkit.primitives.access import row


def component_roots(csr: CSR, symmetric: bool) -> Array:
    """For each node, the first node of its component, whatever the edges' directions."""
    roots = np.arange(csr.n_nodes, dtype=np.uint32)
    _unite(csr.indptr, csr.indices, symmetric, roots)
    return roots


def nearby_order(symmetric: CSR, group: int) -> Array:
    """The nodes component by component, in groups of that size whose members are close together."""
    n = symmetric.n_nodes
    seeds, order = np.empty((2, n + 1), np.uint32)
    degrees = symmetric.degrees()
    starts = frozen(stable_order(degrees.max(initial=0) - degrees), np.uint32)
    _order_nearby(*symmetric[:2], starts, group, np.zeros(n, np.uint8), seeds, order)
    return order[:n]


def renumbered(incoming: CSR, order: Array) -> CSR:
    """The outgoing rows among some nodes, numbered as in `order`, without self-loops.

    It takes the incoming rows because turning them around is what leaves the new ones sorted.
    """
    order, places = frozen(order, np.uint32), np.full(incoming.n_nodes, -1, np.int32)
    places[order] = np.arange(len(order))
    counts = np.zeros(len(order) + 1, np.int64)
    _count_kept(incoming, order, places, counts)
    indptr = offsets(counts[:-1])
    indices, values = np.empty(indptr[-1], np.uint32), np.empty(indptr[-1] * incoming.weighted)
    _turn_around(incoming, order, places, indptr[:-1].copy(), indices, values)
    return CSR(frozen(indptr), frozen(indices), frozen(values))


def induced(csr: CSR, places: Array, directed: bool, lists_edges: bool) -> tuple[CSR, Array]:
    """The rows among the nodes whose new positions, which rise, are not -1; and their edges."""
    is_kept = places >= 0
    room, indptr = csr.degrees()[is_kept].sum() + 1, np.zeros(is_kept.sum() + 1, np.int64)
    indices, values = np.empty(room, np.uint32), np.empty(room * csr.weighted)
    edges = np.empty(room * lists_edges, np.int64)
    n_edges = _induce(csr, frozen(places, np.int32), bool(directed), indptr, indices, values, edges)
    rows = indptr, indices[: indptr[-1]], values[: indptr[-1]]
    return CSR(*map(frozen, rows)), edges[:n_edges]


@loop
def _induce(
    csr: CSR,
    places: Array,
    directed: bool,
    indptr: Array,
    indices: Array,
    values: Array,
    edges: Array,
) -> int:
    out = edge = n_edges = 0
    for node, place in enumerate(places):
        others = row(csr.indptr, csr.indices, node)
        if len(edges):
            for other in others:
                edges[np.uint64(n_edges)], is_own = edge, directed | (other >= node)
                n_edges += is_own & (place >= 0) & (places[other] >= 0)
                edge += is_own
        if place >= 0:
            for at, other in enumerate(others):
                indices[np.uint64(out)] = places[other]
                if len(values):
                    values[out] = csr.values[csr.indptr[node] + at]
                out += places[other] >= 0
            indptr[place + 1] = out
    return n_edges


@inline
def _root(roots: Array, node: int) -> int:
    while roots[node] != node:
        roots[node] = roots[roots[node]]
        node = roots[node]
    return node


@loop
def _unite(indptr: Array, indices: Array, symmetric: bool, roots: Array) -> None:
    for node in range(len(roots)):
        mine = _root(roots, node)
        for other in row(indptr, indices, node):
            if symmetric and other >= node:
                break
            if roots[other] != mine:
                theirs = _root(roots, other)
                roots[max(mine, theirs)] = min(mine, theirs)
                mine = min(mine, theirs)
    for node in range(len(roots)):
        roots[node] = roots[roots[node]]


@loop
def _order_nearby(
    indptr: Array,
    indices: Array,
    starts: Array,
    group: int,
    marks: Array,
    seeds: Array,
    order: Array,
) -> None:
    n_seeds = 0
    for start in starts:  # seeds are taken in breadth-first order, so that leftovers are close too
        if not marks[start]:
            n_seeds = _spread(indptr, indices, start, 1, marks, seeds, n_seeds, len(marks))
    count = 0
    for seed in seeds[:n_seeds]:
        if marks[seed] == 1:
            count = _spread(
                indptr, indices, seed, 2, marks, order, count, (count // group + 1) * group
            )


@inline
def _spread(
    indptr: Array,
    indices: Array,
    start: int,
    mark: int,
    marks: Array,
    queue: Array,
    end: int,
    most: int,
) -> int:
    """Append the nodes that a breadth-first search newly marks, until the queue holds `most`."""
    at, queue[end], marks[start] = end, start, mark
    end += 1
    while at < end < most:
        for other in row(indptr, indices, queue[at]):
            if marks[other] != mark and end < most:
                queue[end], marks[other] = other, mark
                end += 1
        at += 1
    return end


@loop
def _count_kept(csr: CSR, order: Array, places: Array, counts: Array) -> None:
    for node in order:
        for other in row(csr.indptr, csr.indices, node):
            counts[places[other]] += other != node  # a dropped node counts in the spare last place


@loop
def _turn_around(
    csr: CSR, order: Array, places: Array, cursors: Array, indices: Array, values: Array
) -> None:
    for new, node in enumerate(order):
        for at, other in enumerate(row(csr.indptr, csr.indices, node)):
            if places[other] >= 0 and other != node:
                slot = np.uint64(cursors[np.uint32(places[other])])
                cursors[np.uint32(places[other])] += 1
                indices[slot] = new
                if len(values):
                    values[slot] = csr.values[csr.indptr[node] + at]
