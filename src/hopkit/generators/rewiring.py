"""Random graphs with given degrees, by swapping the ends of pairs of edges."""

from dataclasses import replace
from typing import Any

import numpy as np

from hopkit.arrays import Array
from hopkit.engine.compiler import inline, loop
from hopkit.engine.runner import DEAREST_CHUNK
from hopkit.errors import HopkitError, check_count
from hopkit.generators.assembly import from_ends, numbered, require_size
from hopkit.graph.accepting import takes_graphs
from hopkit.graph.graph import Graph
from hopkit.graph.ids import as_index
from hopkit.graph.pairs import Pairs, edge_values
from hopkit.primitives.access import prefetch
from hopkit.primitives.random import STEP, below, mix, seed_from

SWAPS_PER_EDGE = 10
SWAP_COST = 60  # nanoseconds
_AHEAD = 8  # swaps


@takes_graphs
def rewire(graph: Graph, n_swaps: int = SWAPS_PER_EDGE, *, random_state: int | None = 0) -> Graph:
    """A random graph with the same degrees, without weights, edge attributes or self-loops.

    A bipartite graph keeps its sides. On a directed graph each node keeps its numbers of edges out,
    in and mutual.

    Args:
        n_swaps: Attempts for each edge.
    """
    ends = np.array(graph.endpoints())
    ends = ends[:, ends[0] != ends[1]]
    seed, n_swaps = seed_from(random_state, "swaps"), check_count("n_swaps", n_swaps, least=0)
    n_fixed = ends.shape[1] * graph.bipartite
    if graph.directed:
        is_mutual = edge_values(graph.adjacency(None), Pairs.of(*ends[::-1])) > 0
        n_fixed = int((~is_mutual).sum())
        ends = np.hstack([ends[:, ~is_mutual], ends[:, is_mutual & (ends[0] < ends[1])]])
    ends = _swapped(ends, n_fixed, n_swaps, seed)
    ends = np.hstack([ends, ends[::-1, n_fixed:]]) if graph.directed else ends
    return replace(
        from_ends(graph.ids, ends[0], ends[1], graph.directed), _node_table=graph._node_table
    )


