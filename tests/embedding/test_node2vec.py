import platform

import networkx as nx
import numpy as np
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.model_selection import cross_val_score

import hopkit as hk
from tests.support import graph, python


def test_isolated_nodes_have_a_row_and_are_marked():
    model = hk.Node2Vec(n_components=4).fit(graph("a b / b c", isolated="z"))
    vectors = model.embedding_
    assert (list(vectors.index), vectors.shape) == (["a", "b", "c", "z"], (4, 4))
    assert (vectors.dtypes == np.float32).all()
    assert np.isfinite(vectors.to_numpy()).all()
    assert model.trained_.tolist() == vectors.any(axis=1).tolist() == [True, True, True, False]


def test_padding_after_a_dead_end_is_not_trained_on():
    g = graph("a b / b c / d b", directed=True, isolated="z")  # -1 would be taken for z
    model = hk.DeepWalk(8, length=5).fit(g)
    assert model.trained_.tolist() == [True, True, True, True, False]
    assert not hk.DeepWalk(8).fit(hk.from_networkx(nx.empty_graph(3))).trained_.any()


@pytest.mark.parametrize("options", [{}, {"n_tables": 1, "q": 0.5}, {"n_components": 5, "p": 3}])
@pytest.mark.parametrize("directed", [False, True])
def test_any_number_of_threads_gives_the_same_bytes(options, directed):
    g = hk.from_networkx(nx.gnm_random_graph(700, 2000, seed=0, directed=directed))
    results = set()
    for n_jobs in (1, 2, 5):
        with hk.config_context(n_jobs=n_jobs):
            model = hk.Node2Vec(length=30, **options).fit(g)
        results.add((model.embedding_.to_numpy().tobytes(), *model.loss_))
    assert len(results) == 1
    assert not model.embedding_.equals(clone(model).set_params(random_state=1).fit_transform(g))


def test_neither_the_hash_seed_nor_the_order_of_rows_matters(write):
    code = "import hopkit as hk; g = hk.read_graph({!r}, nodes=['z']); "
    code += "print(hk.Node2Vec(4).fit_transform(g).to_csv())"
    first = python(code.format(str(write("a b / b c"))), PYTHONHASHSEED="1")
    assert python(code.format(str(write("c b / b a"))), PYTHONHASHSEED="2") == first


@pytest.mark.parametrize(
    "network",
    [nx.path_graph(2), nx.complete_graph(4), nx.star_graph(3000), nx.path_graph(3000)],
    ids=["edge", "clique", "star", "path"],
)
@pytest.mark.parametrize("n_tables", [1, 2])
def test_training_is_stable(network, n_tables):
    model = hk.DeepWalk(32, epochs=3, n_tables=n_tables).fit(hk.from_networkx(network))
    untrained_loss = 6 * np.log(2)
    assert model.loss_[-1] < model.loss_[0]
    # One table cannot give a node a negative score with itself, so tiny graphs stay near the start.
    assert model.loss_[-1] < untrained_loss * (0.7 if n_tables == 2 else 1.05)
    assert np.linalg.norm(model.embedding_, axis=1).max() < 15


