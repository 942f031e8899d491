import inspect

import igraph as ig
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given

import hopkit as hk
from tests.support import networks, pairs

CLUB = nx.Graph(nx.karate_club_graph().edges)
EDGES = nx.to_pandas_edgelist(CLUB)
G = hk.from_pandas(EDGES)
FORMS = {
    "networkx": G.to_networkx(),
    "igraph": ig.Graph(34, list(CLUB.edges)),
    "scipy": G.to_scipy(),
    "numpy": G.to_scipy().toarray(),
    "pandas": EDGES,
    "polars": pl.from_pandas(EDGES),
    "arrow": pa.table(EDGES),
}
Y = pd.Series(np.arange(34) // 17)
NEEDS = {
    "node": 0,
    "seeds": [0],
    "k": 3,
    "communities": Y,
    "groups": [[0, 1], [2, 3]],
    "y": Y[::4],
    "chances": pd.DataFrame(np.full((34, 2), 0.5)),
    "vectors": pd.DataFrame(np.eye(30)),
    "pairs": [(0, 9)],
    "measures": ["edge_betweenness"],
    "motif": "triangle",
    "measure": "jaccard",
}
GRAPHS = {"graph", "other", "first", "second", "signatures"}
# These need a file, a direction, types, sides or many seconds.
APART = ("read_", "write_", "from_", "to_", "as_", "in_", "out_", "triad", "tune", "projected")
FUNCTIONS = [
    name
    for name in hk.__all__
    if inspect.isfunction(function := getattr(hk, name))
    and GRAPHS & {*inspect.signature(function).parameters}
    and not name.startswith(APART)
    and not name.endswith("by_type")
]


def shown(result):
    if isinstance(result, hk.Graph):
        return pairs(result)
    return repr(list(result) if inspect.isgenerator(result) else result)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_function_takes_any_form(name):
    function = getattr(hk, name)
    needed = [
        x.name for x in inspect.signature(function).parameters.values() if x.default is x.empty
    ]
    known = NEEDS | ({"measures": ["jaccard"]} if name == "link_features" else {})

    def call(graph):
        return shown(
            function(**{x: graph if x in GRAPHS else known[x] for x in needed if x != "options"})
        )

    forms = list(FORMS.values())
    expected, turn = call(G), FUNCTIONS.index(name)
    for graph in EDGES, forms[turn % len(forms)]:
        assert call(graph) == expected


@pytest.mark.parametrize("form", FORMS)
def test_estimators_and_sets_take_any_form(form):
    graph = FORMS[form]
    assert (hk.as_graph(graph).to_scipy() != G.to_scipy()).nnz == 0
    assert hk.ProNE(4).fit_transform(graph).equals(hk.ProNE(4).fit_transform(G))
    assert hk.NodeClassifier(graph, "labels").fit([0, 33], ["a", "b"]).predict([3]) == ["a"]
    assert hk.weisfeiler_lehman_hash(graph) == hk.weisfeiler_lehman_hash(G)
    assert np.ptp(hk.WeisfeilerLehmanKernel().fit_transform([graph, G])) == 0


def test_a_matrix_is_directed_unless_symmetric():
    assert hk.in_degree(np.array([[0, 1], [0, 0]])).tolist() == [0, 1]
    assert not hk.as_graph(nx.to_pandas_adjacency(CLUB)).directed


@given(networks())
def test_igraph_and_back(network):
    g = hk.from_networkx(network).with_nodes(pd.DataFrame({"age": range(len(network))}))
    back = hk.from_igraph(g.to_igraph())
    assert back.directed == g.directed
    assert back.nodes.equals(g.nodes)
    assert (back.to_scipy() != g.to_scipy()).nnz == 0


def test_a_path_is_pointed_to_the_reader():
    with pytest.raises(hk.HopkitError, match="read_graph"):
        hk.pagerank("edges.csv")


def test_pytorch_geometric_and_back():
    pytest.importorskip("torch_geometric")
    g = hk.from_networkx(nx.les_miserables_graph())
    y, x = hk.leiden(g).map("group {}".format)[::2], hk.ProNE(4).fit_transform(g)
    data = hk.to_pyg(g, [x, hk.degree(g)], y, {"train": y.index[:9]})
    assert data.validate()
    assert np.array_equal(data.x[:, :4], x)
    assert [data.classes[at] for at in data.y[data.train_mask]] == y[:9].tolist()
    assert (data.y[1::2] == -1).all()
    assert hk.from_pyg(data).edges.equals(g.edges)
    data = hk.to_pyg(split := hk.split_edges(g, validation_size=0.1))
    held = data.edge_label_index[:, data.edge_test_mask & (data.edge_label == 1)]
    assert g.pair_table(*held.numpy()).equals(split.test)
    assert hk.from_pyg(data).n_edges == split.train.n_edges
