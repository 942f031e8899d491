"""Predicting a label or a number for each of a set of graphs."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from hopkit.arrays import Array
from hopkit.display import Described, listed
from hopkit.engine.runner import each
from hopkit.errors import HopkitError, check_count
from hopkit.graph.build_set import as_graph_set
from hopkit.graph.graph_set import GraphSet
from hopkit.kernels.weisfeiler_lehman import WeisfeilerLehmanKernel
from hopkit.primitives.random import seed_from
from hopkit.store.models import Saveable
from hopkit.tasks.fitting import deal, fitting
from hopkit.tasks.graphs.parts import Learner
from hopkit.tasks.graphs.pooling import Schema
from hopkit.tasks.graphs.selection import LABEL_COUNTS, choose, finish, learners_for
from hopkit.tasks.graphs.substructures import substructures
from hopkit.tasks.labels import Labels, as_numbers, encode
from hopkit.tasks.metrics import number_scores, score_table


@dataclass(eq=False, repr=False)
class _GraphModel(Described, Saveable, BaseEstimator):  # type: ignore[misc]
    random_state: int | None = 0

    def _targets(self, y: Any, n: int) -> tuple[Array, Array | None]:
        """A boolean column for each class and the classes, or a column of numbers and None."""
        raise NotImplementedError

    def _scores(
        self, y: Array, classes: Array | None, predicted: Array, tests: list[Array]
    ) -> pd.DataFrame:
        raise NotImplementedError

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from a `GraphSet` or a list of graphs."""
        graphs, seed = as_graph_set(X), seed_from(self.random_state, "graphs")
        self._y, self._classes = self._targets(y, len(graphs))
        self._graphs, self._schema = graphs, Schema.of(graphs)
        with fitting():
            choice = choose(
                learners_for(graphs, self._schema, seed), np.arange(len(graphs)), self._y, seed
            )
        self._parts, self._mixture = choice.parts, choice.mixture
        self.method_, self.losses_ = " + ".join(choice.names), choice.losses
        self.attributes_ = self._schema.node_attributes + self._schema.edge_attributes
        return self

    def _facts(self) -> dict[str, Any]:
        kind = {"classes": listed(self.classes_)} if hasattr(self, "classes_") else {}
        return {"fitted to": self._graphs, **kind, "method": self.method_}

    def _predicted(self, X: Any) -> Array:
        graphs = self._checked(X)
        if not len(graphs):
            return np.zeros((0, len(self._mixture.biases)))
        with fitting():
            return finish([part.scores(graphs) for part in self._parts], self._mixture)

    def _checked(self, X: Any) -> GraphSet:
        check_is_fitted(self, "method_")
        self._schema.check(graphs := as_graph_set(X))
        return graphs

    def evaluate(self, X: Any, y: Any, n_folds: int = 10) -> pd.DataFrame:
        """Nested cross-validation: the whole choice of model is made anew within each fold.

        Returns:
            A row for each score. The columns are the model, the majority or mean, the model's
            standard error, and a linear model on the counts of node labels.
        """
        graphs, seed = as_graph_set(X), seed_from(self.random_state, "graphs")
        targets, classes = self._targets(y, len(graphs))
        tests = deal(targets, check_count("n_folds", n_folds, least=2), seed + 1)
        predicted = np.empty((2, *targets.shape))

        def held_out(test: Array, among: dict[str, Learner]) -> Array:
            train, rows = np.flatnonzero(~test), np.flatnonzero(test)
            choice = choose(among, train, targets[train], seed)
            scores = [
                among[x].scores(part, train, rows) for x, part in zip(*choice[:2], strict=True)
            ]
            return finish(scores, choice.mixture)

        with fitting():
            learners = learners_for(graphs, Schema.of(graphs), seed)
            both = learners, {LABEL_COUNTS: learners[LABEL_COUNTS]}
            parts = each(
                lambda test: [held_out(test, x) for x in both],
                tests,
                "Cross-validating",
                spreads=True,
            )
        for test, part in zip(tests, parts, strict=True):
            predicted[:, test] = part
        model, simple = (self._scores(targets, classes, own, tests) for own in predicted)
        model["label_counts"] = simple["model"]
        model.attrs["errors"]["label_counts"] = simple.attrs["errors"]["model"]
        return model

    def unseen_share(self, X: Any) -> Array:
        """Each graph's share of neighbourhoods, of depth 0 to 2, that training never saw."""
        graphs = self._checked(X)
        return WeisfeilerLehmanKernel(2).fit(self._graphs).unseen_share(graphs)

    def substructures(
        self, *, fdr: float = 0.05, n_iter: int = 2, min_support: int | None = None
    ) -> pd.DataFrame:
        """The neighbourhoods whose presence goes with a class or number in the training graphs.

        Args:
            fdr: Keep those that pass at this false discovery rate (Benjamini and Hochberg). With 1,
                all that were tested.
            n_iter: The greatest depth of a neighbourhood.
            min_support: Test only those that this many graphs hold, and this many lack. By default
                2% of the graphs, and at least 5.

        Returns:
            The pattern, its class and direction, how many graphs hold it, the class's share or the
            mean number with and without it, and its p- and q-value.
        """
        check_is_fitted(self, "method_")
        return substructures(self._graphs, self._y, self._classes, n_iter, min_support, fdr)


class GraphClassifier(ClassifierMixin, _GraphModel):  # type: ignore[misc]
    """Labels whole graphs by the kernel or pooled features that validate best, or both.

    It tries Weisfeiler-Lehman and shortest-path kernels with a support vector machine, and boosted
    trees on summaries of the nodes and their attributes. Past 6,000 graphs it uses feature maps and
    a linear model. Chances are calibrated on out-of-fold scores.

    Attributes:
        method_: What was chosen.
        losses_: The validation loss of everything that was tried.
        attributes_: The numeric node and edge attributes that the trees saw.

    >>> import networkx as nx
    >>> graphs = [make(n) for n in range(5, 15) for make in (nx.path_graph, nx.wheel_graph)]
    >>> GraphClassifier().fit(graphs, ["path", "wheel"] * 10).predict([nx.wheel_graph(9)]).tolist()
    ['wheel']
    """

    @property
    def classes_(self) -> Any:
        return self._classes

    def predict_proba(self, X: Any) -> Array:
        return self._predicted(X)

    def predict(self, X: Any) -> Array:
        best = self._predicted(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def _targets(self, y: Any, n: int) -> tuple[Array, Array | None]:
        _, labels = encode(np.arange(n), y)
        if labels.multilabel or len(labels.classes) < 2:
            raise HopkitError("each graph needs one label, and there must be at least two classes")
        if len(labels.classes) == n > 10:
            raise HopkitError(
                "no two graphs share a label, so these are names or numbers, not classes"
            )
        return labels.matrix, labels.classes

    def _scores(self, y: Array, classes: Any, predicted: Array, tests: list[Array]) -> pd.DataFrame:
        return score_table(Labels(classes, y, "single"), predicted, tests)


class GraphRegressor(RegressorMixin, _GraphModel):  # type: ignore[misc]
    """As `GraphClassifier`, for a number."""

    def predict(self, X: Any) -> Array:
        return self._predicted(X)[:, 0]

    def _targets(self, y: Any, n: int) -> tuple[Array, Array | None]:
        if n < 2:
            raise HopkitError("learning needs at least two graphs")
        return as_numbers(y, n)[:, None], None

    def _scores(self, y: Array, classes: Any, predicted: Array, tests: list[Array]) -> pd.DataFrame:
        return number_scores(y[:, 0], predicted[:, 0], tests)
