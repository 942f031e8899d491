"""Taking a graph in whichever form the caller holds it."""

import inspect
import os
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np
import pandas as pd

from hopkit.errors import HopkitError
from hopkit.graph.foreign import from_igraph, from_pyg
from hopkit.graph.frames import as_frame, from_pandas
from hopkit.graph.graph import Graph
from hopkit.graph.interop import from_networkx, from_scipy

Function = TypeVar("Function", bound=Callable[..., Any])

_CONVERTERS: dict[str, Callable[[Any], Graph]] = {
    "is_multigraph": from_networkx,
    "get_edgelist": from_igraph,
    "is_node_attr": from_pyg,
}


def is_one_graph(value: Any) -> bool:
    """Whether a value is a graph, and cannot be a list of ids or of graphs."""
    return isinstance(value, Graph) or any(hasattr(type(value), x) for x in (*_CONVERTERS, "tocsr"))


def as_graph(graph: Any) -> Graph:
    """A `Graph` from NetworkX, igraph, PyTorch Geometric, a square matrix or a table of edges.

    A matrix is directed unless it is symmetric.
    """
    if isinstance(graph, Graph):
        return graph
    for mark, convert in _CONVERTERS.items():
        if hasattr(type(graph), mark):
            return convert(graph)
    graph = as_frame(graph)
    if isinstance(graph, pd.DataFrame) and (len(graph) < 2 or not _is_matrix(graph)):
        return from_pandas(graph)
    if getattr(graph, "ndim", 0) != 2:
        hint = "; read_graph reads a file" * isinstance(graph, str | os.PathLike)
        raise HopkitError(
            "expected a hopkit, NetworkX or igraph graph, a matrix or a table of edges, not a "
            f"{type(graph).__name__}{hint}"
        )
    if graph.shape[0] != graph.shape[1] and graph.shape[1] == 2 and not hasattr(graph, "tocsr"):
        return from_pandas(pd.DataFrame(graph))
    return from_scipy(graph, directed=None)


def _is_matrix(table: pd.DataFrame) -> bool:
    if len(table) != table.shape[1] or not table.columns.isin(table.index).all():
        return False
    values = table.to_numpy()
    may_be_edges = isinstance(table.columns, pd.RangeIndex) and len(table) <= 3
    return (
        not may_be_edges or np.array_equal(values, values.T) or bool(np.isin(values, (0, 1)).all())
    )


def takes_graphs(function: Function) -> Function:
    """Pass the arguments that are annotated as a Graph through `as_graph`."""
    parameters = inspect.signature(function).parameters.values()
    places = {x.name: at for at, x in enumerate(parameters) if x.annotation is Graph}

    @wraps(function)
    def converting(*arguments: Any, **options: Any) -> Any:
        given = list(arguments)
        for name, at in places.items():
            if at < len(given):
                given[at] = as_graph(given[at])
            elif name in options:
                options[name] = as_graph(options[name])
        return function(*given, **options)

    return cast(Function, converting)


class HoldsGraph:
    """An estimator's `graph` is converted when it is set, so that all its clones share one."""

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, as_graph(value) if name == "graph" else value)
