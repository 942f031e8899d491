"""Graphlet degree vectors of nodes and edges."""

from collections.abc import Callable
from functools import cache

import numpy as np
import pandas as pd

from hopkit.arrays import Array, frozen, offsets, stable_order
from hopkit.engine.config import config_context
from hopkit.engine.limits import require_time
from hopkit.errors import HopkitError
from hopkit.graph.csr import CSR
from hopkit.graph.graph import Graph
from hopkit.graph.keys import edge_keys, from_keys
from hopkit.graph.ordering import renumbered
from hopkit.nodes.graphlets import catalogue, low_degree
from hopkit.nodes.graphlets.catalogue import EDGE_ORBITS, GRAPHLETS, N_ORBITS
from hopkit.nodes.graphlets.conversion import Conversion, convert, derive
from hopkit.nodes.graphlets.five import five_node_terms
from hopkit.nodes.graphlets.small_cycles import EdgeCounts
from hopkit.nodes.graphlets.terms import Sums, edge_terms, four_node_terms, three_node_terms
from hopkit.nodes.results import edge_index
from hopkit.registry import measure

_FIRST_NODES = offsets(np.array([len(graphlet.orbits) for graphlet in GRAPHLETS]))


@measure(cost="subgraphs", graphs="undirected")
def graphlet_degree_vectors(graph: Graph, size: int = 4) -> pd.DataFrame:
    """How often a node stands in each position (orbit) of each small induced subgraph.

    The counts are exact int64, in ORCA's order (Przulj, 2007; Hocevar and Demsar, 2014).
    `orbit_catalogue` tells what each column is. Weights and self-loops are ignored.

    Args:
        size: The most nodes in a subgraph: 3, 4 or 5, for 4, 15 or 73 orbits.

    >>> import hopkit as hk
    >>> star = hk.from_scipy([[0, 1, 1], [1, 0, 0], [1, 0, 0]])
    >>> graphlet_degree_vectors(star, size=3).to_numpy().tolist()
    [[2, 0, 1, 0], [1, 1, 0, 0], [1, 1, 0, 0]]
    """
    if size not in N_ORBITS:
        raise HopkitError(f"size must be 3, 4 or 5, not {size!r}")
    csr, n = graph.adjacency(None), graph.n_nodes
    if size == 4 and low_degree.suits(csr):
        terms = low_degree.low_degree_terms(csr.without_loops())
        counts = convert(_low_degree_conversion(), lambda _: terms, False, np.arange(n), n)
    else:
        edges, order = _by_degree(csr, size)
        make, may_wrap = _node_terms(edges, size), _may_wrap(edges, size)
        counts = convert(_node_conversion(size), lambda x: make(Sums(edges, x)), may_wrap, order, n)
    return pd.DataFrame(
        counts.T, graph.ids.view(), _columns("orbit", len(counts)).view(), copy=False
    )


@measure(cost="subgraphs", level="edge", graphs="undirected")
def edge_orbits(graph: Graph, size: int = 4) -> pd.DataFrame:
    """How often an edge stands in each position of each small induced subgraph.

    The rows are indexed by (source, target), and the columns are in ORCA's order. A self-loop has
    zeros.

    Args:
        size: The most nodes in a subgraph: 3 or 4, for 2 or 12 orbits.
    """
    if size not in (3, 4):
        raise HopkitError(f"for edge orbits, size must be 3 or 4, not {size!r}")
    numbers = graph.by_slot(np.arange(graph.n_edges, dtype=np.float64))
    edges, _ = _by_degree(graph.csr._replace(values=frozen(numbers)), 4)
    slots = np.flatnonzero(edges.mirrors > np.arange(len(edges.mirrors)))
    counts = convert(
        _edge_conversion(),
        lambda dtype: list(edge_terms(Sums(edges, dtype), slots)),
        _may_wrap(edges, 3),
        edges.csr.values[slots],
        graph.n_edges,
    )[: 2 if size == 3 else 12]
    return pd.DataFrame(
        counts.T, edge_index(graph), _columns("edge_orbit", len(counts)).view(), copy=False
    )


def _by_degree(csr: CSR, size: int) -> tuple[EdgeCounts, Array]:
    order = stable_order(csr.degrees())
    edges = EdgeCounts(renumbered(csr, order), with_cliques=size > 3)
    cost = edges.triangle_costs[-1] + edges.costs[-1] * (size > 3)
    require_time(cost, f"counting the orbits on {size} nodes", "use a smaller size, or clustering")
    return edges, order


def _node_terms(edges: EdgeCounts, size: int) -> Callable[[Sums], list[Array]]:
    return five_node_terms(edges) if size == 5 else {3: three_node_terms, 4: four_node_terms}[size]


def _may_wrap(edges: EdgeCounts, size: int) -> bool:
    """No pattern can be laid from a node in more ways than a star at the largest hub."""
    return bool(int(edges.degrees.max(initial=0)) ** (size - 1) >= 2**62)


@cache
def _columns(prefix: str, count: int) -> pd.Index:
    return pd.Index([f"{prefix}_{number}" for number in range(count)])


def _all_graphlets() -> EdgeCounts:
    ends = [np.array(graphlet.edges) + _FIRST_NODES[at] for at, graphlet in enumerate(GRAPHLETS)]
    sources, targets = np.concatenate(ends).T
    keys = np.sort(edge_keys(sources, targets, directed=False))
    return EdgeCounts(from_keys(keys, _FIRST_NODES[-1], directed=False))


@cache
def _node_conversion(size: int) -> Conversion:
    edges = _all_graphlets()
    with config_context(time_limit=np.inf):
        return _derived(np.array(_node_terms(edges, size)(Sums(edges, np.int64))))


@cache
def _low_degree_conversion() -> Conversion:
    return _derived(np.array(low_degree.low_degree_terms(_all_graphlets().csr)))


def _derived(terms: Array) -> Conversion:
    n_orbits = len(terms)
    examples = [catalogue.first_with(orbit) for orbit in range(n_orbits)]
    counts = [catalogue.own_counts(GRAPHLETS[at], node, n_orbits) for at, node in examples]
    return derive(terms[:, [_FIRST_NODES[at] + node for at, node in examples]], np.array(counts).T)


@cache
def _edge_conversion() -> Conversion:
    edges, slots, counts = _all_graphlets(), [], []
    for ends in EDGE_ORBITS:
        number, _ = catalogue.first_with(ends[0])
        graphlet, first = GRAPHLETS[number], _FIRST_NODES[number]
        edge = next(x for x in graphlet.edges if sorted(graphlet.orbits[i] for i in x) == [*ends])
        is_it = (edges.csr.owners() == first + edge[0]) & (edges.csr.indices == first + edge[1])
        slots.append(is_it.argmax())
        counts.append(catalogue.own_edge_counts(graphlet, edge))
    terms = np.array(list(edge_terms(Sums(edges, np.int64), np.array(slots))))
    return derive(terms, np.array(counts).T)
