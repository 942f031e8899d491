"""Counting a node's edges."""

from collections.abc import Hashable

import pandas as pd

from hopkit.arrays import Array
from hopkit.graph.csr import CSR
from hopkit.graph.graph import Graph, check_graph
from hopkit.nodes.results import by_node
from hopkit.registry import measure


@measure(cost="linear")
def degree(graph: Graph, weight: Hashable | None = None) -> pd.Series:
    """The number of edge ends at each node, so a self-loop counts twice.

    Args:
        weight: Add up this edge attribute instead of counting.

    >>> import hopkit as hk
    >>> degree(hk.from_scipy([[0, 1, 1], [1, 0, 0], [1, 0, 0]])).tolist()
    [2, 1, 1]
    """
    check_graph(graph)
    csr = graph.adjacency(weight)
    other_ends = _totals(graph.incoming(weight)) if graph.directed else csr.diagonal()
    totals = _totals(csr)
    return by_node(graph, "degree", totals + other_ends.astype(totals.dtype))


def _totals(csr: CSR) -> Array:
    return csr.row_sums() if csr.weighted else csr.degrees()
