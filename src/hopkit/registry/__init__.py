"""The list of measures, which feature tables, the command line, the docs and the tests all read."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, wraps
from typing import Any, Literal, TypeVar, cast

from hopkit.errors import HopkitError, check_graph

Function = TypeVar("Function", bound=Callable[..., Any])
Level = Literal["node", "edge"]
Graphs = Literal["any", "directed", "undirected"]
Cost = Literal["linear", "iterative", "triangles", "all pairs", "sampled", "subgraphs"]

_REMEDIES = {
    "directed": "read it with --directed (directed=True), or use a measure without direction",
    "undirected": "read it without --directed, or pass graph.without_direction()",
}


@dataclass(frozen=True)
class Measure:
    name: str
    function: Callable[..., Any]  # takes a graph, and returns a Series or a DataFrame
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
        check_graph(graph)
        if not self.accepts(graph.directed):
            raise HopkitError(f"{self.name} is for {self.graphs} graphs; {_REMEDIES[self.graphs]}")


MEASURES: dict[str, Measure] = {}


def measure(
    *, cost: Cost, level: Level = "node", graphs: Graphs = "any"
) -> Callable[[Function], Function]:
    """Register a function as the measure of its name, and make it refuse other kinds of graph."""

    def register(function: Function) -> Function:
        name = function.__name__

        @wraps(function)
        def checked(graph: Any, *arguments: Any, **options: Any) -> Any:
            MEASURES[name].check(graph)
            return function(graph, *arguments, **options)

        MEASURES[name] = Measure(name, checked, level, graphs, cost)
        return cast(Function, checked)

    return register
