"""Past a size, some loops fetch ahead and sieve. Their results must stay the same."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import hopkit as hk
from hopkit.primitives.access import CACHED_NODES

N = CACHED_NODES + 70_000
NETWORK = nx.powerlaw_cluster_graph(600, 6, 0.4, seed=0)
# Many of these fall on one place of a sieve, and one is the last node.
PLACES = N - 1 - np.random.default_rng(0).permutation(600) * 256
G = hk.from_pandas(pd.DataFrame(PLACES[np.array(NETWORK.edges)]), nodes=np.arange(N))

DENSER = hk.from_pandas(
    pd.concat([G.edges, hk.gnm_random_graph(100_000, 10**6).edges]), nodes=G.ids
)


@pytest.mark.parametrize("name", ["triangles", "core_number"])
def test_measures(name):
    assert dict(enumerate(getattr(hk, name)(DENSER)[PLACES])) == getattr(nx, name)(NETWORK)


def test_pagerank():
    ranks = hk.pagerank(DENSER, personalization=PLACES)[PLACES]
    assert dict(enumerate(ranks)) == pytest.approx(nx.pagerank(NETWORK, tol=1e-13), rel=1e-6)


def test_communities():
    right = nx.community.modularity(NETWORK, nx.community.louvain_communities(NETWORK, seed=0))
    assert hk.modularity(G, hk.leiden(G)) > right - 0.01


def test_a_graph_that_hubs_hold_together_gets_connected_communities_as_good_as_louvains():
    g = hk.rmat_graph(12, 80_000)
    found = hk.leiden(g)
    assert hk.modularity(g, found) > hk.modularity(g, hk.louvain(g)) - 0.003
    assert all(hk.connected_components(g.subgraph(found == at)).max() == 0 for at in range(10))
