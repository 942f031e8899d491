import pickle
from functools import partial
from math import comb

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import hopkit as hk
from tests.kernels import oracles
from tests.support import graph

WL = hk.WeisfeilerLehmanKernel
TWINS = [
    (hk.LabelKernel(), oracles.labels),
    (hk.DegreeKernel(), oracles.degrees),
    (WL(2), oracles.subtree),
    (WL(2, kind="assignment"), oracles.assignment),
    (WL(1, kind="shortest_path"), partial(oracles.paths, n_iter=1)),
    (hk.ShortestPathKernel(), oracles.paths),
    (hk.ShortestPathKernel(node_labels=False), partial(oracles.paths, labelled=False)),
    *((hk.GraphletKernel(k), partial(oracles.graphlets, k=k)) for k in (3, 4, 5)),
    (hk.GraphletKernel(4, connected=True), partial(oracles.graphlets, k=4, connected=True)),
    (
        hk.GraphletKernel(node_labels=True),
        partial(oracles.graphlets, k=3, connected=True, labelled=True),
    ),
    (hk.RandomWalkKernel(0.015), partial(oracles.walks, decay=0.015)),
    (hk.RandomWalkKernel(n_steps=3), partial(oracles.walks, decay=1, n_steps=3)),
    (
        hk.RandomWalkKernel(0.015, node_labels=True),
        partial(oracles.walks, decay=0.015, labelled=True),
    ),
    (
        hk.RandomWalkKernel(0.5, n_steps=2, node_labels=True),
        partial(oracles.walks, decay=0.5, n_steps=2, labelled=True),
    ),
]
every_kernel = pytest.mark.parametrize("kernel", [kernel for kernel, _ in TWINS], ids=repr)


def labelled(names, edges=None):
    g = nx.path_graph(len(names)) if edges is None else edges.copy()
    nx.set_node_attributes(g, dict(enumerate(names)), "label")
    return g


@pytest.mark.parametrize(("kernel", "oracle"), TWINS, ids=[repr(x) for x, _ in TWINS])
@settings(max_examples=15)
@given(graphs=oracles.collections())
def test_a_kernel_is_its_definition(kernel, oracle, graphs):
    right = oracle(graphs)
    matrix = clone(kernel).fit_transform(graphs)
    np.testing.assert_allclose(matrix, right, rtol=1e-9)
    assert np.linalg.eigvalsh(matrix).min() >= -1e-9 * max(1, matrix.max())
    relabelled = clone(kernel).fit_transform([oracles.shuffled(g) for g in graphs])
    np.testing.assert_allclose(relabelled, matrix, rtol=1e-12)

    lengths = np.sqrt(np.where(right.diagonal() > 0, right.diagonal(), 1))
    fitted = clone(kernel).set_params(normalize=True).fit(graphs[:2])
    state = pickle.dumps(fitted.transform(graphs[:2]))
    normalised = right / np.outer(lengths, lengths)
    np.testing.assert_allclose(fitted.transform(graphs[2:]), normalised[2:, :2], rtol=1e-9)
    assert pickle.dumps(fitted.transform(graphs[:2])) == state


@pytest.mark.parametrize("directed", [False, True])
def test_paths_in_graphs_past_one_word_of_sources_and_the_first_table(directed):
    shapes = [nx.gnm_random_graph(n, 2 * n, seed=0, directed=directed) for n in (150, 64, 5, 150)]
    graphs = [labelled(np.arange(len(g)) % (7 + at), g) for at, g in enumerate(shapes)]
    matrix = WL(1, kind="shortest_path").fit_transform(graphs)
    assert np.array_equal(matrix, oracles.paths(graphs, 1))


def some_molecules(n=150):
    rng = np.random.default_rng(0)
    shapes = (nx.gnm_random_graph(size, size, seed=size + at) for at, size in enumerate([9] * n))
    return hk.from_graphs(labelled(rng.choice([*"CCCNO"], 9), g) for g in shapes)


