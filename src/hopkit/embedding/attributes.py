"""Turning node attributes into numbers, in the same way on every graph."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from hopkit.arrays import Array
from hopkit.embedding.blocks import as_block, inverse, require_blocks
from hopkit.engine.process import serial_blas
from hopkit.engine.sums import run_sum
from hopkit.errors import HopkitError
from hopkit.graph.attributes import SparseAttributes, attribute_rows, named_attributes
from hopkit.graph.graph import Graph
from hopkit.graph.graph_set import label_text
from hopkit.graph.ids import some_of
from hopkit.graph.quantities import as_quantities, holds_quantities

MOST_CATEGORIES = 1000
# Non-negative columns that are this many and this empty are taken for counts of words.
FEWEST_WORDS, FULLEST_WORDS = 50, 0.25


@dataclass(frozen=True)
class Coding:
    """Numbers stay, with the mean for a missing one. Each common category gets a 0/1 column."""

    numeric: pd.Index
    means: Array
    categories: dict[Hashable, list[str]]
    # To bring the columns to one scale, and then to fewer:
    centres: Array | None = None
    scales: Array | None = None  # without centres, they are the rarities of words
    axes: Array | None = None

    @classmethod
    def of(cls, graph: Graph, attributes: Any) -> "Coding":
        given = named_attributes(graph, attributes)
        rows = attribute_rows(graph, given)
        if isinstance(given, SparseAttributes):
            return cls(given.columns, np.zeros(len(given.columns)), {})
        if not given.columns.is_unique:
            raise HopkitError("two columns of the attributes have one name")
        table, categories = _taken(given, rows[rows >= 0]).infer_objects(), {}
        is_numeric = np.array([kind.kind in "biufmM" for kind in table.dtypes], np.bool_)
        for at in np.flatnonzero(~is_numeric):
            is_numeric[at] = holds_quantities(table.iloc[:, at])
        for name, column in table.loc[:, ~is_numeric].items():
            counts = column.map(label_text).value_counts().drop("", errors="ignore").sort_index()
            if len(common := counts[counts > 1].nlargest(MOST_CATEGORIES)):  # names are of no use
                categories[name] = sorted(common.index)
        means = _means(_numbers(table if is_numeric.all() else table.loc[:, is_numeric]))
        if not len(means) and not categories:
            raise HopkitError("the attributes hold no number, and no category that two nodes share")
        return cls(table.columns[is_numeric], means, categories)

    @property
    def names(self) -> list[Any]:
        if self.axes is not None:
            return list(range(self.axes.shape[1]))
        return [*self.numeric, *(f"{k}={x}" for k, own in self.categories.items() for x in own)]

    def little_used(self, table: pd.DataFrame) -> list[Hashable]:
        """The columns whose values are mostly too rare to count, as names and addresses are."""
        texts = {k: x.dropna().map(label_text) for k, x in table.items() if k not in self.numeric}
        return [k for k, x in texts.items() if not x.isin(self.categories.get(k, [])).mean() >= 0.5]

    def matrix(self, graph: Graph, attributes: Any) -> tuple[Any, Array]:
        """Sparse or dense rows in the graph's order, and which nodes have any attribute."""
        given = named_attributes(graph, attributes)
        rows = attribute_rows(graph, given)
        wanted = self.numeric.append(pd.Index([*self.categories]))
        missing = wanted.difference(given.columns, sort=False)
        may_lack = len(wanted) - 1 if isinstance(given, SparseAttributes) else 0  # unused words
        if len(missing) > may_lack:
            raise HopkitError(f"the attributes lack the columns {some_of(missing)}")
        if isinstance(given, SparseAttributes):
            values = sparse.csr_array(given.matrix, dtype=np.float32, copy=True)
            values.data[~np.isfinite(values.data)] = 0
            columns = _picker(given.columns.get_indexer(self.numeric), values.shape[1]).T
            values = sparse.csr_array(_picker(rows, values.shape[0]) @ values @ columns)
            return values, np.diff(values.indptr) > 0
        table = _taken(given, rows)
        numbers = _numbers(table if table.columns.equals(self.numeric) else table[self.numeric])
        parts = []
        for name, own in self.categories.items():
            codes = pd.Index(own).get_indexer(table[name].map(label_text))
            parts.append(_picker(codes, len(own)))
        has_any = np.full(len(rows), len(self.numeric) > 0)
        if not np.isfinite(_column_sums(numbers)).all():
            is_known = np.isfinite(numbers)
            has_any = np.asarray(is_known.any(axis=1))
            numbers = np.where(is_known, numbers, self.means)
        for part in parts:
            has_any |= np.diff(part.indptr) > 0
        if parts:
            return sparse.hstack([sparse.csr_array(numbers), *parts], "csr"), has_any
        return numbers, has_any

    def reduced(self, matrix: Any, n_components: int, seed: int) -> "Coding":
        """This coding, with columns on one scale and at most that many principal components."""
        from sklearn.utils.extmath import randomized_svd

        n, width = matrix.shape
        holders = np.ravel((matrix != 0).sum(axis=0))
        is_words = width >= FEWEST_WORDS and holders.mean() < FULLEST_WORDS * n
        if is_words and not self.categories and matrix.min() >= 0:
            coding = replace(self, scales=1 + np.log((1 + n) / (1 + holders)))
        else:
            means = np.ravel(matrix.mean(axis=0))
            centres = np.where(holders > n / 2, means, 0)  # the rest may stay sparse
            shifted = replace(self, centres=centres, scales=np.ones(width))._scaled(matrix)
            variances = np.ravel((shifted * shifted).mean(axis=0)) - (means - centres) ** 2
            scales = inverse(np.where(variances > 1e-20 * means**2, variances, 0)) ** 0.5
            scales[len(self.numeric) :] = 2  # a rare category must not outweigh the rest
            coding = replace(self, centres=centres, scales=scales)
        if width <= n_components:
            return coding
        with serial_blas():
            rows = coding._scaled(matrix)
            axes = randomized_svd(rows, min(n_components, n), n_iter=4, random_state=seed % 2**32)[
                2
            ]
        return replace(coding, axes=np.ascontiguousarray(axes.T))

    def block(self, matrix: Any) -> Array:
        require_blocks(4, matrix.shape[0], len(self.names))
        with serial_blas():
            rows = matrix if self.scales is None else self._scaled(matrix)
            return as_block(rows if self.axes is None else rows @ self.axes)

    def _scaled(self, matrix: Any) -> Any:
        if self.centres is None:  # TF-IDF
            rows = sparse.csr_array(matrix) @ sparse.diags_array(self.scales)
            return sparse.diags_array(inverse((rows * rows).sum(axis=1)) ** 0.5) @ rows
        if not sparse.issparse(matrix):
            return (matrix - self.centres) * self.scales
        shifts = sparse.csr_array(self.centres[None])[np.zeros(matrix.shape[0], np.int64)]
        return (matrix - shifts) @ sparse.diags_array(self.scales)


