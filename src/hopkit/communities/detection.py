"""Leiden, Louvain and label propagation. A seed gives the same result on any number of threads."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from hopkit.arrays import Array
from hopkit.communities.levels import Level, coarsened, compacted
from hopkit.communities.moves import move_nodes, refined
from hopkit.engine.compiler import loop
from hopkit.errors import check_choice, check_count, check_positive
from hopkit.graph.accepting import takes_graphs
from hopkit.graph.graph import Graph
from hopkit.nodes.components import numbered_by_size
from hopkit.nodes.results import by_node, node_table
from hopkit.primitives.access import choose, prefetch, span
from hopkit.primitives.random import seed_from

SLOWEST_SHRINKING = 0.9  # where refining leaves more than this to merge, whole communities merge
FIRST_RESOLUTION, FIRST_SWEEPS = 2.0, 2
FEW_INSIDE, SAMPLED_SLOTS = 0.1, 2000


@takes_graphs
def leiden(
    graph: Graph,
    resolution: float = 1.0,
    *,
    n_iter: int = 1,
    weight: Hashable | None = "weight",
    random_state: int | None = 0,
) -> pd.Series:
    """Connected communities of high `modularity`, numbered from the largest (Traag et al., 2019).

    From a quick first division, nodes move between communities; each community is refined into
    connected parts, greedily; the parts become the nodes of a coarser graph; and so on. A node
    without edges is a community.

    Args:
        resolution: Above 1, communities are smaller.
        n_iter: Passes, each starting from the last one's result. More can only raise modularity.

    >>> import hopkit as hk
    >>> leiden(hk.barbell_graph(3, 0)).tolist()
    [0, 0, 0, 1, 1, 1]
    """
    steps = _search(graph, resolution, check_count("n_iter", n_iter), weight, random_state)
    return by_node(graph, "community", numbered_by_size(_flattened(steps)))


@takes_graphs
def louvain(
    graph: Graph,
    resolution: float = 1.0,
    *,
    weight: Hashable | None = "weight",
    random_state: int | None = 0,
) -> pd.Series:
    """As `leiden`, without refining (Blondel et al., 2008).

    It is quicker, its modularity is a little lower, and a community may be disconnected.
    """
    steps = _search(graph, resolution, 0, weight, random_state)
    return by_node(graph, "community", numbered_by_size(_flattened(steps)))


@takes_graphs
def community_hierarchy(
    graph: Graph,
    resolution: float = 1.0,
    *,
    method: str = "leiden",
    weight: Hashable | None = "weight",
    random_state: int | None = 0,
) -> pd.DataFrame:
    """The nested groups that `leiden` or `louvain` merges, from level_0 up to its result."""
    check_choice("method", method, ("leiden", "louvain"))
    steps = _search(graph, resolution, int(method == "leiden"), weight, random_state)
    levels = (numbered_by_size(_flattened(steps[: at + 1])) for at in range(len(steps)))
    return node_table(graph, {f"level_{at}": labels for at, labels in enumerate(levels)})


@takes_graphs
def label_propagation(
    graph: Graph, *, weight: Hashable | None = "weight", random_state: int | None = 0
) -> pd.Series:
    """Communities in which each node has as much weight as in any other (Raghavan et al., 2007).

    Directions are ignored. On a graph with a dense core, one community often takes nearly all.
    """
    level, seed = Level.of(graph, weight), seed_from(random_state, "communities")
    labels = np.arange(graph.n_nodes, dtype=np.uint32)
    move_nodes(level, labels, 0.0, seed)
    return by_node(graph, "community", numbered_by_size(_connected(level, labels)[0]))


def _search(
    graph: Graph, resolution: float, n_iter: int, weight: Hashable | None, random_state: int | None
) -> list[Array]:
    """For each level, the node of the next that each of its nodes is in. No passes is Louvain."""
    first, seed = Level.of(graph, weight), seed_from(random_state, "communities")
    scale = 2 * check_positive("resolution", resolution) / (first.masses.sum() or 1)
    labels = np.arange(graph.n_nodes, dtype=np.uint32)
    if not n_iter:
        return _pass(first, labels, scale, seed, refines=False)
    # Groups that form at a higher resolution seldom straddle two communities, so the start that
    # they give is better than Louvain's own, and quicker.
    move_nodes(first, labels, FIRST_RESOLUTION * scale, seed, FIRST_SWEEPS)
    if _is_held_by_hubs(first, labels):
        # With no small groups to refine, communities must grow from the hubs, node by node.
        labels, n_iter = np.arange(graph.n_nodes, dtype=np.uint32), n_iter - 1
        move_nodes(first, labels, scale, seed)
        labels, n_labels = _connected(first, labels)
    else:
        labels, n_labels = compacted(labels)
    coarse = coarsened(first, labels, n_labels)
    steps = [
        labels,
        *_pass(coarse, np.arange(n_labels, dtype=np.uint32), scale, seed, refines=not n_iter),
    ]
    del coarse
    for number in range(1, n_iter + 1):
        steps = _pass(first, _flattened(steps).copy(), scale, seed + (number << 20), refines=True)
    return steps


def _is_held_by_hubs(level: Level, labels: Array) -> bool:
    """Whether degrees vary widely, and the first groups hold hardly any edges."""
    degrees = level.ends - level.starts
    if not len(level.indices) or degrees.std() < degrees.mean():
        return False
    slots = np.linspace(0, len(level.indices) - 1, SAMPLED_SLOTS).astype(np.int64)
    is_inside = labels[level.ends.searchsorted(slots, "right")] == labels[level.indices[slots]]
    return bool(
        np.average(is_inside, weights=level.values[slots] if len(level.values) else None)
        < FEW_INSIDE
    )


def _pass(level: Level, labels: Array, scale: float, seed: int, refines: bool) -> list[Array]:
    steps: list[Array] = []
    while True:
        move_nodes(level, labels, scale, seed + len(steps))
        parts, n_parts = labels, n_labels = compacted(labels)
        if refines and n_labels < level.n_nodes:
            parts, n_parts = compacted(refined(level, labels, n_labels, scale))
            if n_parts - n_labels > SLOWEST_SHRINKING * (level.n_nodes - n_labels):
                parts, n_parts = _connected(level, labels)
        if n_parts == level.n_nodes:
            return steps or [np.arange(n_parts, dtype=np.uint32)]
        coarse = np.empty(n_parts, np.uint32)
        coarse[parts] = labels
        level, labels, steps = coarsened(level, parts, n_parts), coarse, [*steps, parts]


def _flattened(steps: list[Array]) -> Array:
    labels = steps[-1]
    for step in reversed(steps[:-1]):
        labels = labels[step]
    return labels


def _connected(level: Level, labels: Array) -> tuple[Array, int]:
    """Each community's connected parts."""
    parts = np.full(level.n_nodes, level.n_nodes, np.uint32)
    return parts, _flood(level, labels, parts, np.empty(level.n_nodes + 1, np.uint32))


@loop
def _flood(level: Level, labels: Array, parts: Array, queue: Array) -> int:
    count, unseen = 0, len(parts)
    for start in range(len(parts)):
        if parts[start] == unseen:
            parts[start], queue[0], at, end = count, start, 0, 1
            while at < end < len(parts):
                node, soon = queue[at], queue[min(at + 4, end - 1)]
                prefetch(level.indices, level.starts[soon])
                for other in span(
                    level.indices, level.starts[node], level.ends[node] - level.starts[node]
                ):
                    is_new = (parts[other] == unseen) & (labels[other] == labels[start])
                    parts[other], queue[np.uint64(end)] = choose(is_new, count, parts[other]), other
                    end += is_new
                at += 1
            count += 1
    return count
