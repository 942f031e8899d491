import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import Ridge
from sklearn.metrics import f1_score
from sklearn.model_selection import GridSearchCV, LeaveOneOut, cross_val_predict, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

import hopkit as hk
from hopkit.tasks.labels import decide
from hopkit.tasks.metrics import macro_f1, micro_f1, top_labels
from hopkit.tasks.nodes.ridge import leave_one_out_errors

BLOCKS = nx.relabel_nodes(nx.planted_partition_graph(3, 60, 0.2, 0.01, seed=0), "n{:03}".format)
G = hk.from_networkx(BLOCKS)
Y = pd.Series(np.repeat(["x", "y", "z"], 60), G.ids)
KNOWN, UNKNOWN = Y[::3], Y.drop(Y.index[::3])


def test_communities_are_learned_from_the_embedding():
    model = hk.NodeClassifier(G).fit(KNOWN.index, KNOWN)
    chances, predicted = model.predict_proba(UNKNOWN.index), model.predict(UNKNOWN.index)
    assert "structural" not in model.features_
    assert model.score(UNKNOWN.index, UNKNOWN) == (predicted == UNKNOWN).mean() > 0.95
    assert np.allclose(chances.sum(axis=1), 1)
    assert (model.classes_[chances.argmax(axis=1)] == predicted).all()
    assert (pickle.loads(pickle.dumps(model)).predict(UNKNOWN.index) == predicted).all()


def test_roles_are_learned_from_the_measures():
    g = hk.from_networkx(nx.disjoint_union_all([nx.star_graph(3)] * 60))
    is_hub = hk.degree(g) > 1
    model = hk.NodeClassifier(g).fit(g.ids[:80], is_hub[:80])
    assert "structural" in model.features_
    assert model.score(g.ids[80:], is_hub[80:]) == 1


@pytest.mark.parametrize(
    "features",
    [
        "both",
        "labels",
        "communities",
        hk.ProNE(8),
        ["degree", hk.Node2Vec(16, q=0.5)],
        pd.DataFrame({"place": np.arange(180) * 1e6, "constant": 1}, G.ids)[::-1],
    ],
    ids=["both", "labels", "communities", "ProNE", "list", "table"],
)
def test_features_can_be_given(features):
    model = hk.NodeClassifier(G, features).fit(KNOWN.index, KNOWN)
    assert model.score(UNKNOWN.index, UNKNOWN) > 0.9


def test_it_works_in_scikit_learn():
    model = hk.NodeClassifier(G)
    assert clone(model).graph is G
    assert cross_val_score(model, KNOWN.index, KNOWN, error_score="raise").mean() > 0.95
    search = GridSearchCV(model, {"features": ["structural", "embedding"]}, scoring="f1_macro")
    assert search.fit(KNOWN.index, KNOWN).best_params_ == {"features": "embedding"}


def test_a_labelled_node_without_edges_can_be_held_out():
    y = pd.concat([KNOWN, pd.Series({"newcomer": "x"}, pd.Index(["newcomer"], dtype=object))])
    ids = y.index.astype(object)
    assert cross_val_score(hk.NodeClassifier(G), ids, y.to_numpy(), error_score="raise").min() > 0.8


def test_labels_as_a_mapping_or_as_nested_lists():
    model = hk.NodeClassifier(G).fit(KNOWN.index, KNOWN[::-1].to_dict())
    assert model.predict(["n001", "n179"]).tolist() == ["x", "z"]
    model.fit(KNOWN.index, (pd.get_dummies(KNOWN) * 1).to_numpy().tolist())
    assert model.predict(["n179"]).tolist() == [[0, 0, 1]]


def test_several_labels_in_each_form():
    lists = Y.map({"x": ["a"], "y": ["a", "b"], "z": ["c"]})
    long, matrix = lists[::3].explode(), lists.str.join("|").str.get_dummies()
    models = [hk.NodeClassifier(G).fit(y.index, y) for y in (lists[::3], long, matrix[::3])]
    for model in models:
        assert np.array_equal(model.predict_proba(G.ids), models[0].predict_proba(G.ids))
    assert models[0].predict(["n001", "n061", "n121"]).tolist() == [["a"], ["a", "b"], ["c"]]
    assert models[2].predict(["n061"]).tolist() == [[1, 1, 0]]
    assert models[1].score(lists.index, lists) > 0.95
    assert models[2].evaluate(matrix.index, matrix).loc["micro_f1_given_count", "model"] > 0.95


