"""A graph's rows times a vector, and sums that do not depend on the number of threads."""

import numpy as np

from hopkit.arrays import Array, frozen
from hopkit.engine.compiler import inline, loop
from hopkit.engine.runner import run
from hopkit.graph.csr import CSR
from hopkit.primitives.access import row


def times(csr: CSR, vector: Array) -> Array:
    product = np.empty(csr.n_nodes)
    run(_multiply, csr.n_nodes, csr, frozen(vector, np.float64), product, cost=csr.work)
    return product


def dot(first: Array, second: Array) -> float:
    return float(np.einsum("i,i", first, second))  # np.dot would call BLAS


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
