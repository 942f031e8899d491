"""Edges that fade with age."""

from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from hopkit.arrays import Array
from hopkit.errors import HopkitError, check_positive
from hopkit.graph.build import build_graph
from hopkit.graph.graph import Graph
from hopkit.graph.rows import ends_of, rows_of, times_of, unix_ticks

USUAL_SHARE = 0.05  # of the time that the graph spans


def ages(graph: Graph) -> tuple[pd.DataFrame, Array]:
    """The events other than self-loops, and how long before the last event each was."""
    rows = rows_of(graph)
    times = times_of(graph, rows, "decay with age")
    kept = (rows["source"] != rows["target"]).to_numpy()
    return rows[kept], (times.max() - times[kept] if len(times) else times).astype(np.float64)


def faded(graph: Graph, half_life: Any) -> Graph:
    """The graph in which an edge weighs the sum of 2 ** (-age / half_life) over its events."""
    rows, age = ages(graph)
    return faded_by(graph, _in_own_units(half_life, rows["time"], age))


def faded_by(graph: Graph, half_life: float) -> Graph:
    """As `faded`, with a half-life in the unit of `ages`."""
    rows, age = ages(graph)
    weights = np.exp2(-np.minimum(age / half_life, 60))  # the oldest still count for something
    # Opposite rows of one weight would merge into one, so all are turned the same way.
    pairs = ends_of(rows)
    pairs = pairs if graph.directed else pairs.flipped(pairs.sources > pairs.targets)
    return build_graph(graph.ids, *pairs, directed=graph.directed, weights=weights)


def _in_own_units(half_life: Any, times: pd.Series, age: Array) -> float:
    if half_life is None:
        return USUAL_SHARE * float(age.max(initial=0)) or 1.0
    per_second = 1e9 if times.dtype.kind in "mM" else 1.0
    if isinstance(half_life, Real):
        return check_positive("half_life", half_life) * per_second
    try:
        seconds = pd.Timedelta(half_life).total_seconds()
    except ValueError as error:
        raise HopkitError(f"half_life must be a number or like '30D', not {half_life!r}") from error
    if per_second == 1 and len(times):
        per_second = unix_ticks(times)
    return check_positive("half_life", seconds) * per_second
