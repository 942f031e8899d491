"""The quality of the default node predictor, and of embeddings at their papers' settings."""

from functools import partial

import numpy as np
import pandas as pd

import hopkit as hk
from benchmarks import datasets
from benchmarks.embedding import f1
from benchmarks.harness import Row
from hopkit.tasks.metrics import macro_f1, micro_f1, top_labels

FEW_LABELS = {
    "LastFM Asia": ("lastfm-asia/edges.csv", "lastfm-asia/target.csv"),
    "USA airports": ("airports-usa/usa-airports.edgelist", "airports-usa/labels-usa-airports.txt"),
}
N_SPLITS = 20


def splits(n, share, n_splits):
    orders = (np.random.default_rng(seed).permutation(n) for seed in range(n_splits))
    return [np.split(order, [int(share * n)]) for order in orders]


def half_labelled(name):
    g, truth = datasets.graph(name), datasets.labels(name)

    def scores(train, test):
        model = hk.NodeClassifier(g).fit(g.ids[train], truth[train])
        chosen = top_labels(model.predict_proba(g.ids[test]), truth[test].sum(axis=1))
        return micro_f1(truth[test], chosen), macro_f1(truth[test], chosen)

    return lambda: "micro / macro-F1 {:.3f} / {:.3f}".format(
        *np.mean([scores(*split) for split in splits(g.n_nodes, 0.5, 5)], axis=0)
    )


def planetoid(name):
    folder = datasets.DATA / "node" / name.lower()

    def accuracy(seed):
        g = hk.read_graph(next(folder.glob("edges.csv*")))
        y, parts = hk.read_labels(folder / "labels.csv", g), pd.read_csv(folder / "split.csv")
        train, test = (parts["node"][parts["split"] == part] for part in ("train", "test"))
        words = next((hk.read_attributes(path, g) for path in folder.glob("features.*")), None)
        model = hk.NodeClassifier(g, random_state=seed, attributes=words).fit(train, y[train])
        return 100 * model.score(test, y[test])

    return lambda: "accuracy {:.1f}, from {:.1f} to {:.1f}".format(
        *pd.Series(map(accuracy, range(5))).agg(["mean", "min", "max"])
    )


def calibration_error(confidence, is_right):
    """The mean gap between confidence and accuracy, over ten bins of equal width."""
    bins = np.minimum(confidence * 10, 9).astype(int)
    return np.abs(np.bincount(bins, confidence - is_right)).sum() / len(bins)


def a_fifth(name, n_splits=1):
    def scores(g, y, train, test):
        chances = (model := hk.NodeClassifier(g).fit(y.index[train], y.iloc[train])).predict_proba(
            y.index[test]
        )
        is_right = model.classes_[chances.argmax(axis=1)] == y.iloc[test]
        return is_right.mean(), calibration_error(chances.max(axis=1), is_right)

    def job():
        edges, labels = (datasets.DATA / "node" / file for file in FEW_LABELS[name])
        y = hk.read_labels(labels, g := hk.read_graph(edges))
        return np.mean([scores(g, y, *x) for x in splits(len(y), 0.2, n_splits)], axis=0)

    return job


def over_splits(_, name):
    return "accuracy {:.3f}, calibration error {:.3f}".format(*a_fifth(name, N_SPLITS)())


def as_published(model, name, _):
    g = datasets.graph(name)
    return lambda: model.fit_transform(g).to_numpy()


def beside(vectors, name, published):
    return f"{f1(vectors, name)}; published {published}"


def said(text, _):
    return text


def rows():
    papers = [
        (
            hk.DeepWalk(n_walks=80, length=40, objective="hierarchical_softmax"),
            "BlogCatalog",
            "0.410 / 0.273",
        ),
        (hk.DeepWalk(), "BlogCatalog", "macro 0.211"),
        (hk.DeepWalk(), "PPI", "macro 0.177"),
        (hk.Node2Vec(p=0.25, q=0.25), "BlogCatalog", "macro 0.258"),
        (hk.Node2Vec(p=4, q=1), "PPI", "macro 0.179"),
    ]
    return [
        *(
            Row(
                f"{x[0]}: {x[1]}".replace("\n", ""),
                {"hopkit": partial(as_published, x[0])},
                x[1:],
                beside,
            )
            for x in papers
        ),
        *(
            Row(f"Half labelled, 5 splits: {x}", {"hopkit": half_labelled}, (x,), said)
            for x in ("BlogCatalog", "PPI", "Wikipedia")
        ),
        *(
            Row(f"Planetoid, 5 seeds: {x}", {"hopkit": planetoid}, (x,), said)
            for x in ("Cora", "Citeseer", "PubMed")
        ),
        *(
            Row(f"A fifth labelled: {x}", {"hopkit": a_fifth}, (x,), over_splits)
            for x in FEW_LABELS
        ),
    ]
