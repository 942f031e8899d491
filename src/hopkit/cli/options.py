"""Options that several commands share."""

import json
import logging
import os
from collections import deque
from collections.abc import Collection, Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Parameter

from hopkit.engine.config import config_context
from hopkit.errors import HopkitError, import_extra

if TYPE_CHECKING:
    from hopkit.graph.graph import Graph

ARGUMENTS: ContextVar[list[str]] = ContextVar("arguments")  # of the command that is running

Output = Annotated[Path | None, Parameter(name=["--output", "-o"])]
Switch = Annotated[bool, Parameter(negative=(), show_default=False)]
Format = Literal[
    "text", "parquet", "xlsx", "hopkit", "graphml", "gexf", "gml", "json", "pajek", "mtx", "metis",
    "dimacs", "konect", "adjlist", "sif", "matrix",
]  # fmt: skip
Options = Annotated[list[str] | None, Parameter(negative=())]


@Parameter(name="*", group="Reading the graph")
@dataclass(frozen=True, kw_only=True)
class Reading:
    directed: bool | None = None
    "Edges go from source to target."
    source: str | None = None
    "The column of sources, by name or by position from 0."
    target: str | None = None
    "The column of targets."
    weight: str | None = None
    "The column of edge strengths, or none. By default, one named weight."
    time: str | None = None
    "The column of times, or none. By default, one named time or timestamp."
    bipartite: bool | None = None
    "Sources and targets are different kinds of node, even where their ids are equal."
    nodes: Path | None = None
    "A table of further nodes and their attributes."
    header: bool | None = None
    "Whether the first row holds column names. By default, the content decides."
    duplicates: Literal["sum", "mean", "min", "max", "first", "last", "error"] = "sum"
    "How the weights of a repeated edge merge."
    format: Format | None = None
    "By default, the file's opening or its suffix decides."
    encoding: str | None = None
    "Of text files. By default, UTF-8."

    def read(self, path: Path) -> "Graph":
        from hopkit.io.graphs import read_graph

        return read_graph(path, **self.options())

    def options(self) -> dict[str, Any]:
        options: dict[str, Any] = dict(vars(self))
        for role in ("weight", "time"):
            if str(options[role]).lower() == "none" and options[role] is not None:
                options[role] = False
        return options


@Parameter(name="*", group="Walks")
@dataclass(frozen=True, kw_only=True)
class Walking:
    n_walks: int = 10
    "Walks from each node."
    length: int = 80
    "Nodes in a walk."
    p: Annotated[float, Parameter(name=["--p", "-p"])] = 1.0
    "Above 1, walks seldom step straight back."
    q: Annotated[float, Parameter(name=["--q", "-q"])] = 1.0
    "Above 1, walks stay near where they came from; below 1, they move outward."
    plus: Switch = False
    "node2vec+: on a weighted graph, a weak edge makes two nodes only partly near."
    gamma: float = 0.0
    "With --plus, an edge is weak below a node's mean weight plus this many standard deviations."


@Parameter(name="*", group="Running")
@dataclass(frozen=True, kw_only=True)
class Running:
    random_state: Annotated[int, Parameter(name=["--random-state", "--seed"])] = 0
    "The same input and seed give the same output."
    n_jobs: Annotated[int, Parameter(name=["--n-jobs", "-j"])] = -1
    "Threads to use; -1 is all cores."
    progress: bool | None = None
    "Show progress. By default, on a terminal."
    time_limit: float | None = None
    "Refuse an exact measure that would take more seconds than this. By default, 1800."
    cluster: str | None = None
    "The address of a Dask scheduler, on whose workers the long jobs run."
    json: Switch = False
    "Print the summary as JSON on stdout. Data then goes only to --output."

    @contextmanager
    def applied(self) -> Iterator[None]:
        with (
            self._client() as client,
            config_context(
                n_jobs=self.n_jobs,
                progress=self.progress,
                time_limit=self.time_limit,
                executor=client,
            ),
        ):
            yield

    def _client(self) -> Any:
        if self.cluster is None:
            return nullcontext()
        distributed = import_extra("distributed")
        logging.getLogger("distributed").setLevel(logging.CRITICAL)  # a failure is told in one line
        try:
            return distributed.Client(self.cluster, timeout=10, set_as_default=False)
        except (OSError, ValueError) as error:
            raise HopkitError(f"cannot reach the cluster {self.cluster}: {error}") from error

    def wants_data(self, output: Path | None) -> bool:
        return output is not None or not self.json

    def write_parts(self, parts: Iterator[Any], output: Path | None) -> tuple[Any, int]:
        """Write a result that may be larger than memory. Returns its first part, and its length."""
        from hopkit.io.writers import write_tables

        first, sizes = next(parts), []

        def counted() -> Iterator[Any]:
            for part in chain([first], parts):
                sizes.append(len(part))
                yield part

        if self.wants_data(output):
            write_tables(counted(), output)
        else:
            deque(counted(), 0)
        return first, sum(sizes)


READING, WALKING, RUNNING = Reading(), Walking(), Running()


def listed_names(words: list[str] | None) -> list[str] | None:
    """Names that were typed with commas or blanks between them."""
    return words and [name.strip() for name in ",".join(words).split(",") if name.strip()]


def named_options(options: list[str] | None) -> dict[str, Any]:
    """The values of --option NAME=VALUE."""
    found, words = {}, {"true": True, "false": False, "none": None}
    for option in options or []:
        name, equals, text = option.partition("=")
        if not equals:
            raise HopkitError(f"--option takes NAME=VALUE, not {option!r}")
        try:
            value = words[text.lower()] if text.lower() in words else json.loads(text)
        except ValueError:
            value = text
        found[name.replace("-", "_")] = value
    return found


def changed(group: Any) -> dict[str, Any]:
    """The options of a group that differ from their defaults."""
    return {name: x for name, x in vars(group).items() if x != getattr(type(group), name)}


def configure(model: Any, title: str, options: dict[str, Any]) -> None:
    """Set an estimator's parameters, but for those that are None."""
    for name, value in options.items():
        if value is not None and name not in model.get_params():
            raise HopkitError(f"{title} has no option --{name.replace('_', '-')}")
    model.set_params(**{name: value for name, value in options.items() if value is not None})


def check_distinct(first: Path | None, second: Path | None) -> None:
    if first and second and first.resolve() == second.resolve():
        raise HopkitError(f"cannot write two results to {first}")


def check_output(output: Path | None, suffixes: Collection[str], *inputs: Path | None) -> None:
    """Refuse before the work what would fail after it, or would overwrite an input."""
    from hopkit.io.writers import output_suffix

    if output is None:
        return
    output_suffix(output, suffixes)
    if output.is_dir():
        raise HopkitError(f"cannot write {output}: it is a folder")
    if not output.expanduser().parent.is_dir():
        raise HopkitError(f"cannot write {output}: there is no folder {output.parent}")
    if not output.exists() and not os.access(output.expanduser().parent, os.W_OK):
        raise HopkitError(f"cannot write {output}: Permission denied")
    if output.is_file() and any(
        path and path.exists() and output.samefile(path) for path in inputs
    ):
        raise HopkitError(f"cannot write {output}: it is also an input")
