from collections import Counter, defaultdict

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import hopkit as hk
from tests.support import graph, networks

BIASES = st.sampled_from([1e-9, 0.02, 0.25, 0.5, 1, 1, 2, 4, 50, 1e9])


def bias_of_plus(matrix, previous, current, node, q, gamma):
    def bar(node):
        weights = matrix[node][matrix[node] > 0]
        return max(0, weights.mean() + gamma * weights.std()) - 1e-8 if len(weights) else 0

    if matrix[previous, node] and matrix[previous, node] >= bar(node):
        return 1
    if matrix[current, node] < bar(current):
        return min(1, 1 / q)
    return 1 / q + (1 - 1 / q) * (matrix[previous, node] and matrix[previous, node] / bar(node))


def law(matrix, previous, current, p, q, gamma):
    """The chance of each next node, straight from the definition."""
    mass = matrix[current].copy()
    if previous is not None:
        for node in range(len(mass)):
            bias = 1 if matrix[previous, node] else 1 / q
            bias = (
                bias if gamma is None else bias_of_plus(matrix, previous, current, node, q, gamma)
            )
            mass[node] *= 1 / p if node == previous else bias
    return mass / mass.sum()


def assert_follows_the_law(g, p, q, n_walks=1500, gamma=None):
    matrix, steps = g.to_scipy().toarray(), defaultdict(Counter)
    walks = hk.random_walks(g, n_walks, 6, p, q, plus=gamma is not None, gamma=gamma or 0)
    assert (walks[:, 0] == np.tile(np.arange(g.n_nodes), n_walks)).all()
    for walk, count in Counter(map(tuple, walks.tolist())).items():
        for previous, current, following in zip((None, *walk), walk, walk[1:], strict=False):
            steps[previous, current][following] += count
    for (previous, current), seen in steps.items():
        if current == -1 or not matrix[current].any():
            assert set(seen) == {-1}
            continue
        counts = np.array([seen[node] for node in range(g.n_nodes)])
        exact = stats.binom(seen.total(), law(matrix, previous, current, p, q, gamma))
        assert np.minimum(exact.cdf(counts), exact.sf(counts - 1)).min() > 1e-7


@given(networks(most_nodes=9), BIASES, BIASES)
def test_steps_follow_the_exact_law(network, p, q):
    assert_follows_the_law(hk.from_networkx(network), p, q)


@given(networks(most_nodes=8), BIASES, BIASES, st.sampled_from([-1, 0, 0.5]))
def test_steps_follow_the_law_of_node2vec_plus(network, p, q, gamma):
    assert_follows_the_law(hk.from_networkx(network), p, q, gamma=gamma)


@pytest.mark.parametrize(("p", "q"), [(1, 1), (0.25, 0.25), (1, 0.5), (4, 4), (0.1, 3), (9, 1e4)])
@pytest.mark.parametrize("weight", ["weight", None])
def test_the_law_holds_with_hubs(p, q, weight):
    club = hk.from_networkx(nx.karate_club_graph(), weight=weight)
    assert_follows_the_law(club, p, q, n_walks=3000)


@pytest.mark.parametrize(
    ("edges", "expected"),
    [
        ("t v / t a / v a / v b / v c", {"t": 1 / 11, "a": 2 / 11, "b": 4 / 11, "c": 4 / 11}),
        ("t v 1 / t a 1 / v a 2 / v b 3", {"t": 1 / 17, "a": 4 / 17, "b": 12 / 17}),
    ],
)
@pytest.mark.parametrize("at", [0, 30])
def test_worked_examples_early_and_late_in_a_walk(edges, expected, at):
    g = graph(edges)
    walks = hk.random_walks(g, 100_000, 33, p=2, q=0.5)[:, at : at + 3]
    after = walks[(walks[:, :2] == g.positions(["t", "v"])).all(axis=1), 2]
    shares = pd.Series(g.ids[after]).value_counts(normalize=True).to_dict()
    assert shares == pytest.approx(expected, abs=0.015)


@pytest.mark.parametrize(("p", "q", "seed"), [(1, 1, 0), (0.1, 5, 1), (7, 0.2, 2)])
def test_dead_ends(p, q, seed):
    g = graph("a b / b c / d b", directed=True)
    walks = hk.random_walks(g, 1, 5, p, q, random_state=seed)
    assert walks.dtype == np.int32
    assert ["".join(g.ids[walk[walk >= 0]]) for walk in walks] == ["abc", "bc", "c", "dbc"]


@pytest.mark.parametrize("q", [1, 0.5])
def test_an_edge_of_weight_zero_is_never_walked(q):
    walks = hk.random_walks(graph("a b 1 / b c 0 / c d 1 / d e 0"), 50, 9, q=q)
    assert {frozenset(walk) for walk in walks.tolist()} == set(
        map(frozenset, [(0, 1), (2, 3), (4, -1)])
    )


@pytest.mark.parametrize(("p", "q"), [(1e9, 1), (1e9, 0.5), (1e-9, 2), (1, 1e9)])
def test_a_huge_star_needs_no_tables_and_does_not_stall(p, q):
    star = hk.from_pandas(pd.DataFrame({"source": 0, "target": range(1, 100_001)}))
    walks = hk.random_walks(star, 1, 10, p, q)[1:]
    assert (walks[:, 1::2] == 0).all()
    assert (walks[:, 0] == walks[:, 2]).mean() == pytest.approx(float(p < q), abs=0.001)


@pytest.mark.parametrize("q", [1, 3])
def test_only_the_seed_changes_the_walks(q):
    g = hk.from_networkx(nx.les_miserables_graph())
    walks = hk.random_walks(g, 50, q=q)
    for n_jobs in (1, 5):
        with hk.config_context(n_jobs=n_jobs):
            assert np.array_equal(hk.random_walks(g, 50, q=q), walks)
    assert np.array_equal(hk.random_walks(g, 3, q=q), walks[: 3 * g.n_nodes])
    assert not np.array_equal(hk.random_walks(g, 50, q=q, random_state=1), walks)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"p": 0}, "p must be .* above 0, not 0"),
        ({"q": float("nan")}, "q must be"),
        ({"length": 0}, "length must be"),
        ({"n_walks": 2.5}, "n_walks must be"),
        ({"random_state": -1}, "random_state"),
        ({"n_walks": 10**12}, "GB of memory"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(hk.HopkitError, match=message):
        hk.random_walks(graph("a b"), **options)
