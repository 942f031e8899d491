import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import LocalOutlierFactor

import hopkit as hk
from hopkit.nodes import affordable
from tests.support import graph

CLUB = hk.from_networkx(nx.karate_club_graph())


def test_a_feature_table():
    table = hk.node_features(graph("1 2 / 1 4 / 2 3 / 2 4 / 3 4"), ["degree", "clustering"])
    assert table.to_dict("list") == {"degree": [2, 3, 2, 3], "clustering": [1, 2 / 3, 1, 2 / 3]}


def test_options_go_to_the_measures_that_take_them():
    names = {"betweenness": {"normalized": False}, "degree": {}, "graphlet_degree_vectors": {}}
    table = hk.node_features(CLUB, names, distance="weight", size=3)
    assert list(table) == ["betweenness", "degree", "orbit_0", "orbit_1", "orbit_2", "orbit_3"]
    expected = hk.betweenness_centrality(CLUB, normalized=False, distance="weight")
    assert table["betweenness"].equals(expected)
    assert hk.edge_features(CLUB, ["edge_betweenness", "edge_orbits"]).shape == (78, 13)


def test_the_default_set_shrinks_to_what_is_affordable(monkeypatch):
    table = hk.node_features(CLUB)
    assert {"strength", "betweenness_centrality", "orbit_14"} <= set(table)
    assert table.attrs["left_out"] == []
    monkeypatch.setattr(affordable, "BUDGET", 8e7)
    table = hk.node_features(hk.from_networkx(nx.grid_2d_graph(52, 52)), distance="weight")
    assert {"betweenness_estimate", "closeness_error", "orbit_14"} <= set(table)
    assert "betweenness_centrality" in set(table.attrs["left_out"]) - set(table)


@pytest.mark.parametrize("network", [nx.DiGraph([(0, 1), (1, 2)]), nx.empty_graph(1), nx.Graph()])
def test_the_default_set_is_defined_on_any_graph(network):
    assert np.isfinite(hk.node_features(hk.from_networkx(network)).to_numpy(float)).all()


@pytest.mark.parametrize(
    ("names", "options", "message"),
    [
        (["page_rank"], {}, "did you mean 'pagerank'"),
        (["degree"], {"distance": "km"}, "none of degree takes the option 'distance'"),
        ({"degree": {"alpha": 1}}, {}, "unknown option of degree 'alpha'"),
        (["edge_orbits"], {}, "edge_features"),
        (["degree_by_type"], {}, "--edge-type"),
        (["neighbors_by_type"], {}, r"--node-type.*\['club'\]"),
    ],
)
def test_refusals(names, options, message):
    with pytest.raises(hk.HopkitError, match=message):
        hk.node_features(CLUB, names, **options)


def test_a_pair_with_two_types_counts_in_both(read):
    g = read("from,to,effect / a,b,rash / b,a,rash / a,b,nausea / b,c,rash / c,d,", directed=True)
    assert hk.degree_by_type(g, "effect").to_dict("list") == {
        "degree_nausea": [1, 1, 0, 0],
        "degree_rash": [2, 3, 1, 0],
    }
    assert hk.degree_by_type(g, "effect", "in")["degree_rash"].tolist() == [1, 1, 1, 0]
    g = read("from,to,Type / a,b,rash / b,a,rash / a,b,nausea")
    assert hk.degree_by_type(g).loc["a"].tolist() == [1, 1]


def test_neighbours_by_type(read):
    types = pd.DataFrame({"kind": ["drug", "protein"]}, ["a", "b"])
    g = read("a b / b c / b b", directed=True, nodes=types)
    assert hk.neighbors_by_type(g, direction="in").to_numpy().tolist() == [[0, 0], [1, 0], [0, 1]]
    sides = hk.neighbors_by_type(read("user,item / 1,1 / 1,2"))
    assert sides["neighbors_target"].tolist() == [2, 0, 0]


def test_pruning_drops_only_columns_that_repeat_the_bins_of_another():
    star = hk.from_networkx(nx.star_graph(6))
    assert hk.role_features(star, prune=False).shape[1] == 3 + 6 + 12
    assert hk.role_features(star).shape[1] < 6
    assert hk.role_features(CLUB).shape[1] > 20
    assert list(hk.role_features(CLUB, 1, base="pagerank", prune=False)) == [
        "pagerank",
        "sum(pagerank)",
        "mean(pagerank)",
    ]


@pytest.mark.parametrize("detector", [None, LocalOutlierFactor()])
def test_a_planted_hub_is_the_strangest_node(detector):
    network = nx.watts_strogatz_graph(400, 6, 0.1, seed=0)
    network.add_edges_from((400, node) for node in range(0, 400, 10))
    assert hk.anomaly_score(hk.from_networkx(network), detector=detector).idxmax() == 400
