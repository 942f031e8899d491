"""A random graph like a given one, and a table that compares graphs."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from hopkit.arrays import Array
from hopkit.communities.detection import leiden
from hopkit.communities.quality import modularity, partition
from hopkit.generators.assembly import from_sorted
from hopkit.generators.independent import Rates, draw_edges
from hopkit.graph.accepting import takes_graphs
from hopkit.graph.graph import Graph
from hopkit.graph.keys import edge_keys
from hopkit.nodes.clustering import clustering
from hopkit.nodes.components import connected_components
from hopkit.nodes.cores import core_number
from hopkit.primitives.random import seed_from

CORRECTIONS = 4
N_SOURCES = 64  # for the mean distance


@takes_graphs
def graph_like(graph: Graph, communities: Any = None, *, random_state: int | None = 0) -> Graph:
    """A sample from a degree-corrected block model fitted to a graph (Karrer and Newman, 2011).

    It has the same ids, and about the same degrees and numbers of edges between communities. It
    has fewer triangles, and no weights or self-loops. Its nodes have the attribute block. Many real
    edges between hubs recur, so it does not anonymise the graph.

    Args:
        communities: By default those of `leiden`.
    """
    from scipy import sparse

    given = leiden(graph, random_state=random_state) if communities is None else communities
    labels, names = partition(graph, given)
    blocks = pd.factorize(
        2 * labels.astype(np.int64) + (graph.ids.codes[0] if graph.bipartite else 0), sort=True
    )[0]
    order, seed = np.argsort(blocks, kind="stable"), seed_from(random_state, "lookalike")
    sizes, blocks, places = np.bincount(blocks), blocks[order], np.argsort(order)

    def tallies(ends: Array) -> tuple[Array, Any]:
        """Each node's degrees out and in, and the edges between each two blocks."""
        ends = ends if graph.directed else np.hstack([ends, ends[::-1]])
        between = sparse.coo_array((np.ones(ends.shape[1]), tuple(blocks[ends])), (len(sizes),) * 2)
        return np.array([np.bincount(end, minlength=len(order)) for end in ends]), between.tocsr()

    ends = places[np.array(graph.endpoints())]
    degrees, wanted = tallies(ends[:, ends[0] != ends[1]])
    # Nodes of like degree are corrected together, as one alone is too noisy.
    classes = (4 * np.log2(degrees + 1)).astype(np.int64)
    pulls, counts, cells = degrees.astype(np.float64), wanted.copy(), wanted.tocoo().coords
    for step in range(CORRECTIONS + 1):  # for the edges that are lost where two draws coincide
        masses, rates = np.array([np.bincount(blocks, x, len(sizes)) for x in pulls]), counts.copy()
        rates.data /= masses[0, cells[0]] * masses[1, cells[1]]
        keys = draw_edges(
            Rates.between(sizes, rates), graph.directed, seed + step, pulls[0], pulls[1]
        )
        ends = np.array([keys >> 32, keys & 0xFFFFFFFF])
        if not len(keys):
            break
        got, between = tallies(ends)
        for pull, own, aim, reached in zip(pulls, classes, degrees, got, strict=True):
            pull *= ((np.bincount(own, aim) + 30) / (np.bincount(own, reached) + 30))[own]
        counts.data *= (wanted.data + 30) / (between[cells] + 30)
    made = from_sorted(
        graph.ids,
        np.sort(edge_keys(order[ends[0]], order[ends[1]], graph.directed)),
        graph.directed,
    )
    return replace(made, _node_table=pd.DataFrame({"block": names[labels]}))


@takes_graphs
def compare_graphs(graph: Graph, other: Graph) -> pd.DataFrame:
    """Figures of two graphs side by side. Weights, directions and self-loops are ignored.

    Modularity is that of `leiden`. The mean distance is from 64 random nodes to all they reach.
    """
    return pd.DataFrame({"first": _figures(graph), "second": _figures(other)}).rename_axis("figure")


def _figures(graph: Graph) -> dict[str, float]:
    from scipy.sparse.csgraph import dijkstra

    plain = graph.plain()
    degrees, components = plain.csr.degrees(), connected_components(plain).to_numpy()
    at_ends, matrix = [degrees[plain.csr.owners()], degrees[plain.csr.indices]], plain.to_scipy()
    total = n_pairs = 0.0
    for source in np.random.default_rng(0).permutation(graph.n_nodes)[:N_SOURCES]:
        hops = dijkstra(matrix, indices=source, unweighted=True)
        total, n_pairs = total + hops[hops < np.inf].sum(), n_pairs + (hops < np.inf).sum() - 1
    n = max(graph.n_nodes, 1)
    return {
        "nodes": graph.n_nodes,
        "edges": plain.n_edges,
        "isolated nodes": np.count_nonzero(degrees == 0),
        "highest degree": degrees.max(initial=0),
        "spread of degrees": degrees.std() if len(degrees) else 0,
        "degree assortativity": np.corrcoef(at_ends)[0, 1]
        if plain.n_edges and at_ends[0].std()
        else 0,
        "mean clustering": clustering(plain).sum() / n,
        "highest core": core_number(plain).to_numpy().max(initial=0),
        "share in largest component": np.count_nonzero(components == 0) / n,
        "mean distance": total / max(n_pairs, 1),
        "modularity": modularity(plain, leiden(plain)),
    }
