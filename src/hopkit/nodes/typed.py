"""Counts by type, for graphs whose nodes or edges are of several kinds."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from hopkit.arrays import Array
from hopkit.engine.limits import require_memory
from hopkit.errors import HopkitError, check_choice
from hopkit.graph.columns import position_of
from hopkit.graph.graph import Graph
from hopkit.graph.keys import edge_keys
from hopkit.registry import measure

NODE_TYPES = {"type", "nodetype", "kind"}
EDGE_TYPES = {"type", "edgetype", "kind", "relation", "interaction"}


@measure(cost="linear")
def degree_by_type(
    graph: Graph, edge_type: Hashable | None = None, direction: str = "both"
) -> pd.DataFrame:
    """A node's degree in the edges of each type.

    A pair that is listed with two types counts once in each. Edges without a type are left out.

    Args:
        edge_type: The edge attribute; by default one named type, kind, relation or interaction.
        direction: On a directed graph, count only the edges that come "in" or go "out".
    """
    check_choice("direction", direction, ("both", "in", "out"))
    attributes, (sources, targets) = graph.edge_attributes, graph.endpoints()
    name = _type_column(attributes, edge_type, EDGE_TYPES, "edge")
    if (rows := graph.event_rows()) is not None and name in rows:
        keys = edge_keys(rows["source"].to_numpy(), rows["target"].to_numpy(), graph.directed)
        attributes = rows[~pd.DataFrame({"edge": keys, "type": rows[name]}).duplicated()]
        sources, targets = attributes["source"].to_numpy(), attributes["target"].to_numpy()
    sides = {"out": [sources], "in": [targets], "both": [sources, targets]}
    ends = sides[direction if graph.directed else "both"]
    codes, types = _codes(attributes[name])
    return _tally(graph, np.concatenate(ends), np.tile(codes, len(ends)), types, "degree")


@measure(cost="linear")
def neighbors_by_type(
    graph: Graph, node_type: Hashable | None = None, direction: str = "both"
) -> pd.DataFrame:
    """How many other nodes of each type a node is linked to. Nodes without a type are left out.

    Args:
        node_type: The node attribute; by default one named type or kind, or else the side of a
            bipartite graph.
        direction: On a directed graph, follow only the edges that come "in" or go "out".
    """
    check_choice("direction", direction, ("both", "in", "out"))
    codes, types = node_types(graph, node_type)
    csr = graph.incoming(None) if direction == "in" else graph.adjacency(None)
    csr = (graph.without_direction().csr if direction == "both" else csr).without_loops()
    return _tally(graph, csr.owners(), codes[csr.indices], types, "neighbors")


def node_types(graph: Graph, node_type: Hashable | None) -> tuple[Array, pd.Index]:
    """Each node's place among the types, or -1, and the types as text."""
    attributes = graph.nodes
    if (
        graph.bipartite
        and node_type in (None, "side")
        and position_of(list(attributes), NODE_TYPES) is None
    ):
        attributes, node_type = pd.DataFrame({"side": graph.ids.get_level_values(0)}), "side"
    return _codes(attributes[_type_column(attributes, node_type, NODE_TYPES, "node")])


def _type_column(table: pd.DataFrame, name: Hashable | None, usual: set[str], of: str) -> Hashable:
    names: list[Hashable] = list(table.columns)
    if name is None and (at := position_of(names, usual)) is not None:
        return names[at]
    if name not in names:
        problem = (
            "no attribute is named type" if name is None else f"there is no attribute {name!r}"
        )
        source = ", which come from --nodes (nodes=)" if of == "node" else ""
        raise HopkitError(
            f"for {of} types, {problem}; pass --{of}-type ({of}_type=) with one of the {of} "
            f"attributes{source}: {names or 'there are none'}"
        )
    return name


def _codes(column: pd.Series) -> tuple[Array, pd.Index]:
    codes, types = pd.factorize(column.map(str, na_action="ignore"), sort=True)
    return codes, types


def _tally(graph: Graph, nodes: Array, codes: Array, types: pd.Index, prefix: str) -> pd.DataFrame:
    n = graph.n_nodes
    require_memory(8 * n * len(types), f"a column for each of {len(types):,} types", "merge some")
    counts = np.bincount((codes * n + nodes)[codes >= 0], minlength=len(types) * n)
    columns = [f"{prefix}_{name}" for name in types]
    return pd.DataFrame(counts.reshape(len(types), n).T, graph.ids.view(), columns, copy=False)
