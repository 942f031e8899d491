"""Making a `GraphSet`."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from hopkit.arrays import Array, frozen, offsets
from hopkit.errors import HopkitError
from hopkit.graph.accepting import as_graph, is_one_graph
from hopkit.graph.build import build_graph
from hopkit.graph.csr import CSR
from hopkit.graph.graph import Graph, first_bad_weight
from hopkit.graph.graph_set import LABEL, GraphSet, label_text
from hopkit.graph.ids import as_index
from hopkit.graph.interop import attribute_table


def build_set(
    sizes: Array,
    sources: Array,
    targets: Array,
    *,
    directed: bool = False,
    nodes: pd.DataFrame | None = None,
    edges: pd.DataFrame | None = None,
    ids: Any = None,
    node_ids: Any = None,
) -> GraphSet:
    """A set from each graph's size, and edges between nodes numbered across the whole set."""
    bounds = offsets(np.asarray(sizes, np.int64))
    positions, weights = pd.RangeIndex(bounds[-1], name="node"), None
    if edges is not None and "weight" in edges and edges["weight"].dtype.kind in "iuf":
        given = edges["weight"].fillna(1).to_numpy(np.float64)
        if first_bad_weight(given) is None:  # kernels use none, so others stay a mere attribute
            weights, edges = given, edges.drop(columns="weight")
    built = build_graph(
        positions, sources, targets, directed=directed, weights=weights, attributes=edges
    )
    own = None if edges is None or edges.shape[1] == 0 else built.edge_attributes[edges.columns]
    nodes = None if nodes is None or nodes.shape[1] == 0 else nodes.reset_index(drop=True)
    whole = Graph(positions, built.csr, bool(directed), 0, nodes, own)
    names = as_index(np.arange(len(sizes)) if ids is None else ids).rename("graph")
    if len(names) != len(sizes):
        raise HopkitError(f"{len(names):,} ids were given for {len(sizes):,} graphs")
    return GraphSet(
        whole, frozen(bounds), names, positions if node_ids is None else as_index(node_ids)
    )


def from_graphs(
    graphs: Iterable[Any],
    *,
    node_label: Hashable | None = LABEL,
    edge_label: Hashable | None = LABEL,
) -> GraphSet:
    """A set from graphs in any form, with all their attributes.

    A multigraph's parallel edges become one, labelled with all their labels, such as "a+b".

    Args:
        node_label, edge_label: The attributes that hold the labels, or None to use none.

    >>> import networkx as nx
    >>> from_graphs([nx.path_graph(3), nx.cycle_graph(4)])
    <GraphSet: 2 graphs, 7 nodes, 6 edges, undirected>
    """
    if is_one_graph(graphs) or isinstance(graphs, str) or not isinstance(graphs, Iterable):
        raise HopkitError("expected a GraphSet or a list of graphs")
    if isinstance(graphs, tuple) and graphs and isinstance(graphs[0], GraphSet):
        raise HopkitError("this is a set with its labels; unpack it: graphs, y = read_graphs(...)")
    graphs = [x if hasattr(type(x), "is_multigraph") else as_graph(x) for x in graphs]
    directions = {x.directed if isinstance(x, Graph) else x.is_directed() for x in graphs}
    if len(directions) > 1:
        raise HopkitError("the graphs of a set must be all directed or all undirected")
    if graphs and all(isinstance(graph, Graph) for graph in graphs):
        found = _side_by_side(graphs)
    else:
        graphs = [x.to_networkx() if isinstance(x, Graph) else x for x in graphs]
        found = _from_networkx(graphs, edge_label)
    tables = found.whole._node_table, found.whole._edge_table
    nodes, edges = map(_labelled, tables, (node_label, edge_label), ("node", "edge"))
    return replace(found, whole=replace(found.whole, _node_table=nodes, _edge_table=edges))


def _side_by_side(graphs: list[Graph]) -> GraphSet:
    bounds = offsets(np.array([x.n_nodes for x in graphs]))
    indices = [x.csr.indices + np.uint32(first) for x, first in zip(graphs, bounds, strict=False)]
    csr = CSR(
        frozen(offsets(np.concatenate([x.csr.degrees() for x in graphs]))),
        frozen(np.concatenate(indices)),
    )
    if any(x.weighted for x in graphs):
        weights = [x.csr.values if x.weighted else np.ones(len(x.csr.indices)) for x in graphs]
        csr = csr._replace(values=frozen(np.concatenate(weights)))

    def stacked(tables: list[pd.DataFrame | None], sizes: Iterable[int]) -> pd.DataFrame | None:
        if all(table is None for table in tables):
            return None
        pairs = zip(tables, sizes, strict=True)
        filled = [pd.DataFrame(index=range(size)) if x is None else x for x, size in pairs]
        return pd.concat(filled, ignore_index=True)

    nodes = stacked([x._node_table for x in graphs], np.diff(bounds))
    edges = stacked([x._edge_table for x in graphs], (x.n_edges for x in graphs))
    whole = Graph(pd.RangeIndex(bounds[-1], name="node"), csr, graphs[0].directed, 0, nodes, edges)
    first, *rest = (x.ids.to_flat_index() for x in graphs)
    names = pd.RangeIndex(len(graphs), name="graph")
    return GraphSet(whole, frozen(bounds), names, as_index(first.append(rest)))


def _from_networkx(graphs: list[Any], edge_label: Hashable | None) -> GraphSet:
    names: list[Any] = []
    nodes: list[dict[Hashable, Any]] = []
    edges: list[dict[Hashable, Any]] = []
    ends: list[int] = []
    for graph in graphs:
        place = {node: at for at, node in enumerate(graph, len(names))}
        names += place
        nodes += graph.nodes.values()
        for source, target, data in graph.edges(data=True):
            ends += place[source], place[target]
            if graph.is_multigraph() and edge_label and len(both := graph[source][target]) > 1:
                labels = sorted(label_text(own.get(edge_label)) for own in both.values())
                data = {**data, edge_label: "+".join(labels)}
            edges.append(data)
    return build_set(
        np.array(list(map(len, graphs)), np.int64),
        *np.array(ends, np.uint32).reshape(-1, 2).T,
        directed=any(graph.is_directed() for graph in graphs[:1]),
        nodes=attribute_table(nodes),
        edges=attribute_table(edges).drop(columns=["source", "target"], errors="ignore"),
        node_ids=names,
    )


def _labelled(table: pd.DataFrame | None, name: Hashable | None, of: str) -> pd.DataFrame | None:
    """The table with the named column as its labels."""
    if name not in (LABEL, None) and name not in (known := [] if table is None else list(table)):
        raise HopkitError(f"no {of} has an attribute {name!r}; they have {known or 'none'}")
    if name == LABEL or table is None:
        return table
    table = table.drop(columns=LABEL, errors="ignore").rename(columns={name: LABEL})
    return table if table.shape[1] else None


def as_graph_set(graphs: Any) -> GraphSet:
    return graphs if isinstance(graphs, GraphSet) else from_graphs(graphs)
