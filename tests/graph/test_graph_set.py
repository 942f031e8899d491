import pickle

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import train_test_split

import hopkit as hk
from tests.kernels.oracles import collections
from tests.support import graph


@given(collections(), st.lists(st.integers(-4, 3), max_size=6), st.booleans())
def test_a_set_indexes_like_an_array(graphs, chosen, converted):
    whole = hk.from_graphs(map(hk.from_networkx, graphs) if converted else graphs)
    part = pickle.loads(pickle.dumps(whole))[np.array(chosen, int)]
    assert part.ids.tolist() == [at % 4 for at in chosen]
    assert part.n_nodes.tolist() == [len(graphs[at]) for at in chosen]
    assert part.n_edges.tolist() == [graphs[at].number_of_edges() for at in chosen]
    for at, own in zip(chosen, part, strict=True):
        assert nx.utils.graphs_equal(own.to_networkx(), graphs[at])


def test_slices_masks_and_splits():
    graphs = hk.from_graphs(map(nx.path_graph, range(1, 7)))
    assert graphs[1::2].n_nodes.tolist() == graphs[graphs.n_nodes % 2 == 0].n_nodes.tolist()
    assert len(graphs[[]]) == 0
    train, _, sizes, _ = train_test_split(graphs, graphs.n_nodes)
    assert train.n_nodes.tolist() == sizes.tolist()
    with pytest.raises(IndexError):
        graphs[6]


def test_weights_survive_beside_graphs_without_them():
    graphs = hk.from_graphs([graph("a b 2 / b c 3"), graph("x y")])
    assert [g.edges["weight"].tolist() for g in graphs] == [[2, 3], [1]]


def test_any_attribute_can_be_the_label():
    club = nx.karate_club_graph()
    assert hk.LabelKernel().fit_transform(hk.from_graphs([club], node_label="club")) == 2 * 17**2
    with pytest.raises(hk.HopkitError, match=r"no node has an attribute 'team'.*club"):
        hk.from_graphs([club], node_label="team")


@pytest.mark.parametrize(
    "given", [nx.path_graph(3), "MUTAG", 3, [1, 2], [nx.Graph(), nx.DiGraph()]], ids=repr
)
def test_what_is_no_list_of_graphs_is_refused(given):
    with pytest.raises(hk.HopkitError):
        hk.from_graphs(given)
