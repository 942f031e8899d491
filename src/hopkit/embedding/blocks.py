"""Products with tall float32 blocks: a row for each node, and a width that is a multiple of 16.

Every factorisation and propagation runs on the one sparse loop here. Dense products go to BLAS in
fixed chunks of rows, so that no result depends on the number of threads.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from hopkit.arrays import Array, aligned_zeros, frozen
from hopkit.engine.compiler import inline, loop
from hopkit.engine.limits import require_memory
from hopkit.engine.process import serial_blas
from hopkit.engine.runner import ByRow, run
from hopkit.engine.sums import run_sum
from hopkit.graph.csr import CSR, NO_VALUES
from hopkit.primitives.access import prefetch
from hopkit.primitives.random import STEP, mix, stream
from hopkit.primitives.tiles import TILE, WIDE
from hopkit.primitives.vectors import Vector, fma, load, store, total, zeros

_AHEAD = 8  # slots
_ROWS_AT_ONCE = 1024


def empty_block(n_rows: int, n_columns: int) -> Array:
    return aligned_zeros((n_rows, n_columns + -n_columns % TILE), np.float32)


def as_block(values: Any) -> Array:
    block = empty_block(*values.shape)
    dense = values.toarray() if hasattr(values, "toarray") else values

    def copy(start: int, stop: int) -> None:
        block[start:stop, : dense.shape[1]] = dense[start:stop]

    run(copy, len(block), cost=block.shape[1] / 2, cheapest=1e6)
    return block


def require_blocks(n_blocks: float, n_rows: int, n_columns: int) -> None:
    job = f"{n_columns:,} dimensions for {n_rows:,} nodes"
    require_memory(4 * n_blocks * n_rows * (n_columns + TILE), job, "take fewer dimensions")


def random_block(n_rows: int, n_columns: int, seed: int, sparsity: int = 1) -> Array:
    """Each entry is 1 or -1 with a chance of 1 / sparsity, and otherwise 0."""
    block = empty_block(n_rows, n_columns)
    run(_fill_signs, n_rows, seed, n_columns, (1 << 32) // sparsity, block, cost=n_columns)
    return block


def scaled(csr: CSR, by_row: Array, by_column: Array | None = None) -> CSR:
    values = np.empty(len(csr.indices))
    factors = (by_row, NO_VALUES if by_column is None else by_column)
    run(_scale, csr.n_nodes, csr, *map(frozen, factors), values, cost=csr.work)
    return csr._replace(values=frozen(values))


def inverse(values: Array) -> Array:
    """With 0 for 0."""
    return np.asarray(1 / np.where(values > 0, values, np.inf))


def normalised(csr: CSR, added: float = 0.0) -> CSR:
    """Each entry over the root of its two nodes' strengths, with something added to those."""
    roots = inverse(csr.row_sums() + added) ** 0.5
    return scaled(csr, roots, roots)


def with_loops(csr: CSR) -> CSR:
    """Every node gets one self-loop, as strong as the mean edge."""
    plain, n = csr.without_loops(), csr.n_nodes
    loops = CSR(frozen(np.arange(n + 1)), frozen(np.arange(n), np.uint32))
    if plain.weighted:
        loops = loops._replace(values=frozen(np.full(n, plain.values.mean())))
    return plain.plus(loops)


def multiply(
    csr: CSR,
    block: Array,
    out: Array | None = None,
    *,
    scale: float = 1.0,
    keep: float = 0.0,
    share: float = 0.0,
    of: Array | None = None,
) -> Array:
    """Set `out` to ``scale * csr @ block + keep * out + share * of``. It must not be `block`."""
    out = empty_block(csr.n_nodes, block.shape[1]) if out is None else out
    factors, other = (float(scale), float(keep), float(share)), out if of is None else of
    cost = ByRow(csr.indptr, 1 + block.shape[1] / 16)
    run(_multiply, csr.n_nodes, csr, frozen(block), factors, frozen(other), out, cost=cost)
    return out


def polynomial(csr: CSR, coefficients: Sequence[float], block: Array) -> Array:
    """The sum over k of ``coefficients[k] * csr ** k @ block``, by Horner's rule."""
    *lower, scale = coefficients
    result, spare = block, None
    for share in reversed(lower):
        latest = multiply(csr, result, spare, scale=scale, share=share, of=block)
        result, spare, scale = latest, None if result is block else result, 1.0
    return result if lower else as_block(scale * block)


