"""The NetworkX backend. Every `import networkx` runs this file, so it imports nothing."""

# The nanoseconds that NetworkX takes, roughly, and what for. None means that converting the graph
# would cost more than NetworkX's own answer, so that hopkit runs only if it is asked by name.
COSTS = {
    "betweenness_centrality": (60, "pairs"),
    "edge_betweenness_centrality": (60, "pairs"),
    "closeness_centrality": (10, "pairs"),
    "harmonic_centrality": (20, "pairs"),
    "pagerank": (400, "slots"),
    "eigenvector_centrality": (500, "slots"),
    "katz_centrality": (500, "slots"),
    "hits": (400, "slots"),
    "clustering": (15, "wedges"),
    "average_clustering": (15, "wedges"),
    "transitivity": (15, "wedges"),
    "triangles": (5, "wedges"),
    "triadic_census": (200, "wedges"),
    "core_number": (200, "slots"),
    "louvain_communities": (3000, "slots"),
    "leiden_communities": (float("inf"), "slots"),  # NetworkX has none of its own
    "k_truss": (20, "wedges"),
    **dict.fromkeys(
        """degree_centrality in_degree_centrality out_degree_centrality average_neighbor_degree
        eigenvector_centrality_numpy katz_centrality_numpy k_core modularity connected_components
        weakly_connected_components strongly_connected_components jaccard_coefficient
        adamic_adar_index resource_allocation_index preferential_attachment""".split()  # noqa: SIM905
    ),
}


def get_info() -> dict[str, object]:
    return {
        "backend_name": "hopkit",
        "project": "hopkit",
        "package": "hopkit",
        "short_summary": "Compiled graph measures, on all cores.",
        "functions": {name: {} for name in COSTS},
    }
