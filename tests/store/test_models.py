import struct

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression

import hopkit as hk
from hopkit.store.models import Saveable
from tests.tasks.test_graph_models import molecules

GRAPHS, BONDS = molecules(40)
NEW = molecules(5, 1)[0]
NETWORK = nx.relabel_nodes(nx.powerlaw_cluster_graph(400, 5, 0.7, seed=0), "n{}".format)
G = hk.from_networkx(NETWORK)
PAIRS, SIZES = G.edges, np.arange(G.n_edges) % 7
TIMED = hk.from_pandas(PAIRS.assign(time=pd.date_range("2020", periods=G.n_edges, freq="h")))
RATINGS = hk.from_pandas(PAIRS.assign(rating=SIZES), bipartite=True)
WORDS = sparse.random_array((400, 60), density=0.1, format="csr", random_state=0)
TABLE = pd.DataFrame({"age": np.arange(400.0), "town": [*"ab"] * 200}, G.ids)


def lists(model):
    return model.top_links(3)


def on_graphs(model):
    return model.predict(NEW), model.unseen_share(NEW), model.substructures(fdr=1)


# How to fit each kind of model, and what to ask of it.
MODELS = {
    "DeepWalk": (lambda x: x(8).fit(G), lambda x: x.transform(["n3", "n1"])),
    "Node2Vec": (lambda x: x(8, q=2).fit(RATINGS), lambda x: x.embedding_),
    "NodeClassifier": (
        lambda x: x(G, [hk.Node2Vec(8), "degree"]).fit(G.ids[:40], [["a"], ["a", "b"]] * 20),
        lambda x: (x.predict(G.ids), x.predict_proba(G.ids), x.classes_),
    ),
    "NodeRegressor": (
        lambda x: x(G, attributes=WORDS).fit(G.ids[:40], np.arange(80).reshape(40, 2)),
        lambda x: (x.predict(G.ids), x.has_evidence(G.ids), x.scores_),
    ),
    "SGC": (lambda x: x().fit(G, attributes=TABLE), lambda x: x.transform(G, TABLE)),
    "SIGN": (lambda x: x(n_components=4).fit(G, attributes=WORDS), lambda x: x.transform(G, WORDS)),
    **dict.fromkeys(
        ["ProNE", "NetMF", "FastRP", "SpectralEmbedding"],
        (lambda x: x(4).fit(G), lambda x: x.transform(G)),
    ),
    "LinkPredictor": (lambda x: x().fit(TIMED), lambda x: (lists(x), x.validation_.table)),
    "LinkPredictor auc": (lambda x: x("auc").fit(G), lambda x: x.score_pairs(PAIRS)),
    "Recommender": (lambda x: x().fit(RATINGS), lists),
    "Recommender learned": (lambda x: x("learned").fit(RATINGS), lists),
    "EdgeClassifier": (lambda x: x(G).fit(PAIRS, SIZES > 2), lambda x: x.predict_proba(PAIRS)),
    "EdgeRegressor": (lambda x: x(G).fit(PAIRS, SIZES), lambda x: x.predict(PAIRS)),
    "GraphClassifier": (lambda x: x().fit(GRAPHS, np.where(BONDS, "a", "b")), on_graphs),
    "GraphRegressor": (lambda x: x().fit(GRAPHS, BONDS), on_graphs),
}
for kernel in ("Label", "Degree", "WeisfeilerLehman", "ShortestPath", "Graphlet", "RandomWalk"):
    MODELS[f"{kernel}Kernel"] = (
        lambda x: x(normalize=True).fit(GRAPHS),
        lambda x: (x.transform(NEW), x.get_feature_names_out()),
    )


def assert_same(first, second):
    if isinstance(first, tuple):
        list(map(assert_same, first, second))
    elif isinstance(first, pd.DataFrame):
        pd.testing.assert_frame_equal(first, second, check_exact=True)
    else:
        assert (first.dtype, first.tolist()) == (second.dtype, second.tolist())


def test_every_public_estimator_is_covered():
    estimators = {name for name in hk.__all__ if hasattr(getattr(hk, name), "fit")}
    assert estimators == {name.split()[0] for name in MODELS}
    assert all(issubclass(getattr(hk, name), Saveable) for name in estimators)


@pytest.mark.parametrize("name", MODELS)
def test_a_saved_model_answers_as_it_did(name, tmp_path):
    (fit, ask), path = MODELS[name], tmp_path / "m.hopkit"
    model = fit(getattr(hk, name.split()[0]))
    answer = ask(model)
    model.save(path)
    hk.load(path).save(path)
    loaded = hk.load(path)
    assert (type(loaded), repr(loaded)) == (type(model), repr(model))
    assert_same(ask(loaded), answer)


@pytest.fixture
def saved(tmp_path):
    hk.LabelKernel().fit(GRAPHS).save(path := tmp_path / "m.hopkit")
    return path


def test_a_cut_or_newer_file_is_named(saved):
    content = saved.read_bytes()
    for size in range(8, len(content) - 64, 211):
        saved.write_bytes(content[:size])
        with pytest.raises(hk.HopkitError, match=r"m\.hopkit is damaged or cut short"):
            hk.load(saved)
    saved.write_bytes(content[:8] + struct.pack("<I", 99) + content[12:])
    with pytest.raises(hk.HopkitError, match=r"m\.hopkit has format version 99 .* upgrade"):
        hk.load(saved)


def test_a_model_is_not_a_graph(saved):
    with pytest.raises(hk.HopkitError, match="holds a model, not a graph"):
        hk.read_graph(saved)
    G.save(saved)
    with pytest.raises(hk.HopkitError, match="holds a graph, not a model"):
        hk.load(saved)


def test_what_cannot_be_saved_leaves_the_earlier_file(saved):
    with pytest.raises(hk.HopkitError, match="not fitted"):
        hk.GraphClassifier().save(saved)
    model = hk.LinkPredictor("auc", estimator=LogisticRegression(max_iter=3000))
    with pytest.raises(hk.HopkitError, match=r"LogisticRegression.*pickle"):
        model.fit(hk.from_networkx(nx.karate_club_graph())).save(saved)
    assert isinstance(hk.load(saved), hk.LabelKernel)
