"""The densest parts of a graph."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np
import pandas as pd

from hopkit.arrays import Array, distinct, frozen, is_among
from hopkit.engine.compiler import loop
from hopkit.errors import check_count
from hopkit.graph.accepting import takes_graphs
from hopkit.graph.graph import Graph
from hopkit.graph.keys import edge_keys
from hopkit.graph.rows import from_rows, rows_of
from hopkit.nodes.cores import core_number
from hopkit.nodes.truss import truss_number

PASSES_AT_ONCE, MOST_STEPS, MOST_ROUNDS = 10, 5e8, 2000
CLOSE_ENOUGH = 1e-6


@takes_graphs
def k_core(graph: Graph, k: int | None = None) -> Graph:
    """The largest subgraph whose degrees are all at least k; by default the highest k with one."""
    cores = core_number(graph).to_numpy()
    return graph.subgraph(
        cores >= (cores.max(initial=0) if k is None else check_count("k", k, least=0))
    )


@takes_graphs
def k_truss(graph: Graph, k: int | None = None) -> Graph:
    """The largest subgraph whose edges are each in k - 2 triangles; by default the highest k.

    Directions are ignored, and self-loops and nodes without an edge in it are left out.
    """
    numbers = truss_number(graph).to_numpy()
    is_kept = numbers >= max(
        2, numbers.max(initial=0) if k is None else check_count("k", k, least=0)
    )
    kept, rows = [end[is_kept] for end in graph.endpoints()], rows_of(graph)
    keys = edge_keys(rows["source"].to_numpy(), rows["target"].to_numpy(), graph.directed)
    return from_rows(
        graph, rows[is_among(keys, edge_keys(kept[0], kept[1], graph.directed))]
    ).subgraph(graph.ids[distinct(kept)])


class Densest(NamedTuple):
    """`density` is the weight among `nodes`, for each node. No set has more than `bound`."""

    nodes: pd.Index
    density: float
    bound: float


@takes_graphs
def densest_subgraph(graph: Graph, *, weight: Hashable | None = "weight") -> Densest:
    """The nodes with the most edges among them for each node, whatever their directions.

    Each edge's weight is shared between its ends, and the shares are evened out again and again.
    The most loaded nodes then form the set, and the highest load bounds every set's density
    (Danisch et al., 2017). It stops when the two agree to a millionth, or after a fixed amount of
    work that takes seconds. Self-loops are ignored.

    >>> import hopkit as hk
    >>> densest_subgraph(hk.barbell_graph(4, 2)).density
    1.5
    """
    csr = graph.undirected_rows(weight).without_loops()
    is_first = csr.owners() < csr.indices
    ends = np.array([csr.owners()[is_first], csr.indices[is_first]])
    values = csr.values[is_first] if csr.weighted else np.ones(ends.shape[1])
    nodes = np.arange(graph.n_nodes)
    shares = values / 2
    best = Densest(graph.ids[:0], 0.0, 0.0)
    spent = 0
    for _ in range(MOST_ROUNDS if len(values) else 0):
        loads = np.bincount(ends[0], shares, len(nodes)) + np.bincount(
            ends[1], values - shares, len(nodes)
        )
        _even_out(frozen(ends), frozen(values), shares, loads)
        order = np.argsort(-loads, kind="stable")
        ranks = np.argsort(order)
        densities = np.bincount(ranks[ends].max(axis=0), values).cumsum()
        densities /= np.arange(1, len(densities) + 1)
        if densities.max() > best.density * (1 + 1e-12):
            chosen = np.sort(nodes[order[: densities.argmax() + 1]])
            best = Densest(graph.ids[chosen], float(densities.max()), 0.0)
        best = best._replace(bound=max(float(loads.max()), best.density))
        spent = spent + 2 * PASSES_AT_ONCE * len(values)
        if best.bound <= best.density * (1 + CLOSE_ENOUGH) or spent > MOST_STEPS:
            break
        # A node with less weight than the density is in no densest set.
        is_left = np.bincount(ends.ravel(), np.tile(values, 2), len(nodes)) >= best.density * (
            1 - 1e-9
        )
        kept = is_left[ends].all(axis=0)
        ends = (is_left.cumsum() - 1).astype(np.uint32)[ends[:, kept]]
        nodes, values, shares = nodes[is_left], values[kept], shares[kept]
    return best


@loop
def _even_out(ends: Array, values: Array, shares: Array, loads: Array) -> None:
    """`shares` are those of the first ends. Overshooting a little speeds it up on long graphs."""
    for step in range(PASSES_AT_ONCE):
        factor = 0.85 if step < PASSES_AT_ONCE - 2 else 0.5
        for edge in range(len(values)):
            first, second = ends[0, edge], ends[1, edge]
            share = min(
                max(shares[edge] + factor * (loads[second] - loads[first]), 0.0), values[edge]
            )
            loads[first] += share - shares[edge]
            loads[second] -= share - shares[edge]
            shares[edge] = share
