"""Node attributes as users give them, lined up with a graph's nodes."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hopkit.arrays import Array
from hopkit.errors import HopkitError
from hopkit.graph.frames import as_frame
from hopkit.graph.graph import Graph, indexed_by_id
from hopkit.graph.ids import as_index, locate, some_of


class SparseAttributes(NamedTuple):
    """A SciPy matrix with names for its rows and columns."""

    index: pd.Index
    matrix: Any
    columns: pd.Index


def named_attributes(graph: Graph, attributes: Any) -> pd.DataFrame | SparseAttributes:
    """From a table indexed by id, or from an array or sparse matrix in the order of `graph.ids`."""
    if isinstance(attributes := as_frame(attributes), pd.Series):
        attributes = attributes.to_frame()
    if isinstance(attributes, pd.DataFrame):
        attributes = indexed_by_id(attributes, graph.ids)
        if {type(kind) for kind in attributes.dtypes} == {pd.SparseDtype}:
            return SparseAttributes(
                attributes.index, attributes.sparse.to_coo(), attributes.columns
            )
        return attributes
    if isinstance(attributes, SparseAttributes):
        return attributes
    if getattr(attributes, "ndim", 0) != 2:
        raise HopkitError(
            "attributes must be a DataFrame indexed by id, or a matrix with a row for each node, "
            f"not a {type(attributes).__name__}; read_attributes reads a file"
        )
    if (n_rows := attributes.shape[0]) != graph.n_nodes:
        raise HopkitError(
            f"the attributes have {n_rows:,} rows and the graph {graph.n_nodes:,} nodes; give a "
            "DataFrame indexed by id, or add nodes without edges by graph.with_nodes"
        )
    if hasattr(attributes, "tocsr"):
        return SparseAttributes(graph.ids, attributes, pd.RangeIndex(attributes.shape[1]))
    return pd.DataFrame(attributes, graph.ids, copy=False).infer_objects()


def attribute_rows(graph: Graph, attributes: pd.DataFrame | SparseAttributes) -> Array:
    """Each node's row, or -1."""
    ids = as_index(attributes.index)
    if not ids.is_unique:
        raise HopkitError(f"the attributes have several rows for {some_of(ids[ids.duplicated()])}")
    rows = locate(ids, graph.ids)
    if 2 * np.count_nonzero(rows >= 0) < max(1, min(len(ids), graph.n_nodes)):
        raise HopkitError(
            f"most rows of the attributes match no node: they are for {some_of(ids) or 'none'}, "
            f"and the graph's ids are {some_of(graph.ids)}"
        )
    return rows
