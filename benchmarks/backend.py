"""NetworkX's functions with the backend and without. Each call converts the graph anew."""

from functools import partial

import networkx as nx

from benchmarks import datasets
from benchmarks.harness import Row
from hopkit.nx_backend import COSTS


def call(backend, function, name):
    network = nx.Graph(datasets.graph(name).plain().to_networkx().edges)
    nx.config.cache_converted_graphs = False
    function = getattr(nx, function, None) or getattr(nx.community, function)
    function(nx.karate_club_graph(), backend=backend or "hopkit")
    if backend is None:
        nx.config.backend_priority = ["hopkit"]
    return lambda: function(network, backend=backend)


def rows():
    named = {"hopkit": partial(call, "hopkit"), "NetworkX": partial(call, "networkx")}
    chosen = named | {"hopkit": partial(call, None)}
    apart = "triadic_census", "leiden_communities", "k_truss", "katz_centrality"  # need more
    usual = [name for name, cost in COSTS.items() if cost and name not in apart]
    cases = [(x, "Facebook") for x in usual if COSTS[x][1] != "pairs"]
    cases += [(x, "Cora") for x in usual if x != "eigenvector_centrality"]
    return [
        *(
            Row(f"{x}, Facebook", named, (x, "Facebook"))
            for x in ("betweenness_centrality", "closeness_centrality")
        ),
        *(Row(f"Automatic: {x}, {name}", chosen, (x, name)) for x, name in cases),
    ]
