from itertools import product

import networkx as nx
import pytest
from hypothesis import given

import hopkit as hk
from tests.support import graph, networks


def test_a_self_loop_is_no_triangle():
    g = graph("a b / b c / c a / c d / c c")
    assert hk.clustering(g).tolist() == pytest.approx([1, 1, 1 / 3, 0])
    assert hk.degree(g).tolist() == [2, 2, 5, 1]
    assert hk.triangles(g).tolist() == [1, 1, 1, 0]


@given(networks(weighted=True))
def test_weighted_forms_agree_with_networkx(network):
    g = hk.from_networkx(network)
    expected = nx.clustering(network, weight="weight")
    assert hk.clustering(g, "weight").to_dict() == pytest.approx(expected)
    assert hk.degree(g, "weight").to_dict() == dict(network.degree(weight="weight"))
    directions = {"in": "in", "out": "out", "both": "in+out"} if g.directed else {"out": "out"}
    for (source, theirs), (target, also) in product(directions.items(), repeat=2):
        expected = nx.average_neighbor_degree(network, theirs, also, weight="weight")
        result = hk.average_neighbor_degree(g, source, target, weight="weight")
        assert result.to_dict() == pytest.approx(expected)


@given(networks(directed=True))
def test_strong_components_agree_with_networkx(network):
    g = hk.from_networkx(network)
    parts = sorted(nx.strongly_connected_components(network), key=lambda x: (-len(x), min(x)))
    numbers = {node: number for number, part in enumerate(parts) for node in part}
    assert hk.connected_components(g, strong=True).to_dict() == numbers
    assert hk.component_size(g, True).to_dict() == {x: len(parts[at]) for x, at in numbers.items()}
