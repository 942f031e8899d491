"""Listing where a motif occurs."""

import math
from itertools import pairwise, permutations
from typing import NamedTuple

import numpy as np
import pandas as pd

from hopkit.arrays import Array, frozen, offsets
from hopkit.communities.census import CONNECTED_TRIADS, TRIADS, motif_counts, tie_rows
from hopkit.engine.compiler import inline, loop
from hopkit.engine.limits import require_memory
from hopkit.engine.runner import cut, run
from hopkit.errors import check_choice, check_count
from hopkit.graph.accepting import takes_graphs
from hopkit.graph.csr import CSR
from hopkit.graph.graph import Graph
from hopkit.graph.ids import as_words
from hopkit.nodes.clustering import oriented
from hopkit.nodes.graphlets.catalogue import GRAPHLETS
from hopkit.primitives.access import row, span
from hopkit.primitives.search import SEARCH_COST, count_below, find


class _Pattern(NamedTuple):
    """Its nodes are in an order in which each after the first has a tie to an earlier one."""

    ties: Array  # as in `tie_rows`
    precedes: (
        Array  # whether one node's position must be below another's, so that each set is met once
    )


@takes_graphs
def motif_instances(graph: Graph, motif: str, limit: int | None = None) -> pd.DataFrame:
    """Each set of nodes that induces a motif, once.

    Args:
        motif: A name in the index of `motifs`, such as "4-cycle" or "030T".
        limit: Stop after this many.

    Returns:
        The columns node_0, node_1..., numbered as in `orbit_catalogue`. ``attrs["edges"]`` has the
        pattern's edges between those numbers.

    >>> import hopkit as hk
    >>> motif_instances(hk.barbell_graph(3, 0), "triangle").to_numpy().tolist()
    [[0, 1, 2], [3, 4, 5]]
    """
    shapes = {graphlet.name: list(graphlet.edges) for graphlet in GRAPHLETS[1:]}
    if graph.directed:
        shapes = {x: [(int(e[0]), int(e[1])) for e in TRIADS[x].split()] for x in CONNECTED_TRIADS}
    check_choice("motif", motif, shapes)
    most = math.inf if limit is None else check_count("limit", limit)
    found = (
        _triangles(graph, most)
        if motif == "triangle"
        else _matches(graph, motif, shapes[motif], most)
    )
    ids = as_words(graph.ids)
    table = pd.DataFrame(
        {f"node_{at}": ids.take(nodes) for at, nodes in enumerate(found)}, copy=False
    )
    table.attrs["edges"] = shapes[motif]
    return table


def _room(count: int, size: int) -> Array:
    require_memory(40 * size * count, f"a list of {count:,} instances", "give a limit")
    return np.empty((count, size), np.uint32)


def _matches(graph: Graph, motif: str, edges: list[tuple[int, int]], most: float) -> list[Array]:
    """For each node of the pattern, its image in each instance."""
    pattern, order = _pattern(edges, graph.directed)
    out = _room(int(min(motif_counts(graph, len(order))[motif], most)), len(order))
    csr, n_found = tie_rows(graph), 0
    space = np.empty((4, len(order)), np.int64), np.zeros(graph.n_nodes, np.uint8)
    for start, stop in pairwise(cut(graph.n_nodes, offsets(50 * csr.degrees() ** 2))):
        n_found += _list(start, stop, csr, pattern, out[n_found:], *space)
    return [out[:, order.index(node)] for node in range(len(order))]


def _triangles(graph: Graph, most: float) -> list[Array]:
    """The commonest request has a quicker way: only steps toward higher degrees are taken."""
    n, csr = graph.n_nodes, graph.adjacency(None)
    (higher, _, n_higher), _, options = oriented(csr)
    options["scratch"] = lambda: (np.zeros(n, np.uint8),)
    arrays, counts = (csr.indptr, higher, n_higher), np.zeros(n + 1, np.int64)
    run(_list_triangles, n, *arrays, counts, _room(0, 3), **options)
    firsts = offsets(counts[:-1])
    if len(out := _room(int(min(firsts[-1], most)), 3)):
        run(_list_triangles, n, *arrays, firsts, out, **options)
    return list(out.T)


