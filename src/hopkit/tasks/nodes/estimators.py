"""Predicting the labels or numbers of nodes from some that are known."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, clone
from sklearn.utils.validation import check_is_fitted

from hopkit.arrays import Array
from hopkit.display import Described, listed
from hopkit.embedding.blocks import require_blocks
from hopkit.engine.runner import each
from hopkit.errors import HopkitError, check_count
from hopkit.graph.accepting import HoldsGraph
from hopkit.graph.graph import Graph
from hopkit.graph.ids import as_index, locate, some_of
from hopkit.primitives.random import seed_from
from hopkit.store.models import Saveable
from hopkit.tasks.blending import Kind
from hopkit.tasks.fitting import deal, fitting
from hopkit.tasks.labels import decide, decode, encode, in_order, known_labels, known_numbers
from hopkit.tasks.metrics import agreement, number_scores, score_table
from hopkit.tasks.nodes.inputs import Inputs, feature_names, gather
from hopkit.tasks.nodes.leaks import Usable, usable_attributes
from hopkit.tasks.nodes.learners import Task
from hopkit.tasks.nodes.selection import Solution, solve


@dataclass(eq=False, repr=False)
class _NodeModel(HoldsGraph, Described, Saveable, BaseEstimator):  # type: ignore[misc]
    graph: Graph
    features: Any = "auto"
    random_state: int | None = 0
    _: KW_ONLY
    attributes: Any = None
    estimator: Any = None

    def has_evidence(self, X: Any) -> Array:
        """False for an id that the model knows nothing about, which gets the known nodes' mean."""
        positions = self._positions(X)
        return np.asarray(self._has_evidence[positions])

    def _facts(self) -> dict[str, Any]:
        kind = {"classes": listed(self.classes_)} if hasattr(self, "classes_") else {}
        score = self.scores_.loc["combined", "score"]
        return (
            kind
            | {"features": self.features_}
            | ({"validation score": f"{score:.3f}"} if score == score else {})
        )

    def _details(self) -> Any:
        return self.scores_

    def _positions(self, X: Any) -> Array:
        check_is_fitted(self, "graph_")
        positions = locate(self.graph_.ids, ids := as_index(X))
        if (positions < 0).any():
            raise HopkitError(
                f"there is no node {some_of(ids[positions < 0])}; nodes without edges can be added "
                "to the graph by its with_nodes(ids)"
            )
        return positions

    def _rows(self, X: Any) -> Array:
        positions = self._positions(X)
        return np.asarray(self._predictions[positions])

    def _rows_or_mean(self, ids: pd.Index) -> Array:
        """A labelled node may be missing from the graph for want of edges."""
        check_is_fitted(self, "graph_")
        positions = locate(self.graph_.ids, ids)
        return np.where(positions[:, None] >= 0, self._predictions[positions], self._mean)

    def _inputs(
        self, joined: Graph, known: Array, answers: pd.DataFrame
    ) -> tuple[Inputs, Array, Usable]:
        """Also the known nodes' positions once any more have joined."""
        usable = usable_attributes(self.graph, joined, self.attributes, known, answers)
        if (
            usable.ignored
            and usable.attributes is None
            and "attributes" in feature_names(self.features)
        ):
            raise HopkitError(
                f"every attribute could give the labels away: {some_of(pd.Index(usable.ignored))}"
            )
        inputs = gather(
            self.graph, usable.graph, self.features, usable.attributes, self.random_state
        )
        return inputs, usable.graph.positions(joined.ids[known]), usable

    def _solved(self, inputs: Inputs, known: Array, y: Array, kind: Kind) -> Solution:
        require_blocks(20, inputs.graph.n_nodes, y.shape[1])
        centre, scale = (y.mean(axis=0), y.std(axis=0)) if kind == "number" else (0, 1)
        targets = (y - centre) / np.where(scale > 0, scale, 1) if kind == "number" else y
        solution = solve(
            Task(inputs, known, targets, kind, seed_from(self.random_state, "nodes")),
            self.estimator,
        )
        return solution._replace(predictions=solution.predictions * scale + centre)

    def _fit(
        self, joined: Graph, known: Array, y: Array, kind: Kind, answers: pd.DataFrame
    ) -> Self:
        with fitting():
            inputs, known, usable = self._inputs(joined, known, answers)
            self.ignored_attributes_, self.telling_attributes_ = usable.ignored, usable.telling
            self._predictions, self._has_evidence, chosen, self.scores_ = self._solved(
                inputs, known, y, kind
            )
        self.graph_, self.features_, self._mean = inputs.graph, " + ".join(chosen), y.mean(axis=0)
        return self

    def _cross_predicted(
        self, joined: Graph, known: Array, y: Array, kind: Kind, answers: pd.DataFrame, n_folds: int
    ) -> tuple[Array, list[Array]]:
        tests = deal(
            y, check_count("n_folds", n_folds, least=2), seed_from(self.random_state, "folds")
        )
        if len(tests) < 2:
            raise HopkitError("cross-validation needs at least two labelled nodes")

        def held_out(test: Array) -> Array:
            return self._solved(inputs, known[~test], y[~test], kind).predictions[known[test]]

        predicted = np.empty(y.shape)
        with fitting():
            inputs, known, _ = self._inputs(joined, known, answers)
            for test, part in zip(
                tests, each(held_out, tests, "Cross-validating", spreads=True), strict=True
            ):
                predicted[test] = part
        return predicted, tests

    def __sklearn_clone__(self) -> Self:
        """The attributes are shared, not copied."""
        options = self.get_params(deep=False)
        cloned = {name: clone(x, safe=False) for name, x in options.items() if name != "attributes"}
        return type(self)(**options | cloned)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.one_d_array = tags.input_tags.string = True
        return tags


