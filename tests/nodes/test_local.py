import networkx as nx
import pytest
from hypothesis import given

import hopkit as hk
from tests.support import graph, networks


def test_a_self_loop_is_no_triangle():
    g = graph("a b / b c / c a / c d / c c")
    assert hk.clustering(g).tolist() == pytest.approx([1, 1, 1 / 3, 0])
    assert hk.degree(g).tolist() == [2, 2, 5, 1]


@given(networks(weighted=True))
def test_weighted_forms_agree_with_networkx(network):
    g = hk.from_networkx(network)
    expected = nx.clustering(network, weight="weight")
    assert hk.clustering(g, "weight").to_dict() == pytest.approx(expected)
    assert hk.degree(g, "weight").to_dict() == dict(network.degree(weight="weight"))
