"""Small matrix products on blocks of four float32 rows, wherever those rows lie in a table.

A block is a tuple of four flat offsets. Rows are `width` long, a multiple of TILE. A tile is a
4 x 4 matrix stored by rows. Each product keeps all its sums in registers.
"""

from typing import TypeAlias

from hopkit.arrays import Array
from hopkit.engine.compiler import inline
from hopkit.primitives.vectors import LANES, Vector, fma, load, totals, zeros

BLOCK = 4
TILE = BLOCK * BLOCK
# Four sums of this many lanes fill half of the registers.
WIDE = 64 if LANES == 16 else 16

Block: TypeAlias = tuple[int, int, int, int]
Four: TypeAlias = tuple[Vector, Vector, Vector, Vector]


@inline
def block_at(offsets: Array, block: int) -> Block:
    first = block * BLOCK
    return offsets[first], offsets[first + 1], offsets[first + 2], offsets[first + 3]


@inline
def _load_four(table: Array, block: Block, column: int, like: Vector) -> Four:
    return (
        load(table, block[0] + column, like),
        load(table, block[1] + column, like),
        load(table, block[2] + column, like),
        load(table, block[3] + column, like),
    )


@inline
def _add_products(sums: Four, vector: Vector, factors: Four) -> Four:
    return (
        fma(vector, factors[0], sums[0]),
        fma(vector, factors[1], sums[1]),
        fma(vector, factors[2], sums[2]),
        fma(vector, factors[3], sums[3]),
    )


@inline
def dot_tile(left: Array, rows: Block, right: Array, columns: Block, width: int) -> Vector:
    """The tile of dot products between a block of one table and a block of another."""
    zero = zeros(left, LANES)
    first = second = third = fourth = (zero, zero, zero, zero)
    for at in range(0, width, LANES):
        others = _load_four(right, columns, at, zero)
        first = _add_products(first, load(left, rows[0] + at, zero), others)
        second = _add_products(second, load(left, rows[1] + at, zero), others)
        third = _add_products(third, load(left, rows[2] + at, zero), others)
        fourth = _add_products(fourth, load(left, rows[3] + at, zero), others)
    return totals(first + second + third + fourth)


@inline
def add_tile_product(
    sums: Four, tile: Array, across: int, down: int, table: Array, rows: Array, column: int
) -> Four:
    """Add a tile times a block of rows to four sums, for as many columns as they have lanes.

    Entry (i, j) is ``tile[i * down + j * across]``, so swapping the two steps transposes it.
    """
    for j in range(BLOCK):
        at = j * across
        factors = tile[at], tile[at + down], tile[at + 2 * down], tile[at + 3 * down]
        sums = _add_products(sums, load(table, rows[j] + column, sums[0]), factors)
    return sums