@every_kernel
def test_threads_and_chunks_change_no_bit(kernel, small_chunks):
    graphs, results = some_molecules(70), []
    for n_jobs in (1, 3):
        with hk.config_context(n_jobs=n_jobs):
            results.append(clone(kernel).set_params(normalize=True).fit_transform(graphs))
    assert results[0].tobytes() == results[1].tobytes() == results[0].T.tobytes()


@pytest.mark.parametrize("kernel", [x for x, _ in TWINS[:-2]], ids=repr)
def test_the_feature_map_gives_the_matrix_and_has_distinct_names(kernel):
    graphs = some_molecules()
    fitted = clone(kernel).set_params(normalize=True).fit(graphs[:140])
    old, new = fitted.feature_map(graphs[:140]), fitted.feature_map(graphs[140:])
    np.testing.assert_allclose((new @ old.T).toarray(), fitted.transform(graphs[140:]), 1e-9)
    np.testing.assert_allclose((old @ old.T).toarray(), fitted.fit_transform(graphs[:140]), 1e-9)
    assert len(set(fitted.get_feature_names_out())) == old.shape[1]


def test_patterns_read_as_words():
    g = labelled("CON")
    g.edges[0, 1]["label"], g.edges[1, 2]["label"] = "=", "-"
    assert "depth 1: O([-]N [=]C)" in WL(1).fit([g]).get_feature_names_out()
    assert "C to N in 2 steps" in hk.ShortestPathKernel().fit([g]).get_feature_names_out()
    assert hk.GraphletKernel(node_labels=True).fit([g]).get_feature_names_out() == ["path C-O-N"]


@pytest.mark.parametrize(("k", "n_shapes"), [(3, 4), (4, 11), (5, 34)])
def test_graphlet_counts_cover_every_subset_of_a_large_graph(k, n_shapes):
    graphs, n = [nx.star_graph(19_999)], 20_000
    counts = hk.GraphletKernel(k).fit(graphs).feature_map(graphs)
    assert counts.shape[1] == n_shapes
    assert sorted(counts.data) == [float(comb(n - 1, k - 1)), float(comb(n - 1, k))]


def test_the_lectures_graphlets():
    graphs = [graph("a b / b c / c a / c d / d e")]
    kernel = hk.GraphletKernel().fit(graphs)
    counts = dict(zip(kernel.get_feature_names_out(), kernel.feature_map(graphs).toarray()[0]))  # noqa: B905
    assert counts == {"triangle": 1, "3-path": 3, "node + edge": 6, "node + node + node": 0}


def test_the_lectures_colour_refinement():
    first = graph("a b / a c / b c / a h / b h / h x / h y")
    second = graph("a b / a c / a h / b h / c h / h x / b y")
    assert WL(2).fit_transform([first, second]).tolist() == [[56, 50], [50, 52]]


def test_labels_of_any_type_keep_their_identity_when_saved(tmp_path):
    hot = np.eye(1500)
    graphs = [
        labelled([x, x]) for x in (hot[100], hot[700], (np.int64(1), 2), True, 1, np.float32(0.1))
    ]
    kernel = WL(1).fit(graphs)
    right = 8 * np.eye(6)
    right[3, 4] = right[4, 3] = 8
    kernel.save(tmp_path / "k.hopkit")
    for own in (kernel, loaded := hk.load(tmp_path / "k.hopkit")):
        assert np.array_equal(np.vstack([own.transform([g]) for g in graphs]), right)
    assert np.array_equal(loaded.transform(loaded.graphs_[:]), right)


def test_weights_of_any_kind_are_ignored():
    graphs = [nx.Graph([(0, 1, {"weight": weight})]) for weight in (-1, 2, "strong")]
    assert (WL(1).fit(graphs[:2]).transform(graphs) == 8).all()


def test_labels_do_not_run_together():
    graphs = [labelled(["1", "111"]), labelled(["11", "11"])]
    assert WL(1).fit_transform(graphs).tolist() == [[4, 0], [0, 8]]
    assert hk.weisfeiler_lehman_hash(graphs, 1).is_unique


