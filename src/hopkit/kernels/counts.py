"""How often each graph holds each pattern.

A pattern is known by a 64-bit hash of what it is, so counts from different sets line up with no
shared dictionary. Two patterns among a billion collide with a chance of about 3%.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from hopkit.arrays import Array, frozen, offsets
from hopkit.engine.compiler import loop
from hopkit.engine.runner import run
from hopkit.graph.graph_set import GraphSet
from hopkit.primitives.access import span


class Counts(NamedTuple):
    matrix: sparse.csr_array  # graphs by patterns
    keys: Array
    describe: Callable[[int], str]  # a column, in words


def joined(parts: list[Counts]) -> Counts:
    """The patterns of several kinds side by side. It empties the list, to free each part."""
    if len(parts) == 1:
        return parts[0]
    starts = offsets(np.array([len(x.keys) for x in parts]))
    describers = [x.describe for x in parts]

    def describe(column: int) -> str:
        part = int(starts.searchsorted(column, "right")) - 1
        return describers[part](column - starts[part])

    keys = np.concatenate([x.keys for x in parts])
    indptr: Array = np.array([x.matrix.indptr for x in parts], np.int64).sum(axis=0)
    indices, data = np.empty(indptr[-1], np.int32), np.empty(indptr[-1])
    cursors = indptr[:-1].copy()
    for start in starts[:-1]:
        own = parts.pop(0).matrix
        arrays = (
            frozen(own.indptr, np.int64),
            frozen(own.indices, np.int32),
            frozen(own.data, np.float64),
        )
        run(_append_rows, len(cursors), *arrays, start, cursors, indices, data, cost=arrays[0])
    return Counts(count_matrix(data, indices, indptr, len(keys)), keys, describe)


def count_matrix(data: Array, indices: Array, indptr: Array, n_columns: int) -> sparse.csr_array:
    indptr = indptr.astype(np.int32) if indptr[-1] < 2**31 else indptr
    return sparse.csr_array((data, indices, indptr), shape=(len(indptr) - 1, n_columns))


def first_places(codes: Array, n_distinct: int) -> Array:
    places = np.empty(n_distinct, np.uint32)
    places[codes[::-1]] = np.arange(len(codes), dtype=np.uint32)[::-1]
    return places


def of_nodes(graphs: GraphSet, hashes: Array, describe: Callable[[int], str]) -> Counts:
    """Counts of a hash that each node has."""
    bounds, (codes, keys) = graphs.bounds, pd.factorize(hashes)
    indptr = np.zeros(len(bounds), np.int64)
    indices = np.empty(len(codes), np.int32)
    data = np.empty(len(codes))
    _count_codes(bounds, frozen(codes, np.int64), np.full(len(keys), -1), indptr, indices, data)
    examples = first_places(codes, len(keys))
    matrix = count_matrix(data[: indptr[-1]], indices[: indptr[-1]], indptr, len(keys))
    return Counts(matrix, keys, lambda column: describe(int(examples[column])))


@loop
def _count_codes(
    bounds: Array, codes: Array, entries: Array, indptr: Array, indices: Array, data: Array
) -> None:
    end = 0
    for graph in range(len(bounds) - 1):
        for code in span(codes, bounds[graph], bounds[graph + 1] - bounds[graph]):
            if entries[code] < indptr[graph]:
                entries[code], indices[end], data[end] = end, code, 0
                end += 1
            data[entries[code]] += 1
        indptr[graph + 1] = end


@loop
def _append_rows(
    start: int,
    stop: int,
    indptr: Array,
    columns: Array,
    values: Array,
    shift: int,
    cursors: Array,
    indices: Array,
    data: Array,
) -> None:
    for graph in range(start, stop):
        out = cursors[graph]
        for at in range(indptr[graph], indptr[graph + 1]):
            indices[out], data[out] = columns[at] + shift, values[at]
            out += 1
        cursors[graph] = out
