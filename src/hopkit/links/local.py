"""Measures of a pair from its two neighbourhoods. Self-loops are ignored.

On a directed graph the nodes between u and v are those with u -> w -> v. With `weight`, such a
path counts as the product of its two weights, and a neighbourhood's size is the sum of its squared
weights. Across a bipartite graph no node lies between, so use `paths3` there.
"""

from collections.abc import Hashable
from typing import Any

import numpy as np

from hopkit.graph.csr import CSR
from hopkit.graph.graph import Graph
from hopkit.links.decay import faded
from hopkit.links.overlap import Overlap, Scale
from hopkit.links.scorers import Product
from hopkit.registry import measure

pair_measure = measure(level="pair", cost="local")


def simple_rows(graph: Graph, weight: Hashable | None) -> tuple[CSR, CSR]:
    """Outgoing and incoming rows without self-loops; one object if the graph is undirected."""

    def both() -> tuple[CSR, CSR]:
        outgoing = graph.adjacency(weight).without_loops()
        return outgoing, outgoing.transposed() if graph.directed else outgoing

    return graph.memo(("simple rows", weight), both)


def _scaled(graph: Graph, weight: Hashable | None, scale: Scale) -> Overlap:
    return Overlap(*simple_rows(graph, weight), np.ones(graph.n_nodes), scale)


@pair_measure
def common_neighbors(graph: Graph, weight: Hashable | None = None) -> Overlap:
    """The number of nodes between the two."""
    return _scaled(graph, weight, Scale.NONE)


@pair_measure
def jaccard(graph: Graph, weight: Hashable | None = None) -> Overlap:
    """Common neighbours over the size of the union of the two neighbourhoods; 0 if it is empty."""
    return _scaled(graph, weight, Scale.UNION)


@pair_measure
def cosine(graph: Graph, weight: Hashable | None = None) -> Overlap:
    """Common neighbours over the geometric mean of the two neighbourhoods' sizes."""
    return _scaled(graph, weight, Scale.ROOT)


@pair_measure
def hub_promoted(graph: Graph, weight: Hashable | None = None) -> Overlap:
    """Common neighbours over the size of the smaller neighbourhood."""
    return _scaled(graph, weight, Scale.SMALLER)


@pair_measure
def hub_depressed(graph: Graph, weight: Hashable | None = None) -> Overlap:
    """Common neighbours over the size of the larger neighbourhood."""
    return _scaled(graph, weight, Scale.LARGER)


@pair_measure
def adamic_adar(graph: Graph, weight: Hashable | None = None) -> Overlap:
    """Common neighbours, each counted as one over the logarithm of its degree."""
    outgoing, incoming = simple_rows(graph, weight)
    degrees = outgoing.degrees() + graph.directed * incoming.degrees()
    return Overlap(outgoing, incoming, (degrees > 1) / np.log(np.maximum(degrees, 2)))


@pair_measure
def resource_allocation(graph: Graph, weight: Hashable | None = None) -> Overlap:
    """Common neighbours, each counted as one over its degree, or with weights its strength."""
    outgoing, incoming = simple_rows(graph, weight)
    strengths = outgoing.row_sums() + graph.directed * incoming.row_sums()
    return Overlap(outgoing, incoming, 1 / np.maximum(strengths, 1e-300))


@pair_measure
def preferential_attachment(graph: Graph, weight: Hashable | None = None) -> Product:
    """The source's out-degree times the target's in-degree, or with weights their strengths."""
    outgoing, incoming = simple_rows(graph, weight)
    return Product(outgoing.row_sums(), incoming.row_sums())


@pair_measure
def recent_overlap(graph: Graph, half_life: Any = None) -> Overlap:
    """Resource allocation in which each event weighs half as much for each half-life of age.

    Args:
        half_life: A duration such as "30D", or a number in the times' unit (seconds, for dates).
            By default a twentieth of the time that the graph spans.
    """
    return resource_allocation(faded(graph, half_life), "weight")


@pair_measure
def recent_activity(graph: Graph, half_life: Any = None) -> Product:
    """The product of the two nodes' numbers of events, faded as in `recent_overlap`."""
    return preferential_attachment(faded(graph, half_life), "weight")
