"""Several measures in one table."""

import importlib
import pkgutil
from collections.abc import Iterable
from functools import cache

import pandas as pd

from hopkit import nodes
from hopkit.errors import HopkitError, check_choice
from hopkit.graph.graph import Graph, check_graph
from hopkit.registry import MEASURES, Measure


@cache
def node_measures() -> dict[str, Measure]:
    """Every registered measure of a node, by name."""
    for module in pkgutil.walk_packages(nodes.__path__, f"{nodes.__name__}."):
        importlib.import_module(module.name)
    return {name: MEASURES[name] for name in sorted(MEASURES) if MEASURES[name].level == "node"}


def node_features(graph: Graph, measures: Iterable[str] | str | None = None) -> pd.DataFrame:
    """A table of measures, indexed by id.

    Args:
        measures: Their names; by default degree, pagerank and clustering.

    >>> import hopkit as hk
    >>> node_features(hk.from_scipy([[0, 1], [1, 0]]), ["degree", "pagerank"]).to_dict("list")
    {'degree': [1, 1], 'pagerank': [0.5, 0.5]}
    """
    check_graph(graph)
    if measures is None:
        measures = ["degree", "pagerank", "clustering"]
    names = [measures] if isinstance(measures, str) else list(dict.fromkeys(measures))
    if not names:
        raise HopkitError("name at least one measure")
    known = node_measures()
    for name in names:
        check_choice("measure", name, known)
    return pd.concat([known[name].function(graph) for name in names], axis=1)
