"""What all kernels share as scikit-learn transformers."""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from hopkit.arrays import Array
from hopkit.display import Described
from hopkit.engine.runner import run
from hopkit.errors import HopkitError
from hopkit.graph.build_set import as_graph_set
from hopkit.graph.graph_set import GraphSet
from hopkit.kernels.counts import Counts
from hopkit.kernels.gram import gram, require_gram, squared_lengths
from hopkit.store.models import Saveable


class Kernel(Described, Saveable, TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[misc,call-arg]
    """`transform` gives a row for each graph passed and a column for each graph of `fit`.

    It takes a `GraphSet` or a list of graphs. With `normalize`, an entry is divided by the root of
    the two graphs' own values, and a graph with no patterns keeps its zeros.
    """

    normalize: bool

    def fit(self, X: Any, y: object = None) -> Self:
        self.graphs_ = as_graph_set(X)
        self._learn(self.graphs_)
        return self

    def transform(self, X: Any) -> Array:
        return self._matrix(self._checked(X))

    def fit_transform(self, X: Any, y: object = None) -> Array:
        graphs = as_graph_set(X)
        require_gram(len(graphs), len(graphs))
        return self.fit(graphs)._matrix(graphs)

    def _facts(self) -> dict[str, Any]:
        return {"fitted to": self.graphs_}

    def _checked(self, X: Any) -> GraphSet:
        check_is_fitted(self, "graphs_")
        graphs = as_graph_set(X)
        if graphs.directed != self.graphs_.directed and len(graphs):
            raise HopkitError("the graphs must be directed if and only if those of fit were")
        return graphs

    def _matrix(self, graphs: GraphSet) -> Array:
        require_gram(len(graphs), len(self.graphs_))
        matrix, *own_values = self._products(graphs)
        if self.normalize:
            rows, columns = map(inverse_roots, own_values)

            def scale(start: int, stop: int) -> None:
                for at in range(start, stop):  # one product for both factors keeps it symmetric
                    matrix[at] *= rows[at] * columns

            run(scale, len(matrix), cost=len(columns))
        return matrix

    def _learn(self, graphs: GraphSet) -> None:
        raise NotImplementedError

    def _products(self, graphs: GraphSet) -> tuple[Array, Array, Array]:
        """The matrix, each graph's value with itself, and that of each graph of `fit`."""
        raise NotImplementedError


class CountingKernel(Kernel):
    """A kernel that is the dot product of two graphs' counts of patterns."""

    def feature_map(self, X: Any) -> sparse.csr_array:
        """A sparse row for each graph. `get_feature_names_out` names the patterns of `fit`."""
        matrix, own_values = self._known_counts(self._checked(X))
        if self.normalize:
            return sparse.csr_array(sparse.diags_array(inverse_roots(own_values)) @ matrix)
        return matrix.copy() if matrix is self._counts else matrix

    def get_feature_names_out(self, input_features: object = None) -> Array:
        """The patterns in words, as the columns of `feature_map`."""
        check_is_fitted(self, "graphs_")
        describe = self.count(self.graphs_).describe
        names = pd.Series(list(map(describe, range(len(self._keys)))), dtype=object)
        repeats = names.groupby(names).cumcount()  # long patterns are cut short
        return np.asarray(
            names.where(repeats == 0, names + " #" + (repeats + 1).astype(str)), object
        )

    def unseen_share(self, X: Any) -> Array:
        """For each graph, the share of its patterns that no graph of `fit` had."""
        counts = self.count(self._checked(X))
        is_new = pd.Index(self._keys).get_indexer(counts.keys) < 0
        return np.asarray(counts.matrix @ is_new / np.maximum(counts.matrix.sum(axis=1), 1e-300))

    def count(self, graphs: GraphSet) -> Counts:
        raise NotImplementedError

    def _learn(self, graphs: GraphSet) -> None:
        self._counts, self._keys, _ = self.count(graphs)

    def _known_counts(self, graphs: GraphSet) -> tuple[sparse.csr_array, Array]:
        """Counts in the columns of `fit`, and squared lengths that include unseen patterns too."""
        if graphs is self.graphs_:
            return self._counts, squared_lengths(self._counts)
        matrix, keys, _ = self.count(graphs)
        columns = pd.Index(self._keys).get_indexer(keys)[matrix.indices]
        indptr = matrix.indptr - np.flatnonzero(columns < 0).searchsorted(matrix.indptr)
        known = matrix.data[columns >= 0], columns[columns >= 0], indptr
        return sparse.csr_array(known, (len(graphs), len(self._keys))), squared_lengths(matrix)

    def _products(self, graphs: GraphSet) -> tuple[Array, Array, Array]:
        matrix, own_values = self._known_counts(graphs)
        fitted_values = own_values if matrix is self._counts else squared_lengths(self._counts)
        return gram(matrix, self._counts), own_values, fitted_values


def inverse_roots(values: Array) -> Array:
    return np.asarray(np.where(values > 0, values, np.inf) ** -0.5)