def test_scores_stand_beside_the_majority():
    y = Y[20:]
    scores = hk.NodeClassifier(G).evaluate(y.index, y)
    assert scores.loc["accuracy", "model"] > 0.95
    assert scores.loc["accuracy", "majority"] == 60 / 160


def test_shuffled_labels_score_near_chance():
    y = pd.Series(np.random.default_rng(0).permutation(Y), Y.index)
    assert hk.NodeClassifier(G).evaluate(y.index, y).loc["accuracy", "model"] < 0.45
    noise = pd.DataFrame(np.random.default_rng(1).normal(size=(180, 30)), G.ids)
    model = hk.NodeClassifier(G, attributes=noise).fit(y.index[::2], y[::2])
    assert model.scores_["score"].max() < 0.5
    assert model.predict_proba(y.index[1::2]).max(axis=1).mean() < 0.5


def test_threads_and_the_order_of_labels_change_nothing():
    results = set()
    for n_jobs, y in ((1, KNOWN), (3, KNOWN[::-1])):
        with hk.config_context(n_jobs=n_jobs):
            model = hk.NodeClassifier(hk.from_networkx(BLOCKS)).fit(y.index, y)
            scores = model.evaluate(y.index, y).to_numpy()
        results.add(model.predict_proba(G.ids).tobytes() + scores.tobytes())
    assert len(results) == 1


def test_rare_classes_and_nodes_without_edges_are_trained_on():
    y = pd.concat([KNOWN, pd.Series({"newcomer": "rare"})])
    model = hk.NodeClassifier(G).fit(y.index, y)
    assert (model.classes_.tolist(), model.graph_.n_nodes) == (["rare", "x", "y", "z"], 181)
    assert model.has_evidence(["newcomer", "n001"]).tolist() == [False, True]
    assert model.predict_proba(["newcomer"])[0].tolist() == [1 / 61, *[20 / 61] * 3]
    assert model.evaluate(y.index, y).loc["accuracy", "model"] <= 60 / 61
    assert model.evaluate(["n000", "n100"], ["x", "y"]).loc["accuracy", "model"] == 0


@pytest.mark.parametrize(
    ("ids", "y", "features", "message"),
    [
        (["n000", "n001"], ["x"], "auto", "a label for each of the 2"),
        (["n000", "n001"], ["x", None], "auto", "missing"),
        (["n000", "n001"], ["x", "x"], "auto", "two classes"),
        (["n000", "p", "q"], ["x", "y", "x"], "auto", "2 of 3 ids match no node"),
        (["n000", "n001"], ["x", "y"], "magic", "unknown .* 'magic'"),
        (["n000", "n001"], ["x", "y"], pd.DataFrame({"a": {"n000": 1}}), "no row for node 'n001'"),
    ],
)
def test_refusals(ids, y, features, message):
    with pytest.raises(hk.HopkitError, match=message):
        hk.NodeClassifier(G, features).fit(ids, y)


def test_predicting_an_unknown_id_names_it():
    with pytest.raises(hk.HopkitError, match="'q'"):
        hk.NodeClassifier(G).fit(KNOWN.index, KNOWN).predict(["n000", "q"])


def test_the_two_rules_for_several_labels():
    truth = np.array([[1, 0, 0], [1, 1, 0], [0, 0, 1]], bool)
    chances = np.array([[0.4, 0.3, 0.1], [0.9, 0.2, 0.1], [0.6, 0.1, 0.7]])
    assert micro_f1(truth, chances > 0.5) == pytest.approx(0.571429)
    assert micro_f1(truth, top_labels(chances, truth.sum(axis=1))) == 1
    assert decide(chances, multilabel=True).tolist() == [[1, 0, 0], [1, 0, 0], [1, 0, 1]]


