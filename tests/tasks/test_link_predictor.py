import pickle
import re

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestRegressor,
)
from sklearn.tree import DecisionTreeClassifier

import hopkit as hk
from hopkit.tasks.links import learned
from hopkit.tasks.links.history import Rules
from hopkit.tasks.trees import exported, fit_forest
from tests.support import graph

NETWORK = nx.powerlaw_cluster_graph(300, 3, 0.7, seed=0)
G = hk.from_networkx(NETWORK)
SPLIT = hk.split_edges(G)


def messages(n=2500, seed=0):
    """People take turns at being active, and write to others who are; a tenth are complaints."""
    rng = np.random.default_rng(seed)
    now, turns = np.arange(n), rng.permuted(np.tile(np.arange(120), (8, 1)), axis=1).ravel()
    ends = turns[now[:, None] // 6 + rng.integers(25, size=(n, 2))]
    rating = np.where(rng.random(n) < 0.1, -1, 2)
    return pd.DataFrame({"source": ends[:, 0], "target": ends[:, 1], "time": now, "rating": rating})


@pytest.mark.parametrize("metric", ["auc", "ndcg"])
def test_it_does_as_well_as_the_best_baseline(metric):
    model = hk.LinkPredictor(metric).fit(SPLIT.train)
    result = model.evaluate(SPLIT)
    assert result[metric] > result.table[metric].max() - result[f"{metric}_error"]
    assert result["auc"] == pytest.approx(
        hk.roc_auc(*map(model.score_pairs, (SPLIT.test, SPLIT.negatives)))
    )
    flipped = SPLIT.test.to_numpy()[:, ::-1]
    assert np.array_equal(model.score_pairs(flipped), model.score_pairs(SPLIT.test))
    assert pickle.loads(pickle.dumps(model)).top_links(3).equals(model.top_links(3))


def test_evaluate_scores_the_lists_that_top_links_gives():
    model = hk.LinkPredictor().fit(SPLIT.train)
    lists, future = model.top_links(10), nx.from_pandas_edgelist(SPLIT.test)
    scores = []
    for node in future:
        hits = lists[lists["source"] == node]["target"].isin(future[node]).to_numpy()
        gains = 1 / np.log2(np.arange(10) + 2)
        scores.append(
            [hits @ gains / gains[: len(future[node])].sum(), hits.sum() / len(future[node])]
        )
    result = model.evaluate(SPLIT)
    assert [result["ndcg"], result["recall"]] == pytest.approx(np.mean(scores, axis=0))
    assert lists["score"].to_numpy() == pytest.approx(model.score_pairs(lists), rel=1e-3)
    overall = model.top_links(5, per_node=False)
    assert overall["score"].tolist() == pytest.approx(lists["score"].nlargest(10)[::2], rel=1e-3)


def test_a_uniform_random_graph_scores_near_one_half():
    split = hk.split_edges(hk.from_networkx(nx.gnm_random_graph(1000, 6000, seed=0)), 0.2)
    assert hk.LinkPredictor("auc").fit(split.train).evaluate(split)["auc"] == pytest.approx(
        0.5, abs=0.04
    )


@pytest.mark.parametrize("metric", ["auc", "ndcg"])
def test_other_test_edges_and_other_threads_change_nothing_fitted(metric):
    rows, results = messages(), []
    for n_jobs, future in ((1, rows[2000:]), (3, messages(seed=1)[2000:].assign(rating=-7))):
        split = hk.split_edges(hk.from_pandas(pd.concat([rows[:2000], future])), cutoff=1999)
        with hk.config_context(n_jobs=n_jobs):
            model = hk.LinkPredictor(metric).fit(split.train)
            results.append((model.top_links(), model.validation_.table))
    assert all(first.equals(second) for first, second in zip(*results, strict=True))


def test_a_training_edge_is_absent_from_its_own_features(monkeypatch):
    seen, rows = [], learned.PairInputs.rows

    def spy(self, pairs):
        seen.extend(hk.link_features(self.plain, np.transpose(pairs), "shortest_path").iloc[:, 0])
        return rows(self, pairs)

    monkeypatch.setattr(learned.PairInputs, "rows", spy)
    model = hk.LinkPredictor("auc")
    model._learn(learned.History(hk.from_networkx(nx.cycle_graph(6)), Rules()))
    assert (seen.count(5), min(seen)) == (6, 2)


def test_fitting_to_the_test_links_is_refused():
    with pytest.raises(hk.HopkitError, match=r"fit it to split\.train"):
        hk.LinkPredictor().fit(G).evaluate(SPLIT)


def test_a_baseline_can_win_and_a_tie_is_called():
    useless = DecisionTreeClassifier(min_samples_split=10**9)
    model = hk.LinkPredictor("auc", estimator=useless).fit(G)
    assert model.validation_.table.loc["learned", "auc"] == 0.5
    assert model.method_ in ("adamic_adar", "resource_allocation")
    assert "learned" not in model.tied_
    regular = hk.from_networkx(nx.circulant_graph(400, [1, 2]))  # where the two rank alike
    model = hk.LinkPredictor("auc", estimator=useless).fit(regular)
    assert {model.method_, *model.tied_} == {"adamic_adar", "resource_allocation"}
    assert (model.top_links(10).groupby("source").size() == 10).all()


def test_lists_reach_past_two_hops_and_use_time():
    split = hk.split_edges(hk.from_pandas(messages()), 0.05)
    result = hk.LinkPredictor().fit(split.train).evaluate(split)
    assert result["ndcg"] > 1.5 * result.table.loc["adamic_adar", "ndcg"]
    grid = hk.from_networkx(nx.convert_node_labels_to_integers(nx.grid_2d_graph(15, 15)))
    best = hk.LinkPredictor().fit(grid).top_links(1)
    assert (hk.link_features(grid, best, "shortest_path") == 3).to_numpy().mean() > 0.9


@pytest.mark.parametrize("directed", [False, True])
def test_every_reason_is_true_and_no_dislike_is_one_or_is_suggested(directed):
    rows = messages(300)
    rows = rows[rows["source"] != rows["target"]]
    model = hk.LinkPredictor().fit(hk.from_pandas(rows, directed=directed))
    kind = nx.DiGraph if directed else nx.Graph
    rated, likes = (
        nx.from_pandas_edgelist(x, create_using=kind) for x in (rows, rows[rows["rating"] > 0])
    )
    likes.add_nodes_from(rated)
    near, kinds = likes.to_undirected(), set()
    for source, target, _, reason in model.top_links(40).itertuples(index=False):
        assert not rated.has_edge(source, target)
        numbers = list(map(int, re.findall(r"\d+", reason)))
        kinds.add(kind := re.search("shared|shares|has|already", reason)[0])
        if kind == "shared":
            shared = set(near[source]) & set(near[target])
            assert numbers[0] == len(shared)
            assert len(shared & set(numbers[1:])) == min(3, len(shared))
        elif kind == "shares":
            assert numbers[0] in near[source]
            assert numbers[1:] == [len(set(near[numbers[0]]) & set(near[target])), target]
        elif kind == "has":
            assert numbers == [target, near.degree(target)]
        else:
            assert likes.has_edge(target, source)
    assert len(kinds) == 3 + directed


def test_a_dislike_is_no_test_positive():
    split = hk.split_edges(hk.from_pandas(messages()), 0.1)
    liked = split.test_rows[split.test_rows["rating"] > 0]
    expected = len({frozenset(pair) for pair in liked.iloc[:, :2].to_numpy()})
    assert (
        hk.LinkPredictor().fit(split.train).evaluate(split)["n_pairs"] == expected < len(split.test)
    )


def test_types_limit_the_suggestions_and_names_are_used():
    g = G.with_nodes(pd.DataFrame({"type": np.where(G.ids % 3, "drug", "protein")}, G.ids))
    lists = (
        hk.LinkPredictor(source_type="drug", target_type="protein")
        .fit(g)
        .top_links(2, names=dict(enumerate("ABCD")))
    )
    assert (lists["source"] % 3).all()
    assert not (lists["target"] % 3).any()
    assert set(lists.loc[lists["target"] == 3, "name"]) == {"D"}


@pytest.mark.parametrize("text", ["a b", "a b / b c", "a b / b c / c a / c d / d e", "a b / c d"])
@pytest.mark.parametrize("metric", ["auc", "ndcg"])
def test_tiny_graphs_get_a_baseline(text, metric):
    model = hk.LinkPredictor(metric).fit(graph(text))
    assert model.method_ != "learned"
    assert len(model.top_links(10)) == 2 * len(hk.non_edges(graph(text)))


def test_exported_trees_predict_as_scikit_learn_does():
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(700, 5)).round(1).astype(np.float32)
    y = rows[:, 0] * rows[:, 1] + rng.normal(size=700)
    regressor = HistGradientBoostingRegressor().fit(rows, y)
    classifier = HistGradientBoostingClassifier().fit(rows, y > 0)
    assert exported(regressor).predict(rows) == pytest.approx(regressor.predict(rows))
    assert exported(classifier).predict(rows) == pytest.approx(classifier.decision_function(rows))
    forest = RandomForestRegressor(max_features="sqrt", random_state=3).fit(rows, y)
    assert fit_forest(rows, y, 3).predict(rows) == pytest.approx(forest.predict(rows))


def test_usair_reaches_the_published_auc(data):
    split = hk.split_edges(hk.read_graph(data / "link/usair/edges.csv"))
    assert hk.LinkPredictor("auc").fit(split.train).evaluate(split)["auc"] > 0.9662
