from itertools import combinations, product

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings

import hopkit as hk
from hopkit.kernels import isomorphism
from tests.kernels.oracles import collections, colours, shuffled


def same_label(first, second):
    return first.get("label") == second.get("label")


def check(first, second, expected=None):
    if expected is None:
        expected = nx.is_isomorphic(first, second, same_label, same_label)
    mapping = hk.find_isomorphism(first, second)
    assert (mapping is not None) == expected
    if expected:
        assert nx.utils.graphs_equal(nx.relabel_nodes(first, mapping), second)


@given(collections(most_nodes=9, size=1))
def test_colours_are_the_unfolded_trees(graphs):
    [g] = graphs
    rounds = colours(g, 3)
    for n_iter, own in enumerate(rounds):
        right = pd.factorize(pd.Series(list(map(repr, own.values()))))[0]
        assert hk.color_refinement(g, n_iter).tolist() == right.tolist()
    assert hk.color_refinement(g).equals(hk.color_refinement(g, len(g)))


@pytest.mark.parametrize("seed", range(5))
def test_the_stable_colours_of_sparse_graphs(seed):
    g = nx.gnm_random_graph(300, 200, seed=seed, directed=bool(seed % 2))
    assert hk.color_refinement(g).equals(hk.color_refinement(g, 300))


def test_a_long_path_is_refined_and_matched():
    path = nx.path_graph(30_001)
    assert hk.color_refinement(path).nunique() == 15_001
    assert hk.find_isomorphism(path, path)[15_000] == 15_000


@settings(max_examples=100)
@given(collections(most_nodes=8, size=2))
def test_isomorphism_agrees_with_networkx(graphs):
    check(*graphs)
    check(graphs[0], shuffled(graphs[0]), True)
    assert hk.weisfeiler_lehman_hash(graphs[0]) == hk.weisfeiler_lehman_hash(shuffled(graphs[0]))


@pytest.mark.parametrize(("degree", "n"), [(2, 12), (3, 8), (3, 10), (4, 9)])
def test_regular_graphs_which_refinement_cannot_tell_apart(degree, n):
    graphs = [nx.random_regular_graph(degree, n, seed) for seed in range(10)]
    for first, second in combinations(graphs, 2):
        check(first, shuffled(second))


def test_parallel_edges_count():
    double, single = nx.MultiGraph([(0, 1), (0, 1), (1, 2)]), nx.MultiGraph([(0, 1), (1, 2)])
    assert hk.find_isomorphism(double, single) is None
    assert hk.find_isomorphism(double, nx.MultiGraph([(0, 1), (1, 2), (1, 2)]))[0] == 2
    bundles = [
        nx.MultiGraph([(0, 1, {"label": x}) for x in labels]) for labels in ("ab", "az", "ba")
    ]
    assert hk.find_duplicates(bundles) == [[0, 2]]


def torus(steps):
    cells = list(product(range(4), repeat=2))
    return nx.Graph((u, ((u[0] + x) % 4, (u[1] + y) % 4)) for u in cells for x, y in steps)


ROOKS = torus([(1, 0), (2, 0), (0, 1), (0, 2)])
SHRIKHANDE = torus([(1, 0), (0, 1), (1, 1)])  # strongly regular, with the same parameters


def cone(parts, n_tips=1):
    return nx.full_join(nx.disjoint_union_all(parts), nx.empty_graph(n_tips), rename=("", "tip"))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("n_tips", [0, 1, 2])
def test_a_wrong_early_choice_is_taken_back(n_tips, seed):
    mixed = cone([ROOKS, SHRIKHANDE], n_tips)
    check(mixed, shuffled(mixed, seed), True)
    check(mixed, shuffled(cone([SHRIKHANDE, SHRIKHANDE], n_tips), seed), False)


def test_symmetric_parts_are_not_tried_in_every_order():
    triangles = [nx.cycle_graph(3)] * 40
    check(cone([*triangles, nx.cycle_graph(6)]), cone(triangles + triangles[:2]), False)
    hairy = [nx.rooted_product(x, nx.balanced_tree(3, 2), 0) for x in (ROOKS, SHRIKHANDE)]
    check(shuffled(hairy[0]), hairy[1], False)


def test_a_long_search_pauses_goes_on_and_keeps_the_time_limit():
    g = nx.random_regular_graph(3, 8 * isomorphism.FAILURES_AT_ONCE, 0)
    for seed in range(3):
        check(g, shuffled(g, seed), True)
    other = nx.random_regular_graph(3, len(g), 1)
    check(g, other, False)
    with hk.config_context(time_limit=1e-9), pytest.raises(hk.HopkitError, match="time limit"):
        hk.find_isomorphism(g, other)


def test_the_atlas_has_no_duplicates_but_its_copies():
    atlas = nx.graph_atlas_g()
    copied = np.arange(0, len(atlas), 3)
    found = hk.find_duplicates(atlas + [shuffled(atlas[at]) for at in copied])
    assert found == [[at, len(atlas) + number] for number, at in enumerate(copied)]
    assert hk.find_duplicates(atlas[:5]) == hk.find_duplicates([]) == []
