import io
import sys

import matplotlib
import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist, pdist
from sklearn.metrics import confusion_matrix

import hopkit as hk
from hopkit.layout.maps import map_of
from hopkit.layout.networks import community_graph, places

matplotlib.use("agg")
pytestmark = pytest.mark.filterwarnings("ignore:Glyph")

NAMES = [r"$\bad^$", "$5 or $6", "北京", "Привет", "_x", "<b>"]
G = hk.from_scipy(nx.to_numpy_array(nx.lollipop_graph(3, 3)), ids=NAMES)
KINDS = pd.Series(NAMES, NAMES, name="$^$")
TRUTH, SCORES = [0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]
SET = hk.from_graphs([G.with_nodes(KINDS.rename("label").to_frame())])
PLOTS = {
    "graph": (G, KINDS, hk.pagerank(G)),
    "degree_distribution": (G,),
    "embedding": (hk.ProNE(3).fit(G), KINDS),
    "centralities": (hk.node_features(G, ["degree", "pagerank"]).set_axis(NAMES[:2], axis=1),),
    "graphlet_atlas": (3,),
    "orbit_signature": (G, NAMES),
    "color_refinement": (G,),
    "gram_matrix": (np.eye(6), NAMES),
    "substructure": (SET, f"depth 0: {NAMES[0]}"),
    "roc": (TRUTH, dict.fromkeys(NAMES, SCORES)),
    "precision_recall": (NAMES, np.eye(6)),
    "calibration": (TRUTH, {NAMES[0]: SCORES}),
    "confusion": (NAMES, NAMES[::-1]),
}


@pytest.fixture(autouse=True)
def closed():
    yield
    plt.close("all")


def texts(ax):
    return [text.get_text() for text in [*ax.texts, *(ax.legend_.texts if ax.legend_ else [])]]


@pytest.mark.parametrize("name", hk.plot.__all__)
def test_each_draws_on_the_given_axes_whatever_the_names(name):
    figure, (ax, other) = plt.subplots(1, 2)
    assert getattr(hk.plot, name)(*PLOTS[name], ax=ax) is ax
    assert ax.has_data()
    assert not other.has_data()
    figure.savefig(io.BytesIO(), format="png", dpi=30)


def test_colours_and_sizes_are_matched_by_id():
    spots = pd.DataFrame({"x": range(6), "y": range(6)}, NAMES)
    ranks = hk.pagerank(G)
    dots = hk.plot.graph(G, ranks[::-1], ranks[::-1], positions=spots[::-1]).collections[1]
    assert np.array_equal(dots.get_offsets(), spots)
    assert np.array_equal(dots.get_array(), ranks)
    assert np.corrcoef(dots.get_sizes(), ranks)[0, 1] == pytest.approx(1)


def test_a_large_graph_is_drawn_as_communities_or_a_stated_sample():
    g = hk.stochastic_block_model([300, 200, 100], [0.2, 0.002])
    ax = hk.plot.graph(g, hk.degree(g))
    assert ax.get_title("left").startswith("The 3 communities")
    assert texts(ax) == ["300", "200", "100"]
    ax = hk.plot.graph(g, large="sample")
    assert ax.get_title("left").startswith(f"The {len(ax.collections[1].get_offsets())} of 600")
    title = hk.plot.embedding(hk.ProNE(8).fit(g), most_nodes=50).get_title("left")
    assert title == "A random 50 of 600 nodes"


def test_scores_are_matched_by_id_and_each_method_has_one_curve():
    y = pd.Series(list("aabbcc"), NAMES)
    chances = pd.get_dummies(y).astype(float)[::-1]
    shown = hk.plot.roc(y, {"right": chances, "wrong": 1 - chances}).get_legend().get_texts()
    assert [x.get_text() for x in shown] == ["right: AUC 1.000", "wrong: AUC 0.000", "Chance"]
    assert np.array_equal(hk.plot.confusion(y, y[::-1]).images[0].get_array(), np.eye(3))


@pytest.mark.parametrize(("labels", "count"), [(["_x"], 1), (2, 2), (False, 0)])
def test_labels_are_ids_or_a_count_in_every_plot(labels, count):
    points = pd.DataFrame({"a": [1, 2, 3, 4, 5, 9], "b": [9, 2, 3, 4, 5, 1]}, NAMES)
    for plot, data in (
        (hk.plot.graph, G),
        (hk.plot.embedding, points),
        (hk.plot.centralities, points),
    ):
        assert len(plot(data, labels=labels).texts) == count


def test_a_large_graph_of_one_community_is_sampled():
    assert "nearest to 0" in hk.plot.graph(nx.star_graph(600)).get_title("left")


def test_the_figures_shown_are_right():
    assert {str(orbit) for orbit in range(73)} <= {*texts(hk.plot.graphlet_atlas())}
    assert texts(hk.plot.roc(TRUTH, SCORES))[0] == "AUC 0.750"
    assert texts(hk.plot.precision_recall(TRUTH, SCORES))[0] == "AP 0.833"
    assert hk.plot.calibration(TRUTH, SCORES, n_bins=2).lines[0].get_xydata() == pytest.approx(
        np.array([[0.225, 0.5], [0.6, 0.5]])
    )
    right = confusion_matrix(TRUTH, [0, 1, 1, 1], normalize="true")
    assert np.array_equal(hk.plot.confusion(TRUTH, [0, 1, 1, 1]).images[0].get_array(), right)
    assert [bar.get_height() for bar in hk.plot.degree_distribution(G).patches] == [1, 4, 1]
    tail = hk.plot.degree_distribution(nx.star_graph(99)).lines[0].get_xydata()
    assert tail.tolist() == [[1, 100], [99, 1]]
    assert "Round 2: 3 colours" in texts(hk.plot.color_refinement(nx.path_graph(5)))


@pytest.mark.parametrize("n", [0, 1, 2])
def test_graphs_without_edges(n):
    for draw in hk.plot.graph, hk.plot.degree_distribution:
        ax = draw(nx.empty_graph(n))
        ax.figure.savefig(io.BytesIO(), format="png", dpi=30)
    assert len(hk.plot.graph(nx.empty_graph(n)).collections[1].get_offsets()) == n


def test_places_follow_hops_and_components_keep_apart():
    points = places(hk.from_networkx(nx.disjoint_union(nx.path_graph(6), nx.complete_graph(3))))
    assert pdist(points[:6]) == pytest.approx(pdist(np.arange(6)[:, None]), abs=0.05)
    assert cdist(points[:6], points[6:]).min() > 0.8
    small = community_graph(hk.barbell_graph(3, 0), np.repeat([0, 1], 3), 5)
    assert small.edges.to_numpy().tolist() == [[0, 1, 1]]


def test_a_map_keeps_neighbours_together():
    kinds = np.repeat(np.arange(5), 40)
    vectors = np.eye(8)[kinds] + np.random.default_rng(0).normal(0, 0.1, (200, 8))
    gaps = cdist(points := map_of(vectors), points) + 1e9 * np.eye(200)
    assert (kinds[gaps.argmin(axis=1)] == kinds).all()
    assert np.array_equal(points, map_of(vectors))


def test_a_missing_matplotlib_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.pyplot", None)
    with pytest.raises(hk.HopkitError, match="pip install matplotlib"):
        hk.plot.graph(G)