class NodeClassifier(ClassifierMixin, _NodeModel):  # type: ignore[misc]
    """A classifier whose samples are the ids of a graph's nodes.

    It validates embeddings, structural measures, attributes and propagated labels on the known
    nodes, and combines those that help into calibrated chances. A node may have one label or
    several. A labelled node that the graph lacks joins it without edges.

    Args:
        features: "auto", or just some of: "embedding", "structural", "both" of those, "labels",
            "communities", "attributes", a measure's name, an embedding, a DataFrame indexed by id.
        attributes: Numbers and categories in a DataFrame indexed by id, or a dense or sparse
            matrix in the order of `graph.ids`, or what `read_attributes` gives.
        estimator: A scikit-learn estimator to be the final model, on the features that were chosen.

    Attributes:
        classes_: The labels, in the order of `predict_proba`'s columns.
        features_: What was chosen.
        scores_: The validation score and loss of everything that was tried.
        ignored_attributes_: Columns that were left out because they could give the labels away.
        telling_attributes_: Columns that were used, though they match the labels one to one.
        graph_: The graph, with any nodes that joined.

    >>> import hopkit as hk, networkx as nx
    >>> club = hk.from_networkx(nx.karate_club_graph())
    >>> NodeClassifier(club).fit([0, 33], ["Hi", "Officer"]).predict([3, 32]).tolist()
    ['Hi', 'Officer']
    """

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from the ids `X`.

        `y` has a label or a list of labels for each, in order or as a mapping from id, or is a
        0/1 table with a column to a class.
        """
        labels, task = self._task(X, y)
        self.labels_, self.classes_ = labels.take(np.arange(0)), labels.classes
        return self._fit(*task)

    def predict_proba(self, X: Any) -> Array:
        """The chance of each class, for each id. With one label to a node, rows sum to 1."""
        return self._rows(X)

    def predict(self, X: Any) -> Array:
        """Labels in the form that `fit` was given.

        Where a node may have several, it gets its likeliest and any other with a chance above 1/2.
        """
        return decode(decide(self.predict_proba(X), self.labels_.multilabel), self.labels_)

    def score(self, X: Any, y: Any) -> float:
        """Accuracy, or micro-F1 where a node may have several labels."""
        codes, distinct = (ids := as_index(X)).factorize()
        chances = self._rows_or_mean(distinct)
        return agreement(encode(codes, in_order(y, ids))[1], chances, self.labels_)

    def evaluate(self, X: Any, y: Any, n_folds: int = 5) -> pd.DataFrame:
        """Cross-validated scores, beside those of always giving the commonest label.

        The whole choice of model is made anew within each fold. Classes are spread evenly over the
        folds, and one with a single node is scored as a miss. This needs no earlier `fit`.

        Returns:
            A row for each score, with the columns "model", "majority" and "standard_error".
        """
        labels, task = self._task(X, y)
        return score_table(labels, *self._cross_predicted(*task, n_folds))

    def _task(self, X: Any, y: Any) -> tuple[Any, tuple[Graph, Array, Array, Kind, pd.DataFrame]]:
        joined, known, labels = known_labels(self.graph, X, y)
        if len(labels.classes) < 2:
            raise HopkitError(
                f"the only label is {labels.classes.tolist()}; learning needs at least two classes"
            )
        if labels.multilabel:
            answers = pd.DataFrame(labels.matrix, columns=labels.classes)
        else:
            name = y.attrs.get("column", y.name) if isinstance(y, pd.Series) else None
            answers = pd.DataFrame({name: decode(labels.matrix, labels)})
        return labels, (
            joined,
            known,
            labels.matrix,
            "several" if labels.multilabel else "single",
            answers,
        )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags


class NodeRegressor(RegressorMixin, _NodeModel):  # type: ignore[misc]
    """As `NodeClassifier`, for a number, or for several at once such as coordinates."""

    def fit(self, X: Any, y: Any) -> Self:
        """`y` has a number or a row of numbers for each id. A repeated id gets their mean."""
        joined, known, answers = known_numbers(self.graph, X, y)
        self.targets_, self._is_flat = list(answers), np.ndim(in_order(y, as_index(X))) == 1
        return self._fit(joined, known, answers.to_numpy(), "number", answers)

    def predict(self, X: Any) -> Array:
        rows = self._rows(X)
        return rows[:, 0] if self._is_flat else rows

    def score(self, X: Any, y: Any) -> float:
        """R squared, averaged over the targets."""
        from sklearn.metrics import r2_score

        return float(r2_score(in_order(y, ids := as_index(X)), self._rows_or_mean(ids)))

    def evaluate(self, X: Any, y: Any, n_folds: int = 5) -> pd.DataFrame:
        """As `NodeClassifier.evaluate`, beside always giving the mean."""
        joined, known, answers = known_numbers(self.graph, X, y)
        truth = answers.to_numpy()
        return number_scores(
            truth, *self._cross_predicted(joined, known, truth, "number", answers, n_folds)
        )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags
