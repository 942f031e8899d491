"""The leading singular vectors and eigenvectors of a matrix that is only ever multiplied."""

import math
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.linalg import eigh

from hopkit.arrays import Array
from hopkit.embedding.blocks import (
    as_block,
    inner_products,
    inverse,
    multiply,
    random_block,
    rotate,
)
from hopkit.engine.process import serial_blas
from hopkit.graph.csr import CSR

Product: TypeAlias = Callable[[Array, Array | None], Array]  # of a block, into a block if given

EXTRA_COLUMNS = 10
MOST_FOR_DENSE = 700  # nodes
MOST_GROWTH = 300  # of one direction over another, before float32 would lose the weaker
_NOISE = 3e-7  # relative to the largest, in a matrix of inner products


def principal_axes(block: Array) -> tuple[Array, Array]:
    """A block's singular values from the largest, and right vectors. Mere rounding is left out."""
    return _roots_and_axes(inner_products(block, block))


def _roots_and_axes(square: Array) -> tuple[Array, Array]:
    with serial_blas():
        squares, axes = np.linalg.eigh(square)
    kept = np.flatnonzero(squares > _NOISE * max(squares[-1], 1e-30))[::-1]
    return np.sqrt(squares[kept]), axes[:, kept]


def orthonormalise(block: Array, *, evened: bool = False) -> Array:
    """In place. Columns past its rank become zeros. Returns its singular values.

    Args:
        evened: First give the columns one length, so that a short one is not taken for rounding.
    """
    square = inner_products(block, block)
    shrinks = inverse(square.diagonal())[:, None] ** 0.5 if evened else np.ones((1, 1))
    sizes, axes = _roots_and_axes(square * shrinks * shrinks.T)
    rotate(block, _leading(shrinks * axes / sizes, len(axes)), block)
    return sizes


def left_factor(block: Array, n_components: int) -> Array:
    """The leading left singular vectors of a block, times the roots of their values."""
    sizes, axes = principal_axes(block)
    return rotate(block, _leading(axes * sizes**-0.5, n_components))


def _leading(matrix: Array, n_columns: int) -> Array:
    return np.pad(matrix[:, :n_columns], ((0, 0), (0, max(0, n_columns - matrix.shape[1]))))


def randomized_factor(
    forward: Product, backward: Product, n_rows: int, n_components: int, n_iter: int, seed: int
) -> Array:
    """As `left_factor` for a matrix known by its products (Halko, Martinsson and Tropp, 2011)."""
    width = n_components + EXTRA_COLUMNS
    left, right = random_block(n_rows, width + -width % 16, seed), None
    is_level = False
    for step in range(n_iter + 1):
        right = backward(left, right)
        if not is_level or step == n_iter:
            orthonormalise(right)
        forward(right, left)
        if step < n_iter:
            sizes = orthonormalise(left)
            is_level = len(sizes) > 0 and sizes[0] < MOST_GROWTH**0.5 * sizes[-1]
    del right
    return left_factor(left, n_components)


class Eigenpairs(NamedTuple):
    values: Array  # from the largest; as many as were asked for, or as there are nodes
    vectors: Array  # a block
    residual: float  # the largest length of A v - value * v


def top_eigenpairs(csr: CSR, k: int, tolerance: float, most_products: int, seed: int) -> Eigenpairs:
    """Of a symmetric matrix whose eigenvalues lie in [-1, 1].

    A block of vectors goes through a Chebyshev polynomial that damps everything below the block's
    lowest value, and is then rotated to the best vectors in its span (Zhou and Saad, 2007).
    """
    n, width = csr.n_nodes, k + max(EXTRA_COLUMNS, k // 4)
    width += -width % 16
    if n <= max(MOST_FOR_DENSE, 2 * width):
        with serial_blas():
            values, vectors = np.linalg.eigh(csr.to_dense())
        return Eigenpairs(values[::-1][:k], as_block(_leading(vectors[:, ::-1], k)), 0.0)
    block, spare, n_products = random_block(n, width, seed), None, 0
    while True:
        if len(orthonormalise(block, evened=True)) < width:  # a direction was lost in rounding
            block += random_block(n, width, seed + 1 + n_products) * np.float32(0.01 / n**0.5)
            orthonormalise(block)
        spare = multiply(csr, block, spare)
        with serial_blas():
            values, axes = eigh(inner_products(block, spare), inner_products(block, block))
        values, axes = values[::-1], axes[:, ::-1]
        rotate(block, axes, block)
        gaps = rotate(spare, axes, spare)
        gaps -= block * values.astype(np.float32)
        residual = float(np.einsum("ij,ij->j", gaps, gaps, dtype=np.float64)[:k].max()) ** 0.5
        if residual <= tolerance or n_products >= most_products:
            return Eigenpairs(values[:k], as_block(block[:, :k]), residual)
        # Map [-1, lowest] onto [-1, 1], where the polynomial stays small.
        radius = max(values[-1] + 1, 0.1) / 2
        growth = math.acosh(max(2 / radius - 1, 1 + 1e-9))
        # Columns that are nearly eigenvectors hardly mix, so they may grow further apart.
        most_growth = MOST_GROWTH / min(max(residual, 0.01) * 10, 1) ** 2
        degree = max(1, min(int(math.acosh(most_growth) / growth), most_products - n_products))
        for step in range(degree):
            factor = (2 if step else 1) / radius
            shift = factor * (1 - radius)
            multiply(csr, block, spare, scale=factor, keep=-(step > 0), share=shift, of=block)
            block, spare = spare, block
        n_products += degree + 1
