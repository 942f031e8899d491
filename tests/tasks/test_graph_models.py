import networkx as nx
import numpy as np
import pytest
from scipy import stats
from sklearn.model_selection import cross_val_score

import hopkit as hk
from hopkit.tasks.graphs import selection


def molecules(n, seed=0, atoms="CCNO"):
    """Random trees, and how many N-O bonds each has."""
    rng, graphs, bonds = np.random.default_rng(seed), [], []
    for at in range(n):
        g = nx.random_labeled_tree(int(rng.integers(6, 12)), seed=seed * n + at)
        nx.set_node_attributes(g, dict(enumerate(rng.choice([*atoms], len(g)).tolist())), "label")
        graphs.append(g)
        bonds.append(sum({g.nodes[x]["label"] for x in edge} == {*"NO"} for edge in g.edges))
    return graphs, np.array(bonds)


@pytest.fixture(scope="module")
def fitted():
    graphs, bonds = molecules(300)
    return hk.GraphClassifier().fit(graphs, np.where(bonds > 0, "toxic", "safe"))


def test_it_learns_a_bond_that_label_counts_cannot_show(fitted):
    graphs, bonds = molecules(500, 1)
    chances, right = fitted.predict_proba(graphs), np.where(bonds > 0, "toxic", "safe")
    accuracy = fitted.score(graphs, right)
    assert accuracy > 0.9
    assert chances.max(axis=1).mean() == pytest.approx(accuracy, abs=0.04)
    assert fitted.losses_["label counts"] > 1.5 * fitted.losses_.min()


def test_a_prediction_does_not_depend_on_the_other_graphs(fitted):
    graphs = [*molecules(6, 2)[0], nx.Graph()]
    alone = np.vstack([fitted.predict_proba([g]) for g in graphs])
    np.testing.assert_allclose(fitted.predict_proba(graphs), alone, 1e-9, equal_nan=False)
    assert fitted.predict([]).shape == (0,)


def test_labels_that_it_never_saw_are_refused_or_reported(fitted):
    with pytest.raises(hk.HopkitError, match=r"none of these graphs' node labels \(6, .*knows C"):
        fitted.predict(molecules(5, atoms="66678")[0])
    with pytest.raises(hk.HopkitError, match="they have none"):
        fitted.predict([nx.path_graph(3)])
    shares = fitted.unseen_share(molecules(300)[0][:1] + molecules(1, atoms="S")[0])
    assert shares.tolist() == [0, 1]


def test_substructures_name_the_cause(fitted):
    found = fitted.substructures()
    assert found["q_value"].le(0.05).all()
    bond = found.set_index("pattern").loc["depth 1: N(O)"]
    assert (bond["class"], bond["direction"], bond["with"]) == ("toxic", "more", 1)
    held, rest = bond["support"], 300 - bond["support"]
    table = [[held, 0], [round(rest * bond["without"]), round(rest * (1 - bond["without"]))]]
    assert bond["p_value"] == pytest.approx(2 * stats.fisher_exact(table, "greater").pvalue)


def test_shuffled_labels_score_near_chance_and_show_no_substructure():
    graphs, y = molecules(200)[0], np.random.default_rng(0).permutation(200) % 2
    scores = hk.GraphClassifier().evaluate(graphs, y, 4)
    assert list(scores) == ["model", "majority", "standard_error", "label_counts"]
    assert abs(scores.loc["accuracy", "model"] - 0.5) < 0.1
    model = hk.GraphClassifier().fit(graphs, y)
    assert model.substructures().empty
    assert model.predict_proba(molecules(50, 1)[0]).max(axis=1).mean() < 0.6


@pytest.mark.parametrize("is_large", [False, True])
def test_numbers_and_several_classes(is_large, monkeypatch):
    monkeypatch.setattr(selection, "MOST_FOR_GRAM", 10 if is_large else 6000)
    (graphs, bonds), (new, right) = molecules(300), molecules(100, 1)
    model = hk.GraphRegressor().fit(graphs, 100 + 7 * bonds)
    assert model.score(new, 100 + 7 * right) > 0.7
    assert model.substructures().loc[0, "direction"] == "higher"
    classifier = hk.GraphClassifier().fit(graphs, np.minimum(bonds, 2))
    assert classifier.score(new, np.minimum(right, 2)) > 0.7


@pytest.mark.parametrize("shape", [5, (5, 3)])
def test_numeric_attributes_are_used_and_then_required(shape):
    rng, graphs = np.random.default_rng(0), [nx.path_graph(5) for _ in range(80)]
    for at, g in enumerate(graphs):
        nx.set_node_attributes(g, dict(enumerate(rng.normal(3 * (at % 2), size=shape))), "charge")
    y = np.arange(80) % 2
    assert cross_val_score(hk.GraphClassifier(), hk.from_graphs(graphs), y, cv=2).min() > 0.9
    with pytest.raises(hk.HopkitError, match=r"attributes \['charge"):
        hk.GraphClassifier().fit(graphs, y).predict([nx.path_graph(5)])


def test_threads_change_no_bit():
    (graphs, bonds), results = molecules(60), []
    for n_jobs in (1, 3):
        with hk.config_context(n_jobs=n_jobs):
            results.append(hk.GraphClassifier().fit(graphs, bonds > 0).predict_proba(graphs))
    assert results[0].tobytes() == results[1].tobytes()


@pytest.mark.parametrize("y", [["a", "b"], ["a", "b", "c"], ["a", "a", "a", "b"]])
def test_a_handful_of_graphs_is_enough_to_run(y):
    graphs = [nx.Graph(), nx.path_graph(3), nx.complete_graph(4), nx.star_graph(6)][: len(y)]
    chances = hk.GraphClassifier().fit(graphs, y).predict_proba(graphs)
    np.testing.assert_allclose(chances.sum(axis=1), 1)
    assert hk.GraphClassifier().evaluate(graphs, y).notna().all(axis=None)


@pytest.mark.parametrize("y", [["a"] * 3, ["a", "b"], ["a", None, "b"], [["a", "b"], ["a"], []]])
def test_bad_labels_are_refused(y):
    with pytest.raises(hk.HopkitError):
        hk.GraphClassifier().fit(molecules(3)[0], y)
