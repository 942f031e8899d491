from collections import Counter
from itertools import combinations

import networkx as nx
import numpy as np
from hypothesis import given, settings

import hopkit as hk
from hopkit.communities.census import CONNECTED_TRIADS
from hopkit.nodes.graphlets.catalogue import GRAPHLETS
from tests.communities.test_groups import without_loops
from tests.support import networks


def check_instances(g, network, name, right):
    table = hk.motif_instances(g, name)
    assert sorted(map(sorted, table.to_numpy().tolist())) == sorted(map(list, right))
    for row in table.to_numpy():
        assert all(network.has_edge(row[u], row[v]) for u, v in table.attrs["edges"])
    assert hk.motif_instances(g, name, 2).equals(table[:2])


@given(networks(directed=True))
def test_the_triad_census_and_its_instances(small_chunks, network):
    g = hk.from_networkx(network)
    kinds = {x: nx.triad_type(without_loops(network).subgraph(x)) for x in combinations(network, 3)}
    assert Counter(hk.triad_census(g).to_dict()) == Counter(kinds.values())
    for name in CONNECTED_TRIADS:
        check_instances(g, network, name, [nodes for nodes in kinds if kinds[nodes] == name])


@settings(max_examples=12)
@given(networks(directed=False, most_nodes=8, fewest_nodes=5))
def test_graphlet_counts_and_their_instances(network):
    counts = hk.graphlet_counts(g := hk.from_networkx(network), 5)
    assert counts["edge"] == without_loops(network).size()
    for name, orbits, edges in GRAPHLETS[1:]:
        sets, shape = combinations(network, len(orbits)), nx.Graph(edges)
        right = [nodes for nodes in sets if nx.is_isomorphic(network.subgraph(nodes), shape)]
        assert counts[name] == len(right)
        check_instances(g, network, name, right)


def test_counts_past_64_bits_are_exact():
    assert (
        hk.triad_census(hk.erdos_renyi_graph(4_000_000, 0, directed=True))["003"]
        == 4_000_000 * 3_999_999 * 3_999_998 // 6
    )


def test_planted_motifs_stand_out_and_random_ones_do_not():
    nodes = np.random.default_rng(0).integers(300, size=(80, 3)).tolist()
    loops = nx.DiGraph(edge for trio in nodes for edge in combinations(trio, 2))
    table = hk.motifs(hk.from_networkx(loops), n_random=39)
    assert (table["z"].idxmax(), table.loc["030T", "p_value"], table.loc["300", "z"]) == (
        "030T",
        1 / 40,
        0,
    )
    g = hk.gnm_random_graph(200, 800)
    with hk.config_context(n_jobs=1):
        alone = hk.motifs(g, n_random=39)
    assert alone.equals(hk.motifs(g, n_random=39))
    assert alone["z"].abs().max() < 3.5
    assert hk.motifs(hk.erdos_renyi_graph(3, 0)).to_numpy().tolist() == [[0, 0, 0, 0, 1]] * 8
