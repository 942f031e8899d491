"""The commands that suggest new links."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Parameter

from hopkit.cli.options import READING, RUNNING, Output, Reading, Running, Switch, check_output
from hopkit.cli.report import check_report, write_run
from hopkit.cli.summary import Summary, counted, summarise_graph

if TYPE_CHECKING:
    import pandas as pd

    from hopkit.graph.graph import Graph
    from hopkit.tasks.links.model import LinkModel


@Parameter(name="*", group="Lists")
@dataclass(frozen=True, kw_only=True)
class Listing:
    names: Path | None = None
    "A table of ids and names, for the reasons and a column of names."
    sources: Annotated[list[str] | None, Parameter(consume_multiple=True, negative=())] = None
    "The ids to make lists for. By default, all."
    save: Path | None = None
    "A .hopkit file for the model, which `hopkit apply` takes."
    report: Path | None = None
    "A .html file to write, with the score, the reasons and the graph."
    overall: Switch = False
    "One list for the whole graph."
    rating: str | None = None
    "The column that says which rows are links, or none. By default, one named rating."
    min_rating: float | None = None
    "The least rating that is a link. By default above 0 if some are negative, or else 4 of 5."

    def rules(self) -> dict[str, Any]:
        is_off = self.rating is not None and self.rating.lower() == "none"
        return {"rating": False if is_off else self.rating, "min_rating": self.min_rating}


LISTING = Listing()
ROWS_AT_ONCE = 2_000_000


def predict_links(
    edges: Path,
    *,
    output: Output = None,
    top: int = 10,
    metric: Literal["ndcg", "auc"] = "ndcg",
    source_type: str | None = None,
    target_type: str | None = None,
    node_type: str | None = None,
    listing: Listing = LISTING,
    reading: Reading = READING,
    running: Running = RUNNING,
) -> None:
    """Suggest who connects next, with a reason each and a validated score.

    The output has the columns source, target, score and reason.

    Args:
        edges: A table of edges, or a .hopkit file. With times, the latest rows validate.
        output: A .csv, .tsv, .parquet or .xlsx file. By default, CSV on stdout.
        top: How many to list for each node.
        metric: ndcg for good lists, or auc to tell any linked pair from any unlinked one.
        source_type: List links only for nodes of this type.
        target_type: List only nodes of this type.
        node_type: The column of --nodes that holds the types. By default, one named type.
    """
    from hopkit.tasks.links.predictor import LinkPredictor

    types: dict[str, Any] = {
        "source_type": source_type,
        "target_type": target_type,
        "node_type": node_type,
    }
    k = 10 if listing.overall else top
    model = LinkPredictor(
        metric, k=k, **types, **listing.rules(), random_state=running.random_state
    )
    _suggest(model, metric, edges, output, top, listing, reading, running)


def recommend(
    ratings: Path,
    *,
    output: Output = None,
    top: int = 20,
    method: Literal["auto", "rp3beta", "spectral", "popularity", "learned"] = "auto",
    listing: Listing = LISTING,
    reading: Reading = READING,
    running: Running = RUNNING,
) -> None:
    """Recommend items to each user, with a reason each and a validated score.

    The output has the columns source (the user), target (the item), score and reason.

    Args:
        ratings: A table of users and items. Users with no history can be added with --nodes.
        output: A .csv, .tsv, .parquet or .xlsx file. By default, CSV on stdout.
        top: How many to list for each user.
        method: By default, the one that validates best.
    """
    from hopkit.tasks.links.recommender import Recommender

    k = 20 if listing.overall else top
    model = Recommender(method, k=k, **listing.rules(), random_state=running.random_state)
    _suggest(
        model, "ndcg", ratings, output, top, listing, replace(reading, bipartite=True), running
    )


def _suggest(
    model: "LinkModel",
    metric: str,
    edges: Path,
    output: Path | None,
    top: int,
    listing: Listing,
    reading: Reading,
    running: Running,
) -> None:
    from hopkit.errors import check_count
    from hopkit.graph.pairs import side_positions
    from hopkit.io.nodes import read_names
    from hopkit.io.writers import TABLE_SUFFIXES

    check_output(output, TABLE_SUFFIXES, edges, listing.names, reading.nodes)
    check_output(listing.save, [".hopkit"], edges)
    check_report(listing.report, edges)
    check_count("--top", top)
    with running.applied():
        graph = reading.read(edges)
        names = listing.names and read_names(listing.names, graph, encoding=reading.encoding)
        side_positions(graph, "source", listing.sources or [])  # refuse a wrong id before the work
        model.fit(graph)
        if listing.save:
            model.save(listing.save)
        listed: tuple[set[Any], set[Any]] = set(), set()

        def parts() -> Iterator["pd.DataFrame"]:
            for sources in _batches(graph, listing, top):
                part = model.top_links(
                    top, per_node=not listing.overall, sources=sources, names=names
                )
                listed[0].update(part["source"].unique())
                listed[1].update(part["target"].unique())
                yield part.astype({"score": "float32"}).set_index("source")

        table, n_rows = running.write_parts(parts(), output)
    summary = summarise_graph(graph, [model.rating_])
    if model.rating_ is not None:
        summary.add(
            f"Only rows whose {model.rating_} is at least {model.min_rating_:g} count as links; "
            "--min-rating changes that.",
            min_rating=model.min_rating_,
        )
    if graph.bipartite and hasattr(model, "metric"):
        summary.add("For users and their items, `hopkit recommend` usually does better.")
    read = list(summary.lines)
    _describe_validation(summary, model, metric)
    _describe_lists(summary, *map(len, listed))
    summary.wrote(counted(n_rows, "suggestion"), output)
    summary.saved(listing.save)
    if listing.report:
        from hopkit.report.overview import graph_sections
        from hopkit.report.predictions import link_validation, suggestions
        from hopkit.tasks.links.model import shown_names

        with running.applied():
            best = suggestions(table.reset_index(), not (graph.directed or graph.bipartite))
            results = [link_validation(model, metric), best]
            shown = None if names is None else shown_names(graph, names)
            about = graph_sections(graph, running.random_state, names=shown)
            write_run(listing.report, edges, summary, read, results, about)
    summary.show(running.json)


def _describe_validation(summary: Summary, model: "LinkModel", metric: str) -> None:
    result = model.validation_
    summary.add(
        method=model.method_, metric=metric, tied=model.tied_, score=result and result[metric]
    )
    if result is None:
        summary.add(
            f"Used {model.method_} without a score: there are too few links to validate on."
        )
        return
    shown = f"NDCG@{model.k}" if metric == "ndcg" else "AUC"
    counts = {name: value for name, value in result.items() if name.startswith("n_")}
    summary.add(
        f"{shown} on links hidden {result.protocol}, with the standard error:",
        scores=result.table.to_dict("index"),
        protocol=result.protocol,
        **counts,
    )
    for name, row in result.table.sort_values(metric, ascending=False).iterrows():
        mark = "chosen" if name == model.method_ else "tied with it" * (name in model.tied_)
        error = row[f"{metric}_error"]
        shown = f"+/- {error:.3f}" if error < float("inf") else "from one sample"
        summary.add(f"  {name:<24}{row[metric]:.3f} {shown}  {mark}".rstrip())
    scored = f", by the lists of {counted(counts['n_users'], 'user')}" if metric == "ndcg" else ""
    summary.add(
        f"Scored: {counted(counts['n_pairs'], 'new pair')}{scored}. Left out: "
        f"{counted(counts['n_newcomers'], 'pair')} with a newcomer, and "
        f"{counted(counts['n_repeats'], 'repeat')} of an earlier pair."
    )


def _batches(graph: "Graph", listing: Listing, top: int) -> list[Any]:
    """The sources, so few at a time that their lists fit in memory."""
    from hopkit.graph.pairs import side_range

    own, size = side_range(graph, "source"), 64 * max(1, ROWS_AT_ONCE // top // 64)
    if listing.overall or listing.sources or len(own) <= size:
        return [listing.sources]
    ids = graph.ids.get_level_values(-1)[: own.stop]
    return [ids[first : first + size] for first in range(0, len(ids), size)]


def _describe_lists(summary: Summary, n_lists: int, n_named: int) -> None:
    summary.add(
        f"The lists of {counted(n_lists, 'source')} name {counted(n_named, 'distinct node')}.",
        n_lists=n_lists,
        n_distinct_targets=n_named,
    )
