"""What NetworkX calls to decide whether hopkit runs. It loads nothing heavy until hopkit does."""

import inspect
import sys
from collections.abc import Callable
from functools import cache
from typing import Any

import networkx as nx

from hopkit.nx_backend import COSTS

# Nanoseconds that hopkit needs: to start, to load one function, for a call, and to convert a slot.
START, LOAD, CALL, CONVERT = 2e9, 3e8, 3e6, 100
USUAL_ITERATIONS = 100
DIFFERENCES = {
    "test_closeness_centrality.test_incremental": "the last bit of a score may differ",
    "test_strongly_connected.test_condensation_mapping_and_members": "the order is by first node",
    **dict.fromkeys(
        (
            f"test_louvain.test_{name}"
            for name in (
                "karate_club_partition",
                "undirected_selfloops",
                "directed_partition",
                "none_weight_param",
            )
        ),
        "a seed gives other communities than it does in NetworkX",
    ),
}
_used: set[str] = set()


@cache
def _signature(name: str) -> inspect.Signature:
    return inspect.signature(getattr(nx, name, None) or getattr(nx.community, name))


def _arguments(name: str, args: Any, kwargs: Any) -> dict[str, Any]:
    return dict(_signature(name).bind(*args, **kwargs).arguments)


def can_run(name: str, args: Any, kwargs: Any) -> bool | str:
    given = _arguments(name, args, kwargs)
    if (graph := _original(given["G"])).is_multigraph():
        return "multigraphs are not supported"
    while hasattr(graph, "_graph"):
        if graph.is_directed() != (graph := graph._graph).is_directed():
            return "a view with another direction may give an edge two weights"
    if callable(given.get("weight")) or callable(given.get("distance")):
        return "weights must be an attribute, not a function"
    is_sampled = "betweenness" in name and given.get("k") is not None
    if is_sampled and (name.startswith("edge") or given.get("endpoints") or given["k"] < 2):
        return "a sample needs two sources, and is for nodes without endpoints"
    if (most := given.get("max_iter")) is not None and most < USUAL_ITERATIONS // 2:
        return "hopkit's steps are not NetworkX's, so it cannot stop where NetworkX would"
    if name != "pagerank" and given.get("nstart") is not None:
        return "the limit may depend on nstart"
    for option in ("sources", "nodelist", "max_level", "core_number"):
        if given.get(option) is not None:
            return f"{option} is not supported"
    return True


def should_run(name: str, args: Any, kwargs: Any) -> bool | str:
    """Only where hopkit is surely quicker, with its start and the conversion counted."""
    given = _arguments(name, args, kwargs)
    if (cost := COSTS[name]) is None or any(
        given.get(x) is not None for x in ("u", "nodes", "nbunch")
    ):
        return "NetworkX is quicker than converting the graph"
    graph = _original(given["G"])
    degrees = list(map(len, graph._adj.values()))
    size = n_slots = sum(degrees) + len(degrees)
    if cost[1] == "wedges":
        size = 10 * n_slots + sum(degree * degree for degree in degrees)
    if cost[1] == "pairs":  # what a few searches reach stands for all
        nodes = list(graph)
        some = nodes[:: len(nodes) // 3 + 1]
        reached = (nx.single_source_shortest_path_length.orig_func(graph, node) for node in some)
        size = (
            (given.get("k") or len(nodes))
            * sum(1 + len(graph._adj[x]) for own in reached for x in own)
            // max(1, len(some))
        )
    overhead = (
        CALL + LOAD * (name not in _used) + START * ("hopkit.engine.compiler" not in sys.modules)
    )
    return cost[0] * max(size, 1) > overhead + CONVERT * n_slots or "the graph is too small to gain"


def _original(graph: Any) -> Any:
    return getattr(graph, "original", graph)


def convert_from_nx(graph: Any, *_: Any, **__: Any) -> Any:
    from hopkit.nx_backend.converted import Converted

    return Converted(graph)


def convert_to_nx(result: Any, *_: Any, **__: Any) -> Any:
    return _original(result)


def on_start_tests(items: list[Any]) -> None:
    """NetworkX calls this before its own tests run on the backend."""
    import pytest

    for item in items:
        if reason := DIFFERENCES.get(f"{item.path.stem}.{item.name}"):
            item.add_marker(pytest.mark.xfail(reason=reason))


def __getattr__(name: str) -> Callable[..., Any]:
    if name not in COSTS:
        raise AttributeError(name)

    def call(G: Any, *args: Any, **kwargs: Any) -> Any:
        from hopkit.errors import HopkitError
        from hopkit.nx_backend import functions

        _used.add(name)
        if hasattr(G.original, "_graph"):  # a view keeps its cache when its graph changes
            G = convert_from_nx(G.original)
        try:
            return getattr(functions, name)(G, *args, **kwargs)
        except HopkitError as error:  # such as a negative weight; NetworkX then does as it would
            raise NotImplementedError(str(error)) from error

    return call
