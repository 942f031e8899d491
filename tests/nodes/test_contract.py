"""What every registered measure promises."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hopkit as hk
from hopkit.registry import all_measures
from tests.nodes import oracles
from tests.support import networks

# Absolute errors: a solver's own, the oracle's, or a counter's in which two nodes may collide.
ROUGH = {"hyperball": 2.2, "eigenvector_centrality": 1e-6, "hits": 1e-6, "katz_centrality": 1e-5}


def each_measure(*but):
    measures = {name: x for name, x in all_measures("node", "edge").items() if name not in but}
    return pytest.mark.parametrize("measure", measures.values(), ids=measures)


def accepted(measure):
    return networks({"any": None, "directed": True, "undirected": False}[measure.graphs])


def typed(network):
    g = hk.from_networkx(network)
    table = g.edges.assign(type=(g.edges["source"] + g.edges["target"]) % 3)
    return hk.from_pandas(table, directed=g.directed, nodes=g.nodes.assign(type=g.ids % 2))


@each_measure("anomaly_score")  # which scikit-learn computes
@given(st.data())
def test_it_agrees_with_its_oracle(small_chunks, measure, data):
    network = data.draw(accepted(measure))
    g = typed(network)
    expected = getattr(oracles, measure.name)(nx.to_numpy_array(network), g.directed)
    if expected is None:
        with pytest.raises(hk.HopkitError, match="undefined"):
            measure.function(g)
        return
    result = measure.function(g)
    edges = g.edges.set_index(["source", "target"])
    assert list(result.index) == list(g.ids if measure.level == "node" else edges.index)
    if isinstance(expected, dict):
        expected = np.reshape([expected[name] for name in result], (-1, g.n_nodes)).T
    np.testing.assert_allclose(result, expected, rtol=1e-7, atol=ROUGH.get(measure.name, 1e-9))


@each_measure("connected_components", "hyperball")  # which number and hash the nodes' positions
@settings(max_examples=15)
@given(st.data())
def test_relabelling_permutes_it(measure, data):
    network = data.draw(accepted(measure))
    network.add_edge(0, 0)  # a cycle, so that every measure is defined
    new = dict(enumerate(data.draw(st.permutations(list(network)))))
    g = typed(network)
    table = g.edges.assign(source=g.edges["source"].map(new), target=g.edges["target"].map(new))
    renamed = hk.from_pandas(table, directed=g.directed, nodes=g.nodes.rename(index=new))
    first, second = measure.function(g).rename(index=new), measure.function(renamed)
    if measure.level == "edge" and not g.directed:
        first.index = first.index.map(lambda edge: tuple(sorted(edge)))
    np.testing.assert_allclose(first, second.loc[first.index], atol=ROUGH.get(measure.name, 1e-9))


@each_measure()
@pytest.mark.parametrize("directed", [False, True])
def test_threads_change_no_byte_and_the_wrong_kind_is_refused(small_chunks, measure, directed):
    network, results = nx.gnm_random_graph(600, 1500, seed=1, directed=directed), set()
    if not measure.accepts(directed):
        with pytest.raises(hk.HopkitError, match=f"is for {measure.graphs} graphs; read it with"):
            measure.function(typed(network))
        return
    for n_jobs in (1, 2, 5):
        with hk.config_context(n_jobs=n_jobs):
            results.add(measure.function(typed(network)).to_numpy().tobytes())
    assert len(results) == 1


@each_measure()
def test_it_is_public_documented_and_takes_an_empty_graph(measure):
    assert getattr(hk, measure.name) is measure.function
    assert measure.summary.endswith(".")
    g = typed(nx.cycle_graph(3, nx.DiGraph if measure.graphs == "directed" else nx.Graph))
    assert len(measure.function(g.subgraph([]))) == 0
