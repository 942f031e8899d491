"""What every registered measure promises."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hopkit as hk
from hopkit.nodes.features import node_measures
from tests.nodes import oracles
from tests.support import graph, networks

each_measure = pytest.mark.parametrize("measure", node_measures().values(), ids=node_measures())


def accepted(measure, **options):
    return networks({"any": None, "directed": True, "undirected": False}[measure.graphs], **options)


@each_measure
@given(st.data())
def test_it_agrees_with_its_oracle(small_chunks, measure, data):
    network = data.draw(accepted(measure))
    g = hk.from_networkx(network)
    result = measure.function(g)
    assert result.index.equals(g.ids)
    expected = getattr(oracles, measure.name)(nx.to_numpy_array(network), g.directed)
    np.testing.assert_allclose(result, expected, rtol=1e-7, atol=1e-9)


@each_measure
@given(st.data())
def test_relabelling_permutes_it(measure, data):
    network = data.draw(accepted(measure))
    shuffled = type(network)()
    shuffled.add_nodes_from(data.draw(st.permutations(list(network))))
    shuffled.add_edges_from(network.edges(data=True))
    first, second = (measure.function(hk.from_networkx(x)) for x in (network, shuffled))
    np.testing.assert_allclose(first, second.loc[first.index], rtol=1e-7, atol=1e-9)


@each_measure
@pytest.mark.parametrize("directed", [False, True])
def test_any_number_of_threads_gives_the_same_bytes(small_chunks, measure, directed):
    directed = {"any": directed, "directed": True, "undirected": False}[measure.graphs]
    network, results = nx.gnm_random_graph(300, 1200, seed=1, directed=directed), set()
    for n_jobs in (1, 2, 5):
        with hk.config_context(n_jobs=n_jobs):
            results.add(measure.function(hk.from_networkx(network)).to_numpy().tobytes())
    assert len(results) == 1


@each_measure
def test_it_is_public_documented_and_takes_an_empty_graph(measure):
    assert getattr(hk, measure.name) is measure.function
    assert measure.summary.endswith(".")
    empty = nx.DiGraph() if measure.graphs == "directed" else nx.Graph()
    assert len(measure.function(hk.from_networkx(empty))) == 0


def test_a_feature_table():
    table = hk.node_features(graph("1 2 / 1 4 / 2 3 / 2 4 / 3 4"), ["degree", "clustering"])
    assert table.to_dict("list") == {"degree": [2, 3, 2, 3], "clustering": [1, 2 / 3, 1, 2 / 3]}
    with pytest.raises(hk.HopkitError, match="did you mean 'pagerank'"):
        hk.node_features(graph("a b"), ["page_rank"])