def test_f1_agrees_with_scikit_learn():
    truth, chosen = np.random.default_rng(0).random((2, 40, 5)) < 0.3
    assert micro_f1(truth, chosen) == pytest.approx(f1_score(truth, chosen, average="micro"))
    assert macro_f1(truth, chosen) == pytest.approx(f1_score(truth, chosen, average="macro"))


@pytest.mark.parametrize("width", [5, 20])
def test_leave_one_out_errors_equal_refitting(width):
    rng = np.random.default_rng(0)
    rows, truth = rng.normal(size=(12, width)), rng.random((12, 3)) < 0.4
    for penalty, errors in leave_one_out_errors(rows, truth - truth.mean(axis=0), (0.1, 9)).items():
        refitted = cross_val_predict(Ridge(penalty), rows, truth * 1.0, cv=LeaveOneOut())
        assert errors == pytest.approx(truth - refitted)


def test_lastfm_with_a_fifth_of_the_labels(data):
    g = hk.read_graph(data / "node/lastfm-asia/edges.csv")
    y = hk.read_labels(data / "node/lastfm-asia/target.csv", g)
    known, unknown = y[::5], y.drop(y.index[::5])
    assert hk.NodeClassifier(g).fit(known.index, known).score(unknown.index, unknown) > 0.84


def test_cora_with_its_words(data):
    g = hk.read_graph(data / "node/cora/edges.csv")
    y = hk.read_labels(data / "node/cora/labels.csv", g)
    words = hk.read_attributes(data / "node/cora/features.mtx.gz", g)
    assert (
        hk.NodeClassifier(g, attributes=words)
        .fit(y.index[:140], y[:140])
        .score(y.index[140:], y[140:])
        > 0.81
    )


RANDOM = hk.from_networkx(nx.gnm_random_graph(600, 1500, seed=0))
TRAIN, TEST = RANDOM.ids[:300], RANDOM.ids[300:]


def attribute_cases():
    rng = np.random.default_rng(0)
    a, b, town = rng.normal(size=600), rng.normal(size=600), rng.choice([*"pqrs"], 600)
    topics = rng.integers(3, size=600)
    words = sparse.csr_array(
        rng.random((600, 300)) < 0.02 + 0.1 * (np.arange(300) % 3 == topics[:, None])
    )
    gappy = pd.DataFrame(
        {
            "a": np.where(rng.random(600) < 0.05, np.nan, 1e9 + a),
            "name": RANDOM.ids.map("n{}".format),
        }
    )
    typed = pd.DataFrame({"a": np.where(np.arange(600) % 50, a.astype(str), "?")})
    return {
        "number with gaps": (gappy[::-1], a > 0),
        "numbers as text": (typed, a > 0),
        "category": (pd.DataFrame({"town": town, "a": a}), np.isin(town, ["p", "r"])),
        "interaction": (np.column_stack([a, b]), a * b > 0),
        "date": (pd.Series(pd.Timestamp("2020") + pd.to_timedelta(a, "D")), a > 0),
        "sparse": (words, topics),
        "neighbours'": (a[:, None], RANDOM.to_scipy() @ a > 0),
    }


@pytest.mark.parametrize("case", attribute_cases())
def test_attributes_of_each_kind_are_learned_from(case):
    attributes, y = attribute_cases()[case]
    model = hk.NodeClassifier(RANDOM, attributes=attributes).fit(TRAIN, y[:300])
    accuracy = model.score(TEST, y[300:])
    assert accuracy > 0.87
    assert "attribute" in model.features_
    assert model.predict_proba(TEST).max(axis=1).mean() == pytest.approx(accuracy, abs=0.07)


def test_columns_that_give_the_labels_away_are_left_out():
    y = pd.Series(np.random.default_rng(0).integers(2, size=600), name="club")
    table = pd.DataFrame(
        {"club": 1 - y, "copy": y, "verdict": y[:300] * 7, "age": np.arange(600) % 9}
    )
    model = hk.NodeClassifier(RANDOM, attributes=table)
    assert model.fit(TRAIN, y[:300]).ignored_attributes_ == ["club", "copy", "verdict"]
    assert model.evaluate(TRAIN, y[:300], 2).loc["accuracy", "model"] < 0.6


