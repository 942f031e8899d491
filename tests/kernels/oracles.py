"""Each kernel from its definition, on NetworkX graphs."""

from collections import Counter
from itertools import combinations, permutations

import networkx as nx
import numpy as np
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from tests.support import networks


@st.composite
def collections(draw, directed=None, most_nodes=7, size=4):
    """Some graphs of one kind, with or without labels."""
    directed = draw(st.booleans()) if directed is None else directed
    graphs = [draw(networks(directed, False, most_nodes, 0)) for _ in range(size)]
    rng = np.random.default_rng(draw(st.integers(0, 99)))
    for items, names in (("nodes", ["1", "11", "C"]), ("edges", ["-", "="])):
        for g in graphs * draw(st.booleans()):
            for data in getattr(g, items).values():
                data["label"] = str(rng.choice(names))
    return graphs


def shuffled(g, seed=0):
    order = np.random.default_rng(seed).permutation(len(g))
    names = dict(zip(g, (f"n{at}" for at in order), strict=True))
    result = type(g)()
    result.add_nodes_from(sorted(((names[x], g.nodes[x]) for x in g), key=lambda x: x[0]))
    result.add_edges_from((names[u], names[v], data) for u, v, data in g.edges(data=True))
    return result


def label(g, node):
    return g.nodes[node].get("label", "")


def colours(g, n_iter):
    """For each round, each node's whole unfolded tree."""
    rounds = [{node: repr(label(g, node)) for node in g}]
    sides = [g.succ, g.pred] if g.is_directed() else [g.adj]

    def seen(node, side):
        return sorted((data.get("label", ""), rounds[-1][x]) for x, data in side[node].items())

    for _ in range(n_iter):
        rounds.append({x: (rounds[-1][x], *(tuple(seen(x, side)) for side in sides)) for x in g})
    return rounds


def dot_products(graphs, patterns):
    counts = [Counter(patterns(g)) for g in graphs]
    return np.array([[sum(a[key] * b[key] for key in a) for b in counts] for a in counts], float)


def labels(graphs):
    return dot_products(graphs, lambda g: (label(g, node) for node in g))


def degrees(graphs):
    return dot_products(graphs, lambda g: (degree for _, degree in g.degree))


def subtree(graphs, n_iter=2):
    return dot_products(graphs, lambda g: (x for own in colours(g, n_iter) for x in own.values()))


def assignment(graphs, n_iter=2):
    def best(first, second):
        rounds = list(zip(colours(first, n_iter), colours(second, n_iter), strict=True))
        gains = [[sum(a[u] == b[v] for a, b in rounds) for v in second] for u in first]
        gains = np.reshape(gains, (len(first), len(second)))
        return gains[linear_sum_assignment(gains, maximize=True)].sum()

    return np.array([[best(a, b) for b in graphs] for a in graphs], float)


def paths(graphs, n_iter=0, labelled=True):
    def patterns(g):
        for own in colours(g, n_iter):
            for u, lengths in nx.all_pairs_shortest_path_length(g):
                for v, hops in lengths.items():
                    if hops:
                        yield (own[u], own[v], hops) if labelled else hops

    return dot_products(graphs, patterns)


def graphlets(graphs, k, connected=False, labelled=False):
    def patterns(g):
        g = nx.Graph(g)
        for nodes in combinations(g, k):
            if not connected or nx.is_connected(g.subgraph(nodes)):
                yield min(
                    (
                        tuple(g.has_edge(*pair) for pair in combinations(order, 2)),
                        tuple(label(g, node) for node in order if labelled),
                    )
                    for order in permutations(nodes)
                )

    return dot_products(graphs, patterns)


def walks(graphs, decay, n_steps=None, labelled=False):
    def value(first, second):
        agree = [not labelled or label(first, u) == label(second, v) for u in first for v in second]
        product = np.kron(nx.to_numpy_array(first), nx.to_numpy_array(second))
        product = decay * product[np.ix_(np.flatnonzero(agree), np.flatnonzero(agree))]
        if n_steps is None:
            return np.linalg.inv(np.eye(len(product)) - product).sum()
        return sum(np.linalg.matrix_power(product, step).sum() for step in range(n_steps + 1))

    return np.array([[value(a, b) for b in graphs] for a in graphs])
