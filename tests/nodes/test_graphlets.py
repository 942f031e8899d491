from math import comb, log

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hopkit as hk
from tests.nodes import oracles
from tests.support import graph, networks, pairs


def star(n_leaves):
    return hk.from_pandas(pd.DataFrame({"source": 0, "target": range(1, n_leaves + 1)}))


@given(networks(directed=False, most_nodes=13), st.sampled_from([3, 5, 5, 5]))
def test_orbits_agree_with_enumeration(small_chunks, network, size):
    expected = oracles.graphlet_degree_vectors(nx.to_numpy_array(network), False, size)
    assert np.array_equal(hk.graphlet_degree_vectors(hk.from_networkx(network), size), expected)


@pytest.mark.parametrize("n_jobs", [1, 3])
def test_one_graph_with_every_orbit_agrees_with_enumeration(small_chunks, n_jobs):
    network = nx.gnp_random_graph(20, 0.55, seed=0)
    expected = oracles.graphlet_degree_vectors(nx.to_numpy_array(network), False, 5)
    assert expected.any(axis=0).all()
    with hk.config_context(n_jobs=n_jobs):
        assert np.array_equal(hk.graphlet_degree_vectors(hk.from_networkx(network), 5), expected)


@pytest.mark.parametrize(
    ("network", "size"),
    [
        (nx.gnp_random_graph(40, 0.5, seed=0), 5),
        (nx.powerlaw_cluster_graph(400, 4, 0.6, seed=0), 5),
        (nx.gnp_random_graph(100, 0.85, seed=0), 4),
        (nx.random_geometric_graph(500, 0.055, seed=0), 4),
    ],
    ids=["dense", "hubs", "rows of two words", "low degrees"],
)
def test_orbits_agree_with_orca(network, size):
    orca, g = pytest.importorskip("orbit_count"), hk.from_networkx(network)
    assert np.array_equal(
        hk.graphlet_degree_vectors(g, size), orca.node_orbit_counts(network, size)
    )
    assert np.array_equal(hk.edge_orbits(g), orca.edge_orbit_counts(network, 4, edge_list=pairs(g)))


def test_a_clique_whose_links_need_rows_of_two_words():
    counts = hk.graphlet_degree_vectors(hk.from_networkx(nx.complete_graph(70)), 5).iloc[5]
    assert counts[counts > 0].tolist() == [comb(69, size) for size in range(1, 5)]


def test_the_catalogue_lists_each_connected_graph_once_with_its_true_orbits():
    catalogue = hk.orbit_catalogue()
    assert list(catalogue.index) == list(range(73))
    graphlets = []
    for edges, rows in catalogue.groupby("edges"):
        graphlets.append(shape := nx.Graph(edge.split("-") for edge in edges.split()))
        symmetries = list(nx.vf2pp_all_isomorphisms(shape, shape))
        orbits = {frozenset(mapping[node] for mapping in symmetries) for node in shape}
        assert orbits == {frozenset(nodes.split()) for nodes in rows["nodes"]}
    for shape in nx.graph_atlas_g()[3:53]:
        assert sum(nx.is_isomorphic(shape, x) for x in graphlets) == nx.is_connected(shape)


def test_the_lectures_example():
    counts = hk.graphlet_degree_vectors(graph("1 2 / 1 4 / 2 3 / 2 4 / 3 4"), 3)
    assert counts.loc["1"].tolist() == [2, 2, 0, 1]


@pytest.mark.parametrize("more", ["", " / b a", " / c c"])
def test_repeats_and_self_loops_change_nothing(read, more):
    counts = hk.graphlet_degree_vectors(read(f"a b / b c / c a / c d{more}", nodes=["z"]), 5)
    found = [{at: x for at, x in enumerate(row) if x} for row in counts.to_numpy()]
    side = {0: 2, 1: 1, 3: 1, 10: 1}
    assert found == [side, side, {0: 3, 2: 2, 3: 1, 11: 1}, {0: 1, 1: 2, 9: 1}, {}]


def test_counts_are_exact_up_to_the_last_that_fits():
    assert hk.graphlet_degree_vectors(star(2400)).loc[0, "orbit_7"] == 2301120800
    counts = hk.graphlet_degree_vectors(star(121_977), 5).to_numpy()
    assert counts[0][counts[0] != 0].tolist() == [comb(121_977, size) for size in range(1, 5)]
    assert counts[9][counts[9] != 0].tolist() == [comb(121_976, size) for size in range(4)]
    with pytest.raises(hk.HopkitError, match=r"orbit 23 .* does not fit in 64 bits"):
        hk.graphlet_degree_vectors(star(121_978), 5)


def test_signature_similarity():
    g = graph("a b / b c / c a / c d")
    # a has (2, 1, 0, 1) and d has (1, 2, 0, 0); all orbits but the first contain two.
    weight = 1 - log(2) / log(73)
    gaps = log(3 / 2) / log(4) * (1 + weight) + weight * log(2) / log(3)
    similarity = hk.signature_similarity(g, "a", ["d", "b"], size=3)
    assert similarity.tolist() == pytest.approx([1 - gaps / (1 + 3 * weight), 1])
    nearest = hk.similar_nodes(hk.graphlet_degree_vectors(g, 5), "b", k=2)
    assert (len(nearest), nearest.index[0], nearest.iloc[0]) == (2, "a", 1)
    with pytest.raises(hk.HopkitError, match="'q'"):
        hk.similar_nodes(g, "q")


def test_sizes_out_of_range():
    for function, size in ((hk.graphlet_degree_vectors, 6), (hk.edge_orbits, 5)):
        with pytest.raises(hk.HopkitError, match="size must be"):
            function(graph("a b"), size)
