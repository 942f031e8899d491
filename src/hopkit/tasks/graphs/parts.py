"""The learners that a graph model chooses among, on inputs that are computed once for all folds.

A learner gives a column of scores for each class against the rest, or one for a number. Its
inputs see no label, and an entry depends only on the one or two graphs that it is about.
"""

from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

import numpy as np
from sklearn.svm import SVC, SVR, LinearSVC, LinearSVR

from hopkit.arrays import Array
from hopkit.graph.graph_set import GraphSet
from hopkit.kernels.base import CountingKernel
from hopkit.tasks.graphs.pooling import Schema
from hopkit.tasks.trees import Trees, fit_forest, fit_trees

MOST_STEPS = 200_000  # of an SVM's solver
MOST_PATTERNS = 2000


@dataclass(frozen=True)
class KernelPart:
    kernel: CountingKernel
    is_explicit: bool  # the weights are by pattern, not by training graph
    weights: Array
    biases: Array

    def scores(self, graphs: GraphSet) -> Array:
        read = self.kernel.feature_map if self.is_explicit else self.kernel.transform
        step = len(graphs) if self.is_explicit else 4000
        blocks = (read(graphs[at : at + step]) for at in range(0, len(graphs), step))
        return np.vstack([block @ self.weights + self.biases for block in blocks])


@dataclass(frozen=True)
class TreePart:
    schema: Schema
    trees: list[Trees | None]

    def scores(self, graphs: GraphSet) -> Array:
        return self.of_rows(self.schema.pooled(graphs))

    def of_rows(self, rows: Array) -> Array:
        return np.transpose(
            [np.full(len(rows), -5.0) if x is None else x.predict(rows) for x in self.trees]
        )


@dataclass(frozen=True)
class ForestPart:
    kernel: CountingKernel
    columns: Array  # of its feature map
    forests: list[Trees]

    def scores(self, graphs: GraphSet) -> Array:
        return self.of_counts(self.kernel.feature_map(graphs))

    def of_counts(self, counts: Any) -> Array:
        rows = counts[:, self.columns].astype(np.float32).toarray()
        return np.transpose([forest.predict(rows) for forest in self.forests])


class Learner(Protocol):
    def fit(self, train: Array, targets: Array, cost: float) -> Any:
        """A part fitted to some of the graphs. It is whole only if those are all of them."""

    def scores(self, part: Any, train: Array, test: Array) -> Array: ...


class KernelLearner:
    """A support vector machine on the Gram matrix, or if explicit on the feature map."""

    def __init__(self, kernel: CountingKernel, graphs: GraphSet, is_explicit: bool) -> None:
        self.kernel, self.is_explicit = kernel, is_explicit
        self.data: Any = (
            kernel.fit(graphs).feature_map(graphs) if is_explicit else kernel.fit_transform(graphs)
        )

    def fit(self, train: Array, targets: Array, cost: float) -> KernelPart:
        own = self.data[train] if self.is_explicit else self.data[np.ix_(train, train)]
        if self.is_explicit:
            own.indices, own.indptr = own.indices.astype(np.int32), own.indptr.astype(np.int32)
            spread = own.multiply(own).sum() / len(train) - np.sum(own.mean(axis=0) ** 2)
        else:
            spread = own.diagonal().mean() - own.mean()
        cost /= max(spread, 1e-6)  # so that one cost means the same for every kernel
        weights = np.zeros((own.shape[1], targets.shape[1]))
        biases = np.full(targets.shape[1], -1.0)
        for column, y in enumerate(targets.T):
            if y.min() == y.max():
                continue
            if self.is_explicit:
                linear = (
                    LinearSVC
                    if y.dtype == np.bool_
                    else partial(LinearSVR, loss="squared_epsilon_insensitive")
                )
                model = linear(C=cost / 3, dual=False, tol=1e-3).fit(own, y)
                weights[:, column] = model.coef_.ravel()
            else:
                machine = SVC if y.dtype == np.bool_ else SVR
                model = machine(kernel="precomputed", C=cost, max_iter=MOST_STEPS).fit(own, y)
                weights[model.support_, column] = model.dual_coef_[0]
            biases[column] = model.intercept_[0]
        return KernelPart(self.kernel, self.is_explicit, weights, biases)

    def scores(self, part: KernelPart, train: Array, test: Array) -> Array:
        rows = self.data[test] if self.is_explicit else self.data[np.ix_(test, train)]
        return np.asarray(rows @ part.weights + part.biases)


class TreeLearner:
    def __init__(self, schema: Schema, graphs: GraphSet, seed: int) -> None:
        self.schema, self.rows, self.seed = schema, schema.pooled(graphs), seed

    def fit(self, train: Array, targets: Array, cost: float) -> TreePart:
        options = {"max_iter": 100, "max_depth": 4, "max_features": 0.15, "max_bins": 63}
        return TreePart(
            self.schema,
            [
                fit_trees(self.rows[train], y, self.seed, **options) if y.min() < y.max() else None
                for y in targets.T
            ],
        )

    def scores(self, part: TreePart, train: Array, test: Array) -> Array:
        return part.of_rows(self.rows[test])


class ForestLearner:
    """A random forest on the counts of the commonest patterns."""

    def __init__(self, kernel: CountingKernel, graphs: GraphSet, seed: int) -> None:
        self.kernel, self.counts, self.seed = kernel, kernel.fit(graphs).feature_map(graphs), seed

    def fit(self, train: Array, targets: Array, cost: float) -> ForestPart:
        support = np.bincount(self.counts[train].indices, minlength=self.counts.shape[1])
        columns = np.argsort(-support, kind="stable")[
            : min(MOST_PATTERNS, max(1, np.sum(support > 1)))
        ]
        rows = self.counts[train][:, columns].astype(np.float32).toarray()
        values = 4.0 * targets - 2 if targets.dtype == np.bool_ else targets  # about as log odds
        return ForestPart(self.kernel, columns, [fit_forest(rows, y, self.seed) for y in values.T])

    def scores(self, part: ForestPart, train: Array, test: Array) -> Array:
        return part.of_counts(self.counts[test])
