"""A ranker that learns by rehearsal: hide some links, and learn to find them from the rest.

Features are always taken on the graph without the hidden links, so none sees its own answer.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit

from hopkit.arrays import Array, distinct, is_among
from hopkit.engine.config import config_context
from hopkit.engine.progress import progress_bar
from hopkit.graph.pairs import Pairs
from hopkit.graph.rows import rows_of, times_of
from hopkit.links.best import Ranking, Request, best_of
from hopkit.links.decay import ages
from hopkit.tasks.links.history import History
from hopkit.tasks.links.holdout import pair_numbers
from hopkit.tasks.links.inputs import PairInputs
from hopkit.tasks.links.learners import Examples, Learner, fit_learner
from hopkit.tasks.links.negatives import draw_non_edges
from hopkit.tasks.links.split import Split, splits_from

LEARNED = "learned"
FOLDS = 10
CUTS, HORIZON = (0.9, 0.8, 0.7, 0.6, 0.5, 0.4), 0.2  # as shares of the rows, in time order
MOST_LINKS, MOST_LISTS = 20_000, 20_000  # to learn from
FEWEST_EXAMPLES = 20
NEGATIVES_PER_LIST = 40
PAIRS_AT_ONCE = 1 << 20


@dataclass(frozen=True)
class Learned:
    inputs: PairInputs
    learner: Learner

    def at(self, pairs: Pairs) -> Array:
        if self.inputs.is_symmetric:  # the same bits for both directions
            pairs = pairs.flipped(pairs.sources > pairs.targets)
        order, scores = np.argsort(pairs.sources, kind="stable"), np.empty(pairs.size)
        for first in range(0, pairs.size, PAIRS_AT_ONCE):
            part = order[first : first + PAIRS_AT_ONCE]
            scores[part] = self._scores(pairs.take(part))
        return scores

    def best(self, request: Request) -> Ranking:
        own = request._replace(per_node=True, mirrored=request.mirrored & False)
        own = own if request.per_node else own._replace(k=min(request.k, 100))
        block, lists = max(1, PAIRS_AT_ONCE // (10 * max(own.k, 10))), []
        with progress_bar("Ranking") as report:
            for first in range(0, max(len(own.sources), 1), block):
                part = own.among(own.sources[first : first + block])
                with config_context(progress=False):
                    pairs = self.inputs.candidates(part)
                    lists.append(best_of(part, pairs, self._scores(pairs)))
                report((first + block) / (len(own.sources) + block))
        pairs = Pairs.joined(*(x.pairs for x in lists))
        scores = np.concatenate([x.scores for x in lists])
        if request.per_node:
            return Ranking(pairs, scores)
        is_mirrored = request.mirrored[pairs.sources] & request.mirrored[pairs.targets]
        keys = pairs.flipped(is_mirrored & (pairs.sources > pairs.targets)).keys()
        keys, firsts = np.unique(keys, return_index=True)
        return best_of(request, Pairs.from_keys(keys), scores[firsts])

    def _scores(self, pairs: Pairs) -> Array:
        return np.asarray(expit(self.learner.predict(self.inputs.rows(pairs))))


def learn(history: History, for_lists: bool, estimator: Any, seed: int) -> Learned | None:
    """None if the graph is too small to give both links and non-links to learn from."""
    rng = np.random.default_rng(seed)
    span = float(ages(history.links)[1].max(initial=0)) or 1.0 if history.graph.timed else 0.0
    parts: list[Examples] = []
    # Time changes what is usual, so each cut gets its share. Folds are alike, so the first will do.
    most = MOST_LISTS if for_lists else MOST_LINKS
    room, share = most, most // (len(CUTS) if history.graph.timed else 2)
    for split in _rehearsals(history, rng):
        inputs = PairInputs(History(split.train, history.rules), not for_lists, span)
        if (links := inputs.history.positives(split)).size:
            if for_lists:
                pairs, n_used = _lists(inputs, links, min(room, share), rng)
            else:
                pairs, n_used = _any_pairs(history, inputs, links, min(room, share), rng)
            lists = (len(parts) << 32) + pairs.sources.astype(np.int64)
            parts.append(Examples(inputs.rows(pairs), is_among(pairs.keys(), links.keys()), lists))
            if (room := room - n_used) <= 0:
                break
    if not parts:
        return None
    examples = Examples(*map(np.concatenate, zip(*parts, strict=True)))
    if min(examples.is_link.sum(), (~examples.is_link).sum()) < FEWEST_EXAMPLES:
        return None
    learner = fit_learner(examples, for_lists, estimator, seed)
    return Learned(PairInputs(history, not for_lists, span), learner)


def _rehearsals(history: History, rng: np.random.Generator) -> Iterator[Split]:
    graph, rows = history.graph, rows_of(history.graph)
    if graph.timed:
        times = times_of(graph, rows, "")
        ordered = np.sort(times)
        for cut in CUTS:
            first, last = (
                ordered[min(int(x * len(times)), len(times) - 1)] for x in (cut, cut + HORIZON)
            )
            if first < last:
                past, future = rows[times <= first], rows[(times > first) & (times <= last)]
                yield from splits_from(graph, past, [future], "time")
        return
    numbers, pairs = pair_numbers(rows)
    folds = np.append(rng.permutation(pairs.size) % FOLDS, -1)[numbers]
    for fold in range(min(FOLDS, pairs.size) * (pairs.size > 1)):
        yield from splits_from(graph, rows[folds != fold], [rows[folds == fold]], "random")


def _lists(
    inputs: PairInputs, links: Pairs, most: int, rng: np.random.Generator
) -> tuple[Pairs, int]:
    """For some nodes that gain a link, their candidates: the links, and a sample of the rest."""
    sources = np.sort(rng.permutation(distinct(links.sources))[:most])
    pairs = inputs.candidates(inputs.history.request(10).among(sources))
    is_kept = rng.random(pairs.size) * pairs.size < NEGATIVES_PER_LIST * len(sources)
    return pairs.take(is_kept | is_among(pairs.keys(), links.keys())), len(sources)


def _any_pairs(
    history: History, inputs: PairInputs, links: Pairs, most: int, rng: np.random.Generator
) -> tuple[Pairs, int]:
    """Some hidden links, and as many pairs drawn evenly from those that are never linked."""
    links, past = inputs.history.once(links), inputs.history
    links = links.take(rng.permutation(links.size)[:most])
    known = history.graph
    known = known if known.n_nodes == past.graph.n_nodes else known.subgraph(past.graph.ids)
    return Pairs.joined(links, draw_non_edges(known, past.ends, links.size, rng)), links.size
