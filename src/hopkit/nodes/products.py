"""A graph's rows times a vector, and sums that do not depend on the number of threads."""

import numpy as np

from hopkit.arrays import Array, frozen
from hopkit.engine.compiler import inline, loop, summing_loop
from hopkit.engine.runner import ByRow, run
from hopkit.graph.csr import CSR
from hopkit.primitives.access import row

BLOCK, LONG_ROW = 4096, 32


def times(csr: CSR, vector: Array) -> Array:
    product = np.empty(csr.n_nodes)
    run(_multiply, csr.n_nodes, csr, frozen(vector, np.float64), product, cost=csr.work)
    return product


def evened(csr: CSR) -> tuple[CSR, Array]:
    """The matrix renumbered for repeated products, and the node now at each position.

    On short rows a product's time goes to guessing wrongly where each ends, so rows of one length
    are put together. Nodes stay within their block, for locality. Rows are no longer sorted.
    """
    n = csr.n_nodes
    if n < BLOCK or len(csr.indices) > LONG_ROW * n:
        return csr, np.arange(n)
    order, places, indptr = np.empty(n, np.uint32), np.empty(n, np.uint32), csr.indptr.copy()
    indices = np.empty_like(csr.indices)
    values = np.empty_like(csr.values)
    n_blocks = -(-n // BLOCK)
    run(
        _sort_blocks,
        n_blocks,
        csr,
        order,
        places,
        indptr,
        cost=5 * BLOCK,
        scratch=lambda: (np.empty(LONG_ROW + 2, np.uint32),),
    )
    run(_copy_rows, n, csr, order, places, indptr, indices, values, cost=ByRow(indptr))
    return CSR(frozen(indptr), frozen(indices), frozen(values)), order


def restored(values: Array, order: Array) -> Array:
    """Values by position in `order`, as values by node."""
    by_node = np.empty_like(values)
    by_node[order] = values
    return by_node


def dot(first: Array, second: Array) -> float:
    return sum(run(_dot, len(first), first, second, cost=0.2))  # np.dot would call BLAS


def add_multiples(out: Array, keep: float, a: float, x: Array, b: float, y: Array) -> float:
    """Set `out` to keep * out + a * x + b * y, and return its L1 norm."""
    return sum(run(_add_multiples, len(out), out, keep, a, x, b, y, cost=0.4))


@summing_loop
def _dot(start: int, stop: int, first: Array, second: Array) -> float:
    total = 0.0
    for at in range(np.uint64(start), np.uint64(stop)):
        total += first[at] * second[at]
    return total


@summing_loop
def _add_multiples(
    start: int, stop: int, out: Array, keep: float, a: float, x: Array, b: float, y: Array
) -> float:
    size = 0.0
    for at in range(np.uint64(start), np.uint64(stop)):
        out[at] = value = keep * out[at] + a * x[at] + b * y[at]
        size += abs(value)
    return size


@loop
def _multiply(start: int, stop: int, csr: CSR, vector: Array, product: Array) -> None:
    for node in range(max(start, 0), stop):
        product[node] = row_dot(csr, node, vector)


@inline
def row_dot(csr: CSR, node: int, vector: Array) -> float:
    """One entry of the matrix times a vector."""
    columns = row(csr.indptr, csr.indices, node)
    total = 0.0
    if len(csr.values):
        values = row(csr.indptr, csr.values, node)
        for at in range(len(columns)):
            total += values[at] * vector[columns[at]]
        return total
    other = 0.0  # two sums, so that an addition need not wait for the last
    for at in range(len(columns) >> 1):
        total += vector[columns[2 * at]]
        other += vector[columns[2 * at + 1]]
    if len(columns) & 1:
        total += vector[columns[len(columns) - 1]]
    return total + other


@loop
def _sort_blocks(
    start: int, stop: int, csr: CSR, order: Array, places: Array, indptr: Array, starts: Array
) -> None:
    """A counting sort of each block by the lengths of its rows."""
    for block in range(start, stop):
        nodes = range(block * BLOCK, min((block + 1) * BLOCK, len(order)))
        for length in range(len(starts)):
            starts[length] = 0 if length else block * BLOCK
        for node in nodes:
            starts[min(len(row(csr.indptr, csr.indices, node)), LONG_ROW) + 1] += 1
        for length in range(1, len(starts)):
            starts[length] += starts[length - 1]
        for node in nodes:
            length = min(len(row(csr.indptr, csr.indices, node)), LONG_ROW)
            order[starts[length]], places[node] = node, starts[length]
            starts[length] += 1
        slot = csr.indptr[block * BLOCK]
        for place in nodes:
            indptr[place] = slot
            slot += len(row(csr.indptr, csr.indices, order[place]))


@loop
def _copy_rows(
    start: int,
    stop: int,
    csr: CSR,
    order: Array,
    places: Array,
    indptr: Array,
    indices: Array,
    values: Array,
) -> None:
    for place in range(max(start, 0), stop):
        for at, other in enumerate(row(csr.indptr, csr.indices, order[place])):
            indices[np.uint64(indptr[place] + at)] = places[other]
            if len(values):
                values[indptr[place] + at] = row(csr.indptr, csr.values, order[place])[at]
