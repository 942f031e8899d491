"""The community around some seeds, in time that does not depend on the graph's size."""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hopkit.arrays import Array, frozen
from hopkit.communities.levels import Level
from hopkit.engine.compiler import loop
from hopkit.errors import HopkitError, check_choice, check_count, check_positive
from hopkit.graph.accepting import takes_graphs
from hopkit.graph.graph import Graph
from hopkit.primitives.access import span

REBOUND = 1.2  # a minimum of the sweep counts once conductance has risen this much after it


class _Space(NamedTuple):
    """Kept with the graph, and left all zeros after each search."""

    scores: Array
    residuals: Array
    flags: Array
    touched: Array
    queue: Array


_TOUCHED, _QUEUED, _INSIDE = 1, 2, 4


@takes_graphs
def local_community(
    graph: Graph,
    seeds: Any,
    *,
    alpha: float = 0.85,
    tol: float = 1e-6,
    cut: str = "first",
    max_size: int | None = None,
    weight: Hashable | None = "weight",
) -> pd.Series:
    """The seeds and the nodes that belong with them, with their personalised PageRank.

    PageRank is pushed from the seeds, nodes are ordered by it over their strength, and the order
    is cut where few edges leave (Andersen, Chung and Lang, 2006). Directions are ignored. The first
    call on a graph prepares it in linear time; later ones cost at most 1 / (tol * (1 - alpha)).

    Args:
        seeds: An id, or several.
        alpha: The chance that the walk goes on.
        tol: A score may be short by this much for each of the node's edges.
        cut: "first" takes the first clear minimum of conductance (Yang and Leskovec, 2012), and
            "lowest" the lowest of all, which is often a much larger set.

    Returns:
        Members in that order. Its ``attrs["conductance"]`` is theirs.

    >>> import hopkit as hk
    >>> sorted(local_community(hk.barbell_graph(4, 0), 0).index)
    [0, 1, 2, 3]
    """
    check_choice("cut", cut, ("first", "lowest"))
    if not check_positive("alpha", alpha) <= 0.9999:
        raise HopkitError(f"alpha must be below 1, not {alpha!r}")
    starts = frozen(
        np.unique(
            graph.positions([seeds] if graph.bipartite and isinstance(seeds, tuple) else seeds)
        ),
        np.uint32,
    )
    most = graph.n_nodes if max_size is None else check_count("max_size", max_size)
    if not 0 < len(starts) <= most:
        raise HopkitError("there must be at least one seed, and no more than max_size")
    level, strengths, volume, spaces = graph.memo(
        ("local", weight), lambda: _prepared(graph, weight)
    )
    try:
        space = spaces.pop()
    except IndexError:
        n = graph.n_nodes
        space = _Space(
            np.zeros(n), np.zeros(n), np.zeros(n, np.uint8), *np.empty((2, n + 1), np.uint32)
        )
    bar = check_positive("tol", tol) * len(level.indices) / (volume or 1)
    nodes = space.touched[: _push(level, strengths, starts, alpha, bar, space)].copy()
    scores = space.scores[nodes]
    ranks = scores / np.maximum(strengths[nodes], 1e-300)
    order = np.lexsort((nodes, -ranks, np.arange(len(nodes)) >= len(starts)))
    order = order[: min(most, max(len(starts), np.count_nonzero(scores)))]
    sweep = np.empty(len(order))
    _sweep(level, strengths, volume, nodes[order], space.flags, sweep)
    space.scores[nodes] = space.residuals[nodes] = space.flags[nodes] = 0
    spaces.append(space)

    sweep = sweep[len(starts) - 1 :]
    rebounds = np.flatnonzero(sweep > REBOUND * np.minimum.accumulate(sweep))
    best = int(sweep[: rebounds[0] if cut == "first" and len(rebounds) else None].argmin())
    order = order[: len(starts) + best]
    members = pd.Series(scores[order], graph.ids[nodes[order]], name="score")
    members.attrs["conductance"] = float(min(sweep[best], 1))
    return members


def _prepared(graph: Graph, weight: Hashable | None) -> tuple[Level, Array, float, list[_Space]]:
    level = Level.of(graph, weight)
    strengths = frozen(level.masses.sum(axis=1))
    return level, strengths, float(strengths.sum()), []


@loop
def _push(
    level: Level, strengths: Array, seeds: Array, alpha: float, bar: float, space: _Space
) -> int:
    """Returns the number of touched nodes, of which the seeds are the first."""
    scores, residuals, flags, touched, queue = space
    for at, seed in enumerate(seeds):
        residuals[seed], flags[seed] = 1 / len(seeds), _TOUCHED | _QUEUED
        touched[at] = queue[at] = seed
    head, tail, n_touched = 0, len(seeds), len(seeds)
    while head != tail:
        node, head = queue[head], (head + 1) % len(queue)
        mass, first, flags[node] = residuals[node], level.starts[node], _TOUCHED
        passed = 0.0
        for at, other in enumerate(span(level.indices, first, level.ends[node] - first)):
            share = (level.values[first + at] if len(level.values) else 1.0) / strengths[node]
            passed += share
            touched[n_touched] = other
            n_touched += flags[other] == 0
            flags[other] |= _TOUCHED
        # What a self-loop would keep handing back is settled at once.
        mass /= 1 - alpha * (1 - passed)
        scores[node], residuals[node] = scores[node] + (1 - alpha) * mass, 0
        for at, other in enumerate(span(level.indices, first, level.ends[node] - first)):
            value = level.values[first + at] if len(level.values) else 1.0
            residuals[other] += alpha * mass * value / strengths[node]
            if flags[other] == _TOUCHED and residuals[other] >= bar * strengths[other]:
                flags[other], queue[tail], tail = _TOUCHED | _QUEUED, other, (tail + 1) % len(queue)
    return n_touched


@loop
def _sweep(
    level: Level, strengths: Array, total: float, order: Array, flags: Array, out: Array
) -> None:
    """The conductance of each start of the order. That of the whole graph counts as infinite."""
    volume = crossing = 0.0
    for place, node in enumerate(order):
        first = level.starts[node]
        for at, other in enumerate(span(level.indices, first, level.ends[node] - first)):
            value = level.values[first + at] if len(level.values) else 1.0
            crossing += -value if flags[other] & _INSIDE else value
        flags[node] |= _INSIDE
        volume += strengths[node]
        smaller = min(volume, total - volume)
        out[place] = np.inf if volume else 0.0
        if smaller > 1e-12 * total:
            out[place] = max(crossing, 0) / smaller