def _taken(table: pd.DataFrame, rows: Array) -> pd.DataFrame:
    """With an empty row for -1."""
    is_whole = np.array_equal(rows, np.arange(len(table)))
    return table if is_whole else table.reset_index(drop=True).reindex(rows)


def _numbers(table: pd.DataFrame) -> Array:
    """With NaN for what is missing. Times count seconds."""
    kinds = set(table.dtypes)
    if kinds in ({np.dtype(np.float32)}, {np.dtype(np.float64)}):
        return np.asarray(table.to_numpy())
    if any(kind.kind not in "biuf" for kind in kinds):
        table = table.apply(as_quantities)
    return np.asarray(table.to_numpy(np.float64, na_value=np.nan))


def _column_sums(numbers: Array) -> Array:
    def add(start: int, stop: int, sums: Array) -> None:
        with np.errstate(invalid="ignore"):
            sums += numbers[start:stop].sum(axis=0, dtype=np.float64)

    with np.errstate(invalid="ignore"):
        return run_sum(
            add, len(numbers), shape=numbers.shape[1:], cost=numbers.shape[1] / 2, cheapest=3e5
        )


def _means(numbers: Array) -> Array:
    """Of each column's finite values."""
    means = _column_sums(numbers) / max(1, len(numbers))
    for at in np.flatnonzero(~np.isfinite(means)):
        known = numbers[np.isfinite(numbers[:, at]), at]
        means[at] = known.sum(dtype=np.float64) / max(1, len(known))
    return means


def _picker(places: Array, n_places: int) -> Any:
    """A row for each place with a 1 there, or an empty row for -1."""
    rows = np.flatnonzero(places >= 0)
    return sparse.csr_array((np.ones(len(rows)), (rows, places[rows])), (len(places), n_places))
