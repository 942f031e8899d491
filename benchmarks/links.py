"""Link prediction: the speed of pair measures, and the quality of the predictors."""

from dataclasses import replace

import numpy as np
import pandas as pd

import hopkit as hk
from benchmarks import datasets, link_data
from benchmarks.harness import Row, threads
from benchmarks.peers import as_networkit, prepared


def our_top(name):
    g = prepared(name)
    return lambda: hk.top_links(replace(g), "adamic_adar", 10)["score"]


def similaripy_top(name):
    import similaripy
    from scipy import sparse

    matrix = sparse.csr_matrix(prepared(name).to_scipy(), dtype=np.float32)
    scaled = sparse.diags(1 / np.log(np.maximum(np.diff(matrix.indptr), 2))) @ matrix
    known = (matrix + sparse.eye(matrix.shape[0])).tocsr()
    options = {"k": 10, "filter_cols": known, "verbose": False, "num_threads": threads()}
    return lambda: similaripy.dot_product(matrix, scaled, **options).data


def million_pairs(g):
    sources, gaps = np.random.default_rng(0).integers([[0], [1]], g.n_nodes, (2, 10**6))
    return sources, (sources + gaps) % g.n_nodes


def our_pairs(name):
    g = prepared(name)
    pairs = g.pair_table(*million_pairs(g))
    return lambda: hk.link_features(replace(g), pairs, "adamic_adar")["adamic_adar"]


def networkit_pairs(name):
    from networkit.linkprediction import AdamicAdarIndex

    g = prepared(name)
    theirs = as_networkit(g)
    theirs.sortEdges()
    pairs = sorted(zip(*(end.tolist() for end in million_pairs(g)), strict=True))
    return lambda: (theirs, AdamicAdarIndex(theirs).runOn(pairs))[1]


def total(scores, _):
    scores = [score for _, score in scores] if isinstance(scores, list) else scores
    return f"sum of scores {np.asarray(scores, float).sum():,.0f}"


def seal(name):
    g = link_data.seal_graph(name)
    auc(g, 0)
    return lambda: auc(g, 0)


def auc(g, seed):
    split = hk.split_edges(g, 0.1, random_state=seed)
    return 100 * hk.LinkPredictor("auc").fit(split.train).evaluate(split)["auc"]


def ten_splits(_, name):
    mean = np.mean([auc(link_data.seal_graph(name), seed) for seed in range(10)])
    return f"AUC {mean:.2f}; SEAL {link_data.SEAL[name]:.2f}"


def by_time(name, share):
    split = link_data.timed_split(name, share)
    return lambda: hk.LinkPredictor().fit(split.train).evaluate(split)


def beside_baselines(result, *_):
    others = result.table["ndcg"].drop("learned", errors="ignore")
    listed = ", ".join(f"{name} {score:.3f}" for name, score in others.items())
    return f"NDCG@10 {result['ndcg']:.3f} +/- {result['ndcg_error']:.3f}; {listed}"


def gowalla():
    g = hk.from_pandas(link_data.gowalla("train"))
    return lambda: hk.Recommender().fit(g).top_links(20)


def recall(lists):
    test = link_data.gowalla("test").set_axis(["source", "target"], axis=1)
    hits = pd.merge(lists, test).groupby("source").size()
    return f"Recall@20 {(hits / test.groupby('source').size()).fillna(0).mean():.4f}"


def every_list(name):
    """What `hopkit predict-links` does, but for writing the file."""
    return lambda: hk.LinkPredictor().fit(datasets.graph(name)).top_links(10)


def n_lists(lists, _):
    return f"{lists['source'].nunique():,} lists"


def rows():
    top = {"hopkit": our_top, "similaripy": similaripy_top}
    pairs = {"hopkit": our_pairs, "NetworKit": networkit_pairs}
    graphs = ["Slashdot", "BlogCatalog", "Florida roads"]
    windows = [(name, x) for name in ("bitcoin-alpha", "collegemsg") for x in (0.6, 0.7, 0.8)]
    return [
        *(Row(f"Top 10 by Adamic-Adar: {name}", top, (name,), total) for name in graphs),
        *(Row(f"1M pairs: {name}", pairs, (name,), total) for name in graphs),
        *(Row(f"AUC: {name}", {"hopkit": seal}, (name,), ten_splits) for name in link_data.SEAL),
        *(
            Row(f"By time: {x[0]} to {x[1]:.0%}", {"hopkit": by_time}, x, beside_baselines)
            for x in windows
        ),
        Row("Gowalla", {"hopkit": gowalla}, (), recall),
        Row("Lists for all: Slashdot", {"hopkit": every_list}, ("Slashdot",), n_lists),
    ]
