"""Graphs to and from igraph and PyTorch Geometric."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from hopkit.errors import HopkitError, import_extra
from hopkit.graph.build import build_graph
from hopkit.graph.frames import as_weights
from hopkit.graph.graph import Graph
from hopkit.graph.ids import as_index, as_words


def from_igraph(graph: Any, *, weight: str | None = "weight", duplicates: str = "sum") -> Graph:
    """A graph with the same order and attributes. Its ids are the names, if all have their own."""
    if not hasattr(graph, "get_edgelist"):
        raise HopkitError(f"expected an igraph graph, not a {type(graph).__name__}")
    nodes, edges = (
        pd.DataFrame({x: own[x] for x in own.attributes()}) for own in (graph.vs, graph.es)
    )
    has_names = "name" in nodes and nodes["name"].notna().all() and nodes["name"].is_unique
    ids = as_index(nodes.pop("name").tolist() if has_names else np.arange(graph.vcount()))
    if weight not in (None, "weight", *edges):
        raise HopkitError(f"no edge has an attribute {weight!r}")
    weights = as_weights(edges.pop(weight).fillna(1), "edge {}".format) if weight in edges else None
    ends = np.array(graph.get_edgelist(), np.uint32).reshape(-1, 2)
    edges = edges.rename(
        columns={name: f"{name}_attribute" for name in ("source", "target", "weight")}
    )
    made = build_graph(
        ids,
        ends[:, 0],
        ends[:, 1],
        directed=graph.is_directed(),
        weights=weights,
        attributes=edges,
        duplicates=duplicates,
    )
    return replace(made, _node_table=nodes if nodes.shape[1] else None)


def to_igraph(graph: Graph) -> Any:
    nodes = graph.nodes.rename(columns=str)
    nodes["id" if "name" in nodes else "name"] = as_words(graph.ids)
    return import_extra("igraph").Graph(
        graph.n_nodes,
        np.transpose(graph.endpoints()).tolist(),
        graph.directed,
        vertex_attrs=nodes.to_dict("list"),
        edge_attrs=graph.edges.iloc[:, 2:].rename(columns=str).to_dict("list"),
    )


def from_pyg(data: Any, *, directed: bool | None = None) -> Graph:
    """A graph from a PyTorch Geometric `Data`. By default it is directed unless symmetric.

    `edge_weight` gives the weights. Tensors with a row for each node or edge become attributes,
    with columns such as x_0 and x_1 for a matrix.
    """
    from scipy import sparse

    if not hasattr(data, "is_node_attr") or getattr(data, "edge_index", None) is None:
        raise HopkitError(
            "expected a PyTorch Geometric Data with an edge_index, and one kind of node"
        )
    ends, n = data.edge_index.cpu().numpy(), data.num_nodes
    if ends.size and not 0 <= ends.min() <= ends.max() < n:
        raise HopkitError(f"edge_index must hold numbers from 0 to {n - 1:,}")

    def table(names: list[str]) -> pd.DataFrame:
        tensors = {
            x: data[x]
            for x in names
            if x != "edge_index"
            and getattr(data[x], "ndim", 0) in (1, 2)
            and hasattr(data[x], "cpu")
        }
        parts = [pd.DataFrame(x.detach().cpu().to_dense().numpy()) for x in tensors.values()]
        named = [
            x.add_prefix(f"{name}_") if x.shape[1] > 1 else x.set_axis([name], axis=1)
            for name, x in zip(tensors, parts, strict=True)
            if x.shape[1]
        ]
        return pd.concat(named, axis=1) if named else pd.DataFrame()

    nodes, edges = table(sorted(data.node_attrs())), table(sorted(data.edge_attrs()))
    weights = edges.pop("edge_weight").to_numpy(np.float64) if "edge_weight" in edges else None
    ids = as_index(data.ids if len(getattr(data, "ids", ())) == n else np.arange(n))
    matrix = sparse.csr_array(
        (np.ones(ends.shape[1]) if weights is None else weights + 1, ends), (n, n)
    )
    is_symmetric = (abs(matrix - matrix.T) > 1e-5 * abs(matrix)).nnz == 0
    kept = (ends[0] <= ends[1]) | bool(directed) | (not is_symmetric)
    made = build_graph(
        ids,
        ends[0, kept],
        ends[1, kept],
        directed=not is_symmetric if directed is None else directed,
        weights=None if weights is None else weights[kept],
        attributes=edges[kept] if edges.shape[1] else None,
    )
    return replace(made, _node_table=nodes if nodes.shape[1] else None)
