"""The leading eigenvector of a matrix without negative entries.

Where several share the top eigenvalue, the answer is the limit of x <- (A + cI) x from all ones.
Every method here starts from that vector, so they agree. Memory is linear in the nodes.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

import numpy as np

from hopkit.arrays import Array
from hopkit.engine.compiler import loop
from hopkit.engine.process import serial_blas
from hopkit.errors import HopkitError
from hopkit.graph.csr import CSR
from hopkit.nodes.components import strong_labels
from hopkit.nodes.products import add_multiples, dot, evened, restored, times
from hopkit.primitives.access import row

Product = Callable[[Array], Array]

DENSE_NODES = 64  # up to here, squaring the matrix is quicker than iterating from Python
KEPT_VECTORS = 48
POWER_STEPS = 300
FACTORED_NODES, MOST_SHIFTS, SOLVES_PER_SHIFT = 2000, 100, 6


def leading(incoming: CSR, symmetric: bool, tol: float, max_iter: int) -> tuple[float, Array]:
    """The top eigenvalue, and a unit eigenvector whose residual is at most `tol` times it."""
    n = incoming.n_nodes
    if n <= DENSE_NODES:
        return by_squaring(incoming.to_dense())
    csr, order = evened(incoming)
    product = partial(times, csr)
    value, vector = (
        by_lanczos(product, n, tol, max_iter) if symmetric else _directed(csr, tol, max_iter)
    )
    return value, restored(vector, order)


def spectral_radius(incoming: CSR, symmetric: bool) -> float:
    """The largest eigenvalue, to about six digits."""
    if not (len(incoming.indices) if symmetric else has_cycle(incoming)):
        return 0.0
    if not symmetric and incoming.n_nodes > DENSE_NODES:
        # Only edges on cycles decide it, and the others can make iteration crawl.
        incoming = incoming.without_zeros()
        labels = strong_labels(incoming)
        incoming = incoming.keep(labels[incoming.owners()] == labels[incoming.indices])
    return leading(incoming, symmetric, 1e-6, 100_000)[0]


def has_cycle(csr: CSR) -> bool:
    indptr, indices, _ = csr.without_zeros()
    waiting = np.bincount(indices, minlength=csr.n_nodes)
    return _count_sortable(indptr, indices, waiting, np.empty_like(waiting)) < csr.n_nodes


def by_squaring(matrix: Array) -> tuple[float, Array]:
    power = matrix / (matrix.max() or 1) + np.eye(len(matrix))
    vector = np.zeros(len(matrix))
    # Rounding splits tied eigenvalues by 1e-16, which more squarings than these would bring out.
    for _ in range(36):
        power = power @ power
        before, vector = vector, power.sum(axis=1)
        power /= vector.max()
        vector /= vector.max()
        if np.abs(vector - before).max() < 1e-13:
            break
    vector /= math.sqrt(vector @ vector)
    return float(vector @ matrix @ vector), vector


def by_lanczos(product: Product, n: int, tol: float, max_iter: int) -> tuple[float, Array]:
    """For a symmetric matrix. Basis vectors past the first few are made again, not stored."""
    from scipy.linalg import eigh_tridiagonal

    kept, diagonal, beside, next_check = [], [], [], 4
    steps = _lanczos_steps(product, np.full(n, n**-0.5), np.zeros(n), 0.0)
    for count, (vector, alpha, beta) in enumerate(islice(steps, max_iter), 1):
        diagonal.append(alpha)
        beside.append(beta)
        if count <= KEPT_VECTORS:
            kept.append(vector)
        if count >= min(next_check, max_iter) or beta <= tol * abs(alpha):
            next_check = count + 2 + count // 12
            top = count - 1, count - 1
            [value], mix = eigh_tridiagonal(diagonal, beside[:-1], select="i", select_range=top)
            if beta * abs(mix[-1, 0]) <= tol * value:
                break
    else:
        raise not_converged(max_iter)
    result = np.zeros(n)
    last = len(kept) - 1
    again = _lanczos_steps(product, kept[last], kept[last - 1], beside[last - 1])
    for at, share in enumerate(mix[:, 0]):
        vector = kept[at] if at < last or count == len(kept) else next(again)[0]
        add_multiples(result, 1.0, share, vector, 0.0, vector)
    return float(value), _unit(result)


def _lanczos_steps(
    product: Product, vector: Array, before: Array, beta: float
) -> Iterator[tuple[Array, float, float]]:
    while True:
        following = product(vector)
        alpha = dot(following, vector)
        add_multiples(following, 1.0, -alpha, vector, -beta, before)
        beta = math.sqrt(dot(following, following))
        yield vector, alpha, beta
        following *= 1 / beta
        before, vector = vector, following


def _directed(csr: CSR, tol: float, max_iter: int) -> tuple[float, Array]:
    """Plain iteration settles most graphs quickly. The rest are solved for, or left to ARPACK."""
    from scipy.sparse import linalg

    n, product = csr.n_nodes, partial(times, csr)

    def settled(vector: Array) -> tuple[bool, float, Array]:
        image = product(vector)
        value = math.sqrt(dot(image, image))
        residual = image - value * vector
        return dot(residual, residual) <= (tol * value) ** 2, value, image

    vector = np.full(n, n**-0.5)
    for _ in range(min(max_iter, POWER_STEPS)):
        is_done, value, image = settled(vector)
        if is_done:
            return value, vector
        # The shift stops a periodic graph from cycling.
        add_multiples(vector, 0.25, 1 / value, image, 0.0, image)
        vector *= dot(vector, vector) ** -0.5
    if max_iter <= POWER_STEPS:
        raise not_converged(max_iter)

    def guesses() -> Iterator[Array]:
        if n <= FACTORED_NODES or len(csr.indices) <= 1.2 * n:  # or the factors could fill up
            yield _by_inverses(csr)
        operator = linalg.LinearOperator((n, n), product, dtype=np.float64)
        options = {"which": "LR", "v0": vector, "tol": tol / 10, "maxiter": max_iter // 20}
        with suppress(linalg.ArpackError):
            yield np.abs(linalg.eigs(operator, 1, **options)[1][:, 0])

    with serial_blas():
        for guess in map(_unit, guesses()):
            is_done, value, _ = settled(guess)
            if is_done:
                return value, guess
    raise not_converged(max_iter)


def _by_inverses(csr: CSR) -> Array:
    """Solve with shifts that fall toward the eigenvalue from above (Noda, 1971).

    It also works where tied cycles lie one after another, on which iteration crawls.
    """
    from scipy import sparse

    matrix, shift = csr.to_scipy().tocsc(), 1.01 * csr.row_sums().max()
    best = np.ones(csr.n_nodes)
    for _ in range(MOST_SHIFTS):
        shifted = shift * sparse.eye_array(csr.n_nodes, format="csc") - matrix
        try:  # without pivoting, no entry can turn negative
            solve = sparse.linalg.splu(shifted, diag_pivot_thresh=0, relax=1, panel_size=1).solve
        except RuntimeError:  # the shift has reached the eigenvalue
            break
        vector = np.ones(csr.n_nodes)
        for _ in range(SOLVES_PER_SHIFT):
            before = vector / vector.max()
            vector = solve(before)
        if not 0 < vector.min() <= vector.max() < np.inf:
            break
        best, gap = vector / vector.max(), np.min(before / vector)
        if gap < 1e-12 * shift:
            break
        shift -= 0.99 * gap
    return best


def _unit(vector: Array) -> Array:
    """Scaled to length 1 and a positive sum, with no entry left below 0 by rounding."""
    vector *= math.copysign(dot(vector, vector) ** -0.5, vector.sum())
    return np.maximum(vector, 0, out=vector)


def not_converged(max_iter: int) -> HopkitError:
    return HopkitError(
        f"the leading eigenvector did not converge in {max_iter:,} iterations; raise max_iter or "
        "tol, or use pagerank"
    )


@loop
def _count_sortable(indptr: Array, indices: Array, waiting: Array, queue: Array) -> int:
    """Kahn's topological sort, which never reaches a node on a cycle."""
    at = end = 0
    for node in range(len(waiting)):
        if waiting[node] == 0:
            queue[end] = node
            end += 1
    while at < end:
        for other in row(indptr, indices, queue[at]):
            waiting[other] -= 1
            if waiting[other] == 0:
                queue[end] = other
                end += 1
        at += 1
    return end
