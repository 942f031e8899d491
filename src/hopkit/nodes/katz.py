"""Katz centrality."""

import math
from collections.abc import Hashable
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from hopkit.errors import HopkitError, check_count, check_positive
from hopkit.graph.csr import CSR
from hopkit.graph.graph import Graph
from hopkit.nodes.perron import spectral_radius
from hopkit.nodes.products import dot
from hopkit.nodes.results import by_node, node_values
from hopkit.nodes.solvers import solve
from hopkit.registry import measure

SHARE_OF_LIMIT = 0.85
ACYCLIC_ALPHA = 0.1


@measure(cost="iterative")
def katz_centrality(
    graph: Graph,
    alpha: float | None = None,
    beta: Any = 1.0,
    *,
    normalized: bool = True,
    weight: Hashable | None = None,
    tol: float = 1e-10,
    max_iter: int = 10_000,
) -> pd.Series:
    """The walks that end at a node, each counted as alpha to the power of its length.

    It solves x = alpha A'x + beta (Katz, 1953). The alpha used is in the result's ``attrs``.

    Args:
        alpha: It must be below 1 / lambda, for A's largest eigenvalue lambda. By default it is
            0.85 of that limit, or without cycles 0.1 over the largest weight.
        beta: A number, or a mapping from id to number in which other nodes get 0.
        normalized: Scale the scores to a length of 1.
        weight: The edge attribute to use as A's entries.
        tol: A bound on the residual, relative to the sum of the scores.

    >>> import hopkit as hk
    >>> arrow = hk.from_scipy([[0, 1], [0, 0]], directed=True)
    >>> katz_centrality(arrow, 0.5, normalized=False).tolist()
    [1.0, 1.5]
    """
    tol, max_iter = check_positive("tol", tol), check_count("max_iter", max_iter)
    if isinstance(beta, Real):
        base = np.full(graph.n_nodes, check_positive("beta", beta))
    else:
        base = node_values(graph, "beta", beta)
    incoming = graph.incoming(weight)
    alpha = _attenuation(alpha, incoming, not graph.directed)
    scores = solve(incoming, not graph.directed, np.ones(len(base)), alpha, base, tol, max_iter)
    if scores is None:
        raise HopkitError(
            f"Katz centrality did not converge in {max_iter:,} iterations; lower alpha from "
            f"{alpha:g}, or raise max_iter or tol"
        )
    if normalized and graph.n_nodes:
        scores = scores / scores.max()
        scores /= math.sqrt(dot(scores, scores))
    result = by_node(graph, "katz_centrality", scores)
    result.attrs["alpha"] = alpha
    return result


def _attenuation(alpha: float | None, incoming: CSR, symmetric: bool) -> float:
    if alpha is not None:
        alpha = check_positive("alpha", alpha)
        if alpha * incoming.row_sums().max(initial=0) < 1:  # no eigenvalue exceeds a row's sum
            return alpha
    radius = spectral_radius(incoming, symmetric)
    if alpha is None:
        return (
            SHARE_OF_LIMIT / radius
            if radius
            else ACYCLIC_ALPHA / (incoming.values.max(initial=0) or 1)
        )
    if alpha * radius >= 1 - 1e-6:
        raise HopkitError(
            f"alpha must be below {1 / radius:.6f}, one over the graph's largest eigenvalue, or "
            f"the sum of walks diverges; lower it from {alpha:g}, or leave it unset"
        )
    return alpha