def inner_products(left: Array, right: Array) -> Array:
    """``left.T @ right``, summed in float64."""

    def add(start: int, stop: int, sums: Array) -> None:
        for first in range(start, stop, _ROWS_AT_ONCE):
            rows = slice(first, min(first + _ROWS_AT_ONCE, stop))
            sums += left[rows].T @ right[rows]

    shape = left.shape[1], right.shape[1]
    with serial_blas():
        return run_sum(add, len(left), shape=shape, cost=shape[0] * shape[1] / 50, cheapest=1e6)


def rotate(block: Array, matrix: Array, out: Array | None = None) -> Array:
    """``block @ matrix`` as a block, which may be written over `block` if as wide."""
    padded = as_block(matrix)
    result = empty_block(len(block), matrix.shape[1]) if out is None else out

    def times(start: int, stop: int) -> None:
        for first in range(start, stop, _ROWS_AT_ONCE):
            rows = slice(first, min(first + _ROWS_AT_ONCE, stop))
            np.matmul(block[rows, : len(matrix)], padded, out=result[rows])

    with serial_blas():
        run(times, len(block), cost=padded.size / 50, cheapest=1e6)
    return result


def to_unit_rows(block: Array) -> Array:
    """In place. A row of zeros stays."""
    run(_add_unit_rows, len(block), block, 1.0, 0.0, block, cost=block.shape[1] / 4)
    return block


def add_unit_rows(block: Array, share: float, out: Array) -> None:
    run(_add_unit_rows, len(block), block, float(share), 1.0, out, cost=block.shape[1] / 4)


@loop
def _add_unit_rows(
    start: int, stop: int, block: Array, share: float, keep: float, out: Array
) -> None:
    width = block.shape[1]
    for first in range(start * width, stop * width, width):
        squares = zeros(block, TILE)
        for at in range(first, first + width, TILE):
            squares = fma(load(block, at, squares), load(block, at, squares), squares)
        factor = share * total(squares) ** -0.5 if total(squares) else 0.0
        for at in range(first, first + width, TILE):
            store(out, at, fma(load(block, at, squares), factor, load(out, at, squares) * keep))


@loop
def _scale(start: int, stop: int, csr: CSR, by_row: Array, by_column: Array, out: Array) -> None:
    for node in range(start, stop):
        for slot in range(np.uint64(csr.indptr[node]), np.uint64(csr.indptr[node + 1])):
            value = by_row[node] * (csr.values[slot] if len(csr.values) else 1.0)
            out[slot] = value * by_column[csr.indices[slot]] if len(by_column) else value


@loop
def _fill_signs(start: int, stop: int, seed: int, used: int, bar: int, block: Array) -> None:
    for node in range(start, stop):
        state, values = stream(seed, node), block[node]
        for column in range(used):
            bits = mix(state + column * STEP)
            values[column] = ((bits & 0xFFFFFFFF) < bar) * ((bits >> 63) | 1)


@loop
def _multiply(
    start: int,
    stop: int,
    csr: CSR,
    block: Array,
    factors: tuple[float, float, float],
    other: Array,
    out: Array,
) -> None:
    width = block.shape[1]
    wide_end = width - width % WIDE
    for node in range(start, stop):
        for column in range(0, wide_end, WIDE):
            _strip(zeros(out, WIDE), WIDE, csr, node, column, block, factors, other, out)
        for column in range(wide_end, width, TILE):
            _strip(zeros(out, TILE), TILE, csr, node, column, block, factors, other, out)


@inline
def _strip(
    sums: Vector,
    lanes: int,
    csr: CSR,
    node: int,
    column: int,
    block: Array,
    factors: tuple[float, float, float],
    other: Array,
    out: Array,
) -> None:
    width, last = block.shape[1], len(csr.indices) - 1
    for slot in range(csr.indptr[node], csr.indptr[node + 1]):
        coming = csr.indices[np.uint64(min(slot + _AHEAD, last))] * width + column
        for line in range(0, lanes, TILE):
            prefetch(block, coming + line)
        weight = csr.values[np.uint64(slot)] if len(csr.values) else 1.0
        sums = fma(load(block, csr.indices[np.uint64(slot)] * width + column, sums), weight, sums)
    (scale, keep, share), at = factors, node * width + column
    sums *= scale
    if keep:
        sums = fma(load(out, at, sums), keep, sums)
    if share:
        sums = fma(load(other, at, sums), share, sums)
    store(out, at, sums)
