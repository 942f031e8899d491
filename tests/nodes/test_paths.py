import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hopkit as hk
from tests.support import graph, networks


def betweenness(g, **options):
    return hk.betweenness_centrality(g, normalized=False, **options)


def assert_agrees_with_networkx(network, distance, normalized=False):
    g, same = hk.from_networkx(network), {"normalized": normalized}
    for endpoints in (False, True):
        expected = nx.betweenness_centrality(network, weight=distance, endpoints=endpoints, **same)
        result = hk.betweenness_centrality(g, distance=distance, endpoints=endpoints, **same)
        assert result.to_dict() == pytest.approx(expected, abs=1e-9)
    expected = nx.edge_betweenness_centrality(network, weight=distance, **same)
    result = hk.edge_betweenness_centrality(g, distance=distance, **same)
    assert result.to_dict() == pytest.approx(expected)
    direction = "in" if normalized else "out"
    network = network.reverse() if g.directed and direction == "out" else network
    expected = nx.closeness_centrality(network, distance=distance, wf_improved=normalized)
    same = {"distance": distance, "direction": direction}
    result = hk.closeness_centrality(g, wf_improved=normalized, **same)
    assert result.to_dict() == pytest.approx(expected)
    expected = nx.harmonic_centrality(network, distance=distance)
    assert hk.harmonic_centrality(g, **same).to_dict() == pytest.approx(expected)


@given(networks(most_nodes=40), st.sampled_from([None, "weight"]), st.booleans())
def test_options_agree_with_networkx(small_chunks, network, distance, normalized):
    assert_agrees_with_networkx(network, distance, normalized)


@pytest.mark.parametrize("directed", [False, True])
def test_more_sources_than_one_batch_over_several_components(directed):
    parts = [nx.gnm_random_graph(n, m, 0, directed) for n, m in ((330, 480), (150, 150), (60, 900))]
    assert_agrees_with_networkx(nx.disjoint_union_all(parts), None)


def test_the_lectures_examples():
    g = graph("A C / B C / B D / C D / D E")
    assert betweenness(g).tolist() == [0, 0, 3, 3, 0]
    assert betweenness(g, ordered_pairs=True).tolist() == [0, 0, 6, 6, 0]
    assert hk.closeness_centrality(g)[["A", "D"]].tolist() == pytest.approx([0.5, 0.8])
    assert hk.closeness_centrality(g, normalized=False)[["A", "D"]].tolist() == [1 / 8, 1 / 5]
    barbell = hk.from_networkx(nx.barbell_graph(5, 1)).subgraph(range(11))
    assert betweenness(barbell).sort_index().tolist() == [0] * 4 + [24, 25, 24] + [0] * 4
    expected = pytest.approx([0.4] * 4 + [0.526316, 0.555556, 0.526316] + [0.4] * 4, abs=1e-6)
    assert hk.closeness_centrality(barbell).sort_index().tolist() == expected


def test_closeness_when_disconnected():
    g = graph("a b / b c / c d / x y", isolated="z")
    expected = [0.25, 0.375, 0.375, 0.25, 1 / 6, 1 / 6, 0]
    assert hk.closeness_centrality(g).tolist() == pytest.approx(expected)
    assert hk.harmonic_centrality(g).tolist() == pytest.approx([11 / 6, 2.5, 2.5, 11 / 6, 1, 1, 0])
    path = graph("a b / b c", directed=True)
    assert hk.closeness_centrality(path).tolist() == pytest.approx([0, 0.5, 2 / 3])
    outward = hk.closeness_centrality(path, direction="out", wf_improved=False)
    assert outward.tolist() == pytest.approx([2 / 3, 1, 0])


def test_path_counts_past_64_bits():
    assert betweenness(hk.from_networkx(nx.grid_2d_graph(20, 20))).max() == pytest.approx(
        5449.196259
    )
    scores = betweenness(hk.from_networkx(nx.grid_2d_graph(36, 36)))
    expected = pytest.approx([33142.836315, 7.236420, 19300680])
    assert [scores.max(), scores.iloc[0], scores.sum()] == expected


@pytest.mark.parametrize("distance", [None, "weight"])
def test_path_counts_past_float64(distance):
    sides = [(3 * i + end, 3 * i + side) for i in range(1030) for side in (1, 2) for end in (0, 3)]
    g = hk.from_networkx(nx.Graph([(*edge, {"weight": 0.1}) for edge in sides]))
    scores = betweenness(g, distance=distance)
    assert np.isfinite(scores).all()
    assert scores[1545] == pytest.approx(2387026, rel=1e-12)
    assert np.isfinite(hk.edge_betweenness_centrality(g, distance=distance)).all()