@pytest.mark.parametrize(
    ("objective", "n_tables"), [("hierarchical_softmax", 2), ("softmax", 1), ("softmax", 2)]
)
def test_the_other_objectives_find_communities_on_any_number_of_threads(objective, n_tables):
    g, results = hk.from_networkx(nx.planted_partition_graph(3, 31, 0.3, 0.01, seed=0)), []
    for n_jobs in (1, 3):
        with hk.config_context(n_jobs=n_jobs):
            results.append(
                hk.DeepWalk(16, objective=objective, n_tables=n_tables, n_walks=20).fit(g)
            )
    assert results[0].embedding_.equals(results[1].embedding_)
    assert results[0].loss_[0] < 0.95 * np.log(93)
    nearest = hk.nearest_nodes(results[0].embedding_, k=3)
    assert (nearest["node"] // 31 == nearest["neighbor"] // 31).mean() > 0.97
    assert not hk.DeepWalk(4, objective=objective).fit_transform(graph("a a")).isna().any(axis=None)


def test_what_an_objective_cannot_do_is_refused():
    with pytest.raises(hk.HopkitError, match="up to 5,000 nodes, not 5,001"):
        hk.DeepWalk(objective="softmax").fit(hk.from_networkx(nx.path_graph(5001)))
    with pytest.raises(hk.HopkitError, match="tree in place of context"):
        hk.DeepWalk(objective="hierarchical_softmax", vectors="context").fit(graph("a b"))


def test_a_warm_start_keeps_the_old_vectors_in_place_and_puts_new_ones_among_them():
    grown = hk.from_networkx(nx.planted_partition_graph(8, 50, 0.2, 0.003, seed=0))
    old = grown.subgraph(grown.ids[grown.ids % 5 > 0])
    model = hk.DeepWalk(32, warm_start=True).fit(old)
    before = model.embedding_
    after = model.set_params(n_walks=2, random_state=1).fit_transform(grown)
    assert cosine_similarity(before, after.loc[old.ids]).diagonal().mean() > 0.8
    assert LogisticRegression().fit(before, old.ids // 50).score(after, grown.ids // 50) > 0.97
    with pytest.raises(hk.HopkitError, match="32 dimensions, not 8"):
        hk.DeepWalk(8).fit(grown, init=before)


@pytest.mark.parametrize("has_labels", [False, True])
def test_the_search_for_p_and_q_returns_its_best(has_labels):
    g = hk.from_networkx(nx.planted_partition_graph(4, 40, 0.15, 0.02, seed=0))
    y = {node: node // 40 for node in range(0, 160, 2)} if has_labels else None
    model = hk.Node2Vec(16, length=20)
    best = hk.tune_node2vec(
        g, y, model=model, p=[1e-4, 1], q=[1, 2]
    )  # the first p stays on an edge
    assert (best.p, len(best.search_), best.search_["score"].is_monotonic_decreasing) == (
        1,
        4,
        True,
    )
    assert best.embedding_.equals(model.set_params(q=best.q).fit_transform(g))


def test_a_path_keeps_its_order():
    vectors = hk.DeepWalk(32).fit_transform(hk.from_networkx(nx.path_graph(2000)))
    nearest = (cosine_similarity(vectors) - 2 * np.eye(2000)).argmax(axis=1)
    assert np.abs(nearest - np.arange(2000)).max() <= 3


def test_weights_shape_the_vectors():
    network = nx.complete_graph(20)
    for a, b in network.edges:
        network.edges[a, b]["weight"] = 50 if a % 2 == b % 2 else 1
    similar = cosine_similarity(hk.DeepWalk(8).fit_transform(hk.from_networkx(network)))
    assert similar[0, 2::2].min() > similar[0, 1::2].max()


def test_the_mean_lies_between_the_tables_and_transform_looks_rows_up():
    g = graph("a b / b c")
    tables = {x: hk.DeepWalk(4, vectors=x).fit_transform(g) for x in ("centre", "context")}
    model = hk.DeepWalk(4).fit(g)
    assert np.allclose(model.transform(g), (tables["centre"] + tables["context"]) / 2)
    assert model.transform(["c", "a"]).equals(model.embedding_.loc[["c", "a"]])
    with pytest.raises(hk.HopkitError, match="'q'"):
        model.transform(["q"])


@pytest.mark.skipif(platform.machine() != "x86_64", reason="names an x86 processor")
def test_code_for_a_narrower_processor_learns_the_same(tmp_path):
    code = "import hopkit as hk, networkx as nx; g = hk.from_networkx(nx.karate_club_graph()); "
    code += "print(hk.DeepWalk(80).fit(g).loss_[0])"
    older = {"NUMBA_CPU_NAME": "x86-64", "NUMBA_CPU_FEATURES": "", "NUMBA_CACHE_DIR": str(tmp_path)}
    assert float(python(code, **older)) == pytest.approx(float(python(code)), rel=0.01)


@pytest.mark.parametrize(
    "options",
    [
        {"n_components": 0},
        {"window": 0},
        {"negatives": 0},
        {"epochs": 0},
        {"length": 1},
        {"p": -1},
        {"learning_rate": 0},
        {"learning_rate": 1e30},
        {"n_tables": 3},
        {"vectors": "both"},
        {"objective": "hinge"},
    ],
    ids=str,
)
def test_refusals(options):
    with pytest.raises(hk.HopkitError, match=next(iter(options))):
        hk.Node2Vec(**options).fit(graph("a b / b c"))


def test_a_table_that_cannot_fit_is_refused_at_once():
    with pytest.raises(hk.HopkitError, match="GB of memory"):
        hk.Node2Vec(10**11).fit(graph("a b"))


def test_quality_on_cora(data):
    g = hk.read_graph(data / "node/cora/edges.csv")
    y = hk.read_labels(data / "node/cora/labels.csv", g)
    vectors = hk.Node2Vec().fit_transform(g)
    assert cross_val_score(LogisticRegression(max_iter=500), vectors.loc[y.index], y).mean() > 0.8