def _pattern(edges: list[tuple[int, int]], directed: bool) -> tuple[_Pattern, list[int]]:
    n = np.max(edges) + 1
    arcs = np.zeros((n, n), np.int64)
    arcs[*np.transpose(edges)] = 1
    ties, order = arcs + 2 * arcs.T if directed else 3 * (arcs + arcs.T), list[int]()
    while len(order) < n:  # the most constrained first
        rest = (node for node in range(n) if node not in order)
        order.append(
            max(rest, key=lambda x: (np.count_nonzero(ties[x, order]), np.count_nonzero(ties[x])))
        )
    ties, precedes = ties[np.ix_(order, order)], np.zeros((n, n), np.bool_)
    # A node precedes its images under the symmetries that fix all before it (Grochow and Kellis).
    symmetries = [x for x in permutations(range(n)) if (ties[np.ix_(x, x)] == ties).all()]
    for node in range(n):
        precedes[node, [images[node] for images in symmetries]] = True
        symmetries = [images for images in symmetries if images[node] == node]
    return _Pattern(frozen(ties), frozen(precedes)), order


@loop
def _list(
    start: int, stop: int, csr: CSR, pattern: _Pattern, out: Array, stack: Array, to_root: Array
) -> int:
    """`stack` has each depth's node, the slots of its next and after its last candidate, and the
    depth whose row those lie in. `to_root` has each node's tie with the first.
    """
    nodes, slots, ends, n_found = stack[0], stack[1], stack[2], 0
    for root in range(start, stop):
        nodes[0], depth = root, 1
        for at, other in enumerate(row(csr.indptr, csr.indices, root)):
            to_root[other] = csr.values[csr.indptr[root] + at]
        _open(csr, pattern, depth, stack)
        while depth and n_found < len(out):
            if slots[depth] == ends[depth]:
                depth -= 1
                continue
            nodes[depth] = csr.indices[slots[depth]]
            slots[depth] += 1
            if to_root[nodes[depth]] != pattern.ties[0, depth]:
                continue
            if not _fits(csr, pattern, depth, stack):
                continue
            if depth + 1 < len(nodes):
                depth += 1
                _open(csr, pattern, depth, stack)
            else:
                for at, node in enumerate(nodes):
                    out[n_found, at] = node
                n_found += 1
        for other in row(csr.indptr, csr.indices, root):
            to_root[other] = 0
    return n_found


@inline
def _open(csr: CSR, pattern: _Pattern, depth: int, stack: Array) -> None:
    """Candidates come from the cheapest row among the nodes that they must be tied to."""
    nodes, least, cheapest = stack[0], 0, 1 << 62
    for earlier in range(depth):
        least = max(least, (nodes[earlier] + 1) * pattern.precedes[earlier, depth])
    for earlier in range(depth):
        if pattern.ties[earlier, depth]:
            others = row(csr.indptr, csr.indices, nodes[earlier])
            size = len(others) - count_below(others, least)
            cost, end = size * (1 if earlier else SEARCH_COST), csr.indptr[nodes[earlier] + 1]
            if cost < cheapest:
                stack[1, depth], stack[2, depth], stack[3, depth] = end - size, end, earlier
            cheapest = min(cheapest, cost)


@inline
def _fits(csr: CSR, pattern: _Pattern, depth: int, stack: Array) -> bool:
    nodes = stack[0]
    for earlier in range(1, depth):
        slot = stack[1, depth] - 1
        if earlier != stack[3, depth]:
            place = find(row(csr.indptr, csr.indices, nodes[earlier]), nodes[depth])
            slot = csr.indptr[nodes[earlier]] + place if place >= 0 else -1
        tie = csr.values[slot] if slot >= 0 else 0
        if tie != pattern.ties[earlier, depth] or nodes[earlier] == nodes[depth]:
            return False
    return bool(nodes[0] != nodes[depth])


@loop
def _list_triangles(
    start: int,
    stop: int,
    indptr: Array,
    higher: Array,
    n_higher: Array,
    firsts: Array,
    out: Array,
    marks: Array,
) -> None:
    """With no room in `out`, it counts each node's into `firsts`."""
    for node in range(start, stop):
        at, end = firsts[node], min(firsts[node + 1], len(out))
        if len(out) and at >= end:
            continue
        successors = span(higher, indptr[node], n_higher[node] * (n_higher[node] > 1))
        for other in successors:
            marks[other] = 1
        for other in successors:
            for third in span(higher, indptr[other], n_higher[other]):
                if at < end and marks[third]:
                    low, high = min(node, other, third), max(node, other, third)
                    out[at, 0], out[at, 1], out[at, 2] = (
                        low,
                        node + other + third - low - high,
                        high,
                    )
                at += marks[third]
        for other in successors:
            marks[other] = 0
        if not len(out):
            firsts[node] = at
