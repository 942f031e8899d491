"""HyperBall (Boldi and Vigna, 2013): distances from all nodes at once, approximately.

Each node keeps a HyperLogLog counter of the nodes within d hops. A round merges its neighbours'
counters into it, and the growth is the number of nodes at distance d + 1.
"""

import math

import numpy as np
import pandas as pd

from hopkit.arrays import Array, aligned_zeros
from hopkit.engine.compiler import inline, loop
from hopkit.engine.limits import require_memory
from hopkit.engine.progress import progress_bar
from hopkit.engine.runner import run
from hopkit.errors import HopkitError, check_choice, check_count
from hopkit.graph.csr import CSR
from hopkit.graph.graph import Graph
from hopkit.nodes.paths.closeness import closeness_from
from hopkit.nodes.paths.distance_sums import INVERSES, REACH, TOTAL
from hopkit.nodes.results import node_table
from hopkit.primitives.access import row, span
from hopkit.primitives.random import seed_from, stream
from hopkit.primitives.vectors import larger, load, store, zeros
from hopkit.registry import measure

LINE = 64
TOP = 32  # the largest value of a register


@measure(cost="sampled")
def hyperball(
    graph: Graph, n_registers: int = 256, *, direction: str = "in", random_state: int | None = 0
) -> pd.DataFrame:
    """Closeness, harmonic centrality and reach by hops, estimated in one pass for each distance.

    It suits large graphs of small diameter. A counter's relative standard error, which the
    result's ``attrs`` holds, is 1.04 over the root of `n_registers`.

    Args:
        n_registers: A power of two from 64 up. Memory is twice that many bytes a node.
        direction: As in `closeness_centrality`.
    """
    check_choice("direction", direction, ("in", "out"))
    n, width = graph.n_nodes, check_count("n_registers", n_registers, least=LINE)
    if width & (width - 1):
        raise HopkitError(f"n_registers must be a power of two, not {width}")
    require_memory(2 * n * width, f"HyperBall with {width:,} registers", "take fewer")
    csr = graph.incoming(None) if direction == "in" else graph.adjacency(None)
    old, new = (aligned_zeros(n * width, np.uint8) for _ in range(2))
    _start_counters(seed_from(random_state, "hyperball"), width, old)
    sizes, sums = np.full(n, width * math.log(width / (width - 1))), np.zeros((n, 3))
    changed, changing = np.ones((2, n), np.bool_)
    level, n_changed, cost = 0, n, csr.work._replace(scale=width / 16)
    with progress_bar("Growing balls") as report:
        while n_changed:
            level += 1
            state = old, new, changed, changing, sizes, sums
            n_changed = sum(run(_grow, n, csr, width, level, *state, cost=cost))
            old, new, changed, changing = new, old, changing, changed
            report(1 - n_changed / n)
    sums *= np.minimum(1, (n - 1) / np.maximum(sums[:, [REACH]], 1))
    columns = {
        "closeness_hyperball": closeness_from(sums),
        "harmonic_hyperball": sums[:, INVERSES],
        "reach_hyperball": sums[:, REACH],
    }
    table = node_table(graph, columns)
    table.attrs["relative_error"] = 1.04 / math.sqrt(width)
    return table


@loop
def _start_counters(seed: int, width: int, counters: Array) -> None:
    for node in range(len(counters) // width):
        bits, rank = stream(seed, node), 1
        while rank < TOP and not bits >> (31 + rank) & 1:
            rank += 1
        counters[node * width + (bits & (width - 1))] = rank


@loop
def _grow(
    start: int,
    stop: int,
    csr: CSR,
    width: int,
    level: int,
    old: Array,
    new: Array,
    changed: Array,
    changing: Array,
    sizes: Array,
    sums: Array,
) -> int:
    like, n_changing = zeros(old, LINE), 0
    for node in range(start, stop):
        before, after = span(old, node * width, width), span(new, node * width, width)
        if changed[node]:  # otherwise the two copies already agree
            for at in range(0, width, LINE):
                store(after, at, load(before, at, like))
        is_merged = False
        for other in row(csr.indptr, csr.indices, node):
            if changed[other]:
                is_merged = True
                for at in range(0, width, LINE):
                    store(
                        after,
                        at,
                        larger(load(after, at, like), load(old, other * width + at, like)),
                    )
        differences = 0
        for at in range(width * is_merged):
            differences |= before[at] ^ after[at]
        changing[node] = differences != 0
        if differences:
            growth = max(_size(after) - sizes[node], 0.0)
            sizes[node] += growth
            sums[node, REACH] += growth
            sums[node, TOTAL] += growth * level
            sums[node, INVERSES] += growth / level
            n_changing += 1
    return n_changing


@inline
def _size(counter: Array) -> float:
    """HyperLogLog's estimate, or for a small set the one from its empty registers."""
    width, powers, n_empty = len(counter), 0, 0
    for at in range(width):
        powers += 1 << (TOP - int(counter[at]))
        n_empty += counter[at] == 0
    size = 0.7213 / (1 + 1.079 / width) * width * width * 2.0**TOP / powers
    return width * math.log(width / n_empty) if n_empty and size <= 2.5 * width else size
