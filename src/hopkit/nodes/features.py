"""Several measures in one table."""

import importlib
import pkgutil
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from hopkit import nodes
from hopkit.arrays import Array
from hopkit.engine.progress import notify
from hopkit.errors import HopkitError, check_choice, check_graph
from hopkit.graph.graph import Graph
from hopkit.graph.ids import as_index, locate, some_of
from hopkit.nodes.affordable import affordable_measures
from hopkit.registry import MEASURES, Level, Measure

Names: TypeAlias = str | Iterable[str] | Mapping[str, Mapping[str, Any]]


@cache
def _import_measures() -> None:
    for module in pkgutil.walk_packages(nodes.__path__, f"{nodes.__name__}."):
        importlib.import_module(module.name)


def all_measures() -> dict[str, Measure]:
    _import_measures()
    return dict(sorted(MEASURES.items()))


def measure_named(name: str) -> Measure:
    """The measure of a name, which may leave out "_centrality"."""
    known = all_measures()
    name = name if f"{name}_centrality" not in known or name in known else f"{name}_centrality"
    check_choice("measure", name, known)
    return known[name]


def list_measures() -> pd.DataFrame:
    """Every measure: its level, the graphs it is defined for, its cost class and its meaning."""
    rows = {
        name: {"level": x.level, "graphs": x.graphs, "cost": x.cost, "summary": x.summary}
        for name, x in all_measures().items()
    }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("measure")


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
    check_graph(graph)
    left_out: list[str] = []
    if measures is None:
        measures, left_out = affordable_measures(graph, options.get("distance") is not None)
        notify(f"Computing {', '.join(measures)}.")
    table = _table(graph, measures, options, "node")
    table.attrs["left_out"] = left_out
    return table


def edge_features(graph: Graph, measures: Names, **options: Any) -> pd.DataFrame:
    """As `node_features`, for measures of an edge. The table is indexed by (source, target)."""
    return _table(graph, measures, options, "edge")


def _table(graph: Graph, names: Names, options: dict[str, Any], level: Level) -> pd.DataFrame:
    if not isinstance(names, Mapping):
        names = {name: {} for name in ([names] if isinstance(names, str) else names)}
    if not names:
        raise HopkitError("name at least one measure")
    measures = {name: measure_named(name) for name in names}
    for name, measure in measures.items():
        if measure.level != level:
            raise HopkitError(
                f"{name} has a value for each {measure.level}, not each {level}; ask for it apart, "
                f"with {measure.level}_features"
            )
        measure.check(graph)
        for option in names[name]:
            check_choice(f"option of {name}", option, measure.options)
    for option in options:
        if option != "random_state" and not any(
            option in measure.options for measure in measures.values()
        ):
            raise HopkitError(f"none of {', '.join(measures)} takes the option {option!r}")
    parts = []
    for name, measure in measures.items():
        shared = {option: value for option, value in options.items() if option in measure.options}
        part = measure.function(graph, **{**shared, **names[name]})
        parts.append(part.rename(name) if isinstance(part, pd.Series) else part)
    table = pd.concat(parts, axis=1)
    table.attrs = {"measures": list(measures)}
    return table


def numeric_rows(graph: Graph, table: pd.DataFrame) -> Array:
    """A user's table, indexed by id, as floats in the graph's order."""
    ids = as_index(table.index)
    if not ids.is_unique:
        raise HopkitError(f"the features have several rows for {some_of(ids[ids.duplicated()])}")
    rows = locate(ids, graph.ids)
    if (rows < 0).any():
        raise HopkitError(f"the features have no row for node {some_of(graph.ids[rows < 0])}")
    values: Array = table.iloc[rows].apply(pd.to_numeric, errors="coerce").to_numpy(np.float64)
    if (bad := ~np.isfinite(values).all(axis=0)).any():
        raise HopkitError(f"feature {some_of(table.columns[bad])} is not a number on every node")
    return values
