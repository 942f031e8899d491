"""What `LinkPredictor` and `Recommender` do alike once they have chosen a method."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from hopkit.arrays import Array, is_among
from hopkit.display import Described
from hopkit.errors import HopkitError, check_count
from hopkit.graph.accepting import as_graph
from hopkit.graph.graph import Graph
from hopkit.graph.ids import as_index, locate
from hopkit.graph.pairs import Pairs, as_pairs, edge_values, side_range
from hopkit.links.best import Ranking, Request, best_of
from hopkit.links.features import ranking_table
from hopkit.links.scorers import Product, Ranker
from hopkit.primitives.random import seed_from
from hopkit.store.models import Saveable
from hopkit.tasks.links.evaluation import Evaluation, Trial, try_methods
from hopkit.tasks.links.history import History
from hopkit.tasks.links.learned import LEARNED
from hopkit.tasks.links.reasons import reasons
from hopkit.tasks.links.split import Split, split_between, split_edges

MOST_VALIDATED = 4000  # sources or pairs


def rehearsal(
    history: History, size: float, by: str, random_state: int | None
) -> tuple[History, Split] | None:
    """A split to validate on, and what a model may know of it. None if the graph is too small."""
    seed = seed_from(random_state, "validation")
    try:
        split = split_edges(history.graph, size, by=by, random_state=seed)
    except HopkitError:
        return None
    past = History(split.train, history.rules)
    return (past, split) if past.positives(split).size and past.links.n_edges else None


def popularity(history: History) -> Product:
    return Product(np.ones(history.graph.n_nodes), history.links.incoming(None).degrees())


@dataclass(frozen=True)
class Padded:
    """A ranker whose short lists are filled up with popular nodes, at a score of 0."""

    ranker: Ranker
    history: History

    def at(self, pairs: Pairs) -> Array:
        return self.ranker.at(pairs)

    def best(self, request: Request) -> Ranking:
        graph, sources = self.history.plain, request.sources
        if graph.bipartite:  # nothing is known of a user with no history but what is popular
            sources = sources[graph.csr.degrees()[sources] > 0]
        own = self.ranker.best(request.among(sources))
        sizes = np.bincount(own.pairs.sources, minlength=len(request.allowed))[request.sources]
        if not request.per_node or (sizes == request.k).all():
            return own
        more = popularity(self.history).best(request.among(request.sources[sizes < request.k]))
        is_new = ~is_among(more.pairs.keys(), own.pairs.keys())
        pairs = Pairs.joined(own.pairs, more.pairs.take(is_new))
        merged = best_of(request, pairs, np.append(own.scores, -1 / more.scores[is_new]))
        return merged._replace(scores=np.maximum(merged.scores, 0))


class LinkModel(Described, Saveable, BaseEstimator):  # type: ignore[misc]
    """A fitted link model.

    Attributes:
        method_: The name of the method that was chosen.
        validation_: Its `Evaluation` on links hidden from the training graph, or None if the
            graph was too small. Its table has every method that was tried.
        tied_: The methods that validation could not tell from the chosen one.
        rating_, min_rating_: The column that said which rows are links, or None, and the bar.
    """

    @property
    def graph_(self) -> Graph:
        return self._history.graph

    def _facts(self) -> dict[str, Any]:
        facts = {"fitted to": self.graph_, "method": self.method_}
        metric = getattr(self, "metric", "ndcg")
        if (result := self.validation_) is not None:
            facts[f"{metric}, hidden {result.protocol}"] = f"{result[metric]:.3f}"
        return facts

    def _details(self) -> Any:
        return self.validation_ and self.validation_.table

    def _baselines(self) -> dict[str, Ranker]:
        raise NotImplementedError

    @cached_property
    def _methods(self) -> dict[str, Ranker]:
        learned: dict[str, Ranker] = {LEARNED: self._learned} if self._learned else {}
        return learned | self._baselines()

    def _adopt(
        self,
        history: History,
        learned: Ranker | None,
        chosen: str,
        trial: Trial | None,
        metric: str,
    ) -> None:
        self.__dict__.pop("_methods", None)  # those of an earlier fit
        self._history, self._learned, self.method_ = history, learned, chosen
        self.validation_ = trial and trial.evaluation(chosen)
        self.tied_ = trial.tied_with(metric, chosen) if trial else []
        self.rating_ = history.rules.rating
        self.min_rating_ = None if self.rating_ is None else history.rules.min_rating

    @property
    def _ranker(self) -> Ranker:
        check_is_fitted(self, "method_")
        return Padded(self._methods[self.method_], self._history)

    def score_pairs(self, pairs: Any) -> Array:
        """A score for each pair, in order; higher means likelier to be linked."""
        return self._ranker.at(as_pairs(self._history.graph, pairs))

    def top_links(
        self, k: int = 10, *, per_node: bool = True, sources: Any = None, names: Any = None
    ) -> pd.DataFrame:
        """The best new links, with the columns source, target, score and reason.

        Args:
            per_node, sources: As in `hopkit.top_links`.
            names: A mapping or Series from id to name, for the reasons and a column "name". On a
                bipartite graph it names the targets.
        """
        ranker, history = self._ranker, self._history
        ranking = ranker.best(history.request(k, per_node, sources))
        table, shown = ranking_table(history.graph, ranking), shown_names(history.graph, names)
        table["reason"] = reasons(history.plain, ranking.pairs, shown)
        return table if names is None else table.assign(name=shown[ranking.pairs.targets])

    def evaluate(self, split: Split, k: int = 10) -> Evaluation:
        """Score the model and the baselines on a split whose `train` the model was fitted to.

        "auc", "average_precision", "hits" (at k) and "mrr" compare the test pairs with the split's
        negatives. "ndcg", "recall" and "precision" at k are means over the sources that gain a
        link, each with a list drawn from all nodes.
        """
        ranker, graph = self._ranker, self._history.graph
        if not isinstance(split, Split):
            raise HopkitError(f"expected a Split from split_edges, not a {type(split).__name__}")
        if edge_values(graph.adjacency(None), as_pairs(graph, split.test)).any():
            raise HopkitError(
                "the model was fitted to some of the test links; fit it to split.train"
            )
        methods = {**self._methods, self.method_: ranker}
        return try_methods(methods, self._history, split, check_count("k", k)).evaluation(
            self.method_
        )

    def score(self, X: Any, y: object = None) -> float:
        """The model's own metric on a `Split`, or on links that it was not fitted to.

        With it, `cross_val_score` and `GridSearchCV` take a table of edges.
        """
        check_is_fitted(self, "method_")
        split = (
            X
            if isinstance(X, Split)
            else split_between(self.graph_, as_graph(X), self.random_state)
        )
        return float(self.evaluate(split, self.k)[getattr(self, "metric", "ndcg")])


def shown_names(graph: Graph, names: Any) -> Array:
    ids = graph.ids.get_level_values(-1)
    shown = np.array(list(map(str, ids)), object)
    if names is not None:
        given = pd.Series(names).dropna()
        given, own = given[~given.index.duplicated()], side_range(graph, "target")
        rows = locate(
            as_index(given.index.get_level_values(-1)), as_index(ids[own.start : own.stop])
        )
        if (rows < 0).all():
            raise HopkitError("none of the names belongs to a node that can be suggested")
        shown[own.start : own.stop][rows >= 0] = list(map(str, given.iloc[rows[rows >= 0]]))
    return shown
