"""Closeness and harmonic centrality, exact or from a sample of sources."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from hopkit.arrays import Array, frozen
from hopkit.engine.limits import require_time
from hopkit.errors import check_choice
from hopkit.graph.graph import Graph
from hopkit.nodes.paths.distance_sums import (
    INVERSES,
    REACH,
    TOTAL,
    batch_size,
    costs,
    distance_sums,
)
from hopkit.nodes.paths.network import Network, lay_out, lengths
from hopkit.nodes.paths.sampling import from_sample
from hopkit.nodes.results import by_node, node_table
from hopkit.registry import measure


@measure(cost="all pairs")
def closeness_centrality(
    graph: Graph,
    *,
    distance: Hashable | None = None,
    wf_improved: bool = True,
    normalized: bool = True,
    direction: str = "in",
) -> pd.Series:
    """One over the mean distance from the nodes that reach a node; 0 if none does.

    Args:
        distance: The edge attribute that holds lengths. By default every edge has length 1.
        wf_improved: Multiply by the share of the other nodes that reach it, so that a small
            component does not come first (Wasserman and Faust, 1994).
        normalized: If False, one over the total distance instead.
        direction: "out" measures the paths that leave the node.

    >>> import hopkit as hk
    >>> closeness_centrality(hk.from_scipy([[0, 1, 1], [1, 0, 0], [1, 0, 0]])).round(3).tolist()
    [1.0, 0.667, 0.667]
    """
    sums = exact_sums(graph, distance, direction)
    return by_node(graph, "closeness_centrality", closeness_from(sums, wf_improved, normalized))


@measure(cost="all pairs")
def harmonic_centrality(
    graph: Graph,
    *,
    distance: Hashable | None = None,
    normalized: bool = False,
    direction: str = "in",
) -> pd.Series:
    """The sum of one over the distance from each other node (Boldi and Vigna, 2014).

    Args:
        distance, direction: As in `closeness_centrality`.
        normalized: Divide by the number of other nodes.
    """
    inverses = exact_sums(graph, distance, direction)[:, INVERSES]
    divisor = max(graph.n_nodes - 1, 1) if normalized else 1
    return by_node(graph, "harmonic_centrality", inverses / divisor)


@measure(cost="sampled")
def estimate_closeness(
    graph: Graph,
    k: int = 512,
    *,
    distance: Hashable | None = None,
    direction: str = "in",
    random_state: int | None = 0,
) -> pd.DataFrame:
    """Closeness and harmonic centrality from k random sources, with their standard errors.

    A node that no sampled source reaches gets 0, with an error of 0 (Eppstein and Wang, 2004).
    """
    network, order = _network(graph, distance, direction)
    network = network.for_scattered_sources()

    def estimate(sums: Array, factors: Array) -> Array:
        sums = sums * factors[:, None]
        return np.stack([closeness_from(sums), sums[:, INVERSES]])

    estimates, errors = from_sample(
        order, k, random_state, lambda sources: distance_sums(network, sources, None), estimate
    )
    places = np.argsort(order)
    columns: dict[str, Array] = {}
    for at, name in enumerate(("closeness", "harmonic")):
        columns |= {f"{name}_estimate": estimates[at, places], f"{name}_error": errors[at, places]}
    return node_table(graph, columns)


def closeness_from(sums: Array, wf_improved: bool = True, normalized: bool = True) -> Array:
    reach, total = sums[:, REACH], sums[:, TOTAL]
    closeness = np.divide(1, total, out=np.zeros(len(sums)), where=reach > 0)
    if normalized:
        closeness *= reach * reach / max(len(sums) - 1, 1) if wf_improved else reach
    return closeness


def exact_sums(graph: Graph, distance: Hashable | None, direction: str) -> Array:
    network, order = _network(graph, distance, direction)
    sources = np.arange(graph.n_nodes)
    require_time(
        costs(network, sources)[-1],
        f"exact closeness on {graph.n_nodes:,} nodes",
        "use estimate_closeness or hyperball",
    )
    sums = np.empty((graph.n_nodes, 3))
    sums[order] = distance_sums(network, sources, "Measuring distances")
    return frozen(sums)


def _network(graph: Graph, distance: Hashable | None, direction: str) -> tuple[Network, Array]:
    check_choice("direction", direction, ("in", "out"))
    rows = lengths(graph, distance)
    return lay_out(
        *(rows if direction == "in" else rows[::-1]), graph.directed, batch_size(rows[0])
    )
