"""Counting a node's edges, and its neighbours'."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from hopkit.arrays import Array
from hopkit.errors import check_choice
from hopkit.graph.graph import Graph
from hopkit.nodes.products import times
from hopkit.nodes.results import by_node
from hopkit.registry import measure


@measure(cost="linear")
def degree(graph: Graph, weight: Hashable | None = None) -> pd.Series:
    """The number of edge ends at a node, so a self-loop counts twice.

    Args:
        weight: Add up this edge attribute instead of counting.

    >>> import hopkit as hk
    >>> degree(hk.from_scipy([[0, 1, 1], [1, 0, 0], [1, 0, 0]])).tolist()
    [2, 1, 1]
    """
    return by_node(graph, "degree", _ends(graph, "both", weight))


@measure(cost="linear", graphs="directed")
def in_degree(graph: Graph, weight: Hashable | None = None) -> pd.Series:
    """The number of edges that point to a node."""
    return by_node(graph, "in_degree", _ends(graph, "in", weight))


@measure(cost="linear", graphs="directed")
def out_degree(graph: Graph, weight: Hashable | None = None) -> pd.Series:
    """The number of edges that leave a node."""
    return by_node(graph, "out_degree", _ends(graph, "out", weight))


@measure(cost="linear")
def strength(graph: Graph, weight: Hashable = "weight") -> pd.Series:
    """The total weight of the edge ends at a node."""
    return by_node(graph, "strength", _ends(graph, "both", weight).astype(np.float64))


@measure(cost="linear")
def degree_centrality(graph: Graph, direction: str = "both") -> pd.Series:
    """The degree divided by the number of other nodes.

    Args:
        direction: Count only the edges that come "in" or go "out".
    """
    ends = _ends(graph, direction, None)
    shares = ends / (graph.n_nodes - 1) if graph.n_nodes > 1 else np.ones(graph.n_nodes)
    return by_node(graph, "degree_centrality", shares)


@measure(cost="linear")
def average_neighbor_degree(
    graph: Graph, source: str = "out", target: str = "out", *, weight: Hashable | None = None
) -> pd.Series:
    """The mean degree of a node's neighbours; 0 if it has none.

    Args:
        source: On a directed graph, which neighbours count: "out", "in" or "both".
        target: Which of their degrees counts.
        weight: Weight the mean by this edge attribute (Barrat et al., 2004).
    """
    own, theirs = _ends(graph, source, weight), _ends(graph, target, None).astype(np.float64)
    sums = np.zeros(graph.n_nodes)
    if not graph.directed or source != "in":
        sums += times(graph.adjacency(weight), theirs)
    if graph.directed and source != "out":
        sums += times(graph.incoming(weight), theirs)
    return by_node(graph, "average_neighbor_degree", sums / np.where(own > 0, own, 1))


def _ends(graph: Graph, direction: str, weight: Hashable | None) -> Array:
    check_choice("direction", direction, ("both", "in", "out"))
    csr = graph.adjacency(weight)
    leaving = csr.row_sums() if csr.weighted else csr.degrees()
    if not graph.directed:
        leaving[graph.looped] += csr.diagonal()[graph.looped] if csr.weighted else 1
        return leaving
    if direction == "out":
        return leaving
    arriving = np.bincount(csr.indices, csr.values if csr.weighted else None, csr.n_nodes)
    return arriving if direction == "in" else arriving + leaving
