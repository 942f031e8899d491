"""Predicting the labels of nodes from some that are known."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from hopkit.arrays import Array
from hopkit.engine.runner import each
from hopkit.errors import HopkitError, check_count, check_graph
from hopkit.graph.graph import Graph
from hopkit.graph.ids import as_index, check_most_match, locate, some_of
from hopkit.primitives.random import seed_from
from hopkit.store.models import Saveable
from hopkit.tasks.labels import Labels, decide, decode, encode
from hopkit.tasks.linear import fit_best, fitting
from hopkit.tasks.metrics import agreement, score_table
from hopkit.tasks.node_inputs import candidate_tables


@dataclass(eq=False, repr=False)
class NodeClassifier(ClassifierMixin, Saveable, BaseEstimator):  # type: ignore[misc]
    """A classifier whose samples are the ids of a graph's nodes.

    It is logistic regression on features that never see a label. A node may have one label or
    several. A labelled node that the graph lacks joins it without edges.

    Args:
        features: "embedding" (DeepWalk), "structural" (five cheap measures), "both",
            or "auto" to choose among those on the training labels. Or the name of a measure, a
            `Node2Vec` to fit, a DataFrame indexed by id, or a list of any of these to combine.

    Attributes:
        classes_: The labels, in the order of `predict_proba`'s columns.
        features_: The name of the features that were used.
        graph_: The graph, with any labelled nodes that joined.

    >>> import hopkit as hk, networkx as nx
    >>> club = hk.from_networkx(nx.karate_club_graph())
    >>> NodeClassifier(club, "embedding").fit([0, 33], ["Hi", "Officer"]).predict([3, 32]).tolist()
    ['Hi', 'Officer']
    """

    graph: Graph
    features: Any = "auto"
    random_state: int | None = 0

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from the ids `X`.

        `y` has a label or a list of labels for each, in order or as a mapping from id, or is a
        0/1 table with a column to a class.
        """
        self.graph_, samples, labels, tables = self._prepare(X, y)
        with fitting():
            self._model = fit_best(tables, samples, labels)
        self._table, self.labels_ = tables[self._model.features], labels.take(samples[:0])
        self.classes_, self.features_ = labels.classes, self._model.features
        return self

    def predict_proba(self, X: Any) -> Array:
        """The chance of each class, for each id. With one label to a node, rows sum to 1."""
        check_is_fitted(self, "classes_")
        ids = as_index(X)
        positions = locate(self.graph_.ids, ids)
        if (positions < 0).any():
            raise HopkitError(
                f"there is no node {some_of(ids[positions < 0])}; nodes without edges can be added "
                "to the graph by its with_nodes(ids)"
            )
        with fitting():
            return self._model.chances(self._table[positions])

    def predict(self, X: Any) -> Array:
        """Labels in the form that `fit` was given.

        Where a node may have several, it gets its likeliest and any other with a chance above 1/2.
        """
        return decode(decide(self.predict_proba(X), self.labels_.multilabel), self.labels_)

    def score(self, X: Any, y: Any) -> float:
        """Accuracy, or micro-F1 where a node may have several labels."""
        check_is_fitted(self, "classes_")
        ids = as_index(X)
        codes, distinct = ids.factorize()
        _, truth = encode(codes, _in_order(y, ids))
        # A labelled node may be missing from the graph for want of edges. It counts as average.
        positions = locate(self.graph_.ids, distinct)
        with fitting():
            chances = self._model.chances(self._table[positions] * (positions >= 0)[:, None])
        return agreement(truth, chances, self.labels_)

    def evaluate(self, X: Any, y: Any, n_folds: int = 5) -> pd.DataFrame:
        """Cross-validated scores, beside those of always giving the commonest label.

        Features and penalty are chosen anew within each fold. Classes are spread evenly over the
        folds, and one with a single node is scored as a miss. This needs no earlier `fit`.

        Returns:
            A row for each score, with the columns "model", "majority" and "standard_error".
        """
        n_folds = check_count("n_folds", n_folds, least=2)
        _, samples, labels, tables = self._prepare(X, y)
        n_folds = min(n_folds, len(samples))
        if n_folds < 2:
            raise HopkitError("cross-validation needs at least two labelled nodes")
        folds = _folds(labels, n_folds, self.random_state)
        tests = [folds == fold for fold in range(n_folds)]

        def predicted(test: Array) -> Array:
            model = fit_best(tables, samples[~test], labels.take(~test))
            return model.chances(tables[model.features][samples[test]])

        chances = np.empty(labels.matrix.shape)
        with fitting():
            for test, part in zip(tests, each(predicted, tests, "Cross-validating"), strict=True):
                chances[test] = part
        return score_table(labels, chances, tests)

    def _prepare(self, X: Any, y: Any) -> tuple[Graph, Array, Labels, dict[str, Array]]:
        check_graph(self.graph)
        ids = as_index(X)
        if not len(ids):
            raise HopkitError("there are no labelled nodes to learn from")
        check_most_match(self.graph.ids, ids.unique())
        graph = self.graph.with_nodes(ids)
        samples, labels = encode(graph.positions(ids), _in_order(y, ids))
        if len(labels.classes) < 2:
            raise HopkitError(
                f"the only label is {labels.classes.tolist()}; learning needs at least two classes"
            )
        return graph, samples, labels, candidate_tables(graph, self.features, self.random_state)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        tags.input_tags.one_d_array = tags.input_tags.string = True
        return tags


def _in_order(y: Any, ids: pd.Index) -> Any:
    if not isinstance(y, Mapping):
        return y
    values = list(y.values())
    return [values[at] if at >= 0 else None for at in locate(as_index(list(y)), ids)]


def _folds(labels: Labels, n_folds: int, random_state: int | None) -> Array:
    """Deal the nodes out class by class, each under its rarest label."""
    sizes = labels.matrix.sum(axis=0)
    rarest = np.where(labels.matrix, sizes, sizes.max() + 1).argmin(axis=1)
    shuffled = np.random.default_rng(seed_from(random_state, "folds")).permutation(len(rarest))
    return np.argsort(np.lexsort((shuffled, rarest))) % n_folds
