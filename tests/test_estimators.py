"""One contract for every estimator."""

import pickle
from functools import partial
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from sklearn.base import BaseEstimator, clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC

import hopkit as hk

IDS = np.array([f"n{at:02}" for at in range(60)], object)
Y, RNG = np.arange(60) // 30, np.random.default_rng(0)
G = hk.from_scipy(hk.stochastic_block_model([30, 30], [0.5, 0.02]).to_scipy(), ids=IDS)
G = G.with_nodes(pd.DataFrame({"hint": Y + RNG.normal(size=60)}, IDS))
PAIRS = G.edges.to_numpy()
INSIDE = (PAIRS[:, 0] < "n30") * 1
LIKES = G.edges.set_axis(["user", "item"], axis=1)
GRAPHS = hk.from_graphs(
    [(nx.path_graph, nx.complete_graph)[at % 2](4 + at % 3) for at in range(24)]
)
KINDS, FOLDS = np.arange(24) % 2, KFold(2, shuffle=True, random_state=0)


class Case(NamedTuple):
    model: Any
    X: Any
    y: Any
    option: str
    values: list

    def output(self, model):
        if hasattr(model, "top_links"):
            return model.top_links(2)["score"]
        return (getattr(model, "predict", None) or model.transform)(self.X)

    def scorable(self):
        """A model that can be scored, its samples and labels, and the prefix of our options."""
        if hasattr(self.model, "score"):
            return Pipeline([("ours", self.model)]), self.X, self.y, "ours"
        if self.X is G:
            return hk.NodeClassifier(G, self.model), IDS, Y, "features"
        steps = [("ours", self.model), ("svm", SVC(kernel="precomputed"))]
        return Pipeline(steps), self.X, self.y, "ours"


def case(name):
    kind, seeds = getattr(hk, name), ("random_state", [0, 1])
    if name.endswith("Kernel"):
        return Case(kind(), GRAPHS, KINDS, "normalize", [False, True])
    if name.startswith("Graph"):
        return Case(kind(), GRAPHS, KINDS, *seeds)
    if name.startswith("Edge"):
        return Case(kind(G), PAIRS, INSIDE, *seeds)
    if name in ("NodeClassifier", "NodeRegressor"):
        return Case(kind(G, "labels"), IDS, Y, "features", ["labels", "communities"])
    if name in ("LinkPredictor", "Recommender"):
        return Case(kind(), G.edges if name == "LinkPredictor" else LIKES, None, "k", [5, 10])
    return Case(kind(n_components=8), G, Y, "n_components", [4, 8])


NAMES = [
    name
    for name in hk.__all__
    if isinstance(kind := getattr(hk, name), type) and issubclass(kind, BaseEstimator)
]


@pytest.mark.parametrize("name", NAMES)
def test_cloning_parameters_pickling_and_saving(name, tmp_path):
    own = case(name)
    model, before = own.model, own.model.get_params()
    assert clone(model).get_params() == before
    assert clone(model).set_params(**{own.option: own.values[1]}).get_params() == before | {
        own.option: own.values[1]
    }
    with pytest.raises(NotFittedError):
        own.output(model)
    assert model.fit(own.X, own.y) is model
    assert model.get_params() == before
    assert repr(model).startswith(f"{clone(model)!r}\n  ")
    assert "<table>" in model._repr_mimebundle_()["text/html"]
    assert not [x for x in vars(clone(model)) if x.endswith("_")]
    model.save(tmp_path / "m.hopkit")
    twins = pickle.loads(pickle.dumps(model)), hk.load(tmp_path / "m.hopkit")
    assert np.array_equal(own.output(clone(model).fit(own.X, own.y)), own.output(model))
    for twin in twins:  # a kernel's own graphs take a quicker path, which may round otherwise
        is_equal = partial(np.allclose, rtol=1e-12, atol=0) if "Kernel" in name else np.array_equal
        assert is_equal(own.output(twin), own.output(model))


@pytest.mark.parametrize("name", NAMES)
def test_a_search_in_several_processes_scores_as_a_plain_loop(name):
    own = case(name)
    model, X, y, prefix = own.scorable()
    option = f"{prefix}__{own.option}"
    search = GridSearchCV(model, {option: own.values}, cv=FOLDS, n_jobs=2, error_score="raise")
    found = search.fit(X, y).cv_results_["mean_test_score"]
    with parallel_config("threading"):
        model = clone(model).set_params(**{option: own.values[0]})
        scores = cross_val_score(model, X, y, cv=FOLDS, n_jobs=2, error_score="raise")
    assert found[0] == pytest.approx(scores.mean())
    assert scores.mean() > (0.05 if y is None else 0.4)


@pytest.mark.parametrize("name", [name for name in NAMES if case(name).X is G])
def test_an_embedding_opens_a_pipeline(name):
    model = Pipeline([("ours", case(name).model), ("last", LogisticRegression(C=100))])
    assert model.fit(G, Y).score(G, Y) > 0.9
