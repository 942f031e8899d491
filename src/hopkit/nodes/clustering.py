"""Triangles and clustering, in O(m^1.5) time.

Each edge is turned toward its end of higher degree, which leaves every node few successors. A
triangle at u is then a neighbour of u with a successor that is a neighbour too.
"""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from hopkit.arrays import Array, frozen
from hopkit.engine.compiler import inline, loop
from hopkit.engine.runner import run
from hopkit.engine.sums import run_tally
from hopkit.graph.csr import CSR
from hopkit.graph.graph import Graph
from hopkit.nodes.results import by_node
from hopkit.primitives.access import CACHED_NODES, SHORT_ROW, prefetch, row, span
from hopkit.registry import measure

SIEVE = 1 << 15  # bytes


@measure(cost="triangles")
def clustering(graph: Graph, weight: Hashable | None = None) -> pd.Series:
    """The share of a node's pairs of neighbours that are linked; 0 with fewer than two.

    On a directed graph it is the share of all possible directed triangles (Fagiolo, 2007).
    Self-loops are ignored.

    Args:
        weight: Count each triangle as the geometric mean of this attribute on its edges, relative
            to the largest in the graph (Onnela et al., 2005).

    >>> import hopkit as hk
    >>> paw = hk.from_scipy([[0, 1, 1, 0], [0, 0, 1, 0], [0, 0, 0, 1], [0, 0, 0, 0]])
    >>> clustering(paw).round(3).tolist()
    [1.0, 1.0, 0.333, 0.0]
    """
    csr = graph.adjacency(weight)
    if csr.weighted:
        csr = csr._replace(values=frozen(np.cbrt(csr.values / (csr.values.max() or 1))))
    if graph.directed:
        csr = csr.without_loops()
        ends = csr.degrees() + np.bincount(csr.indices, minlength=csr.n_nodes)
        csr = csr.symmetrized()
        sums, degrees = _triangle_sums(csr)
        possible: Array = ends * (ends - 1.0) - 2 * (ends - degrees)
    else:
        sums, degrees = _triangle_sums(csr)
        possible = degrees - 1.0
        possible *= degrees
        possible /= 2
    np.maximum(possible, 1, out=possible)
    return by_node(graph, "clustering", np.divide(sums, possible, out=possible))


@measure(cost="triangles", graphs="undirected")
def triangles(graph: Graph) -> pd.Series:
    """The number of triangles that a node is in. Self-loops are ignored."""
    return by_node(graph, "triangles", _triangle_sums(graph.adjacency(None))[0])


def oriented(csr: CSR) -> tuple[tuple[Array, Array, Array], Array, dict[str, Any]]:
    """Each node's successors, their values and their number; degrees; and options for `run`."""
    n = csr.n_nodes
    upward = np.empty_like(csr.indices), np.empty_like(csr.values), np.empty(n, np.uint32)
    degrees = np.empty(n, np.int32)
    run(_orient, n, csr, *upward, degrees, cost=csr.work)
    cost = csr.work._replace(scale=4 + len(csr.indices) / max(n, 1) / 4)
    return upward, degrees, {"cost": cost, "label": "Counting triangles"}


def _triangle_sums(csr: CSR) -> tuple[Array, Array]:
    """For symmetric rows: the products of values around each node's triangles, and its degree."""
    n, (upward, degrees, options) = csr.n_nodes, oriented(csr)
    is_scattered = n > CACHED_NODES and len(csr.indices) > SHORT_ROW * n
    if not csr.weighted:
        options["scratch"] = lambda: (
            np.zeros(n, np.uint32),
            np.zeros(SIEVE * is_scattered, np.uint8),
        )
        return run_tally(
            _count_triangles, n, csr.indptr, upward[0], upward[2], shape=(n,), **options
        ), degrees
    sums = np.empty(n)
    run(_sum_triangles, n, csr, *upward, sums, scratch=lambda: (np.zeros(n),), **options)
    return sums, degrees


@loop
def _orient(
    start: int, stop: int, csr: CSR, higher: Array, values: Array, counts: Array, degrees: Array
) -> None:
    """Gather each node's successors at the front of its row."""
    for node in range(max(start, 0), stop):
        neighbours = row(csr.indptr, csr.indices, node)
        out, rank = row(csr.indptr, higher, node), len(neighbours) << 32 | node
        count = loops = 0
        if len(neighbours) > SHORT_ROW and CACHED_NODES < len(counts) > node + 1:
            for other in row(csr.indptr, csr.indices, node + 1):
                prefetch(csr.indptr, other)
        for at, other in enumerate(neighbours):
            out[count] = other
            if len(values):
                values[csr.indptr[node] + count] = csr.values[csr.indptr[node] + at]
            count += len(row(csr.indptr, higher, other)) << 32 | other > rank
            loops += other == node
        counts[node], degrees[node] = count, len(neighbours) - loops


@loop
def _count_triangles(
    start: int,
    stop: int,
    indptr: Array,
    higher: Array,
    counts: Array,
    tally: Array,
    marks: Array,
    sieve: Array,
) -> None:
    """Find each triangle once, from its lowest node. A mark is 1 plus the triangles it has met.

    On a large graph, a small sieve of the marked nodes spares most rows the far larger marks.
    """
    for node in range(max(start, 0), stop):
        successors = span(higher, indptr[node], counts[node] * (counts[node] > 1))
        if len(sieve):
            _look_ahead(indptr, higher, counts, node)
        for other in successors:
            marks[other] = 1
            if len(sieve):
                sieve[other & (SIEVE - 1)] = 1
        for other in successors:
            found = 0
            if len(sieve) and not _passes(sieve, span(higher, indptr[other], counts[other])):
                continue
            for third in span(higher, indptr[other], counts[other]):
                closes = marks[third] != 0
                marks[third] += closes
                found += closes
            marks[other] += found
        doubled = 0
        for other in successors:
            if marks[other] > 1:
                tally[other] += marks[other] - 1
                doubled += marks[other] - 1
            marks[other] = 0
            if len(sieve):
                sieve[other & (SIEVE - 1)] = 0
        tally[node] += doubled >> 1


@inline
def _look_ahead(indptr: Array, higher: Array, counts: Array, node: int) -> None:
    if node + 2 < len(counts):
        for other in span(higher, indptr[node + 2], counts[node + 2]):
            prefetch(indptr, other)
            prefetch(counts, other)
        for other in span(higher, indptr[node + 1], counts[node + 1]):
            for at in range(0, min(counts[other], 64) + 15, 16):
                prefetch(higher, indptr[other] + at)


@inline
def _passes(sieve: Array, nodes: Array) -> int:
    passes = 0
    for node in nodes:
        passes |= sieve[np.uint32(node & (SIEVE - 1))]
    return passes


@loop
def _sum_triangles(
    start: int,
    stop: int,
    csr: CSR,
    higher: Array,
    values: Array,
    counts: Array,
    sums: Array,
    strengths: Array,
) -> None:
    """Each node finds its own triangles, so that no float is added up across threads."""
    for node in range(max(start, 0), stop):
        neighbours = row(csr.indptr, csr.indices, node)
        for at, other in enumerate(neighbours):
            strengths[other] = csr.values[csr.indptr[node] + at] * (other != node)
        total = 0.0
        for other in neighbours:
            first, closing = csr.indptr[other], 0.0
            for at, third in enumerate(span(higher, first, counts[other])):
                closing += span(values, first, counts[other])[at] * strengths[third]
            total += strengths[other] * closing
        sums[node] = total
        for other in neighbours:
            strengths[other] = 0
