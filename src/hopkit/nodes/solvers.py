"""Solving (D - alpha A) z = b, where row v of A lists the edges into v and D is diagonal.

PageRank and Katz centrality are both of this form. Sums are taken chunk by chunk in a fixed
order, and never by BLAS, so the result does not depend on the number of threads.
"""

import math

import numpy as np

from hopkit.arrays import Array, frozen
from hopkit.engine.compiler import loop
from hopkit.engine.runner import run
from hopkit.graph.csr import CSR
from hopkit.nodes.products import row_dot
from hopkit.primitives.access import choose, row


def conjugate_gradients(
    csr: CSR, diagonal: Array, alpha: float, b: Array, tol: float, max_iter: int
) -> Array | None:
    """z with a residual whose L1 norm is at most `tol`, or None. The system must be symmetric."""
    n, diagonal, costs = csr.n_nodes, frozen(diagonal), csr.work
    z, product, residual = np.zeros(n), np.zeros(n), b.copy()
    direction = np.zeros(n)
    vectors = diagonal, z, direction, product, residual
    step, previous = 0.0, math.inf
    for _ in range(max_iter + 1):
        size, energy = map(sum, zip(*run(_descend, n, step, *vectors, cost=1), strict=True))
        if size <= tol:
            return z
        if not 0 < energy < math.inf:
            return None
        run(_turn, n, energy / previous, diagonal, residual, direction, cost=0.5)
        curvature = sum(run(_apply, n, csr, alpha, diagonal, direction, product, cost=costs))
        if not curvature > 0:
            return None
        step, previous = energy / curvature, energy
    return None


@loop
def _apply(
    start: int, stop: int, csr: CSR, alpha: float, diagonal: Array, vector: Array, product: Array
) -> float:
    curvature = 0.0
    for node in range(max(start, 0), stop):
        product[node] = diagonal[node] * vector[node] - alpha * row_dot(csr, node, vector)
        curvature += product[node] * vector[node]
    return curvature


@loop
def _descend(
    start: int,
    stop: int,
    step: float,
    diagonal: Array,
    z: Array,
    direction: Array,
    product: Array,
    residual: Array,
) -> tuple[float, float]:
    size = energy = 0.0
    for node in range(max(start, 0), stop):
        z[node] += step * direction[node]
        residual[node] = left = residual[node] - step * product[node]
        size += abs(left)
        energy += left * left / diagonal[node]
    return size, energy


@loop
def _turn(
    start: int, stop: int, keep: float, diagonal: Array, residual: Array, direction: Array
) -> None:
    for node in range(max(start, 0), stop):
        direction[node] = residual[node] / diagonal[node] + keep * direction[node]


class Sweeps:
    """Gauss-Seidel sweeps for a system that need not be symmetric.

    A node sees the new values of the earlier nodes in its own chunk, and old values elsewhere.
    """

    def __init__(self, csr: CSR, diagonal: Array, alpha: float, b: Array) -> None:
        self._costs = csr.work
        self._system = csr, alpha, frozen(diagonal), frozen(alpha * csr.diagonal()), frozen(b)
        self._both = np.tile(b / diagonal, 2)  # the old values and the new, which swap places
        self._old = 0

    @property
    def z(self) -> Array:
        return self._both[self._old :][: len(self._both) // 2]

    def sweep(self, scale: float, leaks: Array) -> tuple[float, float, float]:
        """Sweep once with `scale` times b. Returns the sums of D|change|, Dz and leaks * z."""
        n = len(self._both) // 2
        state = scale, frozen(leaks), self._both, self._old
        parts = run(_sweep, n, *self._system, *state, cost=self._costs)
        self._old = n - self._old
        change, mass, leaked = map(sum, zip(*parts, strict=True))
        return change, mass, leaked


@loop
def _sweep(
    start: int,
    stop: int,
    csr: CSR,
    alpha: float,
    diagonal: Array,
    loops: Array,
    b: Array,
    scale: float,
    leaks: Array,
    both: Array,
    old: int,
) -> tuple[float, float, float]:
    new = len(diagonal) - old
    change = mass = leaked = 0.0
    for node in range(max(start, 0), stop):
        inflow = 0.0
        for at, source in enumerate(row(csr.indptr, csr.indices, node)):
            is_new = np.uint64(source - start) < np.uint64(node - start)
            value = both[np.uint64(source + choose(is_new, new, old))]
            inflow += value * csr.values[csr.indptr[node] + at] if len(csr.values) else value
        before = both[old + node]
        inflow = scale * b[node] + alpha * inflow - loops[node] * before
        both[new + node] = after = inflow * (1 / (diagonal[node] - loops[node]))
        change += abs(after - before) * diagonal[node]
        mass += after * diagonal[node]
        leaked += after * leaks[node]
    return change, mass, leaked
