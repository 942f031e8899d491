"""PageRank, as a linear system.

With D the out-strengths, y = D z solves y = t + alpha P'y when (D - alpha A') z = t. Dropping the
mass that reaches a dead end and normalising y is exact when that mass would follow t.
"""

from collections.abc import Hashable
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from hopkit.arrays import Array
from hopkit.errors import HopkitError, check_count, check_positive
from hopkit.graph.graph import Graph
from hopkit.nodes.results import by_node, node_values
from hopkit.nodes.solvers import solve
from hopkit.registry import measure


@measure(cost="iterative")
def pagerank(
    graph: Graph,
    alpha: float = 0.85,
    personalization: Any = None,
    *,
    weight: Hashable | None = "weight",
    dangling: Any = None,
    tol: float = 1e-10,
    max_iter: int = 10_000,
) -> pd.Series:
    """The share of time that a random surfer spends at each node.

    The surfer follows an edge with chance `alpha`, and otherwise jumps (Page et al., 1999).

    Args:
        personalization: Where jumps land: some ids, a mapping from id to weight, or a vector of
            floats. By default any node.
        weight: The edge attribute to follow, or None to treat all edges alike.
        dangling: Where the surfer goes from a dead end; by default as `personalization`.
        tol: A bound on the sum of all nodes' errors.

    >>> import hopkit as hk
    >>> pagerank(hk.from_scipy([[0, 1, 1], [1, 0, 0], [1, 0, 0]])).round(3).tolist()
    [0.486, 0.257, 0.257]
    """
    alpha, tol = check_damping(alpha), check_positive("tol", tol)
    max_iter = check_count("max_iter", max_iter)
    if graph.n_nodes == 0:
        return by_node(graph, "pagerank", np.zeros(0))
    strengths = graph.adjacency(weight).row_sums()
    is_dead_end = strengths == 0
    strengths[is_dead_end] = 1

    def ranks_from(name: str, given: Any) -> Array:
        jumps = np.ones(graph.n_nodes) if given is None else node_values(graph, name, given)
        jumps /= jumps.sum()
        system = graph.incoming(weight), not graph.directed, strengths, alpha, jumps
        z = solve(*system, tol * (1 - alpha) / 2, max_iter)
        if z is None:
            raise HopkitError(
                f"PageRank did not converge in {max_iter:,} iterations; raise max_iter or tol, or "
                "lower alpha"
            )
        ranks = z * strengths
        ranks /= ranks.sum()
        return ranks

    ranks = ranks_from("personalization", personalization)
    if dangling is not None:
        # Each trip ends in a jump or at a dead end, so the answer is a mix of two solutions.
        stuck = alpha * ranks[is_dead_end].sum()
        ranks += ranks_from("dangling", dangling) * stuck / (1 - alpha)
        ranks /= ranks.sum()
    return by_node(graph, "pagerank", ranks)


def check_damping(alpha: object) -> float:
    if not isinstance(alpha, Real) or not 0 <= float(alpha) < 1:
        raise HopkitError(f"alpha must be at least 0 and below 1, not {alpha!r}")
    return float(alpha)
