from dataclasses import replace
from itertools import permutations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hopkit as hk
from hopkit.graph.pairs import Pairs
from hopkit.links.diffusion import random_walk
from hopkit.links.scorers import Ranker
from hopkit.registry import all_measures
from tests.links import oracles
from tests.support import graph, networks

MEASURES = all_measures("pair")


def case(measure, network):
    """The graph, the options that make the measure use its weights, and the oracle's scores."""
    g, matrix = hk.from_networkx(network), nx.to_numpy_array(network)
    given = {"weight": "weight", "distance": "weight", "half_life": 2}
    given["embedding"] = pd.DataFrame(oracles.vectors(len(matrix)))
    given["communities"] = pd.Series(oracles.communities(len(matrix)))
    if "half_life" in measure.options:
        rows = g.edges.assign(time=g.edges["source"] % 5)[["source", "target", "time"]]
        rows = pd.concat([rows, pd.DataFrame({"source": [0], "target": [0], "time": [4]})])
        g, matrix = hk.from_pandas(rows, directed=g.directed, nodes=g.ids), np.zeros(matrix.shape)
        matrix[rows["source"], rows["target"]] = 2 ** ((rows["time"] - 4) / 2)
        matrix = matrix if g.directed else np.maximum(matrix, matrix.T)
    options = {name: value for name, value in given.items() if name in measure.options}
    return g, options, getattr(oracles, measure.name)(matrix, g.directed)


@pytest.mark.parametrize("measure", MEASURES.values(), ids=MEASURES)
@settings(max_examples=25)
@given(networks(fewest_nodes=2, most_nodes=20), st.integers(1, 5))
def test_scores_and_best_pairs_agree_with_the_oracle(small_chunks, measure, network, k):
    g, options, expected = case(measure, network)
    pairs, close = np.array(list(permutations(network, 2))), {"rtol": 1e-4, "atol": 1e-8}
    result = hk.link_features(g, pairs, measure.name, **options).to_numpy()
    np.testing.assert_allclose(result, expected[*pairs.T].reshape(len(pairs), -1), **close)
    if not isinstance(measure.function(g, **options), Ranker):
        with pytest.raises(hk.HopkitError, match="does not rank"):
            hk.top_links(g, measure.name, **options)
        return
    is_free = (nx.to_numpy_array(network) + np.eye(len(network))) == 0
    is_free &= (expected > 1e-14) | (measure.name == "embedding_dot")
    lists = hk.top_links(g, measure.name, k, **options)
    overall = hk.top_links(g, measure.name, k, per_node=False, **options)
    for table in (lists, overall):
        assert is_free[table["source"], table["target"]].all()
        assert not table.duplicated(["source", "target"]).any()
        np.testing.assert_allclose(
            table["score"], expected[table["source"], table["target"]], **close
        )
    best = [
        x for row, free in zip(expected, is_free, strict=True) for x in np.sort(row[free])[::-1][:k]
    ]
    np.testing.assert_allclose(lists["score"], best, **close)
    best = np.sort(expected[is_free if g.directed else np.triu(is_free)])[::-1][:k]
    np.testing.assert_allclose(overall["score"], best, **close)


@pytest.mark.parametrize("name", ["common_neighbors", "preferential_attachment", "paths3"])
@pytest.mark.parametrize("per_node", [True, False])
def test_ties_go_to_the_earlier_node_on_any_number_of_threads(small_chunks, name, per_node):
    g = hk.from_networkx(nx.gnm_random_graph(150, 400, seed=0))
    pairs = hk.non_edges(g)
    pairs = pd.concat([pairs, pairs.set_axis(["target", "source"], axis=1)]) if per_node else pairs
    table = hk.link_features(g, pairs, name).reset_index().rename(columns={name: "score"})
    table = table[table["score"] > 0].sort_values(
        ["score", "source", "target"], ascending=[0, 1, 1]
    )
    table = (
        table.sort_values("source", kind="stable").groupby("source").head(7)
        if per_node
        else table[:7]
    )
    for n_jobs in (1, 3):
        with hk.config_context(n_jobs=n_jobs):
            assert np.array_equal(hk.top_links(g, name, 7, per_node=per_node), table)


@pytest.mark.parametrize("more", ["", " / w w"])
def test_adamic_adar_ignores_self_loops(more):
    g = graph(f"u w / w v / u x / x v / x y / u leaf{more}", isolated="ij")
    table = hk.link_features(g, [("u", "v"), ("i", "j")], ["adamic_adar", "jaccard"])
    assert table.to_numpy().tolist() == [pytest.approx([2.352934, 2 / 3]), [0, 0]]
    with pytest.raises(hk.HopkitError, match="'u' is paired with itself"):
        hk.link_features(g, [("u", "u")])
    with pytest.raises(hk.HopkitError, match="no node 'q'"):
        hk.link_features(g, [("u", "q")])


