"""Compressed sparse rows: the bare arrays that every loop reads."""

from typing import Any, NamedTuple

import numpy as np

from hopkit.arrays import Array, frozen, offsets
from hopkit.engine.compiler import loop
from hopkit.engine.runner import ByRow, run
from hopkit.primitives.access import choose, row
from hopkit.primitives.search import find

NO_VALUES = frozen([], np.float64)


class CSR(NamedTuple):
    """Node v's neighbours are ``indices[indptr[v] : indptr[v + 1]]``, sorted and distinct.

    A position in `indices` is called a slot. An undirected edge has two, a self-loop one.
    All three arrays are read-only.
    """

    indptr: Array  # int64
    indices: Array  # uint32, which spares Numba its test for negative subscripts
    values: Array = NO_VALUES  # float64 by slot; empty when every edge counts as 1

    @classmethod
    def of(cls, matrix: Any) -> "CSR":
        """From SciPy's CSR format, without a copy where the types agree."""
        arrays = matrix.indptr, matrix.indices, matrix.data
        return cls(*map(frozen, arrays, (np.int64, np.uint32, np.float64)))

    @property
    def n_nodes(self) -> int:
        return len(self.indptr) - 1

    @property
    def weighted(self) -> bool:
        return len(self.values) > 0

    def degrees(self) -> Array:
        return self.indptr[1:] - self.indptr[:-1]

    def owners(self) -> Array:
        """The row that each slot lies in."""
        return np.repeat(np.arange(self.n_nodes, dtype=np.uint32), self.degrees())

    def row_sums(self) -> Array:
        if not self.weighted:
            return self.degrees().astype(np.float64)
        sums = np.empty(self.n_nodes)
        run(_sum_rows, self.n_nodes, self.indptr, self.values, sums, cost=self.work)
        return sums

    def diagonal(self) -> Array:
        """The value of each node's self-loop, or 0."""
        found = np.empty(self.n_nodes)
        run(_find_loops, self.n_nodes, *self, found, cost=10)
        return found

    @property
    def work(self) -> ByRow:
        """The cost of one pass over the rows, for the runner."""
        return ByRow(self.indptr)

    def keep(self, wanted: Array) -> "CSR":
        """Only the slots that a mask selects."""
        if wanted.all():
            return self
        dropped_before = np.flatnonzero(~wanted).searchsorted(self.indptr)
        values = frozen(self.values[wanted]) if self.weighted else NO_VALUES
        return CSR(frozen(self.indptr - dropped_before), frozen(self.indices[wanted]), values)

    def without_zeros(self) -> "CSR":
        return self.keep(self.values > 0) if self.weighted else self

    def without_loops(self) -> "CSR":
        has_loop = self.unweighted().diagonal() > 0
        if not has_loop.any():
            return self
        indptr = self.indptr - offsets(has_loop)
        indices, values = np.empty(indptr[-1], np.uint32), np.empty(indptr[-1] * self.weighted)
        run(_drop_loops, self.n_nodes, self, indptr, indices, values, cost=self.work)
        return CSR(frozen(indptr), frozen(indices), frozen(values))

    def unweighted(self) -> "CSR":
        return CSR(self.indptr, self.indices)

    def symmetrized(self) -> "CSR":
        """The matrix plus its transpose: an edge that is returned has the sum of both values."""
        return self.plus(self.transposed())

    def plus(self, other: "CSR") -> "CSR":
        """Both must have values, or neither."""
        indptr, size = np.zeros_like(self.indptr), len(self.indices) + len(other.indices)
        indices, values = np.empty(size, np.uint32), np.empty(size)
        _add_rows(self, other, indptr, indices, values)
        return CSR(frozen(indptr), frozen(indices[: indptr[-1]]), frozen(values[: indptr[-1]]))

    def to_dense(self) -> Array:
        matrix = np.zeros((self.n_nodes, self.n_nodes))
        matrix[self.owners(), self.indices] = self.values if self.weighted else 1
        return matrix

    def to_scipy(self) -> Any:
        from scipy import sparse

        indptr, indices, values = self
        data = values.copy() if len(values) else np.ones(len(indices))
        kind = np.int32 if len(indices) < 2**31 else np.int64
        shape = (self.n_nodes, self.n_nodes)
        return sparse.csr_array((data, indices.astype(kind), indptr.astype(kind)), shape=shape)

    def transposed(self, n_columns: int | None = None) -> "CSR":
        indptr = offsets(np.bincount(self.indices, minlength=n_columns or self.n_nodes))
        indices, values = np.empty_like(self.indices), np.empty_like(self.values)
        _transpose(*self, indptr[:-1].copy(), indices, values)
        return CSR(frozen(indptr), frozen(indices), frozen(values))


@loop
def _transpose(
    indptr: Array, indices: Array, values: Array, cursors: Array, sources: Array, moved: Array
) -> None:
    for node in range(len(indptr) - 1):
        for place, target in enumerate(row(indptr, indices, node)):
            sources[cursors[target]] = node
            if len(values):
                moved[cursors[target]] = values[indptr[node] + place]
            cursors[target] += 1


@loop
def _drop_loops(
    start: int, stop: int, csr: CSR, indptr: Array, indices: Array, values: Array
) -> None:
    for node in range(start, stop):
        out = indptr[node]
        for at, other in enumerate(row(csr.indptr, csr.indices, node)):
            if other != node:
                indices[np.uint64(out)] = other
                if len(values):
                    values[out] = csr.values[csr.indptr[node] + at]
                out += 1


@loop
def _sum_rows(start: int, stop: int, indptr: Array, values: Array, sums: Array) -> None:
    for node in range(start, stop):
        total = 0.0
        for value in row(indptr, values, node):
            total += value
        sums[node] = total


@loop
def _find_loops(
    start: int, stop: int, indptr: Array, indices: Array, values: Array, found: Array
) -> None:
    for node in range(start, stop):
        place = find(row(indptr, indices, node), node)
        found[node] = place >= 0
        if len(values) and place >= 0:
            found[node] = values[indptr[node] + place]


@loop
def _add_rows(left: CSR, right: CSR, indptr: Array, indices: Array, values: Array) -> None:
    out = 0
    for node in range(len(indptr) - 1):
        first, second = left.indptr[node], right.indptr[node]
        first_end, second_end = left.indptr[node + 1], right.indptr[node + 1]
        while first < first_end or second < second_end:
            one = left.indices[first] if first < first_end else len(indptr)
            other = right.indices[second] if second < second_end else len(indptr)
            from_left, from_right = choose(one <= other, 1, 0), choose(other <= one, 1, 0)
            indices[out], values[out] = min(one, other), from_left + from_right
            if len(left.values):
                values[out] = left.values[first] if from_left else 0.0
                values[out] += right.values[second] if from_right else 0.0
            first, second, out = first + from_left, second + from_right, out + 1
        indptr[node + 1] = out
