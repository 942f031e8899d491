"""A graph laid out for many searches: nearby nodes together, and each component in one run."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from hopkit.arrays import Array, frozen, offsets
from hopkit.errors import HopkitError
from hopkit.graph.csr import CSR
from hopkit.graph.graph import Graph
from hopkit.graph.ordering import component_roots, nearby_order, renumbered
from hopkit.nodes.paths.search import count_hops

SMALL_WORLD = 40  # hops
DIJKSTRA_COST = 1.5, 50  # rough nanoseconds for a slot and a node, in one search


class Network(NamedTuple):
    """Rows without self-loops. Their values, if any, are the edges' lengths."""

    outgoing: CSR
    incoming: CSR
    firsts: Array  # by node: the first node of its component
    ends: Array  # and the one after its last
    in_batches: bool  # whether searches share their work, or go one by one

    def for_scattered_sources(self) -> "Network":
        """Searches from far apart share work only if they soon meet, as they do not on roads."""
        csr = self.outgoing
        if csr.weighted or (csr.n_nodes and _depth(csr) > SMALL_WORLD):
            return self._replace(in_batches=False)
        return self

    def search_costs(self, sources: Array, batched: tuple[float, float]) -> Array:
        """The running total of the cost of a search from each source."""
        per_slot, per_node = batched if self.in_batches else DIJKSTRA_COST
        firsts, ends, indptr = self.firsts[sources], self.ends[sources], self.outgoing.indptr
        costs = (indptr[ends] - indptr[firsts]) * per_slot + (ends - firsts) * per_node
        return offsets(costs.astype(np.int64) + 1)


def _depth(csr: CSR) -> int:
    return count_hops(csr, np.zeros(csr.n_nodes, np.bool_), np.empty(csr.n_nodes + 1, np.uint32))


def lengths(graph: Graph, distance: Hashable | None) -> tuple[CSR, CSR]:
    """The outgoing and incoming rows, with an edge attribute as their lengths."""
    outgoing = graph.adjacency(distance)
    if outgoing.weighted and not outgoing.values.all():
        is_bad = graph.by_edge((outgoing.values == 0) & (outgoing.owners() != outgoing.indices))
        if is_bad.any():
            raise HopkitError(
                f"edge {graph.edge_name(int(is_bad.argmax()))} has {distance} 0, and a distance "
                "must be above 0; merge its two nodes, or give it a small length"
            )
    return outgoing, graph.incoming(distance)


def lay_out(outgoing: CSR, incoming: CSR, directed: bool, group: int) -> tuple[Network, Array]:
    """The network, and which node stands at each of its positions.

    Args:
        group: How many consecutive nodes will be searched from together.
    """
    symmetric = outgoing.unweighted().symmetrized() if directed else outgoing
    order = nearby_order(symmetric, group)
    roots = component_roots(symmetric, symmetric=True)[order]
    bounds = np.append(np.flatnonzero(roots != np.append(-1, roots[:-1])), len(order))
    sizes = np.diff(bounds)
    forward = renumbered(incoming, order)
    backward = renumbered(outgoing, order) if directed else forward
    firsts, ends = (frozen(np.repeat(side, sizes)) for side in (bounds[:-1], bounds[1:]))
    return Network(forward, backward, firsts, ends, True), order


def batch_costs(costs: Array, size: int) -> Array:
    """A running total by source, as one by batch of that many sources."""
    return np.append(costs[:-1:size], costs[-1])
