"""How to call each public name. One that is not listed gets its required arguments by name."""

import inspect
from functools import partial

import numpy as np
from sklearn.base import BaseEstimator

import hopkit as hk
from hopkit.registry import all_measures

NO_JOBS = {"Graph", "GraphSet", "HopkitError", "Split", "config_context", "plot"}
# Their work grows faster than the graph, or they fit many models, so they get a tenth of the size.
DEAR = {x.name for x in all_measures().values() if x.cost in ("all pairs", "walks", "embedding")}
DEAR |= {
    "nearest_nodes",
    "non_edges",
    "motifs",
    "tune_node2vec",
    "ego_networks",
    "DeepWalk",
    "Node2Vec",
    "NetMF",
}
DEAR |= {
    "LinkPredictor",
    "Recommender",
    "NodeClassifier",
    "NodeRegressor",
    "EdgeClassifier",
    "EdgeRegressor",
}
DEAR |= {"GraphClassifier", "GraphRegressor", "node_features", "top_links"}


def _root(x):
    return int(3 * x.size**0.5)


def _classes(graphs):
    return np.arange(len(graphs)) % 2


ARGUMENTS = {
    "as_graph": lambda x: [x.graph.edges],
    "barbell_graph": lambda x: [_root(x), 5],
    "complete_bipartite_graph": lambda x: [_root(x), _root(x)],
    "complete_graph": lambda x: [_root(x)],
    "convert": lambda x: [x.file("edges.csv"), x.path("out.hopkit")],
    "edge_features": lambda x: [x.graph, "truss_number"],
    "extend_embedding": lambda x: [x.vectors[::2], x.graph],
    "from_graphs": lambda x: [list(x.graphs)],
    "from_igraph": lambda x: [x.graph.to_igraph()],
    "from_networkx": lambda x: [x.graph.to_networkx()],
    "from_pyg": lambda x: [hk.to_pyg(x.graph)],
    "from_smiles": lambda x: [["CC(=O)Oc1ccccc1C(=O)O"] * (x.size // 10)],
    "gnm_random_graph": lambda x: [x.size, 5 * x.size],
    "grid_graph": lambda x: [_root(x), _root(x)],
    "load": lambda x: [x.file("model.hopkit")],
    "projected_graph": lambda x: [x.two_sided],
    "random_bipartite_graph": lambda x: [x.size, x.size, 5 / x.size],
    "read_attributes": lambda x: [x.file("nodes.csv"), x.graph],
    "read_embedding": lambda x: [x.file("vectors.emb")],
    "read_graph": lambda x: [x.file("edges.csv")],
    "read_graphs": lambda x: [x.file("set.csv")],
    "read_labels": lambda x: [x.file("labels.csv"), x.graph],
    "read_pairs": lambda x: [x.file("pairs.csv")],
    "read_targets": lambda x: [x.file("labels.csv"), x.graph],
    "rmat_graph": lambda x: [x.size.bit_length(), 5 * x.size],
    "stochastic_block_model": lambda x: [[x.size // 2] * 2, [8 / x.size, 2 / x.size]],
    "watts_strogatz_graph": lambda x: [x.size, 10, 0.1],
    "write_embedding": lambda x: [x.vectors, x.path("out.csv")],
    "write_graph": lambda x: [x.graph, x.path("out.graphml")],
    "write_report": lambda x: [x.graph, x.path("out.html")],
}
OPTIONS = {"tune_node2vec": {"p": [1], "q": [1, 2]}, "motifs": {"n_random": 4}}


def names():
    return sorted({*hk.__all__, *all_measures()} - NO_JOBS, key=str.lower)


def prepared(name, inputs):
    """A function of no arguments that does the job once."""
    if not hasattr(hk, name):  # a measure of pairs
        graph = inputs.timed if name.startswith("recent") else inputs.argument("graph")
        return partial(hk.link_features, graph, inputs.pairs, [name])
    if isinstance(function := getattr(hk, name), type) and issubclass(function, BaseEstimator):
        return _fitting(name, function, inputs)
    if name in ARGUMENTS:
        return partial(function, *ARGUMENTS[name](inputs))
    needed = [
        x.name
        for x in inspect.signature(function).parameters.values()
        if x.default is x.empty and x.kind != x.VAR_KEYWORD
    ]
    options = OPTIONS.get(name, {}) | (
        {"directed": inputs.graph.directed} if name == "from_scipy" else {}
    )
    job = partial(function, *map(inputs.argument, needed), **options)
    return (lambda: sum(map(len, job()))) if name == "non_edges" else job


def _fitting(name, kind, x):
    g = x.argument("graph")
    if name.endswith("Kernel"):
        return partial(kind().fit_transform, x.graphs[:])
    if name.startswith("Graph"):
        return partial(kind().fit, x.graphs[:], _classes(x.graphs))
    if name.startswith("Edge"):
        return partial(kind(g).fit, x.pairs, _classes(x.pairs))
    if name in ("NodeClassifier", "NodeRegressor"):
        return partial(kind(g).fit, x.y.index, x.y)
    if name in ("LinkPredictor", "Recommender"):
        return lambda: kind().fit(g if name == "LinkPredictor" else x.two_sided).top_links()
    return partial(kind().fit_transform, g)


# Files named here are inputs, and are made on demand.
COMMANDS = {
    "predict-nodes": "edges.csv --labels labels.csv",
    "predict-links": "edges.csv",
    "recommend": "likes.csv",
    "predict-edges": "pairs.csv --label label",
    "predict-graphs": "set.csv",
    "apply": "model.hopkit labels.csv",
    "similar": "vectors.emb",
    "kernel": "set.csv",
    "generate": "like edges.csv",
    "measures": "",
    "orbits": "",
    "warmup": "",
}


def command_line(name, inputs):
    words = COMMANDS.get(name, "edges.csv").split()
    return [name, *(str(inputs.file(word)) if "." in word else word for word in words)]
