"""The measures that `node_features` computes when none are named.

The choice depends on the graph alone, never on the machine, so that it repeats.
"""

import numpy as np

from hopkit.graph.columns import position_of
from hopkit.graph.graph import Graph
from hopkit.graph.ordering import component_roots
from hopkit.nodes.paths.brandes_lanes import LANE_COST
from hopkit.nodes.paths.distance_sums import HOP_COST
from hopkit.nodes.paths.network import DIJKSTRA_COST
from hopkit.nodes.products import times
from hopkit.nodes.typed import EDGE_TYPES, NODE_TYPES

BUDGET = 1e10  # rough nanoseconds on one thread, for each measure


def affordable_measures(graph: Graph, has_lengths: bool) -> tuple[list[str], list[str]]:
    """The names of the measures to compute, and of the exact ones that would cost too much."""
    chosen = ["degree", *["in_degree", "out_degree"] * graph.directed]
    chosen += ["strength"] * graph.weighted
    chosen += ["average_neighbor_degree", "core_number", "component_size", "pagerank"]
    if position_of(list(graph.nodes), NODE_TYPES) is not None:
        chosen.append("neighbors_by_type")
    if _has_edge_types(graph):
        chosen.append("degree_by_type")

    csr, roots = graph.adjacency(None), component_roots(graph.csr, not graph.directed)
    degrees = csr.degrees().astype(np.float64)
    node_pairs = np.bincount(roots)[roots].sum(dtype=np.float64)
    slot_pairs = np.bincount(roots, degrees)[roots].sum()
    wedges = np.minimum(times(csr, degrees), degrees**2).sum()  # through the smaller end of an edge
    closeness, betweenness = (
        per_slot * slot_pairs + per_node * node_pairs
        for per_slot, per_node in ([DIJKSTRA_COST] * 2 if has_lengths else [HOP_COST, LANE_COST])
    )
    per_node = DIJKSTRA_COST[1] if has_lengths else 10
    sampled = 512 * (DIJKSTRA_COST[0] * len(csr.indices) + per_node * graph.n_nodes)
    # Each measure, its cost, and the estimate to use in its place.
    dear = [
        ("clustering", wedges, None),
        ("closeness_centrality", closeness, "estimate_closeness"),
        ("harmonic_centrality", closeness, None),
        ("betweenness_centrality", betweenness, "estimate_betweenness"),
        *[("graphlet_degree_vectors", 10 * wedges, None)] * (not graph.directed),
    ]
    left_out: list[str] = []
    for name, cost, estimate in dear:
        (chosen if cost <= BUDGET else left_out).append(name)
        if cost > BUDGET and estimate and sampled <= BUDGET:
            chosen.append(estimate)
    return chosen, left_out


def _has_edge_types(graph: Graph) -> bool:
    attributes = graph.edge_attributes
    at = position_of(list(attributes), EDGE_TYPES)
    return at is not None and 1 < attributes.iloc[:, at].nunique() <= 100
