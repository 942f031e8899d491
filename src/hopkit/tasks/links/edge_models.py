"""Predicting a label, several labels or a number for a pair of nodes."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from hopkit.arrays import Array
from hopkit.display import Described, listed
from hopkit.engine.process import serial_blas
from hopkit.engine.runner import each
from hopkit.errors import HopkitError, check_count
from hopkit.graph.accepting import HoldsGraph
from hopkit.graph.graph import Graph
from hopkit.graph.keys import edge_keys
from hopkit.graph.pairs import Pairs, as_pairs
from hopkit.primitives.random import seed_from
from hopkit.store.models import Saveable
from hopkit.tasks.labels import Labels, as_numbers, decide, decode, encode
from hopkit.tasks.links.edge_inputs import EdgeInputs
from hopkit.tasks.metrics import agreement, number_scores, score_table
from hopkit.tasks.trees import Trees, fit_trees

INNER_FOLDS = 5


@dataclass(frozen=True)
class EdgeColumn:
    """The model of one class against the rest, or of the number."""

    values: Array  # of the known pairs
    trees: Trees | None  # None if they are all the same
    are_lengths: bool


@dataclass(frozen=True)
class EdgeFit:
    inputs: EdgeInputs
    known: Pairs
    columns: list[EdgeColumn]

    def predict(self, pairs: Pairs) -> Array:
        """A column of chances for each class, or one of numbers."""
        structure = self.inputs.structure(pairs)

        def predicted(column: EdgeColumn) -> Array:
            values = column.values.astype(np.float64)
            if column.trees is None or pairs.size == 0:
                return np.full(pairs.size, values.mean())
            told = self.inputs.from_labels(self.known, values, pairs, column.are_lengths)
            sums = column.trees.predict(self.inputs.rows(structure, told))
            return np.asarray(expit(sums)) if column.values.dtype == np.bool_ else sums

        with serial_blas():
            return np.transpose(each(predicted, self.columns, "Predicting"))


def _fit(inputs: EdgeInputs, known: Pairs, targets: Array, seed: int) -> EdgeFit:
    """A pair's features come from the labels of the other folds, never from its own."""
    folds = _folds(known, INNER_FOLDS, seed)
    tests = [folds == fold for fold in np.unique(folds)]
    structures = [inputs.structure(known.take(test)) for test in tests]

    def fitted(values: Array) -> EdgeColumn:
        if len(tests) < 2 or values.min() == values.max():
            return EdgeColumn(values, None, False)
        numbers = values.astype(np.float64)
        are_lengths = values.dtype != np.bool_ and inputs.can_add_along_paths(known, numbers)
        rows = [
            inputs.rows(
                own,
                inputs.from_labels(
                    known.take(~test), numbers[~test], known.take(test), are_lengths
                ),
            )
            for own, test in zip(structures, tests, strict=True)
        ]
        y = np.concatenate([values[test] for test in tests])
        trees = fit_trees(np.vstack(rows), y, seed, max_iter=100, learning_rate=0.07, max_depth=5)
        return EdgeColumn(values, trees, are_lengths)

    with serial_blas():
        return EdgeFit(inputs, known, each(fitted, list(targets.T), "Learning"))


def _folds(pairs: Pairs, n_folds: int, seed: int) -> Array:
    """A pair, its repeats and its reverse share a fold."""
    distinct, numbers = np.unique(edge_keys(*pairs, directed=False), return_inverse=True)
    return np.asarray((np.random.default_rng(seed).permutation(len(distinct)) % n_folds)[numbers])


@dataclass(eq=False, repr=False)
class _EdgeModel(HoldsGraph, Described, Saveable, BaseEstimator):  # type: ignore[misc]
    graph: Graph
    random_state: int | None = 0

    @property
    def graph_(self) -> Graph:
        return self.graph

    def _facts(self) -> dict[str, Any]:
        kind = {"classes": listed(self.classes_)} if hasattr(self, "classes_") else {}
        known = (self._fitted if kind else self.fitted_).known
        return {"fitted to": f"{known.size:,} pairs", **kind}

    def _pairs(self, X: Any) -> Pairs:
        pairs = as_pairs(self.graph, X)
        is_symmetric = not (self.graph.directed or self.graph.bipartite)
        return pairs.flipped(pairs.sources > pairs.targets) if is_symmetric else pairs

    def _cross_predicted(
        self, inputs: EdgeInputs, known: Pairs, targets: Array, n_folds: int
    ) -> tuple[Array, list[Array]]:
        seed = seed_from(self.random_state, "edges")
        folds = _folds(known, check_count("n_folds", n_folds, least=2), seed + 1)
        tests, predicted = [folds == fold for fold in np.unique(folds)], np.empty(targets.shape)
        if len(tests) < 2:
            raise HopkitError("cross-validation needs at least two labelled pairs")

        def held_out(test: Array) -> Array:
            return _fit(inputs, known.take(~test), targets[~test], seed).predict(known.take(test))

        with serial_blas():
            for test, part in zip(
                tests, each(held_out, tests, "Cross-validating", spreads=True), strict=True
            ):
                predicted[test] = part
        return predicted, tests