@pytest.mark.parametrize("scale", [1, 1e-12, 1e12])
def test_lengths_that_tie_but_for_rounding(scale):
    g = graph("s a 0.1 / a t 0.7 / s b 0.4 / b t 0.4")
    g = g.with_weights(g.edges["weight"] * scale)
    assert betweenness(g, distance="weight").to_dict() == {"a": 0.5, "b": 0.5, "s": 1, "t": 0}


def test_weights_are_not_lengths_and_a_repeated_edge_takes_its_shortest(read):
    g = read("from,to,weight,km / a,b,1,1 / b,c,1,1 / a,c,9,7 / a,c,9,1.5")
    assert betweenness(g).tolist() == betweenness(g, distance="km").tolist() == [0, 0, 0]
    assert betweenness(g, distance="weight").tolist() == [0, 1, 0]


@pytest.mark.parametrize("bad", ["0", "-1", "nan", "inf", "far"])
@pytest.mark.parametrize("function", [hk.betweenness_centrality, hk.harmonic_centrality])
def test_a_bad_distance_names_its_edge(read, function, bad):
    with pytest.raises(hk.HopkitError, match=f"edge b-c has km {bad}"):
        function(read(f"from,to,km / a,b,1 / b,c,{bad} / c,d,1"), distance="km")


@pytest.mark.parametrize(
    ("function", "remedy"),
    [
        (hk.betweenness_centrality, "estimate_betweenness"),
        (hk.closeness_centrality, "estimate_closeness or hyperball"),
        (hk.graphlet_degree_vectors, "a smaller size"),
    ],
)
def test_a_job_past_the_time_limit_is_refused(function, remedy):
    g = hk.from_networkx(nx.barabasi_albert_graph(900, 3, seed=0))
    refused = pytest.raises(hk.HopkitError, match=f"would take about .*{remedy}.*--time-limit")
    with hk.config_context(time_limit=1e-6), refused:
        function(g)


def test_cost_is_judged_component_by_component():
    g = hk.from_networkx(nx.disjoint_union_all([nx.cycle_graph(5)] * 4000))
    with hk.config_context(time_limit=0.1, n_jobs=1):
        assert set(betweenness(g)) == {1}


@pytest.mark.parametrize("directed", [False, True])
def test_estimates_are_unbiased_and_their_errors_honest(directed):
    g = hk.from_networkx(nx.gnm_random_graph(500, 2500, seed=0, directed=directed))
    for name, estimator in [
        ("betweenness", hk.estimate_betweenness),
        ("closeness", hk.estimate_closeness),
        ("harmonic", hk.estimate_closeness),
    ]:
        exact = hk.node_features(g, name)[name].to_numpy()
        runs = [estimator(g, 128, random_state=seed) for seed in range(20)]
        misses = np.array([run[f"{name}_estimate"] - exact for run in runs])
        errors = np.array([run[f"{name}_error"] for run in runs])
        assert abs(misses.mean()) < 0.01 * exact.mean()
        assert np.mean(misses**2) == pytest.approx(np.mean(errors**2), rel=0.3)
        assert np.mean(abs(misses) <= 2 * errors) > 0.8


def test_on_a_long_graph_a_full_sample_is_exact():
    g = hk.from_networkx(nx.grid_2d_graph(3, 90))
    table = hk.node_features(
        g, ["estimate_betweenness", "estimate_closeness", "betweenness", "closeness"]
    )
    for name in ("betweenness", "closeness"):
        np.testing.assert_allclose(table[f"{name}_estimate"], table[name])
        assert not table[f"{name}_error"].any()


@pytest.mark.parametrize("direction", ["in", "out"])
def test_hyperball_is_within_its_stated_error(direction):
    g = hk.from_networkx(nx.gnm_random_graph(6000, 15_000, seed=0, directed=True))
    estimates = hk.hyperball(g, 1024, direction=direction)
    exact = hk.harmonic_centrality(g, direction=direction)
    ratios = estimates["harmonic_hyperball"][exact > 100] / exact[exact > 100]
    assert 0 < np.abs(ratios - 1).mean() < 2 * estimates.attrs["relative_error"] < 0.07
