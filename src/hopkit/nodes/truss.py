"""Truss numbers, by peeling the edges one level at a time."""

import numpy as np
import pandas as pd

from hopkit.arrays import Array, frozen, offsets
from hopkit.engine.compiler import loop
from hopkit.engine.limits import require_time
from hopkit.engine.runner import run
from hopkit.graph.csr import CSR
from hopkit.graph.graph import Graph
from hopkit.graph.keys import edge_keys, edge_numbers
from hopkit.nodes.results import edge_index
from hopkit.primitives.access import row, span
from hopkit.primitives.search import find
from hopkit.registry import measure

_PER_SLOT = 15  # nanoseconds


@measure(cost="triangles", level="edge")
def truss_number(graph: Graph) -> pd.Series:
    """The largest k such that the edge is in a subgraph whose edges are each in k - 2 triangles.

    Directions are ignored, and a self-loop has 0 (Cohen, 2008).

    >>> import hopkit as hk
    >>> truss_number(hk.barbell_graph(3, 0)).tolist()
    [3, 3, 3, 2, 3, 3, 3]
    """
    plain = graph.plain()
    csr, ends, degrees = plain.csr, np.array(plain.endpoints()), plain.csr.degrees()
    ends = frozen(np.where(degrees[ends[0]] <= degrees[ends[1]], ends, ends[::-1]))
    cost = offsets(_PER_SLOT * degrees[ends[0]])
    require_time(2 * cost[-1], "finding the trusses", "use core_number")
    supports, numbers = np.empty(plain.n_edges, np.int32), np.zeros(plain.n_edges + 1, np.int64)
    run(_count_supports, len(supports), csr, ends, supports, cost=cost, label="Counting triangles")
    left, queue = np.arange(len(supports)), np.empty(len(supports) + 1, np.int64)
    state, by_slot = np.array([len(supports), -1, 0, 0]), edge_numbers(csr)
    while state[2] < len(supports):  # it pauses so that Ctrl-C is heard
        _peel(csr, ends, by_slot, supports, left, queue, state, numbers)
    sources, targets = graph.endpoints()
    places = edge_keys(*plain.endpoints(), False).searchsorted(edge_keys(sources, targets, False))
    return pd.Series(numbers[places] * (sources != targets), edge_index(graph), name="truss_number")


@loop
def _count_supports(start: int, stop: int, csr: CSR, ends: Array, supports: Array) -> None:
    for edge in range(start, stop):
        longer, count = row(csr.indptr, csr.indices, ends[1, edge]), 0
        for third in row(csr.indptr, csr.indices, ends[0, edge]):
            count += find(longer, third) >= 0
        supports[edge] = count


@loop
def _peel(
    csr: CSR,
    ends: Array,
    by_slot: Array,
    supports: Array,
    left: Array,
    queue: Array,
    state: Array,
    numbers: Array,
) -> None:
    """An edge is gone once it has a number."""
    n_left, level, at, end = state[0], state[1], state[2], state[3]
    for _ in range(20_000):
        while at == end < len(supports):
            level, kept = level + 1, 0
            for edge in span(left, 0, n_left):
                queue[end] = left[kept] = edge
                end += supports[edge] == level
                kept += supports[edge] > level
            n_left = kept
        if at == end:
            break
        edge, at = queue[at], at + 1
        numbers[edge], low, high = level + 2, ends[0, edge], ends[1, edge]
        longer = row(csr.indptr, csr.indices, high)
        for slot in range(csr.indptr[low], csr.indptr[low + 1] * (supports[edge] > 0)):
            place = find(longer, csr.indices[slot]) if not numbers[by_slot[slot]] else -1
            if place >= 0 and not numbers[by_slot[csr.indptr[high] + place]]:
                for side in (by_slot[slot], by_slot[csr.indptr[high] + place]):
                    supports[side] -= 1
                    queue[end] = side
                    end += supports[side] == level
    state[0], state[1], state[2], state[3] = n_left, level, at, end
