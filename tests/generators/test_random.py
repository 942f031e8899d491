"""Each generator against its distribution."""

from collections import Counter
from functools import partial
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import hopkit as hk
from tests.support import networks

N = 600  # samples


def samples(make, n=N):
    return np.array([make(random_state=seed).to_scipy().toarray() for seed in range(n)])


def assert_chances(matrices, chances):
    exact = stats.binom(len(matrices), chances * (1 - np.eye(len(chances))))
    counts = matrices.sum(axis=0)
    assert np.minimum(exact.cdf(counts), exact.sf(counts - 1)).min() > 1e-6


def assert_even(matrices, n_outcomes):
    counts = list(Counter(matrix.tobytes() for matrix in matrices).values())
    assert len(counts) == n_outcomes
    assert stats.chisquare(counts).pvalue > 1e-4


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("has_pulls", [False, True])
@pytest.mark.parametrize(
    "p", [(0.6, 0.1), (1, 0), (0, 1), [[0.5, 0, 0.2], [0, 0, 1], [0.2, 1, 0.05]]]
)
def test_block_models(p, has_pulls, directed):
    blocks, pulls = np.repeat([0, 1, 2], [4, 1, 3]), np.array([2, 0, 0.5, 1.5, 1, 0.25, 2, 0.75])
    chances = np.where(np.eye(3), *p) if len(p) == 2 else np.triu(p) if directed else np.array(p)
    make = partial(
        hk.stochastic_block_model, [4, 1, 3], p if len(p) == 2 else chances, directed=directed
    )
    powers = np.outer(pulls, pulls) if has_pulls else 1
    misses = np.maximum(1 - chances[blocks][:, blocks], np.exp(-40))
    assert_chances(
        samples(partial(make, pulls=7 * pulls if has_pulls else None)), 1 - misses**powers
    )
    assert make().nodes["block"].tolist() == blocks.tolist()


def test_edges_are_independent_or_of_a_fixed_number():
    assert_even(samples(partial(hk.erdos_renyi_graph, 4, 0.5), 1500), 64)
    assert_even(samples(partial(hk.gnm_random_graph, 4, 2)), 15)
    assert_even(samples(partial(hk.gnm_random_graph, 3, 5, directed=True)), 6)
    assert_even(samples(partial(hk.random_bipartite_graph, 2, 2, 0.5)), 16)
    assert hk.gnm_random_graph(100_000, 1234).n_edges == 1234
    assert abs(hk.erdos_renyi_graph(100_000, 1e-5).n_edges - 50_000) < 1000


def test_attachment_is_in_proportion_to_degree():
    matrices = samples(partial(hk.barabasi_albert_graph, 6, 1), 2000)
    degrees = matrices[:, :5, :5].sum(axis=2)
    for degree in range(1, 5):
        chosen = matrices[:, 5, :5][degrees == degree]
        assert stats.binomtest(int(chosen.sum()), len(chosen), degree / 8).pvalue > 1e-4
    g = hk.barabasi_albert_graph(50_000, 3)
    shares = hk.degree(g).value_counts(normalize=True)[[3, 4, 10]]
    assert g.n_edges == 3 * 49_997
    assert shares.tolist() == pytest.approx(
        [24 / (k * (k + 1) * (k + 2)) for k in (3, 4, 10)], rel=0.1
    )


@pytest.mark.parametrize("p", [0, 0.2, 1])
def test_a_ring_loses_its_triangles_as_edges_move(p):
    g = hk.watts_strogatz_graph(5000, 8, p)
    assert (g.n_edges, len(g.looped), hk.degree(g).min() >= 4) == (20_000, 0, True)
    assert hk.clustering(g).mean() == pytest.approx(9 / 14 * (1 - p) ** 3, abs=0.015)
    for n in (5, 6, 9):
        assert {hk.watts_strogatz_graph(n, 4, p, random_state=x).n_edges for x in range(20)} == {
            2 * n
        }


def test_rmat():
    quarters = np.array([[0.4, 0.3], [0.2, 0.1]])
    cells = np.kron(quarters, quarters) * (1 - np.eye(4))
    assert_chances(
        samples(partial(hk.rmat_graph, 2, 1, quarters.ravel(), directed=True), 2000),
        cells / cells.sum(),
    )
    g = hk.rmat_graph(17, 20_000, quarters.ravel(), directed=True)
    for bit in range(17):
        assert [(end >> bit & 1).mean() for end in g.endpoints()] == pytest.approx(
            [0.3, 0.4], abs=0.015
        )
    assert hk.rmat_graph(7, 1500).n_edges == 1500


@given(st.lists(st.integers(0, 7), max_size=9))
def test_degrees_are_met_exactly_or_refused(degrees):
    if not nx.is_graphical(degrees):
        with pytest.raises(hk.HopkitError):
            hk.configuration_model(np.array(degrees))
        return
    g = hk.configuration_model(degrees)
    assert (hk.degree(g).tolist(), len(g.looped)) == (degrees, 0)
    assert (hk.degree(hk.configuration_model(degrees, exact=False)) <= degrees).all()


