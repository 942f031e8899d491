"""Solving (D - alpha A) z = b, where row v of A lists the edges into v and D is diagonal.

PageRank and Katz centrality are both of this form, with nothing negative in D, A, b or z. Sums are
taken chunk by chunk in a fixed order, so the result does not depend on the number of threads.
"""

import math
from collections.abc import Callable

import numpy as np

from hopkit.arrays import Array, frozen
from hopkit.engine.compiler import loop, summing_loop
from hopkit.engine.runner import run
from hopkit.graph.csr import CSR
from hopkit.nodes.products import add_multiples, dot, evened, restored, row_dot
from hopkit.primitives.access import CACHED_NODES, SHORT_ROW, prefetch, row

PATIENCE = 12  # steps of BiCGSTAB in which the residual must halve


def solve(
    csr: CSR, symmetric: bool, diagonal: Array, alpha: float, b: Array, tol: float, max_iter: int
) -> Array | None:
    """z with a residual whose L1 norm is at most `tol` times that of Dz, or None."""
    csr, order = evened(csr)
    diagonal, b = frozen(diagonal[order]), b[order]

    def apply(vector: Array, product: Array) -> float:
        return sum(run(_apply, len(b), csr, alpha, diagonal, vector, product, cost=csr.work))

    with np.errstate(all="ignore"):  # overflow is reported as a failure to converge
        method = _conjugate_gradients if symmetric else _unsymmetric
        z = method(apply, frozen(1 / diagonal), b, tol, max_iter)
    return None if z is None else restored(np.maximum(z, 0, out=z), order)


Apply = Callable[[Array, Array], float]  # writes the product, and returns its dot with the vector


def _conjugate_gradients(
    apply: Apply, inverses: Array, b: Array, tol: float, max_iter: int
) -> Array | None:
    n, residual, goal = len(b), b.copy(), tol * b.sum()
    z, product, direction = np.zeros((3, n))
    step, previous = 0.0, math.inf
    for _ in range(max_iter + 1):
        parts = run(_descend, n, step, inverses, z, direction, product, residual, cost=0.5)
        size, energy = map(sum, zip(*parts, strict=True))
        if size <= goal:
            return z
        if not 0 < energy < math.inf:
            return None
        run(_turn, n, energy / previous, inverses, residual, direction, cost=0.3)
        if not (curvature := apply(direction, product)) > 0:
            return None
        step, previous = energy / curvature, energy
    return None


def _unsymmetric(
    apply: Apply, inverses: Array, b: Array, tol: float, max_iter: int
) -> Array | None:
    """BiCGSTAB is quick but can stall. Jacobi's iteration, which cannot, checks and finishes it."""
    z, product = _bicgstab(apply, inverses, b, tol * b.sum(), max_iter), np.empty(len(b))
    for _ in range(max_iter):
        apply(z, product)
        residual = b - product
        size = np.abs(residual).sum()
        if not math.isfinite(size):
            break
        if size <= tol * (z / inverses).sum():
            return z
        z += residual * inverses
    return None


def _bicgstab(apply: Apply, inverses: Array, b: Array, goal: float, max_iter: int) -> Array:
    """Van der Vorst (1992), preconditioned by D. Returns zeros if it only makes matters worse."""
    residual, shadow = b.copy(), np.random.default_rng(0).random(len(b))
    z, direction, first, second, scaled, rescaled = np.zeros((6, len(b)))
    rho = step = omega = np.float64(1)
    size = milestone = b.sum()
    for count in range(1, max_iter // 2 + 1):
        before, rho = rho, np.float64(dot(shadow, residual))
        keep = rho / before * step / omega
        add_multiples(direction, keep, -keep * omega, first, 1.0, residual)
        apply(np.multiply(direction, inverses, out=scaled), first)
        step = rho / dot(shadow, first)
        size = add_multiples(residual, 1.0, -step, first, 0.0, first)
        omega = np.float64(0)
        if size > goal:
            apply(np.multiply(residual, inverses, out=rescaled), second)
            omega = np.float64(dot(second, residual)) / dot(second, second)
            size = add_multiples(residual, 1.0, -omega, second, 0.0, second)
        add_multiples(z, 1.0, step, scaled, omega, rescaled)
        if not size > goal or (count % PATIENCE == 0 and size > milestone / 2):
            break
        milestone = size if count % PATIENCE == 0 else milestone
    return z if size < b.sum() else np.zeros(len(b))


@loop
def _apply(
    start: int, stop: int, csr: CSR, alpha: float, diagonal: Array, vector: Array, product: Array
) -> float:
    curvature = 0.0
    is_scattered = len(vector) > CACHED_NODES and len(csr.indices) > SHORT_ROW * len(vector)
    for node in range(max(start, 0), stop):
        if is_scattered and node + 1 < len(vector):
            for other in row(csr.indptr, csr.indices, node + 1):
                prefetch(vector, other)
        product[node] = diagonal[node] * vector[node] - alpha * row_dot(csr, node, vector)
        curvature += product[node] * vector[node]
    return curvature


@summing_loop
def _descend(
    start: int,
    stop: int,
    step: float,
    inverses: Array,
    z: Array,
    direction: Array,
    product: Array,
    residual: Array,
) -> tuple[float, float]:
    size = energy = 0.0
    for at in range(np.uint64(start), np.uint64(stop)):
        z[at] += step * direction[at]
        residual[at] = left = residual[at] - step * product[at]
        size += abs(left)
        energy += left * left * inverses[at]
    return size, energy


@loop
def _turn(
    start: int, stop: int, keep: float, inverses: Array, residual: Array, direction: Array
) -> None:
    for at in range(np.uint64(start), np.uint64(stop)):
        direction[at] = residual[at] * inverses[at] + keep * direction[at]
