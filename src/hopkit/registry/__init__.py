"""The list of measures, which feature tables, the command line, the docs and the tests all read."""

import importlib
import inspect
import pkgutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property, wraps
from typing import Any, Literal, TypeAlias, TypeVar, cast

from hopkit.errors import HopkitError, check_choice, unknown_choice
from hopkit.graph.accepting import as_graph

Function = TypeVar("Function", bound=Callable[..., Any])
Level = Literal["node", "edge", "pair"]
Graphs = Literal["any", "directed", "undirected"]
Cost = Literal[
    "linear",
    "iterative",
    "triangles",
    "all pairs",
    "sampled",
    "subgraphs",
    "local",
    "walks",
    "embedding",
]

Names: TypeAlias = str | Iterable[str] | Mapping[str, Mapping[str, Any]]

_PACKAGES = {"node": "hopkit.nodes", "edge": "hopkit.nodes", "pair": "hopkit.links"}
_TABLES = {"node": "node_features", "edge": "edge_features", "pair": "link_features (--pairs)"}
_REMEDIES = {
    "directed": "read it with --directed (directed=True), or use a measure without direction",
    "undirected": "read it without --directed, or pass graph.without_direction()",
}


@dataclass(frozen=True)
class Measure:
    name: str
    function: Callable[..., Any]  # from a graph to a Series, a DataFrame or a scorer of pairs
    level: Level
    graphs: Graphs  # the kind that it is defined for
    cost: Cost

    @property
    def summary(self) -> str:
        return (self.function.__doc__ or "").partition("\n")[0]

    @cached_property
    def options(self) -> list[str]:
        return list(inspect.signature(self.function).parameters)[1:]

    def accepts(self, directed: bool) -> bool:
        return self.graphs != ("undirected" if directed else "directed")

    def check(self, graph: Any) -> None:
        if not self.accepts(graph.directed):
            raise HopkitError(f"{self.name} is for {self.graphs} graphs; {_REMEDIES[self.graphs]}")


MEASURES: dict[str, Measure] = {}


def measure(
    *, cost: Cost, level: Level = "node", graphs: Graphs = "any"
) -> Callable[[Function], Function]:
    """Register a function as the measure of its name, and make it take a graph in any form."""

    def register(function: Function) -> Function:
        name = function.__name__

        @wraps(function)
        def checked(graph: Any, *arguments: Any, **options: Any) -> Any:
            MEASURES[name].check(graph := as_graph(graph))
            return function(graph, *arguments, **options)

        MEASURES[name] = Measure(name, checked, level, graphs, cost)
        return cast(Function, checked)

    return register


@cache
def _import_all(package: str) -> None:
    for module in pkgutil.walk_packages(importlib.import_module(package).__path__, f"{package}."):
        importlib.import_module(module.name)


def all_measures(*levels: Level) -> dict[str, Measure]:
    """The measures of some levels, or of all, by name."""
    for level in levels or _PACKAGES:
        _import_all(_PACKAGES[level])
    return {name: x for name, x in sorted(MEASURES.items()) if x.level in (levels or _PACKAGES)}


def measure_named(name: str, *levels: Level) -> Measure:
    """The measure of a name, which may leave out "_centrality" or "_index"."""
    for wanted in (levels, ()):  # one of another level is found too, for a better message
        known = all_measures(*wanted)
        for ending in ("", "_centrality", "_index"):
            if f"{name}{ending}" in known:
                return known[f"{name}{ending}"]
    raise unknown_choice("measure", name, all_measures(*levels))


def called(
    graph: Any, names: Names, options: Mapping[str, Any], level: Level
) -> Iterator[tuple[str, Any]]:
    """Each name with its measure's result. All names and options are checked before any work."""
    if not isinstance(names, Mapping):
        names = {name: {} for name in ([names] if isinstance(names, str) else names)}
    if not names:
        raise HopkitError("name at least one measure")
    measures = {name: measure_named(name, level) for name in names}
    for name, found in measures.items():
        if found.level != level:
            raise HopkitError(
                f"{name} has a value for each {found.level}, not each {level}; ask for it apart, "
                f"with {_TABLES[found.level]}"
            )
        found.check(graph)
        for option in names[name]:
            check_choice(f"option of {name}", option, found.options)
    for option in options:
        if option != "random_state" and not any(option in x.options for x in measures.values()):
            raise HopkitError(f"none of {', '.join(measures)} takes the option {option!r}")
    for name, found in measures.items():
        shared = {option: value for option, value in options.items() if option in found.options}
        yield name, found.function(graph, **{**shared, **names[name]})


def list_measures() -> Any:
    """A table of every measure: its level, the graphs it is defined for, its cost and meaning."""
    import pandas as pd

    rows = {
        name: {"level": x.level, "graphs": x.graphs, "cost": x.cost, "summary": x.summary}
        for name, x in all_measures().items()
    }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("measure")
