"""What a command tells the user about its run, in words or as JSON."""

import json
import shlex
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from hopkit.errors import HopkitError

if TYPE_CHECKING:
    import pandas as pd

    from hopkit.graph.graph import Graph


class Summary:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.facts: dict[str, Any] = {}

    def add(self, line: str | None = None, **facts: Any) -> None:
        self.facts |= facts
        if line:
            self.lines.append(line)

    def wrote(self, what: str, output: Path | None) -> None:
        if output is not None:
            self.add(f"Wrote {what} to {output}.", output=str(output))

    def saved(self, path: Path | None) -> None:
        if path is not None:
            self.add(f"Saved the model to {path}.", model_file=str(path))

    def show(self, as_json: bool, file: TextIO | None = None) -> None:
        if as_json:
            print(json.dumps(self.facts, indent=2, default=str))
        else:
            print("\n".join(self.lines), file=file or sys.stderr)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "es" if noun.endswith("s") else "s")


def summarise_graph(graph: "Graph", used: Iterable[Any] = ()) -> Summary:
    """A summary that opens with what was read, merged and left unused."""
    summary, attributes = Summary(), graph.edge_attribute_names
    columns = (
        " from the columns {!r} and {!r}".format(*graph.id_columns) if graph.id_columns else ""
    )
    summary.add(
        f"Read {counted(graph.n_nodes, 'node')} and {counted(graph.n_edges, 'edge')} "
        f"({graph.kind}){columns}.",
        id_columns=graph.id_columns,
        n_nodes=graph.n_nodes,
        n_edges=graph.n_edges,
        directed=graph.directed,
        weighted=graph.weighted,
        bipartite=graph.bipartite,
        n_self_loops=len(graph.looped),
        n_merged_rows=graph.n_merged,
        edge_attributes=list(attributes),
    )
    if graph.timed:
        summary.add("Each row is an event with a time.")
    if graph.n_merged:
        summary.add(f"Merged {counted(graph.n_merged, 'repeated row')}.")
    if graph.n_merged and not graph.weighted:
        attributes = attributes[:-1]  # the count of rows, which is not in the file
    for name, column in graph.edge_attributes[attributes].items() if attributes else ():
        if name in list(used) or (name == "time" and graph.timed):
            continue
        could_weigh = column.dtype.kind in "iuf" and column.min() >= 0
        quoted = shlex.quote(str(name))
        hint = (
            f"; --weight {quoted} would use it as strength, and in features --distance {quoted} as "
            "length"
            if could_weigh
            else ""
        )
        summary.add(f"Kept column {name!r} as an edge attribute{hint}.")
    return summary


def describe_attributes(summary: Summary, graph: "Graph", attributes: Any) -> None:
    from hopkit.embedding.attributes import Coding

    if hasattr(attributes, "dtypes") and any(x.kind not in "biufmM" for x in attributes.dtypes):
        with suppress(HopkitError):  # none is of use, and so all were left out
            if names := Coding.of(graph, attributes).little_used(attributes):
                summary.add(
                    f"Of little use, as most values occur once: {', '.join(map(str, names))}.",
                    little_used_attributes=names,
                )


def describe_scores(summary: Summary, scores: "pd.DataFrame", n_folds: int) -> None:
    """Report a table from an estimator's `evaluate`."""
    metric, baseline = scores.index[0], scores.columns[1]
    summary.add(
        f"Cross-validated in {n_folds} folds, with the standard error:",
        n_folds=n_folds,
        metric=metric,
        score=scores.loc[metric, "model"],
        **{f"{baseline}_baseline": scores.loc[metric, baseline]},
        scores=scores.to_dict("index"),
    )
    for name, (model, simple, error, *counts) in scores.iterrows():
        plain, rule = str(name).removesuffix("_given_count"), ""
        if metric == "micro_f1":
            rule = "  (best label, and any above threshold 0.5)"
            rule = rule if plain == name else "  (told the true label count)"
        rule += "".join(f"  from counts of node labels {score:.3f}" for score in counts)
        shown = plain.replace("_f1", "-F1")
        summary.add(
            f"  {shown}  {model:.3f} +/- {error:.3f}  {baseline} baseline {simple:.3f}{rule}"
        )
