"""The list of measures, which feature tables, the command line, the docs and the tests all read."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])
Level = Literal["node", "edge"]
Graphs = Literal["any", "directed", "undirected"]
Cost = Literal["linear", "iterative", "triangles"]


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


MEASURES: dict[str, Measure] = {}


def measure(
    *, cost: Cost, level: Level = "node", graphs: Graphs = "any"
) -> Callable[[Function], Function]:
    """Register a function as the measure of its name."""

    def register(function: Function) -> Function:
        MEASURES[function.__name__] = Measure(function.__name__, function, level, graphs, cost)
        return function

    return register
