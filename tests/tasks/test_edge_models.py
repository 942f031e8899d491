import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import KFold, cross_val_score

import hopkit as hk

RNG = np.random.default_rng(0)
G = hk.from_networkx(nx.gnm_random_graph(100, 1500, seed=0))
PAIRS = G.edges
SAME_CAMP = PAIRS["source"] % 2 == PAIRS["target"] % 2


def test_signs_are_learned_from_the_other_pairs_signs():
    y = SAME_CAMP.map({True: "friend", False: "foe"})
    model = hk.EdgeClassifier(G).fit(PAIRS, y)
    new = hk.non_edges(G)[::20]
    truth = np.where(new["source"] % 2 == new["target"] % 2, "friend", "foe")
    assert model.score(new, truth) == (model.predict(new) == truth).mean() > 0.9
    assert np.array_equal(model.predict_proba(new), model.predict_proba(new.to_numpy()[:, ::-1]))
    assert (
        cross_val_score(
            model, PAIRS, y, cv=KFold(3, shuffle=True, random_state=0), error_score="raise"
        ).mean()
        > 0.9
    )


def test_several_labels_from_node_types_on_any_number_of_threads():
    g = G.with_nodes(pd.DataFrame({"type": np.array(["a", "b", "c"])[G.ids % 3]}, G.ids))
    y = [sorted({f"effect {end % 3}" for end in pair}) for pair in PAIRS.to_numpy()]
    tables = []
    for n_jobs in (1, 3):
        with hk.config_context(n_jobs=n_jobs):
            tables.append(hk.EdgeClassifier(g).evaluate(PAIRS, y, 3))
    assert tables[0].equals(tables[1])
    assert tables[0].loc["micro_f1", "model"] > 0.99
    assert hk.EdgeClassifier(g).fit(PAIRS, y).predict([(0, 1)]).tolist() == [
        ["effect 0", "effect 1"]
    ]


def test_the_types_of_other_edges_are_used():
    targets = pd.DataFrame({"source": range(0, 400, 2), "target": 400, "type": "binds"})
    others = pd.DataFrame({"source": range(1, 400, 2), "target": 400, "type": "blocks"})
    g = hk.from_pandas(pd.concat([targets, others]))
    pairs = RNG.permutation(400).reshape(-1, 2)  # each drug once, so that no label says anything
    assert hk.EdgeClassifier(g).evaluate(pairs, (pairs % 2).sum(axis=1)).iloc[0, 0] > 0.95


@pytest.mark.parametrize("column", ["type", "weight"])
def test_random_labels_score_near_chance_even_when_the_graph_holds_them(column):
    y = RNG.integers(1, 3, len(PAIRS))
    both_ways = pd.concat([PAIRS, PAIRS.set_axis(["target", "source"], axis=1)]).assign(
        **{column: np.tile(y, 2)}
    )
    g = hk.from_pandas(both_ways, directed=True)
    assert hk.EdgeClassifier(g).evaluate(both_ways, both_ways[column]).iloc[0, 0] < 0.56


def test_travel_times_add_up_along_paths():
    places = RNG.random((150, 2))
    pairs = np.array([pair for pair in RNG.integers(150, size=(2000, 2)) if pair[0] != pair[1]])
    minutes = 60 * np.linalg.norm(places[pairs[:, 0]] - places[pairs[:, 1]], axis=1)
    g = hk.from_pandas(pd.DataFrame(pairs))
    scores = hk.EdgeRegressor(g).evaluate(pairs, minutes)
    assert scores.loc["r2", "model"] > 0.8
    assert scores.loc["rmse", "mean"] == pytest.approx(minutes.std())
    located = g.with_nodes(pd.DataFrame(places, columns=["x", "y"]))
    assert (
        hk.EdgeRegressor(located).fit(pairs[:300], minutes[:300]).score(pairs[300:], minutes[300:])
        > 0.95
    )


@pytest.mark.parametrize(
    ("model", "pairs", "y", "message"),
    [
        (hk.EdgeClassifier, [(0, 1), (0, 2)], ["x", "x"], "two classes"),
        (hk.EdgeClassifier, [(0, 1), (0, 777)], ["x", "y"], "no node 777"),
        (hk.EdgeClassifier, [0, 1], ["x", "y"], "two columns"),
        (hk.EdgeRegressor, [(0, 1), (0, 2)], [1, "fast"], "finite number"),
    ],
)
def test_refusals(model, pairs, y, message):
    with pytest.raises(hk.HopkitError, match=message):
        model(G).fit(pairs, y)
