"""Betweenness of nodes and edges, exact or from a sample of sources.

Paths into the trees that hang from an undirected graph can be counted by formula. So the trees
are peeled off, and each node that is left stands for itself and its trees (Baglioni et al., 2012).
"""

from collections.abc import Callable, Hashable
from functools import cache

import numpy as np
import pandas as pd

from hopkit.arrays import Array, frozen
from hopkit.engine.compiler import loop
from hopkit.engine.limits import require_time
from hopkit.engine.sums import run_sum
from hopkit.graph.csr import CSR
from hopkit.graph.graph import Graph
from hopkit.graph.ordering import component_roots, renumbered
from hopkit.nodes.paths.brandes import Counts, add_dependencies, empty_counts
from hopkit.nodes.paths.brandes_lanes import (
    LANE_COST,
    WIDTH,
    Lanes,
    add_lane_dependencies,
    empty_lanes,
)
from hopkit.nodes.paths.closeness import exact_sums
from hopkit.nodes.paths.distance_sums import REACH
from hopkit.nodes.paths.network import Network, batch_costs, lay_out, lengths
from hopkit.nodes.paths.sampling import from_sample, shortfalls
from hopkit.nodes.results import by_node, edge_index, node_table
from hopkit.primitives.access import row
from hopkit.registry import measure


@measure(cost="all pairs")
def betweenness_centrality(
    graph: Graph,
    *,
    normalized: bool = True,
    distance: Hashable | None = None,
    endpoints: bool = False,
    ordered_pairs: bool = False,
) -> pd.Series:
    """The share of shortest paths that pass through a node, summed over pairs of other nodes.

    It is exact however many paths there are (Brandes, 2001).

    Args:
        normalized: Divide by the number of pairs.
        distance: The edge attribute that holds lengths. By default every edge has length 1.
        endpoints: Count a path for its two ends too.
        ordered_pairs: Count (s, t) and (t, s) apart on an undirected graph, which doubles the
            unnormalised score.

    >>> import hopkit as hk
    >>> betweenness_centrality(hk.from_scipy([[0, 1, 1], [1, 0, 0], [1, 0, 0]])).tolist()
    [1.0, 0.0, 0.0]
    """
    outgoing, incoming = lengths(graph, distance)
    n = graph.n_nodes
    scores, sizes, core = np.zeros(n), np.ones(n), np.arange(n)
    if not graph.directed:
        scores, sizes, core = _peel_trees(graph)
        outgoing = incoming = renumbered(outgoing, core)
    network, order = _lay_out(outgoing, incoming, graph.directed)
    scores[core[order]] += _from_all(network, sizes[core[order]], by_slot=False)
    if endpoints:
        scores += sum(exact_sums(graph, None, direction)[:, REACH] for direction in ("in", "out"))
    n_pairs = n * (n - 1) if endpoints else (n - 1) * (n - 2)
    scores /= _divisor(graph, n_pairs, normalized, ordered_pairs)
    return by_node(graph, "betweenness_centrality", scores)


@measure(cost="all pairs", level="edge")
def edge_betweenness_centrality(
    graph: Graph,
    *,
    normalized: bool = True,
    distance: Hashable | None = None,
    ordered_pairs: bool = False,
) -> pd.Series:
    """The share of shortest paths that use an edge, summed over all pairs of nodes.

    The result is indexed by (source, target). The options are those of `betweenness_centrality`.
    """
    network, order = _lay_out(*lengths(graph, distance), graph.directed)
    flows = _from_all(network, np.ones(graph.n_nodes), by_slot=True)
    # Send each edge's number through the same renumbering, to see which slots became its own.
    numbers = graph.csr._replace(
        values=frozen(graph.by_slot(np.arange(graph.n_edges, dtype=float)))
    )
    moved = renumbered(numbers.transposed() if graph.directed else numbers, order).values
    scores = np.bincount(moved.astype(np.int64), flows, graph.n_edges).astype(np.float64)
    scores /= _divisor(graph, graph.n_nodes * (graph.n_nodes - 1), normalized, ordered_pairs)
    return pd.Series(scores, edge_index(graph), name="edge_betweenness_centrality", copy=False)


