import os
import re
import subprocess
import sys
from pathlib import Path

import networkx as nx
import pytest
from hypothesis import given

from tests.support import networks, python

WEIGHTED = {
    "betweenness_centrality": "weight",
    "edge_betweenness_centrality": "weight",
    "closeness_centrality": "distance",
    "harmonic_centrality": "distance",
    "clustering": "weight",
    "average_neighbor_degree": "weight",
}


@pytest.mark.parametrize("name", WEIGHTED)
@given(network=networks(weighted=True))
def test_each_call_obeys_its_own_weight(name, network):
    network = nx.relabel_nodes(network, lambda node: (str(-node), node))
    for weight in "weight", None:
        ours = getattr(nx, name)(network, **{WEIGHTED[name]: weight}, backend="hopkit")
        theirs = getattr(nx, name)(network, **{WEIGHTED[name]: weight})
        assert ours == pytest.approx(theirs)
        assert {*map(type, ours.values())} <= {float}


def test_a_changed_graph_gives_a_changed_result():
    network = nx.path_graph(3)
    for change in (
        (lambda: None),
        (lambda: network.add_edge(2, 3)),
        (lambda: network[0][1].update(weight=9)),
    ):
        change()
        assert nx.pagerank(network, backend="hopkit") == pytest.approx(nx.pagerank(network), 1e-3)


def test_a_view_follows_its_graph():
    view = (network := nx.path_graph(4)).subgraph([0, 1, 2])
    assert nx.closeness_centrality(view, backend="hopkit")[0] > 0
    network.remove_edge(0, 1)
    assert nx.closeness_centrality(view, backend="hopkit")[0] == 0


def test_what_is_declined_is_left_to_networkx():
    with pytest.raises(NotImplementedError):
        nx.pagerank(nx.MultiGraph([(0, 1)]), backend="hopkit")
    code = """
import sys, networkx as nx
nx.betweenness_centrality(nx.karate_club_graph())
nx.betweenness_centrality(nx.MultiGraph(nx.path_graph(400)))
print("numba" in sys.modules, end=" ")
nx.betweenness_centrality(nx.gnm_random_graph(3000, 30000, 0))
print("numba" in sys.modules)
"""
    assert python(code, NETWORKX_BACKEND_PRIORITY="hopkit") == "False True"


@given(network=networks(fewest_nodes=4))
def test_a_sample_has_the_sources_that_networkx_draws(network):
    options = {"k": 3, "seed": 1, "weight": "weight", "normalized": len(network) % 2}
    ours = nx.betweenness_centrality(network, **options, backend="hopkit")
    assert ours == pytest.approx(nx.betweenness_centrality(network, **options))


MODULES = """centrality.tests.test_betweenness_centrality centrality.tests.test_closeness_centrality
centrality.tests.test_harmonic_centrality centrality.tests.test_degree_centrality
centrality.tests.test_eigenvector_centrality centrality.tests.test_katz_centrality
link_analysis.tests tests.test_cluster tests.test_triads tests.test_core tests.test_link_prediction
assortativity.tests.test_neighbor_degree components.tests.test_connected
components.tests.test_weakly_connected components.tests.test_strongly_connected
community.tests.test_louvain community.tests.test_leiden community.tests.test_quality"""


def test_networkx_passes_its_own_tests_on_the_backend_with_fallback_off(tmp_path):
    environment = os.environ | {"NETWORKX_TEST_BACKEND": "hopkit", "NETWORKX_FALLBACK_TO_NX": ""}
    modules = [f"networkx.algorithms.{name}" for name in MODULES.split()]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-p", "only_shared", "--pyargs", *modules],
        env=environment | {"PYTHONPATH": str(Path(__file__).parent)},
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout[-3000:]
    assert int(re.search(r"(\d+) passed", done.stdout)[1]) > 380
