"""One graph in each library's own form, and rows that time the same measure in all of them."""

from dataclasses import replace
from functools import partial

import numpy as np

import hopkit as hk
from benchmarks import datasets
from benchmarks.harness import Row, threads


def prepared(name):
    """Without self-loops, on which libraries differ. ", lengths" adds seeded ones from 1 to 100."""
    g = datasets.graph(name.removesuffix(", lengths"))
    g = hk.Graph(g.ids, g.adjacency(None).without_loops(), g.directed)
    if name.endswith(", lengths"):
        return g.with_weights(np.random.default_rng(0).integers(1, 101, g.n_edges))
    return g


def as_hopkit(g):
    return g


def as_igraph(g):
    import igraph

    result = igraph.Graph(g.n_nodes, np.transpose(g.endpoints()).tolist(), g.directed)
    if g.weighted:
        result.es["weight"] = g.edges["weight"].tolist()
    return result


def as_networkit(g):
    import networkit

    networkit.setNumberOfThreads(threads())
    result = networkit.Graph(g.n_nodes, g.weighted, g.directed)
    for source, target, weight in _edges(g):
        result.addEdge(source, target, weight)
    return result


def as_rustworkx(g):
    import rustworkx

    result = rustworkx.PyDiGraph() if g.directed else rustworkx.PyGraph()
    result.add_nodes_from(range(g.n_nodes))
    result.add_edges_from(_edges(g))
    return result


def _edges(g):
    weights = g.edges["weight"].tolist() if g.weighted else [1.0] * g.n_edges
    return list(zip(*(end.tolist() for end in g.endpoints()), weights, strict=True))


def as_pyfglt(g):
    from scipy.sparse import csc_matrix

    return csc_matrix(g.to_scipy())


def as_networkx(g):
    return hk.from_scipy(g.to_scipy(), directed=g.directed).to_networkx()


FORMS = {
    "hopkit": as_hopkit,
    "igraph": as_igraph,
    "NetworKit": as_networkit,
    "rustworkx": as_rustworkx,
    "pyfglt": as_pyfglt,
    "similaripy": hk.Graph.to_scipy,
    "orbit-count": as_networkx,
    "NetworkX": as_networkx,
}


def _contender(tool, function, name):
    g = prepared(name)
    if tool != "hopkit":
        theirs = FORMS[tool.split()[0]](g)
        return lambda: function(theirs)
    function(g.subgraph(g.ids[:300]))  # load the compiled code
    return lambda: function(replace(g))  # a new Graph, which has kept nothing from the last run


def compared(title, functions, names, quality):
    """A row for each graph. `functions` maps a tool to a function of the graph in its form."""
    contenders = {tool: partial(_contender, tool, x) for tool, x in functions.items()}
    return [Row(f"{title}: {name}", contenders, (name,), quality) for name in names]


def as_array(result):
    if hasattr(result, "items") and not hasattr(result, "to_numpy"):
        return np.array([value for _, value in sorted(result.items())])
    return np.asarray(result)


def digest(result, _):
    """One number that agrees between tools if their scores do, whatever their scale."""
    scores = as_array(result).astype(float)
    return f"mean / max {scores.mean() / scores.max():.8f}"
