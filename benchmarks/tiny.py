"""Every registered measure on the karate club, beside NetworkX where it has the measure."""

from dataclasses import replace
from functools import partial

import networkx as nx

import hopkit as hk
from benchmarks.harness import Row
from hopkit.registry import all_measures


def club(directed):
    network = nx.karate_club_graph()
    nx.set_node_attributes(network, dict(network.nodes(data="club")), "type")
    nx.set_edge_attributes(network, {edge: sum(edge) % 2 for edge in network.edges}, "type")
    return network.to_directed() if directed else network


def ours(name, directed):
    g, function = hk.from_networkx(club(directed)), getattr(hk, name)
    function(g)
    return lambda: function(replace(g))


def networkx(name, directed):
    return partial(getattr(nx, name), club(directed))


def rows():
    lazy = {"degree", "connected_components"}  # NetworkX returns before it computes
    return [
        Row(
            f"{name}{', directed' * directed}",
            {"hopkit": ours}
            | ({"NetworkX": networkx} if hasattr(nx, name) and name not in lazy else {}),
            (name, directed),
        )
        for name, measure in all_measures("node", "edge").items()
        for directed in (False, True)
        if measure.accepts(directed)
    ]