@measure(cost="sampled")
def estimate_betweenness(
    graph: Graph,
    k: int = 512,
    *,
    normalized: bool = True,
    distance: Hashable | None = None,
    random_state: int | None = 0,
) -> pd.DataFrame:
    """Betweenness from k random sources, with its standard error.

    The estimate is unbiased (Brandes and Pich, 2007). The error comes from the same sample, so it
    is too small for a node that few sources depend on.
    """
    network, order = _lay_out(*lengths(graph, distance), graph.directed)
    network, n = network.for_scattered_sources(), graph.n_nodes
    divisor = _divisor(graph, (n - 1) * (n - 2), normalized, ordered_pairs=False)
    estimates, errors = from_sample(
        order,
        k,
        random_state,
        lambda sources: _dependencies(network, sources, np.ones(n), False, None),
        lambda sums, factors: sums * factors / divisor,
    )
    places = np.argsort(order)
    columns = {"betweenness_estimate": estimates[places], "betweenness_error": errors[places]}
    return node_table(graph, columns)


def betweenness_from(
    graph: Graph, sources: Array, *, normalized: bool, distance: Hashable | None
) -> Array:
    """The estimate from two or more given sources, by position."""
    network, order = _lay_out(*lengths(graph, distance), graph.directed)
    n, places = graph.n_nodes, np.argsort(order)
    network, own = network.for_scattered_sources(), np.sort(places[sources])
    sums = _dependencies(network, own, np.ones(n), False, "Counting paths")[places]
    divisor = _divisor(graph, (n - 1) * (n - 2), normalized, ordered_pairs=False)
    return np.asarray(sums * shortfalls(sources, n) / divisor)


def _lay_out(outgoing: CSR, incoming: CSR, directed: bool) -> tuple[Network, Array]:
    network, order = lay_out(outgoing, incoming, directed, WIDTH)
    return network._replace(in_batches=not outgoing.weighted), order


def _divisor(graph: Graph, n_pairs: int, normalized: bool, ordered_pairs: bool) -> int:
    """What to divide a sum over ordered pairs by."""
    if normalized:
        return max(n_pairs, 1)
    return 1 if graph.directed or ordered_pairs else 2


def _from_all(network: Network, sizes: Array, by_slot: bool) -> Array:
    sources = np.arange(len(sizes))
    require_time(
        network.search_costs(sources, LANE_COST)[-1],
        "exact betweenness",
        "use estimate_betweenness",
    )
    return _dependencies(network, sources, sizes, by_slot, "Counting paths")


def _dependencies(
    network: Network, sources: Array, sizes: Array, by_slot: bool, label: str | None
) -> Array:
    csr, sizes, sources = network.outgoing, frozen(sizes), frozen(sources, np.uint32)
    batch = WIDTH if network.in_batches else 1

    def add(
        start: int,
        stop: int,
        scores: Array,
        lanes: Callable[[], Lanes],
        counts: Callable[[], Counts],
    ) -> None:
        own = sources[start * batch : stop * batch]
        if batch == 1 or not add_lane_dependencies(network, own, sizes, by_slot, scores, lanes()):
            scores[:] = 0
            add_dependencies(csr, own, sizes, by_slot, scores, counts())

    cost = batch_costs(network.search_costs(sources, LANE_COST), batch)
    return run_sum(
        add,
        len(cost) - 1,
        shape=(len(csr.indices) if by_slot else csr.n_nodes,),
        cost=cost,
        # A thread makes only the space that it turns out to need.
        scratch=lambda: (cache(lambda: empty_lanes(csr.n_nodes)), cache(lambda: empty_counts(csr))),
        label=label,
        spreads=True,
    )


def _peel_trees(graph: Graph) -> tuple[Array, Array, Array]:
    """Each node's pairs with an end in its trees, how many it stands for, and the nodes left."""
    n, degrees = graph.n_nodes, graph.csr.degrees()
    degrees[graph.looped] -= 1
    sizes, squares = np.ones(n), np.zeros(n)
    _peel(graph.adjacency(None), degrees, sizes, squares)
    roots = component_roots(graph.csr, symmetric=True)
    whole = np.bincount(roots)[roots]
    return (whole - 1.0) ** 2 - squares - (whole - sizes) ** 2, sizes, np.flatnonzero(degrees)


@loop
def _peel(csr: CSR, degrees: Array, sizes: Array, squares: Array) -> None:
    for start in range(len(degrees)):
        leaf = start
        while degrees[leaf] == 1:
            degrees[leaf] = 0
            for parent in row(csr.indptr, csr.indices, leaf):
                if degrees[parent]:
                    break
            degrees[parent] -= 1
            sizes[parent] += sizes[leaf]
            squares[parent] += sizes[leaf] ** 2
            leaf = parent
