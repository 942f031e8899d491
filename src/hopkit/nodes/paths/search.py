"""Shortest paths from one source: breadth first, or by Dijkstra's method with a binary heap."""

from typing import NamedTuple

import numpy as np

from hopkit.arrays import Array
from hopkit.engine.compiler import inline, loop
from hopkit.graph.csr import CSR
from hopkit.primitives.access import row, span

# Paths whose lengths differ by less than this share are equally short: 0.1 + 0.7 ties with 0.8.
TIE = 1e-12
OFF_HEAP = 0


class Search(NamedTuple):
    distances: Array  # by node; infinite between searches
    settled: Array  # nodes, nearest first
    places: Array  # by node: where it is in the heap, whose top is place 1
    heap: Array
    keys: Array  # the distances of the heap's nodes
    tails: Array  # of edges that may lie on a shortest path, in the order of their tails
    slots: Array


def empty_search(csr: CSR) -> Search:
    n, n_slots = csr.n_nodes, len(csr.indices)
    settled, places, heap = np.zeros((3, n + 2), np.uint32)
    edges = np.empty(n_slots + 1, np.uint32), np.empty(n_slots + 1, np.int64)
    return Search(np.full(n, np.inf), settled, places, heap, np.full(n + 2, np.inf), *edges)


@inline
def search_from(csr: CSR, source: int, search: Search) -> tuple[int, int]:
    """Fill `search`, and return the number of nodes settled and of edges listed."""
    return _by_lengths(csr, source, search) if len(csr.values) else _by_hops(csr, source, search)


@inline
def _by_hops(csr: CSR, source: int, search: Search) -> tuple[int, int]:
    distances, queue, _, _, _, tails, slots = search
    distances[source], queue[0], done, end, n_edges = 0.0, source, 0, 1, 0
    while done < end:
        node = queue[done]
        through = distances[node] + 1
        for at, other in enumerate(row(csr.indptr, csr.indices, node)):
            known = distances[other]
            distances[other], queue[np.uint64(end)] = min(known, through), other
            tails[np.uint64(n_edges)], slots[np.uint64(n_edges)] = node, csr.indptr[node] + at
            end += known > through
            n_edges += known >= through
        done += 1
    return end, n_edges


@inline
def _by_lengths(csr: CSR, source: int, search: Search) -> tuple[int, int]:
    distances, settled, places, heap, keys, tails, slots = search
    distances[source], size, n_settled, n_edges = 0.0, 1, 0, 0
    rise(search, np.uint32(1), source, 0.0)
    while size:
        node, distance = heap[1], keys[1]
        drop_top(search, size)
        size -= 1
        places[node], settled[n_settled] = OFF_HEAP, node
        n_settled += 1
        first = csr.indptr[node]
        for at, other in enumerate(row(csr.indptr, csr.indices, node)):
            through = distance + csr.values[np.uint64(first + at)]
            known = distances[other]
            if through * (1 - TIE) <= known:
                if known == np.inf:
                    size += 1
                    places[other] = size
                if places[other] != OFF_HEAP:
                    tails[n_edges], slots[n_edges] = node, first + at
                    n_edges += 1
                    if through < known:
                        distances[other] = through
                        rise(search, places[other], other, through)
    return n_settled, n_edges


@loop
def count_hops(csr: CSR, is_seen: Array, queue: Array) -> int:
    """To the node that is furthest from node 0."""
    queue[0], is_seen[0], start, end, n_levels = 0, True, 0, 1, 0
    while start < end < len(is_seen):
        level, start, n_levels = span(queue, start, end - start), end, n_levels + 1
        for node in level:
            for other in row(csr.indptr, csr.indices, node):
                if not is_seen[other]:
                    queue[end], is_seen[other] = other, True
                    end += 1
    return n_levels - (start == end)


@inline
def forget(search: Search, n_settled: int) -> None:
    for node in span(search.settled, 0, n_settled):
        search.distances[node] = np.inf


@inline
def rise(search: Search, place: np.uint32, node: int, key: float) -> None:
    places, heap, keys = search.places, search.heap, search.keys
    while place > 1 and key < keys[np.uint32(place >> 1)]:
        parent = np.uint32(place >> 1)
        heap[place], keys[place], places[heap[parent]] = heap[parent], keys[parent], place
        place = parent
    heap[place], keys[place], places[node] = node, key, place


@inline
def drop_top(search: Search, size: int) -> None:
    """Let the hole sink to the bottom, which needs no guess by the processor, and fill it there."""
    places, heap, keys = search.places, search.heap, search.keys
    last, key = heap[size], keys[size]
    keys[size] = np.inf
    place = np.uint32(1)
    while 2 * place < size:
        child = np.uint32(2 * place)
        child = np.uint32(child + (keys[np.uint32(child + 1)] < keys[child]))
        heap[place], keys[place], places[heap[child]] = heap[child], keys[child], place
        place = child
    if size > 1:
        rise(search, place, last, key)
