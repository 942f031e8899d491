"""Core numbers, by peeling one level at a time, in linear time."""

import numpy as np
import pandas as pd

from hopkit.arrays import Array
from hopkit.engine.compiler import inline, loop
from hopkit.graph.csr import CSR
from hopkit.graph.graph import Graph
from hopkit.nodes.results import by_node
from hopkit.primitives.access import CACHED_NODES, prefetch, row, span
from hopkit.registry import measure


@measure(cost="linear")
def core_number(graph: Graph) -> pd.Series:
    """The largest k such that the node is in a subgraph whose degrees are all at least k.

    Self-loops are ignored. On a directed graph a degree counts edges both in and out.

    >>> import hopkit as hk
    >>> paw = hk.from_scipy([[0, 1, 1, 0], [0, 0, 1, 0], [0, 0, 0, 1], [0, 0, 0, 0]])
    >>> core_number(paw).tolist()
    [2, 2, 2, 1]
    """
    outgoing, incoming = graph.adjacency(None), graph.incoming(None)
    degrees = outgoing.degrees().astype(np.int32)
    if graph.directed:
        degrees += incoming.degrees()
    degrees[graph.looped] -= 1 + graph.directed
    cores, queue = np.empty(graph.n_nodes, np.int64), np.empty(graph.n_nodes + 1, np.uint32)
    left = np.arange(graph.n_nodes, dtype=np.uint32)
    _peel(outgoing, incoming, graph.directed, degrees, left, queue, cores)
    return by_node(graph, "core_number", cores)


@loop
def _peel(
    outgoing: CSR,
    incoming: CSR,
    directed: bool,
    degrees: Array,
    left: Array,
    queue: Array,
    cores: Array,
) -> None:
    """A removed node's degree keeps falling below its level, so it is never queued again."""
    n_left, level, at, end = len(left), 0, 0, 0
    while end < len(left):
        kept = 0
        for node in span(left, 0, n_left):
            queue[end] = left[kept] = node
            end += degrees[node] == level
            kept += degrees[node] > level
        first = at
        while at < end < len(left):  # once all are queued, degrees no longer matter
            if len(left) > CACHED_NODES and at + 6 < end:
                prefetch(outgoing.indptr, queue[at + 6])
                for ahead in range(0, 48, 16):
                    prefetch(outgoing.indices, outgoing.indptr[queue[at + 3]] + ahead)
                for other in row(outgoing.indptr, outgoing.indices, queue[at + 1]):
                    prefetch(degrees, other)
            end = _remove(outgoing, queue[at], level, degrees, queue, end)
            if directed:
                end = _remove(incoming, queue[at], level, degrees, queue, end)
            at += 1
        for node in span(queue, first, end - first):
            cores[node] = level
        n_left, level = kept, level + 1


@inline
def _remove(csr: CSR, node: int, level: int, degrees: Array, queue: Array, end: int) -> int:
    for other in row(csr.indptr, csr.indices, node):
        degrees[other] = remaining = degrees[other] - 1
        queue[np.uint64(end)] = other
        end += remaining == level
    return end
