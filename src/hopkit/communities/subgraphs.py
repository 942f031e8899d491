"""Cutting sets of nodes out of a graph, for the whole-graph models."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from hopkit.arrays import Array, distinct, frozen, offsets
from hopkit.communities.quality import memberships
from hopkit.engine.compiler import loop
from hopkit.engine.limits import require_memory
from hopkit.engine.runner import run
from hopkit.errors import check_count
from hopkit.graph.accepting import takes_graphs
from hopkit.graph.csr import CSR
from hopkit.graph.graph import Graph
from hopkit.graph.graph_set import GraphSet
from hopkit.graph.ids import as_index
from hopkit.nodes.products import times
from hopkit.primitives.access import row, span
from hopkit.primitives.search import SEARCH_COST, find


@takes_graphs
def subgraphs(graph: Graph, groups: Any, *, boundary: bool = True) -> GraphSet:
    """The graph that each group of nodes induces, with its attributes. Groups may overlap.

    Args:
        groups: A list of collections of ids, a mapping from names to such, or a Series from id to
            group such as `leiden` gives, whose groups are sorted.
        boundary: Give each node attributes about its neighbours outside the group: outside_degree,
            outside_share of its neighbours, and their mean degree as outside_neighbor_degree. With
            direction, outside_out_degree too; with weights, outside_strength.

    >>> import hopkit as hk
    >>> subgraphs(hk.barbell_graph(3, 0), [[0, 1, 2], [2, 3]])[1].nodes["outside_degree"].tolist()
    [2, 2]
    """
    given = memberships(groups)
    codes, names = pd.factorize(given, sort=isinstance(groups, pd.Series))
    keys = distinct(codes.astype(np.int64) << 32 | graph.positions(given.index))
    bounds = offsets(np.bincount(keys >> 32, minlength=len(names)))
    return _cut_out(graph, bounds, keys & 0xFFFFFFFF, as_index(names), boundary)


@takes_graphs
def ego_networks(
    graph: Graph, nodes: Any = None, radius: int = 1, *, boundary: bool = True
) -> GraphSet:
    """As `subgraphs`, for all within `radius` edges of each node, whatever their directions.

    The set's ids are the egos', and each node has the attribute hops.
    """
    from scipy import sparse

    egos = np.arange(graph.n_nodes) if nodes is None else graph.positions(nodes)
    links = graph.memo("links", lambda: graph.plain().to_scipy())
    reached = sparse.csr_array(
        (np.ones(len(egos)), (np.arange(len(egos)), egos)), (len(egos), graph.n_nodes)
    )
    rim = reached
    for hops in range(1, check_count("radius", radius, least=0) + 1):
        most = np.minimum(rim @ np.diff(links.indptr), graph.n_nodes).sum()
        require_memory(
            60 * most, f"ego networks of radius {hops}", "take fewer egos or a smaller radius"
        )
        rim = sparse.csr_array(((rim @ links) != 0) > (reached != 0), dtype=np.float64)
        reached = reached + (hops + 1) * rim
        if not rim.nnz:
            break
    reached.sort_indices()
    found = _cut_out(
        graph, reached.indptr, reached.indices, graph.ids[egos].to_flat_index(), boundary
    )
    table = found.whole.nodes.assign(hops=reached.data.astype(np.int64) - 1).reset_index(drop=True)
    return replace(found, whole=replace(found.whole, _node_table=table))


@takes_graphs
def ego_network(graph: Graph, node: Any, radius: int = 1) -> Graph:
    """The subgraph within `radius` edges of a node, whatever their directions."""
    return graph.subgraph(ego_networks(graph, [node], radius, boundary=False).node_ids)


def _cut_out(
    graph: Graph, bounds: Array, members: Array, names: pd.Index, boundary: bool
) -> GraphSet:
    bounds, members = frozen(bounds, np.int64), frozen(members, np.uint32)
    csr, slots = _induced(graph.csr, bounds, members)
    if graph.weighted:
        csr = csr._replace(values=frozen(graph.csr.values[slots]))
    whole = Graph(pd.RangeIndex(len(members), name="node"), csr, graph.directed)
    nodes, edges = graph.nodes.iloc[members].reset_index(drop=True), graph._edge_table
    if edges is not None:
        edges = edges.iloc[graph.by_slot(np.arange(graph.n_edges))[whole.by_edge(slots)]]
        edges = edges.reset_index(drop=True)
    if boundary:
        nodes = nodes.assign(**_boundary(graph, whole, members))
    whole = replace(whole, _node_table=nodes if nodes.shape[1] else None, _edge_table=edges)
    return GraphSet(whole, bounds, names.rename("graph"), graph.ids[members].to_flat_index())


def _boundary(graph: Graph, inside: Graph, members: Array) -> dict[str, Array]:
    """What a member has in the whole graph, less what it has in its group."""
    all_links, own_links = graph.plain().csr, inside.plain().csr
    degrees = all_links.degrees()
    outside = degrees[members] - own_links.degrees()
    beyond = times(all_links, degrees)[members] - times(own_links, degrees[members])
    columns = {
        "outside_degree": outside,
        "outside_share": outside / np.maximum(degrees[members], 1),
        "outside_neighbor_degree": beyond / np.maximum(outside, 1),
    }
    if graph.directed:
        columns["outside_out_degree"] = graph.csr.degrees()[members] - inside.csr.degrees()
    if graph.weighted:
        total, own = (x.without_direction().csr.row_sums() for x in (graph, inside))
        columns["outside_strength"] = np.where(outside > 0, total[members] - own, 0)
    return columns


def _induced(csr: CSR, bounds: Array, members: Array) -> tuple[CSR, Array]:
    """The rows among each group's sorted members, and the graph's slots that they came from."""
    counts, nothing = np.empty(len(members), np.int64), np.empty(0, np.int64)
    cost = offsets(
        10 * np.minimum(csr.degrees()[members], np.repeat(np.diff(bounds), np.diff(bounds))) + 10
    )[bounds]
    shared = len(bounds) - 1, csr.unweighted(), bounds, members
    options: dict[str, Any] = {"cost": cost, "scratch": lambda: (np.zeros(csr.n_nodes, np.uint32),)}
    run(_match_rows, *shared, counts, nothing.astype(np.uint32), nothing, **options)
    indptr = offsets(counts)
    require_memory(40 * indptr[-1], "these subgraphs", "take fewer or smaller groups")
    indices, slots = np.empty(indptr[-1], np.uint32), np.empty(indptr[-1], np.int64)
    if len(slots):
        run(_match_rows, *shared, indptr, indices, slots, **options)
    return CSR(frozen(indptr), frozen(indices)), slots


@loop
def _match_rows(
    start: int,
    stop: int,
    csr: CSR,
    bounds: Array,
    members: Array,
    cursors: Array,
    indices: Array,
    slots: Array,
    places: Array,
) -> None:
    """With no room in `slots` it only counts. A hub's row is searched, and others are read."""
    for group in range(start, stop):
        own = span(members, bounds[group], bounds[group + 1] - bounds[group])
        for at, node in enumerate(own):
            places[node] = at + 1
        for member in range(bounds[group], bounds[group + 1]):
            theirs, first = (
                row(csr.indptr, csr.indices, members[member]),
                csr.indptr[members[member]],
            )
            is_hub = len(theirs) > SEARCH_COST * len(own)
            out, end = (cursors[member], cursors[member + 1]) if len(slots) else (0, 0)
            for at in range(len(own) if is_hub else len(theirs)):
                outer = find(theirs, own[at]) if is_hub else at
                inner = (at + 1) * (outer >= 0) if is_hub else np.int64(places[theirs[at]])
                if out < end:
                    indices[np.uint64(out)] = bounds[group] + inner - 1
                    slots[np.uint64(out)] = first + outer
                out += inner > 0
            if not len(slots):
                cursors[member] = out
        for node in own:
            places[node] = 0
