"""Which small subgraphs are commoner than chance, and where they are."""

from itertools import pairwise, permutations
from typing import NamedTuple

import numpy as np
import pandas as pd

from hopkit.arrays import Array, frozen, offsets
from hopkit.communities.census import TRIADS, graphlet_counts, tie_rows, triad_census
from hopkit.engine.compiler import inline, loop
from hopkit.engine.limits import require_memory, require_time
from hopkit.engine.runner import cut, each
from hopkit.errors import HopkitError, check_choice, check_count
from hopkit.generators.rewiring import SWAP_COST, SWAPS_PER_EDGE, rewire
from hopkit.graph.accepting import takes_graphs
from hopkit.graph.csr import CSR
from hopkit.graph.graph import Graph
from hopkit.graph.ids import as_words
from hopkit.nodes.graphlets.catalogue import GRAPHLETS
from hopkit.primitives.access import row
from hopkit.primitives.random import seed_from
from hopkit.primitives.search import count_below, find

CONNECTED_TRIADS = list(TRIADS)[3:]


def _counts(graph: Graph, size: int | None) -> pd.Series:
    if not graph.directed:
        return graphlet_counts(graph, 4 if size is None else size).iloc[1:]
    if size not in (None, 3):
        raise HopkitError("directed motifs have 3 nodes; for more, use the graph without direction")
    return triad_census(graph)[CONNECTED_TRIADS]


@takes_graphs
def motifs(
    graph: Graph, size: int | None = None, *, n_random: int = 100, random_state: int | None = 0
) -> pd.DataFrame:
    """Each connected pattern's count, beside those in graphs from `rewire` (Milo et al., 2002).

    Args:
        size: The most nodes in a pattern: 3, 4 (the default) or 5, and 3 on a directed graph.
        n_random: How many rewired graphs. With 0 there are only the counts.

    Returns:
        count; the mean and std of the rewired counts; z, which is 0 where all counts are equal and
        infinite where only the rewired ones are; and p_value, the share of all the graphs, this one
        included, that lie at least as far from their mean.
    """
    table = _counts(graph, size).to_frame()
    if check_count("n_random", n_random, least=0) == 0:
        return table
    cost = n_random * SWAPS_PER_EDGE * SWAP_COST * graph.n_edges
    require_time(cost, f"rewiring {n_random:,} graphs", "take fewer with --n-random (n_random=)")
    seed = seed_from(random_state, "motifs")

    def counted(number: int) -> Array:
        return np.asarray(_counts(rewire(graph, random_state=seed + number), size), np.float64)

    own = table["count"].to_numpy(np.float64)
    others = np.array(each(counted, range(n_random), "Rewiring", spreads=True))
    mean, std = others.mean(axis=0), others.std(axis=0, ddof=int(n_random > 1))
    with np.errstate(divide="ignore", invalid="ignore"):
        z = np.where(own == mean, 0, (own - mean) / std)
    gaps = np.abs((both := np.vstack([own, others])) - both.mean(axis=0))
    return table.assign(mean=mean, std=std, z=z, p_value=(gaps >= gaps[0]).mean(axis=0))


_SEARCH_COST = 8  # of finding a node in a row, against a look-up


class _Pattern(NamedTuple):
    """Its nodes are in an order in which each after the first has a tie to an earlier one."""

    ties: Array  # as in `tie_rows`
    precedes: (
        Array  # whether one node's position must be below another's, so that each set is met once
    )


@takes_graphs
def motif_instances(graph: Graph, motif: str, limit: int | None = None) -> pd.DataFrame:
    """Each set of nodes that induces a motif, once.

    Args:
        motif: A name in the index of `motifs`, such as "4-cycle" or "030T".
        limit: Stop after this many.

    Returns:
        The columns node_0, node_1..., numbered as in `orbit_catalogue`. ``attrs["edges"]`` has the
        pattern's edges between those numbers.

    >>> import hopkit as hk
    >>> motif_instances(hk.barbell_graph(3, 0), "triangle").to_numpy().tolist()
    [[0, 1, 2], [3, 4, 5]]
    """
    shapes = {graphlet.name: list(graphlet.edges) for graphlet in GRAPHLETS[1:]}
    if graph.directed:
        shapes = {x: [(int(e[0]), int(e[1])) for e in TRIADS[x].split()] for x in CONNECTED_TRIADS}
    check_choice("motif", motif, shapes)
    pattern, order = _pattern(shapes[motif], graph.directed)
    wanted = int(_counts(graph, len(order))[motif])
    wanted = wanted if limit is None else min(wanted, check_count("limit", limit))
    require_memory(40 * len(order) * wanted, f"a list of {wanted:,} instances", "give a limit")
    csr, out, n_found = tie_rows(graph), np.empty((wanted, len(order)), np.uint32), 0
    bounds = cut(graph.n_nodes, offsets(50 * csr.degrees() ** 2))
    space = np.empty((4, len(order)), np.int64), np.zeros(graph.n_nodes, np.uint8)
    for start, stop in pairwise(bounds):
        n_found += _list(start, stop, csr, pattern, out[n_found:], *space)
    ids = as_words(graph.ids)
    table = pd.DataFrame(
        {f"node_{node}": ids[out[:, order.index(node)]] for node in range(len(order))}
    )
    table.attrs["edges"] = shapes[motif]
    return table


