import networkx as nx
import numpy as np
import pytest
from hypothesis import given

import hopkit as hk
from hopkit.nodes import perron
from tests.nodes import oracles
from tests.support import graph, networks


@pytest.fixture(params=["dense", "sparse"])
def either_method(request, monkeypatch, small_chunks):
    if request.param == "sparse":
        monkeypatch.setattr(perron, "DENSE_NODES", 2)
        monkeypatch.setattr(perron, "KEPT_VECTORS", 3)


@given(networks())
def test_both_methods_agree_with_the_oracles(either_method, network):
    g, matrix = hk.from_networkx(network), nx.to_numpy_array(network)
    for name in ("hits", "katz_centrality", "eigenvector_centrality"):
        if (expected := getattr(oracles, name)(matrix, g.directed)) is not None:
            np.testing.assert_allclose(getattr(hk, name)(g), expected, atol=2e-5)


def test_a_bipartite_graph(either_method):
    star = graph("h a / h b / h c / h d")
    expected = pytest.approx([0.353553] * 4 + [0.707107], abs=1e-6)
    assert hk.eigenvector_centrality(star).tolist() == expected
    assert hk.eigenvector_centrality(star, norm="max").tolist() == pytest.approx([0.5] * 4 + [1])


def test_no_unique_eigenvector(either_method):
    twins = graph("a b / b c / c a / x y / y z / z x")
    assert hk.eigenvector_centrality(twins).tolist() == pytest.approx([0.408248] * 6, abs=1e-6)
    with pytest.raises(hk.HopkitError, match=r"without cycles.*katz_centrality"):
        hk.eigenvector_centrality(graph("a b / b c", directed=True))


@pytest.mark.parametrize(
    "network",
    [
        nx.path_graph(700),
        nx.grid_2d_graph(25, 30),
        nx.les_miserables_graph(),
        nx.DiGraph([*nx.cycle_graph(90, nx.DiGraph).edges, (0, 45)]),
    ],
    ids=["path", "grid", "weighted", "cycle with a chord"],
)
def test_graphs_that_converge_slowly(network):
    values, vectors = np.linalg.eig(nx.to_numpy_array(network).T)
    result = hk.eigenvector_centrality(hk.from_networkx(network), weight="weight")
    np.testing.assert_allclose(result, np.abs(vectors[:, values.real.argmax()]), atol=1e-6)


def test_katz_near_its_limit(either_method):
    network = nx.complete_graph(12)
    network.add_edge(0, 12)
    g = hk.from_networkx(network)
    expected = pytest.approx([2.281167] + [2.228117] * 11 + [1.114058], abs=1e-6)
    assert hk.katz_centrality(g, 0.05, normalized=False).tolist() == expected
    assert hk.katz_centrality(g).attrs["alpha"] == pytest.approx(0.85 / 11.007623)
    with pytest.raises(hk.HopkitError, match=r"below 0\.090846"):
        hk.katz_centrality(g, 0.1)


@given(networks(weighted=True, fewest_nodes=2))
def test_katz_options_agree_with_networkx(network):
    beta = {node: node % 3 + 1 for node in network}
    expected = nx.katz_centrality_numpy(network, 0.02, beta, weight="weight")
    result = hk.katz_centrality(hk.from_networkx(network), 0.02, beta, weight="weight")
    assert result.to_dict() == pytest.approx(expected)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("function", [hk.eigenvector_centrality, hk.hits, hk.katz_centrality])
def test_no_convergence_gives_the_remedy(function, directed):
    g = hk.from_networkx(nx.gnm_random_graph(200, 500, seed=0, directed=directed))
    with pytest.raises(hk.HopkitError, match=r"did not converge in 2 iterations.*max_iter"):
        function(g, max_iter=2)


@pytest.mark.parametrize("n_cycles", [2, 5])
def test_tied_cycles_in_a_row_leave_it_all_to_the_last(n_cycles):
    network = nx.disjoint_union_all([nx.cycle_graph(40 + at, nx.DiGraph) for at in range(n_cycles)])
    network.add_edges_from((50 * at, 50 * at + 50) for at in range(n_cycles - 1))
    last = 39 + n_cycles
    expected = [0] * (len(network) - last) + [last**-0.5] * last
    assert hk.eigenvector_centrality(network).tolist() == pytest.approx(expected, abs=1e-6)