def test_a_hexagon_and_two_triangles_look_alike():
    triangles = nx.disjoint_union(nx.cycle_graph(3), nx.cycle_graph(3))
    assert (WL(2).fit_transform([nx.cycle_graph(6), triangles]) == 108).all()


def test_unseen_patterns_count_in_the_norm():
    old, new = [labelled("CO")], [labelled("COS")]
    assert WL(1).fit(old).transform(new) == 3
    kernel = WL(1, normalize=True).fit(old)
    assert kernel.transform(new) == kernel.transform(new) == pytest.approx(0.612372, abs=1e-6)
    assert kernel.unseen_share(new + old).tolist() == [0.5, 0]


EMPTY = [nx.path_graph(3), nx.Graph([(0, 1), (2, 3)]), nx.empty_graph(3), nx.Graph()]


def test_graphs_without_edges_or_nodes():
    paths = [[20, 16, 0, 0], [16, 16, 0, 0], [0] * 4, [0] * 4]
    assert hk.ShortestPathKernel().fit_transform(EMPTY).tolist() == paths
    trees = [[14, 20, 9, 0], [20, 32, 12, 0], [9, 12, 18, 0], [0] * 4]
    assert WL(1).fit_transform(EMPTY).tolist() == trees


@every_kernel
def test_empty_graphs_and_sets_give_zeros(kernel):
    kernel = clone(kernel).set_params(normalize=True)
    assert kernel.fit_transform(EMPTY)[3].tolist() == [0] * 4
    assert kernel.transform([]).shape == (0, 4)
    assert kernel.fit_transform(EMPTY[3:]).tolist() == [[0]]
    assert kernel.transform(EMPTY).tolist() == [[0]] * 4


@pytest.mark.parametrize("labels", [False, True])
def test_a_diverging_sum_of_walks_is_refused(labels):
    graphs = [nx.complete_graph(6), nx.path_graph(2)]
    matrix = hk.RandomWalkKernel(0.01, node_labels=labels).fit_transform(graphs)
    np.testing.assert_allclose(matrix, [[48, 12.631579], [12.631579, 4.040404]], 1e-7)
    with pytest.raises(hk.HopkitError, match=r"below 0\.04 .* diverges"):
        hk.RandomWalkKernel(0.1, node_labels=labels).fit(graphs)
    fitted = hk.RandomWalkKernel(0.1, node_labels=labels).fit(graphs[1:])
    with pytest.raises(hk.HopkitError, match="diverges"):
        fitted.transform(graphs)
    with pytest.raises(hk.HopkitError, match="too large for a float"):
        hk.RandomWalkKernel(n_steps=500, node_labels=labels).fit_transform(graphs)


def test_large_counts_stay_exact():
    graphs = [nx.empty_graph(size) for size in (5001, 4099, 3)]
    assert hk.LabelKernel().fit_transform(graphs)[0].tolist() == [5001**2, 5001 * 4099, 15003]


def test_a_matrix_that_cannot_fit_is_refused():
    graphs = hk.from_graphs([nx.path_graph(2)])[np.zeros(2_000_000, int)]
    with pytest.raises(hk.HopkitError, match=r"Gram matrix of 2,000,000 .* feature_map"):
        WL().fit_transform(graphs)


@pytest.mark.parametrize(
    "kernel",
    [
        WL(-1),
        WL(10**6),
        WL(kind="edge"),
        hk.GraphletKernel(6),
        hk.GraphletKernel(4, node_labels=True),
    ],
    ids=repr,
)
def test_bad_settings_are_refused(kernel):
    with pytest.raises(hk.HopkitError):
        kernel.fit(EMPTY)


def test_a_kernel_works_in_a_grid_search(data):
    graphs, y = hk.read_graphs(data / "graphs/MUTAG")
    pipeline = make_pipeline(WL(normalize=True), SVC(kernel="precomputed", C=100))
    search = GridSearchCV(pipeline, {"weisfeilerlehmankernel__n_iter": [1, 3]}).fit(graphs, y)
    assert search.best_score_ > 0.78
