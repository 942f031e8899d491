"""Several measures in one table."""

from typing import Any

import numpy as np
import pandas as pd

from hopkit.arrays import Array
from hopkit.engine.progress import notify
from hopkit.errors import HopkitError
from hopkit.graph.accepting import takes_graphs
from hopkit.graph.graph import Graph
from hopkit.graph.ids import as_index, locate, some_of
from hopkit.nodes.affordable import affordable_measures
from hopkit.registry import Level, Names, called


@takes_graphs
def node_features(graph: Graph, measures: Names | None = None, **options: Any) -> pd.DataFrame:
    """A table of measures, indexed by id.

    Args:
        measures: Their names, or a mapping from name to that measure's own options. By default, a
            useful set in which each takes at most about ten seconds at this graph's size.
        options: Each goes to the measures that take it, such as ``distance="km"`` or ``size=5``.

    Returns:
        Its ``attrs["measures"]`` names what was computed, and ``attrs["left_out"]`` what the
        default found too dear.

    >>> import hopkit as hk
    >>> node_features(hk.from_scipy([[0, 1], [1, 0]]), ["degree", "pagerank"]).to_dict("list")
    {'degree': [1, 1], 'pagerank': [0.5, 0.5]}
    """
    left_out: list[str] = []
    if measures is None:
        measures, left_out = affordable_measures(graph, options.get("distance") is not None)
        notify(f"Computing {', '.join(measures)}.")
    table = _table(graph, measures, options, "node")
    table.attrs["left_out"] = left_out
    return table


@takes_graphs
def edge_features(graph: Graph, measures: Names, **options: Any) -> pd.DataFrame:
    """As `node_features`, for measures of an edge. The table is indexed by (source, target)."""
    return _table(graph, measures, options, "edge")


def _table(graph: Graph, names: Names, options: dict[str, Any], level: Level) -> pd.DataFrame:
    parts = dict(called(graph, names, options, level))
    named = [x.rename(name) if isinstance(x, pd.Series) else x for name, x in parts.items()]
    table = pd.concat(named, axis=1)
    table.attrs = {"measures": list(parts)}
    return table


def numeric_table(table: Any, dtype: Any = np.float64) -> tuple[pd.Index, Array]:
    """The ids and the finite numbers of a user's table."""
    if not isinstance(table, pd.DataFrame):
        raise HopkitError(f"expected a DataFrame indexed by id, not a {type(table).__name__}")
    ids = as_index(table.index)
    if not ids.is_unique:
        raise HopkitError(f"the features have several rows for {some_of(ids[ids.duplicated()])}")
    if any(kind.kind not in "biuf" for kind in set(table.dtypes)):
        table = table.apply(pd.to_numeric, errors="coerce")
    values: Array = table.to_numpy(dtype)
    if (bad := ~np.isfinite(values).all(axis=0)).any():
        raise HopkitError(f"feature {some_of(table.columns[bad])} is not a number on every node")
    return ids, values


def numeric_rows(graph: Graph, table: pd.DataFrame) -> Array:
    """A user's table, indexed by id, as floats in the graph's order."""
    ids = as_index(table.index)
    if ids.is_unique:
        rows = locate(ids, graph.ids)
        if (rows < 0).any():
            raise HopkitError(f"the features have no row for node {some_of(graph.ids[rows < 0])}")
        table = table.iloc[rows]
    return numeric_table(table)[1]
