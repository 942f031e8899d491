"""Scoring several methods on one split, and telling a win from a tie."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hopkit.arrays import Array, distinct, is_among
from hopkit.errors import HopkitError
from hopkit.graph.pairs import Pairs, as_pairs
from hopkit.links.best import Ranking
from hopkit.links.scorers import Ranker
from hopkit.tasks.links import metrics
from hopkit.tasks.links.history import History
from hopkit.tasks.links.split import Split


class Evaluation(dict[str, Any]):
    """A model's scores by name, with counts of what they leave out.

    Attributes:
        table: The same scores for the model and each baseline, a row to a method.
        protocol: How the links were hidden.
    """

    table: pd.DataFrame
    protocol: str


class Trial(NamedTuple):
    table: pd.DataFrame
    samples: dict[str, dict[str, Array]]  # by metric and method: the values whose mean it is
    counts: dict[str, int]
    protocol: str
    sources: Array  # those whose lists are scored

    def evaluation(self, method: str) -> Evaluation:
        result = Evaluation({**self.table.loc[method].to_dict(), **self.counts})
        result.table, result.protocol = self.table, self.protocol
        return result

    def is_ahead(self, metric: str, first: str, second: str) -> bool:
        """Whether one method leads another by more than two standard errors of their difference."""
        gaps = self.samples[metric][first] - self.samples[metric][second]
        return bool(gaps.mean() > 2 * _standard_error(gaps))

    def tied_with(self, metric: str, method: str) -> list[str]:
        others = [name for name in self.table.index if name != method]
        return [
            x
            for x in others
            if not (self.is_ahead(metric, method, x) or self.is_ahead(metric, x, method))
        ]


def try_methods(
    methods: Mapping[str, Ranker],
    history: History,
    split: Split,
    k: int,
    wanted: tuple[str, ...] = ("auc", "ndcg"),
    most: int | None = None,
) -> Trial:
    """Score on sampled pairs ("auc") and on each source's list of all candidates ("ndcg").

    Args:
        most: Score only so many pairs or sources, evenly spaced.
    """
    links = history.positives(split)
    if links.size == 0:
        raise HopkitError("no held-out pair counts as a link, so there is nothing to score")
    rows: dict[str, dict[str, float]] = {name: {} for name in methods}
    samples: dict[str, dict[str, Array]] = {metric: {} for metric in wanted}
    positives = history.once(links)
    counts = {
        "n_pairs": positives.size,
        "n_repeats": len(split.repeats),
        "n_newcomers": len(split.newcomers),
    }
    negatives = history.once(history.allowed(as_pairs(history.graph, split.negatives)))
    if "auc" in wanted and negatives.size:
        positives, negatives = (x.take(_spaced(x.size, most)) for x in (positives, negatives))
        for name, method in methods.items():
            scores = np.split(method.at(Pairs.joined(positives, negatives)), [positives.size])
            samples["auc"][name] = shares = metrics.shares_beaten(*scores)
            rows[name] |= {
                "auc": float(shares.mean()),
                "auc_error": _standard_error(shares),
                "average_precision": metrics.average_precision(*scores),
                "hits": metrics.hits_at_k(scores[0], scores[1], k),
                "mrr": metrics.mean_reciprocal_rank(*scores),
            }
    sources = distinct(links.sources)
    sources = sources[_spaced(len(sources), most)]
    if "ndcg" in wanted:
        request = history.request(k).among(sources)
        counts["n_users"] = len(request.sources)
        for name, method in methods.items():
            ndcg, recall, hits = _list_scores(method.best(request), links, request.sources, k)
            samples["ndcg"][name] = ndcg
            rows[name] |= {"ndcg": ndcg.mean(), "ndcg_error": _standard_error(ndcg)}
            rows[name] |= {"recall": recall.mean(), "precision": hits.mean() / k}
    table = pd.DataFrame.from_dict(rows, orient="index")
    return Trial(table, samples, counts, split.protocol, sources)


def _list_scores(
    ranking: Ranking, links: Pairs, sources: Array, k: int
) -> tuple[Array, Array, Array]:
    """For each source: NDCG, recall and the number of hits."""
    listed = ranking.pairs.sources
    is_hit = is_among(ranking.pairs.keys(), links.keys())
    ranks = (np.arange(len(listed)) - listed.searchsorted(listed))[is_hit]
    places, n_links = sources.searchsorted(listed[is_hit]), np.bincount(links.sources)[sources]
    discounts = metrics.discounts(min(k, max(len(listed), links.size)))
    hits = np.bincount(places, minlength=len(sources))
    ideal = np.cumsum(discounts)[np.minimum(n_links, k) - 1]
    return np.bincount(places, discounts[ranks], len(sources)) / ideal, hits / n_links, hits


def _spaced(size: int, most: int | None) -> Array:
    count = min(size, most or size)
    return np.arange(count) * size // count


def _standard_error(values: Array) -> float:
    return float(values.std(ddof=1) / len(values) ** 0.5) if len(values) > 1 else np.inf
