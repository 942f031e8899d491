"""Recommending items to the users of a bipartite graph."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import KW_ONLY, dataclass, replace
from itertools import product
from typing import Self

import numpy as np
from numpy.polynomial import Polynomial

from hopkit.arrays import Array, frozen
from hopkit.errors import HopkitError, check_choice, check_count
from hopkit.graph.accepting import takes_graphs
from hopkit.graph.graph import Graph
from hopkit.graph.pairs import Pairs
from hopkit.links.best import Ranking, Request
from hopkit.links.diffusion import Diffusion, random_walk
from hopkit.links.scorers import Ranker
from hopkit.primitives.random import seed_from
from hopkit.tasks.links.evaluation import Trial, try_methods
from hopkit.tasks.links.history import History, rules_for
from hopkit.tasks.links.learned import LEARNED, learn
from hopkit.tasks.links.model import MOST_VALIDATED, LinkModel, Padded, popularity, rehearsal


def rp3beta(history: History, alpha: float, beta: float) -> Diffusion:
    """Three steps with chances to the power alpha, over popularity to the power beta.

    Paudel et al., ACM TiiS 2016.
    """
    degrees = np.maximum(history.plain.csr.degrees(), 1.0)
    walk = random_walk(history.plain, np.array([0, 0, 0, 1.0]), alpha)
    return replace(walk, of_target=degrees**-beta)


def spectral(history: History, width: int, beta: float) -> Diffusion:
    """A low-pass filter on the user's items, as in GF-CF (Shen et al., CIKM 2021).

    With R the interactions scaled by root degrees, a component of R'R with eigenvalue x is kept
    by 1 - (1 - x) ** width. A polynomial needs only walks, and no decomposition. Items are scaled
    by their degree to the power -beta going in, and beta coming out.
    """
    csr = history.plain.csr
    degrees, shares = np.maximum(csr.degrees(), 1.0), np.zeros(2 * width + 1)
    shares[::2] = (1 - Polynomial([1, -1]) ** width).coef
    seeds = csr._replace(values=frozen(degrees[csr.indices] ** (0.5 - beta)))
    return replace(
        random_walk(history.plain, shares), seeds=seeds, of_target=degrees ** (beta - 0.5)
    )


# Each method, and the settings to try. The first are those to use without validation.
METHODS: dict[str, tuple[Callable[..., Ranker], dict[str, tuple[float, ...]]]] = {
    "rp3beta": (rp3beta, {"alpha": (0.6, 0.3, 1.0), "beta": (0.25, 0.0, 0.125, 0.5)}),
    "spectral": (spectral, {"width": (1, 2, 4), "beta": (0.25, 0.1, 0.4)}),
    "popularity": (popularity, {}),
}


@dataclass(eq=False, repr=False)
class Recommender(LinkModel):
    """Lists of items for each user, by the method and settings that validate best.

    The source of a link is the user, and the target the item. `fit` hides each user's last fifth,
    or a random fifth without times, compares NDCG at k, and refits on everything. A user with no
    history gets the most popular items.

    Args:
        method: "rp3beta", "spectral", "popularity", "learned" (`LinkPredictor`'s ranker), or
            "auto" to choose among them.
        k, rating, min_rating: As in `LinkPredictor`.

    Attributes:
        settings_: Those of the chosen method. The others are as in `LinkPredictor`.

    >>> import hopkit as hk
    >>> likes = hk.from_scipy([[1, 1, 0], [1, 1, 1], [0, 0, 1]], bipartite=True)
    >>> Recommender().fit(likes).top_links(k=1)["target"].tolist()
    [2, 0]
    """

    method: str = "auto"
    _: KW_ONLY
    k: int = 20
    rating: Hashable | bool | None = None
    min_rating: float | None = None
    random_state: int | None = 0

    @takes_graphs
    def fit(self, graph: Graph, y: object = None) -> Self:
        check_choice("method", self.method, ["auto", *METHODS, LEARNED])
        check_count("k", self.k)
        history = History(graph, rules_for(graph, self.rating, self.min_rating))
        if not graph.bipartite:
            raise HopkitError(
                "Recommender needs users and items as two sides; read the graph with "
                "bipartite=True, or use LinkPredictor"
            )
        if not len(history.plain.csr.indices):
            raise HopkitError("the graph has no links to learn from")
        names = [
            name
            for name in METHODS
            if self.method in ("auto", LEARNED, name) or name == "popularity"
        ]
        settings = {name: _settings(name)[0] for name in names}
        trial = self._validate(history, settings)
        chosen = self.method
        if chosen == "auto":
            chosen = str(trial.table["ndcg"].idxmax()) if trial else names[0]
        learned = self._learn(history) if chosen == LEARNED else None
        chosen = names[0] if chosen == LEARNED and learned is None else chosen
        self._adopt(
            history,
            learned,
            chosen,
            trial if trial and chosen in trial.table.index else None,
            "ndcg",
        )
        self._settings, self.settings_ = settings, settings.get(chosen, {})
        return self

    def _baselines(self) -> dict[str, Ranker]:
        return {
            name: METHODS[name][0](self._history, **own) for name, own in self._settings.items()
        }

    def _learn(self, history: History) -> Ranker | None:
        return learn(history, True, None, seed_from(self.random_state, "links"))

    def _validate(self, history: History, settings: dict[str, dict[str, float]]) -> Trial | None:
        """Put each method's best settings in `settings`, and compare the methods with those."""
        if (held := rehearsal(history, 0.2, "user", self.random_state)) is None:
            return None
        past, split = held

        def tried(methods: Mapping[str, Ranker]) -> Trial:
            return try_methods(methods, past, split, self.k, ("ndcg",), MOST_VALIDATED)

        methods: dict[str, Ranker] = {}
        for name in settings:
            grid = _settings(name)
            rankers = [Padded(METHODS[name][0](past, **own), past) for own in grid]
            trials = [tried({name: ranker}) for ranker in rankers]
            by_user = np.array([trial.samples["ndcg"][name] for trial in trials])
            settings[name] = grid[by_user.sum(axis=1).argmax()]
            # So that no user's score has helped to pick the settings that it is taken with.
            halves = (by_user[:, trials[0].sources % 2 == x].sum(axis=1) for x in (1, 0))
            methods[name] = _ByParity(*(rankers[sums.argmax()] for sums in halves))
        if self.method in ("auto", LEARNED) and (learned := self._learn(past)):
            methods[LEARNED] = Padded(learned, past)
        return tried(methods)


@dataclass(frozen=True)
class _ByParity:
    """One ranker for the sources at even positions, and another for the rest."""

    even: Ranker
    odd: Ranker

    def at(self, pairs: Pairs) -> Array:
        return np.where(pairs.sources % 2, self.odd.at(pairs), self.even.at(pairs))

    def best(self, request: Request) -> Ranking:
        is_odd = request.sources % 2 == 1
        even = self.even.best(request.among(request.sources[~is_odd]))
        odd = self.odd.best(request.among(request.sources[is_odd]))
        pairs = Pairs.joined(even.pairs, odd.pairs)
        order = np.argsort(pairs.sources, kind="stable")
        return Ranking(pairs.take(order), np.append(even.scores, odd.scores)[order])


def _settings(name: str) -> list[dict[str, float]]:
    grid = METHODS[name][1]
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
