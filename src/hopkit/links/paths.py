"""Measures of a pair from the walks and paths between its nodes.

Walks follow the edges' directions, and with `weight` count as the product of their weights.
Self-loops are ignored, except by PageRank.
"""

import math
from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from hopkit.arrays import Array, frozen
from hopkit.errors import HopkitError, check_count, check_positive
from hopkit.graph.graph import Graph
from hopkit.graph.pairs import Pairs, edge_values
from hopkit.links.best import Ranking, Request
from hopkit.links.diffusion import Diffusion, middle_of
from hopkit.links.distances import Distance
from hopkit.links.local import simple_rows
from hopkit.nodes.pagerank import check_damping
from hopkit.nodes.paths.network import lengths
from hopkit.nodes.perron import spectral_radius
from hopkit.nodes.products import times
from hopkit.nodes.solvers import solve
from hopkit.registry import measure

pair_measure = measure(level="pair", cost="walks")

LONGEST = 100_000  # steps


def _steps(graph: Graph, weight: Hashable | None, factor: float, shares: Array) -> Diffusion:
    leave = np.full(graph.n_nodes, factor)
    return Diffusion(*simple_rows(graph, weight), leave, shares, middle=middle_of(graph))


def _length(name: str, value: object) -> int:
    if (length := check_count(name, value)) > LONGEST:
        raise HopkitError(f"walks of {length:,} steps are past the limit of {LONGEST:,}")
    return length


@pair_measure
def shortest_path(graph: Graph, distance: Hashable | None = None) -> Distance:
    """The length of a shortest path from source to target; infinite if there is none.

    Args:
        distance: The edge attribute that holds lengths. By default every edge has length 1.
    """
    return Distance(*lengths(graph, distance))


@pair_measure
def walk_count(graph: Graph, length: int = 3, weight: Hashable | None = None) -> Diffusion:
    """The number of walks with exactly `length` steps. It is exact up to 2 ** 53."""
    length = _length("length", length)
    return _steps(graph, weight, 1.0, np.arange(length + 1) == length)


@dataclass(frozen=True)
class _Paths3:
    walks: Diffusion

    def at(self, pairs: Pairs) -> Array:
        """Between linked nodes, some walks step out and back at one end. Take those away."""
        csr = self.walks.outgoing
        back = edge_values(csr, Pairs.of(csr.indices, csr.owners()))
        returns = csr._replace(
            values=frozen(back * csr.values if csr.weighted else back)
        ).row_sums()
        forth, back = edge_values(csr, pairs), edge_values(csr, pairs.flipped())
        repeats = forth * (returns[pairs.sources] + returns[pairs.targets] - forth * back)
        return np.asarray(np.maximum(self.walks.at(pairs) - repeats, 0))

    def best(self, request: Request) -> Ranking:
        return self.walks.best(request)


@pair_measure
def paths3(graph: Graph, weight: Hashable | None = None) -> _Paths3:
    """The number of paths with three steps and four different nodes."""
    return _Paths3(walk_count(graph, 3, weight))


@pair_measure
def katz_index(
    graph: Graph,
    beta: float | None = None,
    max_length: int | None = None,
    weight: Hashable | None = None,
    tol: float = 1e-10,
) -> Diffusion:
    """The walks from source to target, each counted as beta to the power of its length.

    Args:
        beta: By default half of 1 / lambda, for the largest eigenvalue lambda. The full sum
            diverges from 1 / lambda up.
        max_length: Leave out longer walks. By default the sum runs until it settles to `tol`.
    """
    _, incoming = simple_rows(graph, weight)
    radius = spectral_radius(incoming, not graph.directed) if beta is None or not max_length else 0
    beta = (0.5 / radius if radius else 0.5) if beta is None else check_positive("beta", beta)
    if max_length is None:
        if (rate := beta * radius) >= 1 - 1e-6:
            raise HopkitError(
                f"beta must be below {1 / radius:.6f}, one over the graph's largest eigenvalue, or "
                f"the sum of walks diverges; lower it from {beta:g}, or give max_length"
            )
        max_length = _steps_to_fade(rate, tol) if rate else 1
        if graph.directed:  # walks can multiply for a while before the eigenvalue rules them
            max_length = max(max_length, _directed_length(graph, weight, beta, tol))
    return _steps(graph, weight, beta, np.arange(_length("max_length", max_length) + 1) > 0)


def _steps_to_fade(rate: float, tol: float) -> int:
    return max(1, math.ceil(math.log(check_positive("tol", tol) * (1 - rate)) / math.log(rate)))


def _directed_length(graph: Graph, weight: Hashable | None, beta: float, tol: float) -> int:
    outgoing, totals = simple_rows(graph, weight)[0], np.ones(graph.n_nodes)
    for length in range(1, LONGEST):
        totals = beta * times(outgoing, totals)
        if totals.max(initial=0) < tol:
            return length
    return LONGEST + 1


@pair_measure
def personalized_pagerank(
    graph: Graph, alpha: float = 0.85, weight: Hashable | None = "weight", tol: float = 1e-9
) -> Diffusion:
    """The target's PageRank when every jump lands on the source."""
    alpha, csr = check_damping(alpha), graph.adjacency(weight)
    strengths = csr.row_sums()
    strengths[strengths == 0] = 1
    # A walk also ends at a dead end, so each source has its own expected number of visits.
    visits = solve(csr, not graph.directed, strengths, alpha, strengths, 1e-13, LONGEST)
    if visits is None:
        raise HopkitError("PageRank did not converge; lower alpha")
    shares = np.ones(_length("length", _steps_to_fade(alpha, tol) if alpha else 1) + 1)
    return Diffusion(
        csr, graph.incoming(weight), alpha / strengths, shares, 1 / visits, middle=middle_of(graph)
    )
