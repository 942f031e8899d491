"""Brandes's dependencies from one source at a time, for any lengths and any number of paths.

A node may stand for several (`sizes`), both as a source and as a target.
"""

import math
from typing import NamedTuple

import numpy as np

from hopkit.arrays import Array
from hopkit.engine.compiler import inline, loop
from hopkit.graph.csr import CSR
from hopkit.nodes.paths.search import TIE, Search, empty_search, forget, search_from
from hopkit.primitives.access import span

_SHIFT = 500  # a count past 2 to this power moves that factor to its exponent


class Counts(NamedTuple):
    search: Search
    paths: Array  # by node, times 2 to the power of its exponent
    exponents: Array
    dependencies: Array


def empty_counts(csr: CSR) -> Counts:
    n = csr.n_nodes
    return Counts(empty_search(csr), np.zeros(n), np.zeros(n, np.int32), np.zeros(n))


@loop
def add_dependencies(
    csr: CSR, sources: Array, sizes: Array, by_slot: bool, scores: Array, counts: Counts
) -> None:
    """Add to `scores`, by node or by slot, its share of the shortest paths from each source."""
    search, paths, exponents, dependencies = counts
    distances, tails, slots = search.distances, search.tails, search.slots
    for source in sources:
        n_settled, n_listed = search_from(csr, source, search)
        paths[source], n_edges = 1.0, 0
        for at in range(n_listed):
            tail, slot = tails[at], np.uint64(slots[at])
            head, length = csr.indices[slot], csr.values[slot] if len(csr.values) else 1.0
            tails[np.uint64(n_edges)], slots[np.uint64(n_edges)] = tail, slot
            n_edges += (distances[tail] + length) * (1 - TIE) <= distances[head]
        for at in range(n_edges):
            _add_paths(paths, exponents, tails[at], csr.indices[np.uint64(slots[at])])
        for at in range(n_edges - 1, -1, -1):
            tail, slot = tails[at], np.uint64(slots[at])
            head = csr.indices[slot]
            share = paths[tail] / paths[head]
            if exponents[tail] != exponents[head]:
                share = math.ldexp(share, exponents[tail] - exponents[head])
            flow = share * (sizes[head] + dependencies[head])
            dependencies[tail] += flow
            if by_slot:
                scores[slot] += flow * sizes[source]
        dependencies[source] = 0
        for node in span(search.settled, 0, n_settled):
            if not by_slot:
                scores[node] += dependencies[node] * sizes[source]
            paths[node] = dependencies[node] = exponents[node] = 0
        forget(search, n_settled)


@inline
def _add_paths(paths: Array, exponents: Array, tail: int, head: int) -> None:
    if exponents[tail] == exponents[head]:
        paths[head] += paths[tail]
    else:
        larger = max(exponents[tail], exponents[head])
        paths[head] = math.ldexp(paths[head], exponents[head] - larger)
        paths[head] += math.ldexp(paths[tail], exponents[tail] - larger)
        exponents[head] = larger
    if paths[head] > 2.0**_SHIFT:
        paths[head] *= 2.0**-_SHIFT
        exponents[head] += _SHIFT
