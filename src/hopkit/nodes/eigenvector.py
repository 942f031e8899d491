"""Eigenvector centrality, and hubs and authorities."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from hopkit.errors import HopkitError, check_choice, check_count, check_positive
from hopkit.graph.graph import Graph
from hopkit.nodes import perron
from hopkit.nodes.products import times
from hopkit.nodes.results import by_node, node_table
from hopkit.registry import measure


@measure(cost="iterative")
def eigenvector_centrality(
    graph: Graph,
    *,
    weight: Hashable | None = None,
    norm: str = "length",
    tol: float = 1e-10,
    max_iter: int = 10_000,
) -> pd.Series:
    """A score in proportion to the total score of the nodes that point to a node.

    It solves A'x = lambda x for the largest lambda (Bonacich, 1972), also on bipartite graphs.
    Where components tie for that lambda, it is the limit from equal scores; others get 0.

    Args:
        weight: The edge attribute to use as A's entries.
        norm: Scale the scores to a "length", "max" or "sum" of 1.
        tol: A bound on the residual, relative to lambda.

    >>> import hopkit as hk
    >>> eigenvector_centrality(hk.from_scipy([[0, 1, 1], [1, 0, 0], [1, 0, 0]])).round(3).tolist()
    [0.707, 0.5, 0.5]
    """
    check_choice("norm", norm, ("length", "max", "sum"))
    tol, max_iter = check_positive("tol", tol), check_count("max_iter", max_iter)
    if graph.n_nodes == 0:
        return by_node(graph, "eigenvector_centrality", np.zeros(0))
    incoming = graph.incoming(weight)
    if graph.directed and not perron.has_cycle(incoming):
        raise HopkitError(
            "eigenvector centrality is undefined on a directed graph without cycles, whose "
            "eigenvalues are all 0; use katz_centrality or pagerank"
        )
    _, scores = perron.leading(incoming, not graph.directed, tol, max_iter)
    if norm != "length":
        scores /= scores.max() if norm == "max" else scores.sum()
    return by_node(graph, "eigenvector_centrality", scores)


@measure(cost="iterative")
def hits(
    graph: Graph,
    *,
    weight: Hashable | None = "weight",
    tol: float = 1e-10,
    max_iter: int = 10_000,
) -> pd.DataFrame:
    """Two scores: a good hub points to good authorities, and they are pointed to by good hubs.

    They are the limit from equal hub scores (Kleinberg, 1999). Each column sums to 1, or is all 0
    if there is no edge.

    >>> import hopkit as hk
    >>> fork = hk.from_scipy([[0, 1, 1], [0, 0, 0], [0, 0, 0]], directed=True)
    >>> hits(fork).round(3).to_dict("list")
    {'hub': [1.0, 0.0, 0.0], 'authority': [0.0, 0.5, 0.5]}
    """
    tol, max_iter = check_positive("tol", tol), check_count("max_iter", max_iter)
    outgoing, incoming, n = graph.adjacency(weight), graph.incoming(weight), graph.n_nodes
    if not len(outgoing.without_zeros().indices):
        return node_table(graph, {"hub": np.zeros(n), "authority": np.zeros(n)})
    if n <= perron.DENSE_NODES:
        matrix = outgoing.to_dense()
        _, hubs = perron.by_squaring(matrix @ matrix.T)
    else:
        _, hubs = perron.by_lanczos(lambda x: times(outgoing, times(incoming, x)), n, tol, max_iter)
    authorities = times(incoming, hubs)
    return node_table(
        graph, {"hub": hubs / hubs.sum(), "authority": authorities / authorities.sum()}
    )
