"""A graph as the rows it was made from, and a graph made from some of them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from hopkit.arrays import Array
from hopkit.errors import HopkitError
from hopkit.graph.build import build_graph
from hopkit.graph.graph import Graph
from hopkit.graph.pairs import Pairs


def rows_of(graph: Graph) -> pd.DataFrame:
    """Its events, or else its edges, with positions in place of ids."""
    if (events := graph.event_rows()) is not None:
        return events
    sources, targets = graph.endpoints()
    ends = {"source": sources, "target": targets}
    weights = {"weight": graph.by_edge(graph.csr.values)} if graph.weighted else {}
    return pd.concat([pd.DataFrame(ends | weights), graph.edge_attributes], axis=1)


def ends_of(rows: pd.DataFrame) -> Pairs:
    return Pairs.of(rows["source"].to_numpy(), rows["target"].to_numpy())


def from_rows(graph: Graph, rows: pd.DataFrame) -> Graph:
    """A graph with the same nodes, and only these of its rows."""
    built = build_graph(
        graph.ids,
        *ends_of(rows),
        directed=graph.directed,
        weights=rows["weight"].to_numpy() if graph.weighted else None,
        attributes=rows.iloc[:, 2 + graph.weighted :],
        timed=graph.timed,
    )
    return replace(built, _node_table=graph._node_table)


def times_of(graph: Graph, rows: pd.DataFrame, job: str) -> Array:
    """The rows' times as numbers that sort exactly; dates become nanoseconds."""
    if not graph.timed:
        raise HopkitError(f"{job} needs times; name their column with --time (time=)")
    column = rows["time"]
    if column.dtype.kind in "mM":
        return np.asarray(column.dt.as_unit("ns").astype(np.int64))
    return np.asarray(column)


def unix_ticks(times: pd.Series) -> float:
    """How many units make a second, if numbers are Unix times: they may count milliseconds too."""
    return float(1000 ** int(np.searchsorted([1e11, 1e14, 1e17], float(times.max()))))