def test_the_katz_index_converged_cut_and_past_its_limit():
    g, pair = graph("a b / b c"), [("a", "c")]
    for length, value in ((None, 0.5), (2, 0.25), (4, 0.375), (6, 0.4375)):
        result = hk.link_features(g, pair, "katz", beta=0.5, max_length=length)
        assert result["katz"].tolist() == pytest.approx([value])
    with pytest.raises(hk.HopkitError, match=r"beta must be below 0\.707107"):
        hk.link_features(g, pair, "katz", beta=1)


def test_far_pairs_are_refused_by_their_cost_and_near_ones_are_not():
    line, firsts = hk.path_graph(20_000), np.arange(5000)
    near, far = (line.pair_table(firsts, firsts + gap) for gap in (2, 10_000))
    with hk.config_context(time_limit=0.05, n_jobs=1):
        assert (hk.link_features(line, near, "shortest_path")["shortest_path"] == 2).all()
        with pytest.raises(hk.HopkitError, match="leave out shortest_path"):
            hk.link_features(line, far, "shortest_path")


def test_walks_of_any_length():
    g = graph("1 2 / 1 4 / 2 3 / 2 4 / 3 4")
    assert hk.link_features(g, [(1, 3)], "walk_count", length=2).iloc[0, 0] == 2
    with pytest.raises(hk.HopkitError, match="too large for a float"):
        hk.link_features(g, [(1, 3)], "walk_count", length=5000)


@pytest.mark.parametrize("name", ["walk_count", "paths3", "katz_index", "personalized_pagerank"])
def test_across_a_bipartite_graph(name):
    likes = np.random.default_rng(0).random((40, 25)) < 0.2
    g = hk.from_scipy(likes, bipartite=True)
    expected = getattr(oracles, name)(g.to_scipy().toarray(), False)[:40, 40:]
    table = hk.link_features(g, np.argwhere(np.ones(likes.shape)), [name, "common_neighbors"])
    np.testing.assert_allclose(table[name], expected.ravel(), rtol=1e-4, atol=1e-8)
    assert not table["common_neighbors"].any()
    best = hk.top_links(g, name, 1).set_index("source")["score"]
    np.testing.assert_allclose(best, (expected * ~likes).max(axis=1)[best.index], rtol=1e-4)
    with pytest.raises(hk.HopkitError, match="use paths3, or Recommender"):
        hk.top_links(g, "adamic_adar")


def test_a_walk_with_a_floor_drops_only_what_is_unlikely():
    g = hk.from_networkx(nx.barabasi_albert_graph(300, 2, seed=0))
    walk, pairs = random_walk(g, np.array([0, 0, 0, 1.0])), Pairs.of(np.full(300, 299), range(300))
    exact, rough = walk.at(pairs), replace(walk, floor=0.003).at(pairs)
    assert exact.sum() == pytest.approx(1)
    assert (rough <= exact + 1e-6).all()
    assert 0.5 < rough.sum() < 0.999


def test_half_lives_as_durations(read):
    for times in (
        ("2020-01-01", "2020-01-31"),
        (1577836800, 1580428800),
        (1577836800000, 1580428800000),
    ):
        g = read(f"from,to,time / a,b,{times[0]} / b,a,{times[0]} / c,d,{times[1]}")
        assert (
            hk.link_features(g, [("a", "c")], "recent_activity", half_life="15D").iloc[0, 0] == 0.5
        )
    with pytest.raises(hk.HopkitError, match="needs times"):
        hk.top_links(graph("a b / b c"), "recent_overlap")


def test_candidates_can_be_limited_by_type_and_source():
    types = pd.DataFrame({"type": ["drug", "drug", "protein", "protein"]}, list("abhp"))
    g = graph("a h / b h / p h").with_nodes(types)

    def listed(**options):
        return hk.top_links(g, **options)[["source", "target"]].sum(axis=1).tolist()

    assert listed(source_type="protein", target_type="drug", per_node=False) == ["pa", "pb"]
    assert listed(target_type="drug", per_node=False) == ["ab", "pa", "pb"]
    assert listed(sources=["b"]) == ["ba", "bp"]
    with pytest.raises(hk.HopkitError, match="no node has the type 'gene'"):
        listed(target_type="gene")
