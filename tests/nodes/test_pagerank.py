import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hopkit as hk
from tests.support import graph, networks

SOME = st.none() | st.dictionaries(st.integers(0, 2), st.integers(1, 5), min_size=1)


@given(networks(fewest_nodes=3), st.sampled_from([0, 0.5, 0.85, 0.99]), SOME, SOME)
def test_options_agree_with_networkx(small_chunks, network, alpha, jumps, dangling):
    expected = nx.pagerank(network, alpha, jumps, 10_000, 1e-14, dangling=dangling)
    ranks = hk.pagerank(hk.from_networkx(network), alpha, jumps, dangling=dangling)
    assert ranks.to_dict() == pytest.approx(expected, abs=1e-9)


def test_a_small_part_of_a_large_graph_converges():
    network = nx.empty_graph(5000, nx.DiGraph)
    nx.add_path(network, range(5))
    expected = [0.998539, 1.847296, 2.568741, 3.181968, 3.703211] + [0.998539] * 4995
    assert (hk.pagerank(hk.from_networkx(network)) * 5000).tolist() == pytest.approx(expected)


@pytest.mark.parametrize("step", [1, -1])
def test_a_directed_cycle_in_either_order(step):
    cycle = nx.DiGraph([(node, (node + step) % 50) for node in sorted(range(50))])
    ranks = hk.pagerank(hk.from_networkx(cycle), personalization=[0])
    assert ranks[3 * step % 50] == pytest.approx(0.15 * 0.85**3 / (1 - 0.85**50))


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("weighted", [False, True])
def test_a_graph_large_enough_to_be_renumbered(directed, weighted):
    g = hk.from_networkx(nx.scale_free_graph(9000, seed=0))
    g = g if directed else g.without_direction()
    g = g.with_weights(np.arange(g.n_edges) % 5) if weighted else g
    ranks = hk.pagerank(g).to_numpy()
    moved = 0.85 * g.transition_matrix().T @ ranks
    assert np.abs(moved + (1 - moved.sum()) / 9000 - ranks).sum() < 1e-10
    vector = hk.eigenvector_centrality(g, weight="weight").to_numpy()
    image = g.to_scipy().T @ vector
    np.testing.assert_allclose(image / np.linalg.norm(image), vector, atol=1e-9)


def test_jumps_as_ids_a_mapping_or_a_vector():
    g = hk.from_networkx(nx.path_graph(4))
    forms = [2], {2: 5}, [0.0, 0, 1, 0], np.eye(4, dtype=int)[2]
    assert len({hk.pagerank(g, personalization=jumps).to_numpy().tobytes() for jumps in forms}) == 1


def test_weight_zero_is_never_followed():
    assert hk.pagerank(graph("a b 1 / b c 0 / c d 1")).tolist() == pytest.approx([0.25] * 4)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"alpha": 1}, "alpha"),
        ({"max_iter": 1}, "did not converge.*max_iter"),
        ({"personalization": {"q": 1}}, "'q'"),
        ({"personalization": {"a": 0}}, "not all 0"),
    ],
)
def test_refusals(directed, options, message):
    with pytest.raises(hk.HopkitError, match=message):
        hk.pagerank(graph("a b / b c / c a / c d", directed=directed), **options)