def _pattern(edges: list[tuple[int, int]], directed: bool) -> tuple[_Pattern, list[int]]:
    n = np.max(edges) + 1
    arcs = np.zeros((n, n), np.int64)
    arcs[*np.transpose(edges)] = 1
    ties, order = arcs + 2 * arcs.T if directed else 3 * (arcs + arcs.T), list[int]()
    while len(order) < n:  # the most constrained first
        rest = (node for node in range(n) if node not in order)
        order.append(
            max(rest, key=lambda x: (np.count_nonzero(ties[x, order]), np.count_nonzero(ties[x])))
        )
    ties, precedes = ties[np.ix_(order, order)], np.zeros((n, n), np.bool_)
    # A node precedes its images under the symmetries that fix all before it (Grochow and Kellis).
    symmetries = [x for x in permutations(range(n)) if (ties[np.ix_(x, x)] == ties).all()]
    for node in range(n):
        precedes[node, [images[node] for images in symmetries]] = True
        symmetries = [images for images in symmetries if images[node] == node]
    return _Pattern(frozen(ties), frozen(precedes)), order


@loop
def _list(
    start: int, stop: int, csr: CSR, pattern: _Pattern, out: Array, stack: Array, to_root: Array
) -> int:
    """`stack` has each depth's node, the slots of its next and after its last candidate, and the
    depth whose row those lie in. `to_root` has each node's tie with the first.
    """
    nodes, slots, ends, n_found = stack[0], stack[1], stack[2], 0
    for root in range(start, stop):
        nodes[0], depth = root, 1
        for at, other in enumerate(row(csr.indptr, csr.indices, root)):
            to_root[other] = csr.values[csr.indptr[root] + at]
        _open(csr, pattern, depth, stack)
        while depth and n_found < len(out):
            if slots[depth] == ends[depth]:
                depth -= 1
                continue
            nodes[depth] = csr.indices[slots[depth]]
            slots[depth] += 1
            if to_root[nodes[depth]] != pattern.ties[0, depth]:
                continue
            if not _fits(csr, pattern, depth, stack):
                continue
            if depth + 1 < len(nodes):
                depth += 1
                _open(csr, pattern, depth, stack)
            else:
                for at, node in enumerate(nodes):
                    out[n_found, at] = node
                n_found += 1
        for other in row(csr.indptr, csr.indices, root):
            to_root[other] = 0
    return n_found


@inline
def _open(csr: CSR, pattern: _Pattern, depth: int, stack: Array) -> None:
    """Candidates come from the cheapest row among the nodes that they must be tied to."""
    nodes, least, cheapest = stack[0], 0, 1 << 62
    for earlier in range(depth):
        least = max(least, (nodes[earlier] + 1) * pattern.precedes[earlier, depth])
    for earlier in range(depth):
        if pattern.ties[earlier, depth]:
            others = row(csr.indptr, csr.indices, nodes[earlier])
            size = len(others) - count_below(others, least)
            cost, end = size * (1 if earlier else _SEARCH_COST), csr.indptr[nodes[earlier] + 1]
            if cost < cheapest:
                stack[1, depth], stack[2, depth], stack[3, depth] = end - size, end, earlier
            cheapest = min(cheapest, cost)


@inline
def _fits(csr: CSR, pattern: _Pattern, depth: int, stack: Array) -> bool:
    nodes = stack[0]
    for earlier in range(1, depth):
        slot = stack[1, depth] - 1
        if earlier != stack[3, depth]:
            place = find(row(csr.indptr, csr.indices, nodes[earlier]), nodes[depth])
            slot = csr.indptr[nodes[earlier]] + place if place >= 0 else -1
        tie = csr.values[slot] if slot >= 0 else 0
        if tie != pattern.ties[earlier, depth] or nodes[earlier] == nodes[depth]:
            return False
    return bool(nodes[0] != nodes[depth])
