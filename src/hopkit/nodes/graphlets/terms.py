"""Terms for graphlets on up to four nodes.

A term counts the ways to lay a small pattern on the graph from a node or an edge, with no care
for extra edges or for nodes that coincide. Such counts are products and sums of simpler ones, and
each is a fixed combination of orbit counts, which `conversion` undoes. A comment names the orbit
that a term is there for.

Terms are computed in int64, where they may wrap, and again in float64 if that is possible.
"""

from collections.abc import Iterator

import numpy as np

from hopkit.arrays import Array, frozen
from hopkit.engine.compiler import loop
from hopkit.engine.runner import ByRow, run
from hopkit.nodes.graphlets.small_cycles import EdgeCounts
from hopkit.primitives.access import row


def gather(indptr: Array, indices: Array, values: Array, factors: Array | None = None) -> Array:
    """For each row, the sum of `values` at its indices, each times its slot's factor if given."""
    sums = np.empty(len(indptr) - 1, values.dtype)
    by_slot = frozen([] if factors is None else factors, values.dtype)
    run(_gather, len(sums), indptr, indices, frozen(values), by_slot, sums, cost=ByRow(indptr))
    return sums


class Sums:
    """Sums over each node's edges, in one dtype."""

    def __init__(self, edges: EdgeCounts, dtype: type) -> None:
        self.edges, self.dtype = edges, dtype
        self.degrees: Array = edges.degrees.astype(dtype)

    def around(self, by_node: Array, by_slot: Array | None = None) -> Array:
        """The total of a node's neighbours' values, each times a value of the edge to it."""
        return gather(*self.edges.csr[:2], by_node, by_slot)

    def along(self, by_slot: Array) -> Array:
        """The total of the values of a node's edges."""
        indptr, sums = self.edges.csr.indptr, np.empty_like(self.degrees)
        run(_add_rows, len(sums), indptr, frozen(by_slot, self.dtype), sums, cost=ByRow(indptr))
        return sums


def three_node_terms(sums: Sums) -> list[Array]:
    d = sums.degrees
    return [d, sums.around(d), d * d, sums.along(sums.edges.triangles)]


def four_node_terms(sums: Sums) -> list[Array]:
    edges, around, along = sums.edges, sums.around, sums.along
    d, paths, squares, t = smaller = three_node_terms(sums)
    return [
        *smaller,
        around(paths),  # 4
        d * paths,  # 5
        around(squares),  # 6
        d * squares,  # 7
        along(edges.four_cycles),  # 8
        around(t),  # 9
        around(d, edges.triangles),  # 10
        t * d,  # 11
        along(edges.side_triangles),  # 12
        along(edges.triangles**2),  # 13
        along(edges.four_cliques),  # 14
    ]


def edge_terms(sums: Sums, slots: Array) -> Iterator[Array]:
    """Terms for the edges at some slots."""
    edges = sums.edges
    ends = edges.csr.indices[slots], edges.csr.indices[edges.mirrors[slots]]
    d, paths, squares, t = three_node_terms(sums)

    def at_ends(by_node: Array) -> Array:
        return np.asarray(by_node[ends[0]] + by_node[ends[1]])

    def own(by_slot: Array) -> Array:
        return by_slot[slots].astype(sums.dtype)

    yield at_ends(d)  # 0
    yield own(edges.triangles)  # 1
    yield at_ends(paths)  # 2
    yield d[ends[0]] * d[ends[1]]  # 3
    yield at_ends(squares)  # 4
    yield own(edges.four_cycles)  # 5
    yield at_ends(t)  # 6
    yield own(edges.apex_degrees)  # 7
    yield own(edges.triangles) * at_ends(d)  # 8
    yield own(edges.side_triangles)  # 9
    yield own(edges.triangles) ** 2  # 10
    yield own(edges.four_cliques)  # 11
    yield np.ones(len(slots), sums.dtype)  # the edge by itself


@loop
def _gather(
    start: int, stop: int, indptr: Array, indices: Array, values: Array, factors: Array, sums: Array
) -> None:
    for node in range(max(start, 0), stop):
        total = 0
        if len(factors):
            for at, index in enumerate(row(indptr, indices, node)):
                total += values[index] * row(indptr, factors, node)[at]
        else:
            for index in row(indptr, indices, node):
                total += values[index]
        sums[node] = total


@loop
def _add_rows(start: int, stop: int, indptr: Array, values: Array, sums: Array) -> None:
    for node in range(max(start, 0), stop):
        total = 0
        for value in row(indptr, values, node):
            total += value
        sums[node] = total