def configuration_model(degrees: Any, *, exact: bool = True, random_state: int | None = 0) -> Graph:
    """A random graph without self-loops or repeats, whose nodes have the given degrees.

    Args:
        degrees: A sequence, or a Series whose index gives the ids.
        exact: Build one such graph (Havel and Hakimi), and `rewire` it. If False, match the ends at
            random and drop self-loops and repeats, which is quicker and leaves hubs short.
    """
    given = np.asarray(degrees)
    if (
        given.ndim != 1
        or given.dtype.kind not in "iuf"
        or not ((given >= 0) & (given % 1 == 0)).all()
    ):
        raise HopkitError("degrees must be a sequence of whole numbers that are not negative")
    if len(given) and given.max() >= len(given):
        raise HopkitError(f"no node among {len(given):,} can have the degree {given.max():,.0f}")
    wanted, seed = given.astype(np.int64), seed_from(random_state, "swaps")
    if wanted.sum() % 2:
        raise HopkitError(f"the degrees add up to {wanted.sum():,}, and every edge adds 2")
    require_size(len(wanted), wanted.sum() * (1.5 if exact else 0.5))
    ids = as_index(degrees.index) if hasattr(degrees, "iloc") else numbered(len(wanted))
    if not exact:
        stubs = np.repeat(np.arange(len(wanted), dtype=np.int64), wanted)
        stubs |= np.random.default_rng(seed).integers(2**32, size=len(stubs)) << 31
        stubs.sort()  # several times quicker than a shuffle
        ends = (stubs & (2**31 - 1)).astype(np.uint32).reshape(-1, 2)
        return from_ends(ids, *ends[ends[:, 0] != ends[:, 1]].T)
    order, ends = np.argsort(wanted, kind="stable"), np.empty((2, wanted.sum() // 2), np.uint32)
    if not _link_to_largest(wanted[order], ends):
        raise HopkitError("no graph without self-loops or repeated edges has these degrees")
    return from_ends(ids, *_swapped(order[ends], 0, SWAPS_PER_EDGE, seed))


@loop
def _link_to_largest(rising: Array, ends: Array) -> bool:
    """Each node in turn links to those with the most ends left. Of ties it takes the first."""
    n, count = len(rising), 0
    for node in range(n):
        first = n - rising[node]
        if first == n:
            continue
        if first <= node or rising[first] == 0:
            return False
        low = _first_with(rising, node + 1, first, rising[first])
        high = _first_with(rising, first, n, rising[first] + 1)
        for at in range(first, n):
            other = at if at >= high else low + at - first
            ends[0, count], ends[1, count], count = node, other, count + 1
            rising[other] -= 1
    return True


@inline
def _first_with(rising: Array, low: int, high: int, least: int) -> int:
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if rising[middle] < least else (low, middle)
    return low


def _swapped(ends: Array, n_fixed: int, per_edge: int, seed: int) -> Array:
    """The first `n_fixed` edges keep their direction, and swap only with each other."""
    edges = np.ascontiguousarray(ends.T, np.uint32)
    table = np.zeros(1 << (3 * len(edges)).bit_length(), np.int64)
    _enter_all(edges, table)
    n_swaps, step = per_edge * len(edges), int(DEAREST_CHUNK / SWAP_COST)
    for first in range(0, n_swaps, step):
        _swap(first, min(first + step, n_swaps), seed, n_fixed, edges, table)
    return edges.T


@inline
def _key(source: int, target: int) -> int:
    return mix(np.int64(min(source, target)) << 32 | max(source, target))  # type: ignore[arg-type]


@inline
def _place(table: Array, key: int) -> int:
    """Where a key is in the table of pairs, or the empty place where it would go."""
    at = key & (len(table) - 1)
    while table[np.uint64(at)] != key and table[np.uint64(at)] != 0:
        at = (at + 1) & (len(table) - 1)
    return at


@inline
def _remove(table: Array, key: int) -> None:
    """Later keys move back into the gap, so that every search still finds them."""
    mask = len(table) - 1
    gap = _place(table, key)
    at = (gap + 1) & mask
    while table[np.uint64(at)] != 0:
        if (at - table[np.uint64(at)]) & mask >= (at - gap) & mask:
            table[np.uint64(gap)], gap = table[np.uint64(at)], at
        at = (at + 1) & mask
    table[np.uint64(gap)] = 0


@loop
def _enter_all(edges: Array, table: Array) -> None:
    for edge in range(len(edges)):
        key = _key(edges[edge, 0], edges[edge, 1])
        table[_place(table, key)] = key


@inline
def _picks(seed: int, swap: int, n_fixed: int, n_edges: int) -> tuple[int, int, int]:
    """Two edges of one kind, and which end of the second takes the place of the first's target."""
    bits = mix(seed + swap * STEP)
    first = below(bits, n_edges)
    if first < n_fixed:
        return first, below(bits << 32, n_fixed), 1
    return first, n_fixed + below(bits << 32, n_edges - n_fixed), (bits >> 32) & 1


@loop
def _swap(start: int, stop: int, seed: int, n_fixed: int, edges: Array, table: Array) -> None:
    mask = len(table) - 1
    for swap in range(start, stop):
        first, second, _ = _picks(seed, swap + 2 * _AHEAD, n_fixed, len(edges))
        prefetch(edges, 2 * first)
        prefetch(edges, 2 * second)
        first, second, side = _picks(seed, swap + _AHEAD, n_fixed, len(edges))
        a, b, c, d = edges[first, 0], edges[first, 1], edges[second, 1 - side], edges[second, side]
        for key in (_key(a, b), _key(c, d), _key(a, d), _key(c, b)):
            prefetch(table, key & mask)

        first, second, side = _picks(seed, swap, n_fixed, len(edges))
        a, b, c, d = edges[first, 0], edges[first, 1], edges[second, 1 - side], edges[second, side]
        one, other = _key(a, d), _key(c, b)
        if a == d or c == b or table[_place(table, one)] or table[_place(table, other)]:
            continue
        _remove(table, _key(a, b))
        _remove(table, _key(c, d))
        table[_place(table, one)] = one
        table[_place(table, other)] = other
        edges[first, 1], edges[second, side] = d, b
