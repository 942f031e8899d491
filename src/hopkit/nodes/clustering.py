"""Triangles and clustering, in O(m^1.5) time.

Each edge is turned toward its end of higher degree, which leaves every node few successors. A
triangle at u is then a neighbour of u with a successor that is a neighbour too.
"""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from hopkit.arrays import Array, frozen
from hopkit.engine.compiler import loop
from hopkit.engine.runner import run
from hopkit.graph.csr import CSR
from hopkit.graph.graph import Graph
from hopkit.nodes.results import by_node
from hopkit.primitives.access import row, span
from hopkit.registry import measure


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
        possible = degrees * (degrees - 1.0) / 2
    sums /= np.maximum(possible, 1, out=possible)
    return by_node(graph, "clustering", sums)


@measure(cost="triangles", graphs="undirected")
def triangles(graph: Graph) -> pd.Series:
    """The number of triangles that a node is in. Self-loops are ignored."""
    return by_node(graph, "triangles", _triangle_sums(graph.adjacency(None))[0].astype(np.int64))


def _triangle_sums(csr: CSR) -> tuple[Array, Array]:
    """For symmetric rows: the products of values around each node's triangles, and its degree."""
    n = csr.n_nodes
    upward = np.empty_like(csr.indices), np.empty_like(csr.values), np.empty(n, np.uint32)
    sums, degrees = np.empty(n), np.empty(n, np.int32)
    run(_orient, n, csr, *upward, degrees, cost=csr.work)
    run(
        _sum_triangles,
        n,
        csr,
        *upward,
        sums,
        cost=csr.work._replace(scale=8 + len(csr.indices) / max(n, 1) / 2),
        scratch=lambda: (np.zeros(n, np.uint8), np.zeros(n * csr.weighted)),
        label="Counting triangles",
    )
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
        for at, other in enumerate(neighbours):
            out[count] = other
            if len(values):
                values[csr.indptr[node] + count] = csr.values[csr.indptr[node] + at]
            count += len(row(csr.indptr, higher, other)) << 32 | other > rank
            loops += other == node
        counts[node], degrees[node] = count, len(neighbours) - loops


@loop
def _sum_triangles(
    start: int,
    stop: int,
    csr: CSR,
    higher: Array,
    values: Array,
    counts: Array,
    sums: Array,
    marks: Array,
    strengths: Array,
) -> None:
    for node in range(max(start, 0), stop):
        neighbours = row(csr.indptr, csr.indices, node)
        if len(values):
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
        else:
            for other in neighbours:
                marks[other] = other != node
            found = 0
            for other in neighbours:
                for third in span(higher, csr.indptr[other], counts[other] * marks[other]):
                    found += marks[third]
            sums[node] = found
            for other in neighbours:
                marks[other] = 0