class EdgeClassifier(ClassifierMixin, _EdgeModel):  # type: ignore[misc]
    """A classifier whose samples are pairs of ids, which need not be edges of the graph.

    Boosted trees see the pair's place in the graph, its nodes' attributes and types, the types of
    their other edges, and the labels of other pairs. `y` takes the forms that `NodeClassifier`'s
    does, and a pair that is repeated with different labels has them all.

    >>> import hopkit as hk, networkx as nx
    >>> club = hk.from_networkx(nx.karate_club_graph())
    >>> model = EdgeClassifier(club).fit(club.edges, club.edges["weight"] > 2)
    >>> model.predict_proba([(0, 33)]).shape
    (1, 2)
    """

    def fit(self, X: Any, y: Any) -> Self:
        inputs, known, labels = self._prepare(X, y)
        self._fitted = _fit(inputs, known, _targets(labels), seed_from(self.random_state, "edges"))
        self.labels_, self.classes_ = labels.take(np.arange(0)), labels.classes
        return self

    def predict_proba(self, X: Any) -> Array:
        check_is_fitted(self, "classes_")
        return _chances(self._fitted.predict(self._pairs(X)), self.labels_)

    def predict(self, X: Any) -> Array:
        """Labels in the form that `fit` was given, chosen as by `NodeClassifier.predict`."""
        return decode(decide(self.predict_proba(X), self.labels_.multilabel), self.labels_)

    def score(self, X: Any, y: Any) -> float:
        """Accuracy, or micro-F1 where a pair may have several labels."""
        check_is_fitted(self, "classes_")
        keys, truth = encode(self._pairs(X).keys(), y)
        chances = _chances(self._fitted.predict(Pairs.from_keys(keys)), self.labels_)
        return agreement(truth, chances, self.labels_)

    def evaluate(self, X: Any, y: Any, n_folds: int = 5) -> pd.DataFrame:
        """As `NodeClassifier.evaluate`. A pair and its reverse are held out together."""
        inputs, known, labels = self._prepare(X, y)
        predicted, tests = self._cross_predicted(inputs, known, _targets(labels), n_folds)
        return score_table(labels, _chances(predicted, labels), tests)

    def _prepare(self, X: Any, y: Any) -> tuple[EdgeInputs, Pairs, Labels]:
        keys, labels = encode(self._pairs(X).keys(), y)
        if len(labels.classes) < 2:
            raise HopkitError(
                f"the only label is {labels.classes.tolist()}; learning needs at least two classes"
            )
        known, (rows, classes) = Pairs.from_keys(keys), np.nonzero(labels.matrix)
        given = pd.DataFrame({"label": labels.classes[classes]}, rows)
        return EdgeInputs.of(self.graph, known, given), known, labels


def _targets(labels: Labels) -> Array:
    is_binary = not labels.multilabel and len(labels.classes) == 2
    return labels.matrix[:, 1:] if is_binary else labels.matrix


def _chances(predicted: Array, labels: Labels) -> Array:
    if labels.multilabel:
        return predicted
    if predicted.shape[1] == 1:
        return np.hstack([1 - predicted, predicted])
    return np.asarray(predicted / predicted.sum(axis=1, keepdims=True))


class EdgeRegressor(RegressorMixin, _EdgeModel):  # type: ignore[misc]
    """As `EdgeClassifier`, for a number such as a rating or a travel time.

    If all numbers are positive it also sees the shortest path along the other pairs' numbers.
    """

    def fit(self, X: Any, y: Any) -> Self:
        self.fitted_ = _fit(*self._prepare(X, y), seed_from(self.random_state, "edges"))
        return self

    def predict(self, X: Any) -> Array:
        check_is_fitted(self, "fitted_")
        return self.fitted_.predict(self._pairs(X))[:, 0]

    def evaluate(self, X: Any, y: Any, n_folds: int = 5) -> pd.DataFrame:
        """Cross-validated RMSE, MAE and R2, in the columns "model", "mean" and "standard_error"."""
        inputs, known, targets = self._prepare(X, y)
        predicted, tests = self._cross_predicted(inputs, known, targets, n_folds)
        return number_scores(targets[:, 0], predicted[:, 0], tests)

    def _prepare(self, X: Any, y: Any) -> tuple[EdgeInputs, Pairs, Array]:
        known = self._pairs(X)
        values = as_numbers(y, known.size)
        order = np.lexsort((values, known.keys()))
        known, values = known.take(order), values[order]
        return (
            EdgeInputs.of(self.graph, known, pd.DataFrame({"label": values})),
            known,
            values[:, None],
        )
