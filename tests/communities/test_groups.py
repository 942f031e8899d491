from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import cross_val_score

import hopkit as hk
from tests.support import graph, networks


def without_loops(network):
    network.remove_edges_from(list(nx.selfloop_edges(network)))
    return network


@given(networks(directed=False, fewest_nodes=2))
def test_the_local_community_is_the_best_start_of_the_pagerank_order(network):
    g, matrix = hk.from_networkx(network), nx.to_numpy_array(network)
    matrix += np.diag(matrix.diagonal())
    strengths = np.maximum(matrix.sum(axis=1), 1e-300)
    exact = 0.15 * np.linalg.inv(np.eye(len(matrix)) - 0.85 * matrix / strengths[:, None])[0]
    exact /= exact.sum()  # a seed without edges keeps it all
    found = hk.local_community(g, 0, tol=1e-12, cut="lowest")
    np.testing.assert_allclose(found, exact[found.index], atol=1e-8)
    assert found.equals(hk.local_community(g, 0, tol=1e-12, cut="lowest"))
    ranks = exact / strengths
    assert ranks[found.index].min() >= np.delete(ranks, found.index).max(initial=0) - 1e-8
    if matrix[found.index].sum() < matrix.sum():
        assert found.attrs["conductance"] == pytest.approx(hk.conductance(g, found.index))
    for bar in ranks[ranks > 1e-9]:
        if matrix[ranks >= bar - 1e-8].sum() < matrix.sum():
            assert (
                found.attrs["conductance"] <= hk.conductance(g, g.ids[ranks >= bar - 1e-8]) + 1e-9
            )


@pytest.mark.parametrize("directed", [False, True])
def test_a_ring_is_found_from_its_members(directed):
    g = hk.stochastic_block_model(
        [20, 20, 3000],
        [[0.6, 0.01, 0.0003], [0.01, 0.6, 0.0003], [0.0003, 0.0003, 0.003]],
        directed=directed,
    )
    for seeds in (3, [3, 17]):
        found = set(hk.local_community(g, seeds).index)
        assert set(range(20)) <= found and len(found) <= 22
    assert len(hk.local_community(g, 3, max_size=5)) <= 5
    for options in ({"seeds": []}, {"seeds": "nobody"}, {"seeds": 3, "alpha": 1}):
        with pytest.raises(hk.HopkitError):
            hk.local_community(g, **options)


@given(networks(directed=False, most_nodes=10))
def test_the_densest_subgraph_is_the_best_of_all_subsets(network):
    found = hk.densest_subgraph(hk.from_networkx(network))
    matrix = nx.to_numpy_array(without_loops(network))

    def density(nodes):
        return matrix[np.ix_(nodes, nodes)].sum() / 2 / max(1, len(nodes))

    best = max(density(x) for size in range(len(matrix)) for x in combinations(network, size + 1))
    assert found.density == pytest.approx(density(list(found.nodes))) == pytest.approx(best)
    assert best - 1e-9 <= found.bound <= best * 1.001


@given(networks(directed=False, most_nodes=14), st.integers(0, 5))
def test_cores_trusses_and_egos_agree_with_networkx(network, k):
    g = hk.from_networkx(without_loops(network))
    for ours, theirs in [
        (hk.k_core(g, k), nx.k_core(network, k)),
        (hk.k_core(g), nx.k_core(network)),
        (hk.k_truss(g, k), nx.k_truss(network, k)),
        (hk.ego_network(g, 0, k), nx.ego_graph(network, 0, k)),
    ]:
        assert nx.utils.graphs_equal(ours.to_networkx(), theirs)
    for ego, found in zip(network, hk.ego_networks(g, radius=k), strict=True):
        assert found.nodes["hops"].to_dict() == nx.single_source_shortest_path_length(
            network, ego, k
        )


@given(networks(), st.lists(st.sets(st.integers(0, 11), min_size=1), max_size=4))
def test_groups_are_cut_out_with_their_attributes_and_boundary(network, groups):
    groups = [[node % len(network) for node in group] for group in groups]
    nx.set_edge_attributes(network, {edge: str(edge) for edge in network.edges}, "label")
    nx.set_node_attributes(network, {node: -node for node in network}, "age")
    g, plain = hk.from_networkx(network), without_loops(nx.Graph(network))
    for group, bare, full in zip(
        groups, hk.subgraphs(g, groups, boundary=False), hk.subgraphs(g, groups), strict=True
    ):
        assert nx.utils.graphs_equal(bare.to_networkx(), network.subgraph(group))
        for node, own in full.nodes.iterrows():
            outside = [plain.degree[x] for x in plain[node] if x not in group]
            assert own["outside_degree"] == len(outside)
            assert own["outside_neighbor_degree"] == pytest.approx(np.mean(outside or [0]))


def test_groups_that_differ_only_at_their_boundary_are_told_apart():
    network = nx.disjoint_union_all([nx.cycle_graph(5)] * 40)
    network.add_edges_from(("mule", node) for node in range(0, 100, 5))
    g, rings = hk.from_networkx(network), pd.Series(np.arange(200) // 5)
    scores = cross_val_score(hk.GraphClassifier(), hk.subgraphs(g, rings), np.arange(40) < 20, cv=2)
    assert scores.min() == 1


def test_a_directed_truss_keeps_directions_and_weights():
    g = graph("a b 2 / b c 3 / a c 4 / c a 5 / c d 1 / a a 1", directed=True)
    assert hk.k_truss(g).edges["weight"].tolist() == [2, 4, 3, 5]