def test_graphs_with_given_degrees_are_equally_likely():
    degrees = [3, 2, 2, 1, 1, 1]
    fitting = [
        x
        for x in combinations(combinations(range(6), 2), 5)
        if np.bincount(np.ravel(x), minlength=6).tolist() == degrees
    ]
    assert_even(samples(partial(hk.configuration_model, degrees), 1500), len(fitting))
    assert_even(samples(partial(hk.configuration_model, [1] * 6, exact=False)), 15)


@given(networks(most_nodes=25))
def test_rewiring_keeps_each_kind_of_degree(network):
    def degrees(g):
        matrix = (g.to_scipy().toarray() > 0) & ~np.eye(g.n_nodes, dtype=bool)
        return [x.sum(axis=1).tolist() for x in (matrix, matrix.T, matrix & matrix.T)]

    g = hk.from_networkx(network)
    assert degrees(hk.rewire(g)) == degrees(g)


@pytest.mark.parametrize("make", [hk.rewire, hk.graph_like])
def test_sides_are_kept(make):
    g = hk.random_bipartite_graph(30, 50, 0.2)
    sources, targets = make(g).endpoints()
    assert sources.max() < 30 <= targets.min()
    assert len(make(g).edges.merge(g.edges)) < 0.6 * g.n_edges
    assert make(hk.erdos_renyi_graph(4, 0)).n_edges == 0


@pytest.mark.parametrize("directed", [False, True])
def test_a_lookalike_has_the_degrees_and_communities(directed):
    pulls = np.random.default_rng(0).pareto(2, 2000) + 1
    g = hk.stochastic_block_model([500] * 4, (0.04, 0.002), pulls=pulls, directed=directed)
    g = hk.from_pandas(g.edges.map(lambda node: f"n{node * 7 % 2000}"), directed=directed)
    made = hk.graph_like(g)
    table = hk.compare_graphs(g, made).drop(
        ["isolated nodes", "degree assortativity", "highest degree"]
    )
    assert table["second"].tolist() == pytest.approx(table["first"].tolist(), rel=0.12)
    assert made.n_edges == pytest.approx(g.n_edges, rel=0.025)
    assert hk.degree(made).corr(hk.degree(g)) > 0.9


@pytest.mark.parametrize(
    "make",
    [
        partial(hk.gnm_random_graph, 900, 5000),
        partial(hk.stochastic_block_model, [300] * 3, (0.1, 0.01), pulls=np.arange(900)),
        partial(hk.rmat_graph, 10, 5000),
        partial(hk.barabasi_albert_graph, 900, 4),
        partial(hk.watts_strogatz_graph, 900, 4, 0.3),
        partial(hk.configuration_model, [4] * 900),
    ],
    ids=lambda make: make.func.__name__,
)
def test_the_seed_alone_decides(make, request):
    whole = make().edges
    request.getfixturevalue("small_chunks")
    with hk.config_context(n_jobs=3):
        assert make().edges.equals(whole)
    assert not make(random_state=1).edges.equals(whole)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (partial(hk.path_graph, 5), nx.path_graph(5)),
        (partial(hk.path_graph, 0), nx.path_graph(0)),
        (partial(hk.cycle_graph, 5), nx.cycle_graph(5)),
        (partial(hk.star_graph, 5), nx.star_graph(5)),
        (partial(hk.wheel_graph, 6), nx.wheel_graph(6)),
        (partial(hk.complete_graph, 40), nx.complete_graph(40)),
        (partial(hk.complete_bipartite_graph, 2, 3), nx.complete_bipartite_graph(2, 3)),
        (partial(hk.grid_graph, 3, 4), nx.grid_2d_graph(3, 4)),
        (partial(hk.tree_graph, 11, 3), nx.full_rary_tree(3, 11)),
        (partial(hk.barbell_graph, 4, 2), nx.barbell_graph(4, 2)),
    ],
)
def test_named_shapes(ours, theirs):
    assert np.array_equal(ours().to_scipy().toarray(), nx.to_numpy_array(theirs, sorted(theirs)))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (partial(hk.erdos_renyi_graph, 5, 1.5), "chance"),
        (partial(hk.erdos_renyi_graph, 10**7, 0.5), "GB of memory"),
        (partial(hk.path_graph, 10**12), "may have"),
        (partial(hk.gnm_random_graph, 4, 7), "can have 6 edges"),
        (partial(hk.barabasi_albert_graph, 3, 3), "below n"),
        (partial(hk.stochastic_block_model, [2, 2], [[0, 1], [0, 0]]), "symmetric"),
        (partial(hk.stochastic_block_model, [2, 2], (np.nan, 0)), "from 0 to 1"),
        (partial(hk.rmat_graph, 8, 5, (1, 0, 0, 0)), "too many"),
        (partial(hk.configuration_model, [1, 1, 1]), "add up to 3"),
        (partial(hk.configuration_model, [3, 3, 1, 1]), "no graph"),
        (partial(hk.configuration_model, [1.5, 0.5]), "whole numbers"),
    ],
)
def test_refusals(make, message):
    with pytest.raises(hk.HopkitError, match=message):
        make()
