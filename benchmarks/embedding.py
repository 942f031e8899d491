"""Graph to vectors, walks included, against gensim's training alone on a ready corpus file."""

import tempfile
from functools import partial

import numpy as np
import pandas as pd

import hopkit as hk
from benchmarks import datasets
from benchmarks.harness import Row, threads


def ours(name, objective="negative_sampling"):
    g = datasets.graph(name)
    hk.Node2Vec(n_walks=1, length=2).fit(g.subgraph(g.ids[:9]))
    return lambda: hk.Node2Vec(objective=objective).fit_transform(g).to_numpy()


def gensim(name, hs=0):
    from gensim.models import Word2Vec

    g, corpus = datasets.graph(name), tempfile.NamedTemporaryFile()  # noqa: SIM115
    walks = np.random.default_rng(0).permutation(hk.random_walks(g))
    pd.DataFrame(walks).to_csv(corpus.name, sep=" ", header=False, index=False)
    model = Word2Vec(
        vector_size=128,
        window=10,
        hs=hs,
        negative=5 * (not hs),
        sg=1,
        min_count=0,
        workers=threads(),
    )
    model.build_vocab(corpus_file=corpus.name)
    initial = model.wv.vectors.copy()

    def train():
        model.wv.vectors[:], (model.syn1 if hs else model.syn1neg)[:] = initial, 0
        model.train(corpus_file=corpus.name, total_words=model.corpus_total_words, epochs=1)
        return model.wv[[str(node) for node in range(g.n_nodes)]]

    return train


def f1(vectors, name):
    """The papers' protocol: half labelled, one-vs-rest logistic regression, label counts known."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import f1_score

    truth = datasets.labels(name)
    vectors, truth = vectors[truth.any(axis=1)], truth[truth.any(axis=1)]
    scores = []
    for seed in range(5):
        train, test = np.array_split(np.random.default_rng(seed).permutation(len(truth)), 2)
        known, margins = vectors[train], np.full(truth[test].shape, -np.inf)
        for label in np.flatnonzero(truth[train].any(axis=0)):
            model = LogisticRegression(solver="newton-cholesky").fit(known, truth[train, label])
            margins[:, label] = model.decision_function(vectors[test])
        chosen = (-margins).argsort(axis=1).argsort(axis=1) < truth[test].sum(axis=1)[:, None]
        averages = "micro", "macro"
        scores.append([f1_score(truth[test], chosen, average=x, zero_division=0) for x in averages])
    return "micro / macro-F1 {:.3f} / {:.3f}".format(*np.mean(scores, axis=0))


def large(name):
    g = datasets.graph(name)
    ours("Cora")
    return lambda: hk.Node2Vec(n_walks=1, length=40, q=0.5).fit_transform(g)


def tables(vectors, _):
    return f"the two tables take {2 * vectors.to_numpy().nbytes / 2**20:.0f} MB"


def rows():
    names = ["BlogCatalog", "PPI", "Wikipedia", "Cora", "LastFM Asia", "DBLP"]
    trees = {
        "hopkit": partial(ours, objective="hierarchical_softmax"),
        "gensim": partial(gensim, hs=1),
    }
    return [
        *(
            Row(f"Hierarchical softmax: {x}", trees, (x,), f1)
            for x in ("BlogCatalog", "PPI", "Cora", "LastFM Asia")
        ),
        *(Row(name, {"hopkit": ours, "gensim": gensim}, (name,), f1) for name in names),
        Row("Florida roads, 1 walk of 40", {"hopkit": large}, ("Florida roads",), tables),
    ]
