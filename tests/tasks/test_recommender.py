import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import hopkit as hk
from hopkit.graph.pairs import Pairs
from hopkit.tasks.links.history import History, Rules
from hopkit.tasks.links.recommender import METHODS, rp3beta, spectral
from tests.support import graph

RNG = np.random.default_rng(0)
LIKES = RNG.random((120, 60)) < np.where(
    np.arange(120)[:, None] % 4 == np.arange(60) % 4, 0.4, 0.01
)
G = hk.from_scipy(LIKES, bipartite=True)


def test_the_methods_equal_their_formulas():
    users, items = LIKES.sum(axis=1)[:, None], LIKES.sum(axis=0)
    pairs = Pairs.of(*(np.argwhere(np.ones(LIKES.shape)) + np.array([0, 120])).T)
    history = History(G, Rules())
    forth, back = (LIKES / users) ** 0.6, (LIKES / items).T ** 0.6
    expected = forth @ back @ forth / items**0.3
    np.testing.assert_allclose(rp3beta(history, 0.6, 0.3).at(pairs), expected.ravel(), rtol=1e-4)
    scaled = LIKES / np.sqrt(users * items)
    values, vectors = np.linalg.eigh(scaled.T @ scaled)
    expected = LIKES / items**0.3 @ (vectors * (1 - (1 - values) ** 4)) @ vectors.T * items**0.3
    np.testing.assert_allclose(spectral(history, 4, 0.3).at(pairs), expected.ravel(), atol=1e-5)


@pytest.mark.parametrize("method", ["auto", "rp3beta", "spectral", "learned"])
def test_tastes_beat_popularity(method):
    split = hk.split_edges(G, 0.2, by="user")
    model = hk.Recommender(method, k=10).fit(split.train)
    result = model.evaluate(split)
    assert method in ("auto", model.method_)
    assert result["ndcg"] > 2 * result.table.loc["popularity", "ndcg"]


def test_no_user_is_scored_with_settings_that_they_helped_to_pick(monkeypatch):
    def for_some(history, parity):
        is_served = np.arange(history.graph.n_nodes) % 2 == parity
        return replace(rp3beta(history, 0.6, 0.25), of_source=is_served * 1.0 + 1e-60)

    monkeypatch.setitem(METHODS, "rp3beta", (for_some, {"parity": (0, 1)}))
    scores = hk.Recommender("rp3beta", k=10).fit(G).validation_.table["ndcg"]
    assert scores["rp3beta"] == pytest.approx(scores["popularity"])


def test_popularity_wins_when_there_are_no_tastes():
    likes = RNG.random((600, 80)) < np.linspace(0.001, 0.08, 80) ** 2 * 20
    model = hk.Recommender().fit(hk.from_scipy(likes, bipartite=True))
    assert "popularity" in (model.method_, *model.tied_)


def test_ratings_names_reasons_and_a_user_with_no_history():
    users, items = np.nonzero(LIKES)
    rows = pd.DataFrame(
        {"userId": users, "movieId": items, "rating": RNG.integers(1, 6, len(users))}
    )
    model = hk.Recommender().fit(hk.from_pandas(rows, nodes=[("source", 999)]))
    lists = model.top_links(5, names={item: f"film {item}" for item in range(60)})
    fans = rows[rows["rating"] >= 4].groupby("movieId")["userId"].agg(set)
    assert (model.min_rating_, len(lists)) == (4, 121 * 5)
    assert lists.merge(rows, left_on=["source", "target"], right_on=["userId", "movieId"]).empty
    assert lists[lists["source"] == 999]["target"].tolist() == list(fans.map(len).nlargest(5).index)
    explained = lists[lists["reason"].str.startswith("chosen")]
    assert len(explained) > 300
    for user, item, _, reason, name in explained.itertuples(index=False):
        count, other = map(
            int, re.fullmatch(r"chosen by (\d+) others? who also chose film (\d+)", reason).groups()
        )
        assert (user in fans[other], count, name) == (
            True,
            len(fans[other] & fans[item]),
            f"film {item}",
        )


def test_one_kind_of_node_is_refused():
    with pytest.raises(hk.HopkitError, match="bipartite=True"):
        hk.Recommender().fit(graph("a b / b c"))
