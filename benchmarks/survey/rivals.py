"""The same jobs in other libraries. Each takes the graph in its own form, and the inputs."""

from functools import partial

import networkit as nk
import numpy as np
from gensim.models import KeyedVectors
from scipy.sparse import csgraph
from sklearn import metrics

from benchmarks import measures, peers

centrality = nk.centrality


def _weights(g):
    return "weight" if g.is_weighted() else None


def _scores(algorithm):
    return algorithm.run().scores()


def _places(x):
    return list(zip(*(x.graph.positions(x.pairs[side]).tolist() for side in x.pairs), strict=True))


def _truth(x):
    return np.arange(20 * x.size) % 2, x.rng.random(20 * x.size)


def _scored_pairs(kind):
    return lambda g, x: partial(getattr(nk.linkprediction, kind)(g).runOn, _places(x))


def _egos(g):
    return [g.induced_subgraph(members) for members in g.neighborhood()]


def _induced(g, x):
    groups = [x.graph.positions(group).tolist() for group in x.groups]
    return lambda: [g.induced_subgraph(members) for members in groups]


def _projection(_, x):
    both, sides = peers.as_igraph(x.two_sided), x.two_sided.ids.codes[0].tolist()
    return partial(both.bipartite_projection, sides, which=0)


def _distances(g, x):
    pairs = _places(x)
    return lambda: [
        nk.distance.BidirectionalBFS(g, *pair, False).run().getDistance() for pair in pairs
    ]


def _vectors(_, x):
    return partial(KeyedVectors.load_word2vec_format, x.file("vectors.emb"))


def _plain(function):
    """For a job that needs nothing prepared but the graph."""
    return lambda g, x: lambda: function(g)


IGRAPH = {
    "average_neighbor_degree": lambda g: g.knn(),
    "betweenness_centrality": lambda g: g.betweenness(),
    "closeness_centrality": lambda g: g.closeness(mode="in"),
    "clustering": measures.igraph_clustering,
    "connected_components": lambda g: g.connected_components("weak").membership,
    "core_number": measures.igraph_cores,
    "degree": lambda g: g.degree(),
    "edge_betweenness_centrality": lambda g: g.edge_betweenness(),
    "eigenvector_centrality": measures.igraph_eigenvector,
    "harmonic_centrality": lambda g: g.harmonic_centrality(mode="in"),
    "hits": lambda g: (g.hub_score(_weights(g)), g.authority_score(_weights(g))),
    "k_core": lambda g: g.k_core(4),
    "leiden": lambda g: g.community_leiden("modularity", _weights(g)),
    "louvain": lambda g: g.community_multilevel(_weights(g)),
    "pagerank": lambda g: g.pagerank(weights=_weights(g)),
    "rewire": lambda g: g.copy().rewire(10 * g.ecount()),
    "motif_instances": lambda g: g.list_triangles(),
    "strength": lambda g: g.strength(weights=_weights(g)),
}
NETWORKIT = {
    "betweenness_centrality": lambda g: _scores(centrality.Betweenness(g)),
    "closeness_centrality": lambda g: _scores(
        centrality.Closeness(g, True, centrality.ClosenessVariant.GENERALIZED)
    ),
    "clustering": measures.networkit_clustering,
    "core_number": measures.networkit_cores,
    "estimate_betweenness": lambda g: _scores(centrality.EstimateBetweenness(g, 512, True, True)),
    "harmonic_centrality": lambda g: _scores(centrality.HarmonicCloseness(g, False)),
    "label_propagation": lambda g: nk.community.PLP(g).run().getPartition().getVector(),
    "leiden": lambda g: nk.community.PLM(g).run().getPartition().getVector(),
    "louvain": lambda g: nk.community.PLM(g).run().getPartition().getVector(),
    "pagerank": measures.networkit_pagerank,
}
# These ignore or refuse direction, or take weights for lengths.
UNDIRECTED = {
    "clustering",
    "leiden",
    "louvain",
    "label_propagation",
    "average_neighbor_degree",
    "core_number",
    "k_core",
}
UNDIRECTED |= {"jaccard", "adamic_adar", "common_neighbors", "resource_allocation", "modularity"}
UNDIRECTED |= {"preferential_attachment", "motif_instances"}
BY_HOPS = {"betweenness_centrality", "closeness_centrality", "estimate_betweenness"}
BY_HOPS |= {"harmonic_centrality", "shortest_path"}

RIVALS = [
    *(("igraph", name, _plain(job)) for name, job in IGRAPH.items()),
    *(("NetworKit", name, _plain(job)) for name, job in NETWORKIT.items()),
    (
        "igraph",
        "modularity",
        lambda g, x: partial(g.modularity, x.communities.tolist(), _weights(g)),
    ),
    ("NetworKit", "jaccard", _scored_pairs("JaccardIndex")),
    ("NetworKit", "adamic_adar", _scored_pairs("AdamicAdarIndex")),
    ("NetworKit", "common_neighbors", _scored_pairs("CommonNeighborsIndex")),
    ("NetworKit", "resource_allocation", _scored_pairs("ResourceAllocationIndex")),
    ("NetworKit", "preferential_attachment", _scored_pairs("PreferentialAttachmentIndex")),
    ("igraph", "ego_networks", _plain(_egos)),
    ("igraph", "from_networkx", lambda g, x: partial(type(g).from_networkx, x.graph.to_networkx())),
    (
        "igraph",
        "grid_graph",
        lambda g, x: partial(g.Lattice, [int(3 * x.size**0.5)] * 2, circular=False),
    ),
    ("igraph", "projected_graph", _projection),
    ("igraph", "subgraphs", _induced),
    ("NetworKit", "shortest_path", _distances),
    ("gensim", "read_embedding", _vectors),
    ("SciPy", "connected_components", _plain(lambda g: csgraph.connected_components(g))),
    ("scikit-learn", "roc_auc", lambda g, x: partial(metrics.roc_auc_score, *_truth(x))),
    (
        "scikit-learn",
        "average_precision",
        lambda g, x: partial(metrics.average_precision_score, *_truth(x)),
    ),
]


def rivals(name, inputs):
    """For each library that has the job, its name and a function that does it once."""
    g = inputs.graph
    g = type(g)(g.ids, g.adjacency(None if name in BY_HOPS else "weight"), g.directed)
    for tool, own, prepare in RIVALS:
        if own == name and not (g.directed and name in UNDIRECTED):
            theirs = peers.FORMS.get(tool, type(g).to_scipy)(g)  # NetworKit keeps only a pointer
            yield tool, prepare(theirs, inputs)
