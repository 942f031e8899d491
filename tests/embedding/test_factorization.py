"""Each factorisation against its definition on dense matrices."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg
from sklearn.base import clone
from sklearn.preprocessing import normalize

import hopkit as hk
from hopkit.embedding.blocks import as_block, multiply, polynomial, random_block
from hopkit.embedding.fastrp import SPARSITY
from hopkit.primitives.random import seed_from
from tests.support import graph, networks

METHODS = [hk.ProNE(8), hk.NetMF(8), hk.SpectralEmbedding(8), hk.FastRP(64)]
every_method = pytest.mark.parametrize("method", METHODS, ids=repr)
CLUB = hk.from_networkx(nx.karate_club_graph())
BLOCKS = hk.from_networkx(nx.planted_partition_graph(6, 150, 0.1, 0.002, seed=0))


@given(
    networks(),
    st.sampled_from([1, 16, 70, 150]),
    st.lists(st.integers(-2, 2), min_size=1, max_size=4),
)
def test_the_sparse_loop(network, width, coefficients):
    g = hk.from_networkx(network)
    dense = g.to_scipy().toarray()
    blocks = np.random.default_rng(0).normal(size=(3, g.n_nodes, width))
    block, out, other = map(as_block, blocks)
    multiply(g.csr, block, out, scale=2, keep=-1, share=0.5, of=other)
    np.testing.assert_allclose(
        out[:, :width], 2 * dense @ blocks[0] - blocks[1] + blocks[2] / 2, atol=1e-4
    )
    right = (
        sum(x * np.linalg.matrix_power(dense, k) for k, x in enumerate(coefficients)) @ blocks[0]
    )
    found = polynomial(g.csr, coefficients, block)[:, :width]
    np.testing.assert_allclose(found, right, atol=1e-5 * max(1, np.abs(right).max()))


def left_factor(matrix, k):
    left, sizes, _ = np.linalg.svd(matrix)
    return left[:, :k] * sizes[:k] ** 0.5


def assert_alike(vectors, right, tolerance):
    """Signs and rotations of the columns do not matter."""
    products = right @ right.T
    gap = np.linalg.norm(vectors.to_numpy() @ vectors.to_numpy().T - products)
    assert gap < tolerance * np.linalg.norm(products)


def test_prone():
    adjacency = CLUB.to_scipy().toarray()
    steps = normalize(adjacency, "l1")
    looped = adjacency + adjacency[adjacency > 0].mean() * np.eye(34)
    noise = steps.sum(axis=0) ** 0.75
    first = normalize(left_factor(np.log(np.where(steps > 0, steps * noise.sum() / noise, 1)), 8))
    shifted = 0.8 * np.eye(34) - normalize(looped, "l1")
    kept = first - linalg.expm(-0.5 * (shifted @ shifted / 2 - np.eye(34))) @ first
    assert_alike(hk.ProNE(8).fit_transform(CLUB), normalize(left_factor(looped @ kept, 8)), 1e-3)


@pytest.mark.parametrize(
    ("g", "n_columns", "tolerance"), [(CLUB, 99, 1e-3), (BLOCKS, 900, 0.02), (BLOCKS, 450, 0.15)]
)
def test_netmf(g, n_columns, tolerance):
    adjacency = g.to_scipy().toarray()
    degrees = adjacency.sum(axis=1)
    values, vectors = linalg.eigh(adjacency, np.diag(degrees))
    gains = np.maximum(np.mean([values**power for power in range(1, 11)], axis=0), 0)
    logs = np.log(np.maximum(1, degrees.sum() * (vectors * gains) @ vectors.T))
    assert_alike(hk.NetMF(6, n_columns=n_columns).fit_transform(g), left_factor(logs, 6), tolerance)


@pytest.mark.parametrize("added", [0, 2.5])
@pytest.mark.parametrize(
    "g",
    [
        CLUB,
        BLOCKS,
        *map(hk.from_networkx, [nx.grid_2d_graph(20, 45), nx.star_graph(800), nx.path_graph(1000)]),
    ],
    ids=["club", "blocks", "grid", "star", "path"],
)
def test_spectral(g, added):
    adjacency, model = g.to_scipy().toarray(), hk.SpectralEmbedding(5, regularization=added).fit(g)
    degrees, vectors = adjacency.sum(axis=1)[:, None] + added, model.embedding_.to_numpy()
    values = 1 - linalg.eigvalsh(adjacency, np.diag(degrees[:, 0]))[::-1][int(not added) :][:5]
    np.testing.assert_allclose(model.eigenvalues_, values, atol=2e-5)
    np.testing.assert_allclose(
        vectors.T @ (vectors * degrees) / degrees.sum(), np.eye(5), atol=1e-3
    )
    gaps = (adjacency @ vectors - degrees * vectors * (1 - values)) / np.sqrt(
        degrees * degrees.sum()
    )
    assert np.linalg.norm(gaps, axis=0).max() < 2e-4


def test_small_components_do_not_take_the_spectral_dimensions():
    parts = [nx.barbell_graph(20, 0), *[nx.path_graph(2)] * 9]
    vectors = hk.SpectralEmbedding(2).fit_transform(hk.from_networkx(nx.disjoint_union_all(parts)))
    assert vectors.loc[0, 1] * vectors.loc[39, 1] < -0.1


def test_fastrp():
    adjacency = CLUB.to_scipy().toarray()
    signs = random_block(34, 500, seed_from(0, "factorisation"), SPARSITY)[:, :500]
    assert [(signs == x).mean() for x in (-1, 1)] == pytest.approx([1 / 6] * 2, abs=0.01)
    rows, total = signs * adjacency.sum(axis=1)[:, None] ** -0.5, 0
    for share in (0.5, 0, 2):
        rows = normalize(adjacency, "l1") @ rows
        total += share * normalize(rows)
    found = hk.FastRP(500, step_weights=(0.5, 0, 2)).fit_transform(CLUB)
    np.testing.assert_allclose(found, total, atol=1e-5)


@every_method
def test_communities_are_kept_on_any_number_of_threads(method, small_chunks):
    results = []
    for n_jobs in (1, 3):
        with hk.config_context(n_jobs=n_jobs):
            results.append(clone(method).fit_transform(BLOCKS))
    assert results[0].equals(results[1])
    nearest = hk.nearest_nodes(results[0], k=1)
    assert (nearest["node"] // 150 == nearest["neighbor"] // 150).mean() > 0.97


@every_method
@given(networks())
def test_any_small_graph_gets_finite_vectors_and_zeros_without_edges(method, network):
    model = clone(method).fit(hk.from_networkx(network))
    assert model.embedding_.shape == (len(network), method.n_components)
    assert np.isfinite(model.embedding_).all(axis=None)
    assert model.trained_.tolist() == [bool({*nx.all_neighbors(network, x)} - {x}) for x in network]
    assert not model.embedding_[~model.trained_].any(axis=None)


@pytest.mark.parametrize(
    "model",
    [
        hk.ProNE(0),
        hk.ProNE(theta=9),
        hk.NetMF(window=0),
        hk.FastRP(step_weights=()),
        hk.SpectralEmbedding(regularization=-1),
        hk.ProNE(10**11),
    ],
    ids=repr,
)
def test_refusals(model):
    with pytest.raises(hk.HopkitError):
        model.fit(CLUB)


def test_new_nodes_get_the_mean_of_the_first_known_node_that_a_walk_meets():
    old = pd.DataFrame(
        {"x": {"a": 0.0, "b": 8, "untrained": 0}, "y": {"a": 1, "b": 1, "untrained": 0}}
    )
    grown = graph("a n 1 / b n 3 / n m 1 / untrained m 1 / p q 1", directed=True)
    vectors = hk.extend_embedding(old, grown)
    np.testing.assert_allclose(
        vectors.loc[[*"abnmp"]], [[0, 1], [8, 1], [6, 1], [6, 1], [0, 0]], 1e-5
    )
    with pytest.raises(hk.HopkitError, match="no node of the graph has a vector"):
        hk.extend_embedding(old, CLUB)


@pytest.mark.parametrize("metric", ["cosine", "dot"])
def test_nearest_nodes_are_exact(metric):
    values = np.random.default_rng(0).normal(size=(1100, 5)).astype(np.float32)
    rows = normalize(values) if metric == "cosine" else values
    products = np.where(np.eye(1100), -np.inf, rows @ rows.T)
    found = hk.nearest_nodes(pd.DataFrame(values), k=4, metric=metric)
    np.testing.assert_allclose(found["similarity"], np.sort(products)[:, :-5:-1].ravel(), 1e-5)
    np.testing.assert_allclose(
        found["similarity"], products[found["node"], found["neighbor"]], 1e-5
    )
    assert hk.nearest_nodes(pd.DataFrame([[1], [0], [-1]]), [0, 1])["neighbor"].tolist() == [2]
