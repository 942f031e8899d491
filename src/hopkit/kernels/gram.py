"""All dot products between the rows of two sparse matrices: the one routine behind every kernel.

Frequent columns are multiplied as dense blocks by BLAS, and rare ones are added through their lists
of rows. A matrix times itself computes one triangle.
"""

import numpy as np
from scipy import sparse

from hopkit.arrays import Array, frozen, offsets
from hopkit.engine.compiler import loop
from hopkit.engine.config import executor
from hopkit.engine.limits import require_memory
from hopkit.engine.process import serial_blas
from hopkit.engine.runner import Output, run
from hopkit.graph.csr import CSR
from hopkit.primitives.access import row

FREQUENT = 0.2  # of the rows; a dense product is about 25 times quicker for each term
BLOCK = 64  # rows


def require_gram(n_rows: int, n_columns: int) -> None:
    job = f"a Gram matrix of {n_rows:,} by {n_columns:,} graphs"
    require_memory(8 * n_rows * n_columns, job, "use feature_map with a linear model")


def squared_lengths(matrix: sparse.csr_array) -> Array:
    return CSR(frozen(matrix.indptr, np.int64), matrix.indices, frozen(matrix.data**2)).row_sums()


def gram(left: sparse.csr_array, right: sparse.csr_array) -> Array:
    n_rows, n_others, is_own = left.shape[0], right.shape[0], left is right
    require_gram(n_rows, n_others)
    sizes = np.bincount(right.indices, minlength=right.shape[1])
    # Most columns are in one row only, which in a matrix times itself touch only the diagonal.
    shared = np.flatnonzero(sizes > is_own)
    is_frequent = sizes[shared] > FREQUENT * n_others
    frequent, rare = shared[is_frequent], shared[~is_frequent]
    places = np.zeros(len(sizes), np.int32)
    places[frequent], places[rare] = ~np.arange(len(frequent)), np.arange(len(rare)) + 1
    dense_right, rare_right = _divided(right, places, len(frequent))
    dense, rows = (dense_right, rare_right) if is_own else _divided(left, places, len(frequent))
    columns, out = rare_right.transposed(len(rare) + 1), np.empty((n_rows, n_others))

    is_remote = bool(executor())

    def multiply(start: int, stop: int) -> None:
        for first in range(start * BLOCK, min(stop * BLOCK, n_rows), BLOCK):
            last = min(first + BLOCK, n_rows)
            width = last if is_own else n_others
            np.matmul(dense[first:last], dense_right[:width].T, out=out[first:last, :width])
            _add_columns(first, last, rows, columns, is_own, out)
            if is_own and not is_remote:  # while the block is in the cache
                _mirror(first, last, out)

    n_blocks = -(-n_rows // BLOCK)
    widths = np.arange(1, n_blocks + 1) * BLOCK if is_own else np.full(n_blocks, n_others)
    cost = offsets(widths * BLOCK * (3 + len(frequent) // 20))
    filled = Output(
        out,
        lambda start, stop: np.s_[start * BLOCK : stop * BLOCK, : stop * BLOCK if is_own else None],
    )
    with serial_blas():
        run(multiply, n_blocks, cost=cost, label="Comparing", outputs=[filled])
    if is_own and is_remote:
        for first in range(0, n_rows, BLOCK):
            _mirror(first, min(first + BLOCK, n_rows), out)
    if is_own:
        np.fill_diagonal(out, squared_lengths(left))
    return out


def _divided(matrix: sparse.csr_array, places: Array, n_frequent: int) -> tuple[Array, CSR]:
    """The frequent columns as a dense array, and the rare ones as rows."""
    whole = CSR.of(matrix)
    dense, rare = np.zeros((matrix.shape[0], n_frequent)), CSR(*map(np.empty_like, whole))
    end = _divide(whole, places, dense, rare)
    return dense, CSR(frozen(rare.indptr), frozen(rare.indices[:end]), frozen(rare.values[:end]))


@loop
def _divide(whole: CSR, places: Array, dense: Array, rare: CSR) -> int:
    """A column's place is above 0 if it is rare, and the complement of one if it is frequent."""
    end = rare.indptr[0] = 0
    for graph in range(len(dense)):
        values = row(whole.indptr, whole.values, graph)
        for at, column in enumerate(row(whole.indptr, whole.indices, graph)):
            rare.indices[end], rare.values[end] = places[column], values[at]
            end += places[column] > 0
            if places[column] < 0:
                dense[graph, ~places[column]] = values[at]
        rare.indptr[graph + 1] = end
    return end


@loop
def _add_columns(start: int, stop: int, left: CSR, columns: CSR, is_own: bool, out: Array) -> None:
    for graph in range(start, stop):
        sums, values = out[graph], row(left.indptr, left.values, graph)
        last = graph if is_own else len(sums)
        for at, column in enumerate(row(left.indptr, left.indices, graph)):
            value, theirs = values[at], row(columns.indptr, columns.values, column)
            for place, other in enumerate(row(columns.indptr, columns.indices, column)):
                if other >= last:
                    break
                sums[other] += value * theirs[np.uint64(place)]


@loop
def _mirror(start: int, stop: int, out: Array) -> None:
    for other in range(stop):
        for graph in range(max(start, other + 1), stop):
            out[np.uint64(other), np.uint64(graph)] = out[np.uint64(graph), np.uint64(other)]
