import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from sklearn.preprocessing import normalize

import hopkit as hk
from hopkit.tasks.nodes import learners
from hopkit.tasks.nodes.inputs import gather
from tests.support import networks

KNOWN = {0: "a", 1: "b", 2: "a"}
graphs = given(networks(directed=False, fewest_nodes=3))


def dense(network):
    adjacency = nx.to_numpy_array(network) * (1 - np.eye(len(network)))
    degrees, seeds = adjacency.sum(axis=1), np.zeros((len(network), 2))
    seeds[[0, 1, 2], [0, 1, 0]] = 1
    return adjacency, adjacency / np.sqrt(np.maximum(np.outer(degrees, degrees), 1e-9)), seeds


@graphs
def test_spreading_and_harmonic_reach_their_closed_forms(network):
    (adjacency, matrix, seeds), g = dense(network), hk.from_networkx(network)
    right = normalize(np.linalg.solve(np.eye(len(seeds)) - 0.7 * matrix, seeds), "l1")
    np.testing.assert_allclose(hk.propagate_labels(g, KNOWN, alpha=0.7), right, atol=1e-4)
    steps = normalize(adjacency, "l1") * (1 - seeds.sum(axis=1, keepdims=True))
    right = np.linalg.solve(np.eye(len(seeds)) - (1 - 1e-9) * steps, seeds)
    found = hk.propagate_labels(g, KNOWN, method="harmonic", n_iter=2000)
    np.testing.assert_allclose(found, right, atol=1e-3)


@graphs
def test_correct_and_smooth(network):
    _, matrix, seeds = dense(network)
    chances, is_known = np.random.default_rng(0).dirichlet([1, 1], len(seeds)), seeds.any(axis=1)
    errors = first = (seeds - chances) * is_known[:, None]
    for _ in range(9):
        errors = np.clip(0.6 * matrix @ errors + 0.4 * first, -1, 1)
    scales = np.abs(first).sum() / 3 / np.maximum(np.abs(errors).sum(axis=1, keepdims=True), 1e-30)
    right = first = np.where(
        is_known[:, None], seeds, chances + np.where(scales > 1000, 1, scales) * errors
    )
    for _ in range(9):
        right = np.clip(0.8 * matrix @ right + 0.2 * first, 0, 1)
    table = pd.DataFrame(chances, columns=["a", "b"]).iloc[::-1, ::-1]
    found = hk.correct_and_smooth(hk.from_networkx(network), table, KNOWN, correction=0.6, n_iter=9)
    np.testing.assert_allclose(found[["a", "b"]], normalize(right, "l1"), atol=1e-3)


@pytest.mark.parametrize("shares", [learners.SPREADING, learners.TWO_STEPS, None])
def test_a_nodes_own_label_is_never_among_its_features(shares):
    g = hk.from_networkx(nx.karate_club_graph())
    inputs, known, y = gather(g, g, "labels", None, 0), np.arange(30), np.arange(30.0)[:, None]
    changed = y + 0.5 * (known == 7)[:, None]  # it stays in the same fold
    first, second = (
        learners.propagated(learners.Task(inputs, known, x, "number", 0), shares)
        for x in (y, changed)
    )
    assert first.held_out[7] == second.held_out[7]
    assert (first.held_out != second.held_out).any()
