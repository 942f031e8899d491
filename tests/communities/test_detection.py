import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hopkit as hk
from tests.support import graph, networks

METHODS = [hk.leiden, hk.louvain, hk.label_propagation]
every_method = pytest.mark.parametrize("method", METHODS)
RESOLUTIONS = st.sampled_from([0.3, 1, 2.5])


def groups(labels):
    return [set(members) for members in labels.groupby(labels).groups.values()]


def naive_modularity(network, labels, resolution=1):
    matrix = nx.to_numpy_array(network)
    matrix += np.diag(matrix.diagonal()) * (not network.is_directed())
    total = matrix.sum() or 1
    gaps = matrix - resolution * np.outer(matrix.sum(axis=1), matrix.sum(axis=0)) / total
    return gaps[np.equal.outer(np.asarray(labels), np.asarray(labels))].sum() / total


@given(networks(), RESOLUTIONS)
def test_scores_are_their_definitions(network, resolution):
    g, labels = hk.from_networkx(network), pd.Series(np.arange(len(network)) % 3)
    right = naive_modularity(network, labels, resolution)
    for given_as in (labels[::-1], labels.to_dict(), groups(labels)):
        assert hk.modularity(g, given_as, resolution) == pytest.approx(right)
    if network.size():
        assert right == pytest.approx(
            nx.community.modularity(network, groups(labels), resolution=resolution)
        )
    matrix, table = nx.to_numpy_array(network), hk.community_summary(g, labels, n_central=1)
    matrix += matrix.T if g.directed else np.diag(matrix.diagonal())
    for number, members in enumerate(groups(labels)):
        mask, part = (labels == number).to_numpy(), network.subgraph(members).copy()
        cut, smaller = matrix[mask][:, ~mask].sum(), min(matrix[mask].sum(), matrix[~mask].sum())
        assert hk.conductance(g, members) == pytest.approx(cut and cut / smaller)
        assert hk.conductance(g, labels)[number] == pytest.approx(cut and cut / smaller)
        part.remove_edges_from(list(nx.selfloop_edges(part)))
        assert table.iloc[number, :3].tolist() == pytest.approx(
            [len(part), part.size(), nx.density(part)]
        )
        strengths = dict(part.degree(weight="weight"))
        assert strengths[table["central"][number][0]] == max(strengths.values())


@pytest.mark.parametrize("method", ["leiden", "louvain"])
@given(networks(most_nodes=30), RESOLUTIONS, st.integers(0, 9))
def test_no_two_communities_gain_by_merging_and_the_levels_nest(method, network, resolution, seed):
    g = hk.from_networkx(network)
    found = getattr(hk, method)(g, resolution, random_state=seed)
    score = naive_modularity(network, found, resolution)
    assert score >= naive_modularity(network, range(len(network)), resolution) - 1e-9
    for first, second in np.transpose(np.triu_indices(found.nunique(), 1))[:40]:
        assert naive_modularity(network, found.replace(first, second), resolution) <= score + 1e-9
    assert found.value_counts().sort_index().is_monotonic_decreasing
    levels = hk.community_hierarchy(g, resolution, method=method, random_state=seed)
    assert levels.iloc[:, -1].equals(found)
    for finer, coarser in zip(levels.columns, levels.columns[1:], strict=False):
        assert levels.groupby(finer)[coarser].nunique().max() == 1


@given(networks(most_nodes=20), RESOLUTIONS)
def test_after_enough_passes_no_node_gains_by_moving(network, resolution):
    found = hk.leiden(hk.from_networkx(network), resolution, n_iter=12).to_numpy()
    score = naive_modularity(network, found, resolution)
    for node in network:
        for label in range(found.max() + 2):
            moved = np.where(np.arange(len(found)) == node, label, found)
            assert naive_modularity(network, moved, resolution) <= score + 1e-9


@given(networks(most_nodes=30))
def test_label_propagation_ends_with_each_node_among_its_heaviest(network):
    found, matrix = hk.label_propagation(hk.from_networkx(network)), nx.to_numpy_array(network)
    weights = (matrix + matrix.T) * (1 - np.eye(len(matrix))) @ pd.get_dummies(found).to_numpy()
    assert (weights[np.arange(len(found)), found] >= weights.max(axis=1)).all()


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("directed", [False, True])
def test_leiden_is_connected_and_the_same_on_any_number_of_threads(seed, directed, small_chunks):
    g, results = hk.rmat_graph(11, 5000, directed=directed, random_state=seed), []
    for n_jobs in (1, 2, 5):
        with hk.config_context(n_jobs=n_jobs):
            results.append(hk.leiden(g, n_iter=1 + seed % 2))
    assert results[0].equals(results[1]) and results[0].equals(results[2])
    network = g.to_networkx().to_undirected()
    assert all(nx.is_connected(network.subgraph(members)) for members in groups(results[0]))


@every_method
def test_planted_blocks_are_found(method):
    g = hk.stochastic_block_model([100] * 8, (0.15, 0.003))
    assert hk.community_agreement(method(g), g.nodes["block"]).min() > 0.98


@pytest.mark.parametrize("method", METHODS[:2])
def test_ties_and_graphs_without_edges(method):
    g = graph("0 1 / 1 2 / 0 2 / 3 4 / 4 5 / 3 5 / 2 3", isolated=["6"])
    assert method(g).tolist() == [0, 0, 0, 1, 1, 1, 2]
    assert hk.modularity(g, method(g)) == pytest.approx(5 / 14)
    ring = hk.cycle_graph(6)
    assert method(ring).equals(method(ring))
    assert hk.modularity(ring, method(ring)) == pytest.approx(1 / 6)
    for n in (0, 3):
        bare = hk.erdos_renyi_graph(n, 0)
        assert (method(bare).tolist(), hk.modularity(bare, method(bare))) == ([*range(n)], 0)
        assert len(hk.community_summary(bare, method(bare))) == n


@every_method
def test_weights_decide_at_any_scale_and_negative_ones_are_refused(method):
    for unit in (1e-150, 1, 1e150):
        square = graph(f"a b {9 * unit} / b c {unit} / c d {9 * unit} / d a {unit} / a c 0")
        assert method(square).tolist() == [0, 0, 1, 1]
    signed = hk.from_pandas(pd.DataFrame({"source": ["a"], "target": ["b"], "trust": [-1]}))
    with pytest.raises(hk.HopkitError, match="a-b has trust -1"):
        method(signed, weight="trust")


def test_resolution_and_stars():
    g = hk.grid_graph(20, 20)
    assert 1 == hk.leiden(g, 0.001).nunique() < hk.leiden(g).nunique() < hk.leiden(g, 5).nunique()
    assert hk.leiden(hk.star_graph(100_000)).nunique() == 1


def test_a_division_must_hold_each_node_once():
    for wrong in ([{0, 1}], [{0, 1}, {1, 2}], [0, 1, 1], [{0, 1, 2}, set()], [{0, 1, 2, 9}]):
        with pytest.raises(hk.HopkitError):
            hk.modularity(hk.path_graph(3), wrong)


def test_agreement():
    scores = hk.community_agreement([{0, 1, 2, 3}, {4, 5, 6}], dict(enumerate("aabbcc")))
    assert scores.tolist() == pytest.approx([0.733680, 4 / 9, 4 / 6], abs=1e-6)
