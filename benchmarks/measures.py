"""PageRank, eigenvector centrality, clustering and cores. Tolerances are set for like errors."""

import numpy as np

import hopkit as hk
from benchmarks.peers import as_array, compared, digest, prepared

GRAPHS = ["Slashdot", "BlogCatalog", "Enron", "Florida roads"]


def igraph_pagerank(g):
    return g.pagerank()


def networkit_pagerank(g):
    from networkit.centrality import Norm, PageRank

    ranks = PageRank(g, tol=1e-11)
    ranks.norm = Norm.L1_NORM
    return ranks.run().scores()


def rustworkx_pagerank(g):
    import rustworkx

    directed = g if isinstance(g, rustworkx.PyDiGraph) else g.to_directed()
    return rustworkx.pagerank(directed, tol=1e-11 / len(g), max_iter=1000)


def pagerank_residual(result, name):
    ranks, steps = as_array(result), prepared(name).transition_matrix()
    moved = 0.85 * steps.T @ (ranks := ranks / ranks.sum())
    return f"residual {np.abs(moved + (1 - moved.sum()) / len(ranks) - ranks).sum():.0e}"


def igraph_eigenvector(g):
    return g.eigenvector_centrality()


def networkit_eigenvector(g):
    from networkit.centrality import EigenvectorCentrality

    return EigenvectorCentrality(g, tol=1e-13).run().scores()


def rustworkx_eigenvector(g):
    from rustworkx import eigenvector_centrality

    return eigenvector_centrality(g, max_iter=100_000, tol=1e-9 / len(g))


def eigenvector_residual(result, name):
    vector = as_array(result) / np.linalg.norm(as_array(result))
    image = prepared(name).to_scipy().T @ vector
    return f"residual {np.linalg.norm(image / np.linalg.norm(image) - vector):.0e}"


def igraph_clustering(g):
    return g.transitivity_local_undirected(mode="zero")


def networkit_clustering(g):
    from networkit.centrality import LocalClusteringCoefficient

    return LocalClusteringCoefficient(g, turbo=True).run().scores()


def igraph_cores(g):
    return g.coreness()


def networkit_cores(g):
    from networkit.centrality import CoreDecomposition

    return CoreDecomposition(g).run().scores()


def rustworkx_cores(g):
    from rustworkx import core_number

    return core_number(g)


def rows():
    def tools(*functions):
        return dict(zip(("hopkit", "igraph", "NetworKit", "rustworkx"), functions, strict=False))

    pagerank = tools(hk.pagerank, igraph_pagerank, networkit_pagerank, rustworkx_pagerank)
    eigenvector = tools(
        hk.eigenvector_centrality, igraph_eigenvector, networkit_eigenvector, rustworkx_eigenvector
    )
    clustering = tools(hk.clustering, igraph_clustering, networkit_clustering)
    cores = tools(hk.core_number, igraph_cores, networkit_cores, rustworkx_cores)
    return [
        *compared("PageRank", pagerank, [*GRAPHS, "Slashdot, directed"], pagerank_residual),
        *compared("Eigenvector", eigenvector, [*GRAPHS[:3], "Road part"], eigenvector_residual),
        *compared("Clustering", clustering, GRAPHS, digest),
        *compared("Cores", cores, GRAPHS, digest),
    ]
