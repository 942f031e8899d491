"""Edges as sortable integers, and the rows that are built from them."""

import numpy as np

from hopkit.arrays import Array, frozen, offsets
from hopkit.engine.compiler import loop
from hopkit.engine.runner import run
from hopkit.graph.csr import CSR
from hopkit.primitives.access import prefetch

_AHEAD = 24  # edges


def edge_keys(sources: Array, targets: Array, directed: bool) -> Array:
    """One int64 for each pair, equal for the same edge and ordered as the graph's edges are."""
    keys = np.empty(len(sources), np.int64)
    ends = frozen(sources, np.uint32), frozen(targets, np.uint32)
    run(_pack_keys, len(keys), *ends, directed, keys, cost=1)
    return keys


def from_keys(keys: Array, n_nodes: int, directed: bool) -> CSR:
    """The rows of a graph from its sorted edge keys, which may repeat."""
    counts = np.zeros(n_nodes, np.uint32)
    _count_slots(frozen(keys), directed, counts)
    indptr = offsets(counts)
    indices = np.empty(indptr[-1], np.uint32)
    _fill_slots(frozen(keys), directed, indptr[:-1].copy(), indices)
    return CSR(frozen(indptr), frozen(indices))


def edge_numbers(csr: CSR) -> Array:
    """For each slot of an undirected graph, its edge's place among the sorted edges."""
    numbers = np.empty(len(csr.indices), np.int64)
    _number_edges(csr.indptr, csr.indices, csr.indptr[:-1].copy(), numbers)
    return frozen(numbers)


@loop
def _pack_keys(
    start: int, stop: int, sources: Array, targets: Array, directed: bool, keys: Array
) -> None:
    for at in range(start, stop):
        source, target = np.int64(sources[at]), np.int64(targets[at])
        forward, backward = source << 32 | target, target << 32 | source
        keys[at] = forward if directed else min(forward, backward)


@loop
def _count_slots(keys: Array, directed: bool, counts: Array) -> None:
    previous = -1
    for key in keys:
        if key != previous:
            source, target = np.uint32(key >> 32), np.uint32(key)
            counts[source] += 1
            if not directed and source != target:
                counts[target] += 1
        previous = key


@loop
def _fill_slots(keys: Array, directed: bool, cursors: Array, indices: Array) -> None:
    # Keys rise, so every row receives its smaller neighbours first and comes out sorted.
    previous = -1
    for at, key in enumerate(keys):
        if not directed and at + 2 * _AHEAD < len(keys):
            prefetch(cursors, np.uint32(keys[at + 2 * _AHEAD]))
            prefetch(indices, cursors[np.uint32(keys[at + _AHEAD])])
        if key != previous:
            source, target = np.uint32(key >> 32), np.uint32(key)
            indices[cursors[source]] = target
            cursors[source] += 1
            if not directed and source != target:
                indices[cursors[target]] = source
                cursors[target] += 1
        previous = key


@loop
def _number_edges(indptr: Array, indices: Array, cursors: Array, numbers: Array) -> None:
    edge = 0
    for node in range(len(indptr) - 1):
        for slot in range(cursors[node], indptr[node + 1]):
            numbers[slot] = edge
            numbers[cursors[indices[slot]]] = edge
            cursors[indices[slot]] += 1
            edge += 1
