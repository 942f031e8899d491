import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import pairwise_distances

import hopkit as hk


@pytest.mark.parametrize(
    ("metric", "width"),
    [(x, width) for x in ("euclidean", "manhattan", "cosine") for width in (3, 20)]
    + [("haversine", 2)],
)
def test_points_are_linked_as_their_distances_say(metric, width, small_chunks):
    points = np.random.default_rng(0).uniform(-90, 90, (80, width)) * ([1, 2] if width == 2 else 1)
    gaps = (
        pairwise_distances(points, metric=metric)
        if width > 2
        else 6371.0088 * pairwise_distances(np.radians(points), metric=metric)
    )
    np.fill_diagonal(gaps, np.inf)
    near, radius = gaps <= np.sort(gaps)[:, 3:4], np.quantile(gaps, 0.1) * 1.000001
    for g, right in [
        (hk.knn_graph(points, 4, metric=metric), near | near.T),
        (hk.knn_graph(points, 4, metric=metric, directed=True), near),
        (hk.knn_graph(points, 4, metric=metric, mutual=True), near & near.T),
        (hk.knn_graph(points, 4, metric=metric, mutual=True, directed=True), near & near.T),
        (hk.radius_graph(points, radius, metric=metric), gaps <= radius),
    ]:
        np.testing.assert_allclose(g.to_scipy("distance").toarray(), np.where(right, gaps, 0), 1e-7)


def test_named_places_equal_points_and_bad_ones():
    cities = pd.DataFrame({"lon": [2.35, -0.13], "lat": [48.86, 51.51]}, ["Paris", "London"])
    g = hk.knn_graph(cities, metric="haversine")
    assert (g.edges["distance"][0], g.nodes.loc["Paris", "lat"]) == (
        pytest.approx(344, abs=1),
        48.86,
    )
    same = hk.knn_graph(np.zeros((9, 2)), 2, directed=True)
    assert (same.n_edges, len(same.looped), hk.knn_graph([[1.0]]).n_edges) == (18, 0, 0)
    with pytest.raises(hk.HopkitError, match="'London' has a missing"):
        hk.radius_graph(cities.where(cities > 0), 1)
    with pytest.raises(hk.HopkitError, match="GB of memory"):
        hk.radius_graph(np.zeros((1_000_000, 1)), 1)


@pytest.mark.parametrize("side", [0, 1])
def test_projections(side, small_chunks):
    g = hk.random_bipartite_graph(15, 25, 0.2)
    network, name = g.to_networkx(), ["source", "target"][side]
    own = [node for node in network if node[0] == name]
    for weighting, theirs in {
        "count": nx.bipartite.weighted_projected_graph,
        "newman": nx.bipartite.collaboration_weighted_projected_graph,
        "jaccard": nx.bipartite.overlap_weighted_projected_graph,
    }.items():
        right = nx.to_numpy_array(theirs(network, own), own)
        found = hk.projected_graph(g, name, weighting=weighting, min_weight=0.21)
        np.testing.assert_allclose(found.to_scipy().toarray(), right * (right >= 0.21))
    weighted = g.with_weights(np.arange(g.n_edges) + 1)
    rows = weighted.to_scipy()[g.positions(own)]
    right = (1 - pairwise_distances(rows, metric="cosine")) * (1 - np.eye(len(own)))
    found = hk.projected_graph(weighted, name, weighting="cosine", weight="weight")
    np.testing.assert_allclose(found.to_scipy().toarray(), right, atol=1e-12)
