"""Predicting who connects next."""

from collections.abc import Hashable
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

from hopkit.errors import HopkitError, check_choice, check_count
from hopkit.graph.accepting import takes_graphs
from hopkit.graph.graph import Graph
from hopkit.links import local, paths
from hopkit.links.scorers import Ranker
from hopkit.primitives.random import seed_from
from hopkit.tasks.links.evaluation import Trial, try_methods
from hopkit.tasks.links.history import History, rules_for
from hopkit.tasks.links.learned import LEARNED, learn
from hopkit.tasks.links.model import MOST_VALIDATED, LinkModel, rehearsal


@dataclass(eq=False, repr=False)
class LinkPredictor(LinkModel):
    """Ranks new links by a learned model, or by a baseline if that validates better.

    `fit` hides the latest fifth of the rows, or without times a tenth of the links, and tries each
    method on them. A baseline is chosen if it beats the learned model by two standard errors. The
    chosen method is then fitted to the whole graph.

    Args:
        metric: "ndcg" for good lists of k, or "auc" to tell any linked pair from any unlinked one.
        k: The length of list to validate on.
        estimator: A scikit-learn classifier to learn with, in place of ours.
        rating: The column that says which rows are links; by default one named rating, and False
            for none. A dislike is never a positive, a reason or a suggestion.
        min_rating: The least rating that is a link. By default any above 0 if some are negative,
            and otherwise the top 30% of the scale, such as 4 and 5 stars.
        source_type, target_type, node_type: Suggest only links between these types of node.

    >>> import hopkit as hk, networkx as nx
    >>> model = LinkPredictor().fit(hk.from_networkx(nx.karate_club_graph()))
    >>> list(model.top_links(k=3))
    ['source', 'target', 'score', 'reason']
    """

    metric: str = "ndcg"
    _: KW_ONLY
    k: int = 10
    estimator: Any = None
    rating: Hashable | bool | None = None
    min_rating: float | None = None
    source_type: Any = None
    target_type: Any = None
    node_type: Hashable | None = None
    random_state: int | None = 0

    @takes_graphs
    def fit(self, graph: Graph, y: object = None) -> Self:
        check_choice("metric", self.metric, ("ndcg", "auc"))
        check_count("k", self.k)
        types = self.source_type, self.target_type, self.node_type
        history = History(graph, rules_for(graph, self.rating, self.min_rating, types))
        if not len(history.plain.csr.indices):
            raise HopkitError("the graph has no links to learn from")
        history.request(self.k)  # a wrong type is refused before the work
        trial, fallback = self._validate(history), next(iter(baselines(history)))
        chosen = _choose(trial, self.metric) if trial else fallback
        learned = self._learn(history) if chosen == LEARNED else None
        chosen = fallback if chosen == LEARNED and learned is None else chosen
        self._adopt(history, learned, chosen, trial, self.metric)
        return self

    def _baselines(self) -> dict[str, Ranker]:
        return baselines(self._history)

    def _learn(self, history: History) -> Ranker | None:
        seed = seed_from(self.random_state, "links")
        return learn(history, self.metric == "ndcg", self.estimator, seed)

    def _validate(self, history: History) -> Trial | None:
        """None if the graph is too small to spare any link."""
        held = rehearsal(history, 0.2 if history.graph.timed else 0.1, "auto", self.random_state)
        if held is None or (self.metric == "auc" and held[1].negatives.empty):
            return None
        past, split = held
        learned = self._learn(past)
        methods = ({LEARNED: learned} if learned else {}) | baselines(past)
        return try_methods(methods, past, split, self.k, (self.metric,), MOST_VALIDATED)


def baselines(history: History) -> dict[str, Ranker]:
    """The cheap methods that suit the graph. The first is the one to use without validation."""
    links = history.links
    measures: list[Any] = [local.adamic_adar, local.resource_allocation]
    measures += [local.recent_overlap] * links.timed
    measures = [paths.paths3] if links.bipartite else measures
    measures += [local.preferential_attachment, *[local.recent_activity] * links.timed]
    return {measure.__name__: measure(links) for measure in measures}


def _choose(trial: Trial, metric: str) -> str:
    best = str(trial.table[metric].idxmax())
    if LEARNED in trial.table.index and not trial.is_ahead(metric, best, LEARNED):
        return LEARNED
    return best
