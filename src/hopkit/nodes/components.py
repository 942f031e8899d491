"""Connected components."""

import numpy as np
import pandas as pd

from hopkit.arrays import Array, stable_order
from hopkit.graph.csr import CSR
from hopkit.graph.graph import Graph
from hopkit.graph.ordering import component_roots
from hopkit.nodes.results import by_node
from hopkit.registry import measure


@measure(cost="linear")
def connected_components(graph: Graph, strong: bool = False) -> pd.Series:
    """The number of a node's component: 0 for the largest, then by size and by first node.

    Args:
        strong: On a directed graph, nodes must reach each other along the edges' directions.

    >>> import hopkit as hk
    >>> connected_components(hk.from_scipy([[0, 0, 0], [0, 0, 1], [0, 1, 0]])).tolist()
    [1, 0, 0]
    """
    return by_node(graph, "connected_components", numbered_by_size(_roots(graph, strong)))


def numbered_by_size(labels: Array) -> Array:
    """Groups renumbered from the largest. Those of one size keep their order."""
    sizes = np.bincount(labels)
    used = np.flatnonzero(sizes > 0)
    sizes[used[stable_order(sizes.max(initial=0) - sizes[used])]] = np.arange(len(used))
    return np.asarray(sizes[labels])


@measure(cost="linear")
def component_size(graph: Graph, strong: bool = False) -> pd.Series:
    """The number of nodes in a node's component."""
    roots = _roots(graph, strong)
    return by_node(graph, "component_size", np.bincount(roots)[roots])


def _roots(graph: Graph, strong: bool) -> Array:
    if not (strong and graph.directed):
        return component_roots(graph.csr, symmetric=not graph.directed)
    labels = strong_labels(graph.csr)
    return np.asarray(np.unique(labels, return_index=True)[1][labels])


def strong_labels(csr: CSR) -> Array:
    """A number for each node's strongly connected component."""
    from scipy.sparse import csgraph

    return np.asarray(
        csgraph.connected_components(csr.unweighted().to_scipy(), connection="strong")[1]
    )