def test_rows_that_match_no_node():
    table = pd.DataFrame({"a": np.arange(610) % 2 * 5})
    model = hk.NodeClassifier(RANDOM, attributes=table).fit(
        TRAIN, np.where(TRAIN % 2, "odd", "even")
    )
    assert model.predict([608, 609]).tolist() == ["even", "odd"]
    for wrong, message in (
        (table.set_axis(table.index + 500), "match no node"),
        (table.to_numpy(), "610 rows"),
    ):
        with pytest.raises(hk.HopkitError, match=message):
            hk.NodeClassifier(RANDOM, attributes=wrong).fit(TRAIN, TRAIN % 2)


def test_a_component_without_labels_has_no_evidence():
    g = hk.from_networkx(nx.union(BLOCKS, nx.path_graph("uvw")))
    model = hk.NodeClassifier(g).fit(KNOWN.index, KNOWN)
    assert model.has_evidence(["u", "n001"]).tolist() == [False, True]
    assert model.predict_proba(["u"])[0] == pytest.approx(1 / 3)


def test_label_free_features_are_computed_once(monkeypatch):
    fits, fit = [], hk.ProNE.fit
    monkeypatch.setattr(hk.ProNE, "fit", lambda *arguments: fits.append(1) or fit(*arguments))
    y = pd.concat([KNOWN, pd.Series({"new": "x", "newer": "y"})])
    cross_val_score(
        hk.NodeClassifier(hk.from_networkx(BLOCKS)), y.index.astype(object), y.to_numpy()
    )
    assert len(fits) == 1


@pytest.mark.parametrize("estimator", [SVC(), KNeighborsClassifier(), DummyClassifier()], ids=repr)
@pytest.mark.parametrize("y", [KNOWN, pd.get_dummies(KNOWN)], ids=["single", "several"])
def test_any_estimator_can_be_the_final_model(estimator, y):
    model = hk.NodeClassifier(G, estimator=estimator).fit(y.index, y)
    accuracy = (model.classes_[model.predict_proba(UNKNOWN.index).argmax(axis=1)] == UNKNOWN).mean()
    assert accuracy < 0.4 if isinstance(estimator, DummyClassifier) else accuracy > 0.95


@pytest.mark.parametrize("estimator", [None, Ridge(0.1)], ids=repr)
def test_coordinates_are_recovered_from_the_links(estimator):
    network = nx.random_geometric_graph(500, 0.1, seed=0)
    g = hk.from_networkx(network)
    places = pd.DataFrame(dict(network.nodes(data="pos")), ["x", "y"]).T * [1000, 1] + 50
    model = hk.NodeRegressor(g, estimator=estimator).fit(g.ids[:100], places[:100])
    assert model.score(g.ids[100:], places[100:]) > 0.95
    assert (model.targets_, model.predict([7]).shape) == (["x", "y"], (1, 2))
    assert model.evaluate(g.ids[:100], places[:100], 3).loc["r2", "model"] > 0.9
    assert model.fit(g.ids[:100], places["x"].to_dict()).predict([7]).shape == (1,)


def test_numbers_that_are_noise_constant_or_few():
    noise = np.random.default_rng(0).normal(size=600)
    assert abs(hk.NodeRegressor(RANDOM).fit(TRAIN, noise[:300]).score(TEST, noise[300:])) < 0.05
    assert hk.NodeRegressor(G).fit(KNOWN.index, [2.5] * 60).predict(G.ids) == pytest.approx(2.5)
    low, high = hk.NodeRegressor(G).fit(["n000", "n100"], [1, 9]).predict(["n001", "n101"])
    assert 0 < low < 5 < high < 10
    with pytest.raises(hk.HopkitError, match="finite number"):
        hk.NodeRegressor(G).fit(["n000", "n100"], [1, None])
