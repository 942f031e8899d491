"""Moving between arrays by position and what users pass and get, which is by id."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from hopkit.arrays import Array
from hopkit.errors import HopkitError
from hopkit.graph.graph import Graph
from hopkit.graph.ids import as_index


def by_node(graph: Graph, name: str, values: Array) -> pd.Series:
    # A view, so that renaming a result's index does not rename the graph's.
    return pd.Series(values, graph.ids.view(), name=name, copy=False)


def node_table(graph: Graph, columns: dict[Any, Array]) -> pd.DataFrame:
    return pd.DataFrame(columns, graph.ids.view(), copy=False)


def edge_index(graph: Graph) -> pd.MultiIndex:
    """(source, target) for each edge, in the order of `graph.edges`."""
    return pair_index(graph, *graph.endpoints())


def pair_index(graph: Graph, sources: Array, targets: Array) -> pd.MultiIndex:
    names, codes = graph.ids, [sources, targets]
    if graph.bipartite:
        names, codes = names.levels[1], [names.codes[1][end] for end in codes]
    return pd.MultiIndex([names, names], codes, names=["source", "target"], verify_integrity=False)


def node_values(graph: Graph, name: str, given: Any) -> Array:
    """A number for each node: from a vector, a mapping or Series of some, or ids that count 1."""
    values = np.zeros(graph.n_nodes)
    if isinstance(given, Mapping):
        given = pd.Series(list(given.values()), as_index(list(given)))
    if not isinstance(given, pd.Series):
        ids = as_index(given)
        is_vector = len(ids) == graph.n_nodes and (
            "float" in ids.inferred_type or not ids.is_unique
        )
        given = pd.Series(ids.to_numpy(), graph.ids) if is_vector else pd.Series(1.0, ids)
    values[graph.positions(given.index)] = pd.to_numeric(given, errors="coerce")
    if not ((values >= 0) & (values < np.inf)).all() or not values.any():
        raise HopkitError(f"{name} must hold finite numbers that are not negative, and not all 0")
    return values
