"""The command that predicts a label or a number for pairs."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from hopkit.cli.options import READING, RUNNING, Output, Reading, Running, check_output
from hopkit.cli.report import check_report, write_run
from hopkit.cli.summary import counted, describe_scores, summarise_graph

if TYPE_CHECKING:
    import pandas as pd

    from hopkit.graph.graph import Graph


def predict_edges(
    table: Path,
    *,
    label: str,
    output: Output = None,
    save: Path | None = None,
    report: Path | None = None,
    pairs: Path | None = None,
    edges: Path | None = None,
    task: Literal["auto", "label", "number", "sign"] = "auto",
    n_folds: int = 5,
    reading: Reading = READING,
    running: Running = RUNNING,
) -> None:
    """Predict a label, several labels or a number for pairs, with a cross-validated score.

    The output has the columns source, target, label, confidence and known, or for numbers source,
    target, value and known. Known pairs keep their labels.

    Args:
        table: A table of pairs. Those with an empty label are predicted. A pair with several labels
            takes several rows.
        label: The column of labels or numbers.
        output: A .csv, .tsv, .parquet or .xlsx file. By default, CSV on stdout.
        save: A .hopkit file for the model, which `hopkit apply` takes.
        report: A .html file to write, with the score, the reasons and the graph.
        pairs: A table of further pairs to predict.
        edges: The graph to learn from, if it is not the table's own pairs.
        task: sign predicts whether a number is above 0. By default, numbers with a fraction or over
            ten values are numbers, and anything else is labels.
        n_folds: Folds of the cross-validation.
    """
    import pandas as pd

    from hopkit.cli.targets import targets_for
    from hopkit.io.pairs import read_pairs
    from hopkit.io.writers import TABLE_SUFFIXES, write_rows
    from hopkit.tasks.links.edge_models import EdgeClassifier, EdgeRegressor

    check_output(output, TABLE_SUFFIXES, table, pairs, edges, reading.nodes)
    check_output(save, [".hopkit"], table, pairs, edges)
    check_report(report, table, pairs, edges)
    layout = ("source", "target", "header", "format", "encoding")
    with running.applied():
        own = {name: getattr(reading, name) for name in (layout[-1:] if edges else layout)}
        rows = read_pairs(table, label=label, **own)
        graph = reading.read(edges) if edges else _graph_of(rows, reading)
        known = rows.dropna(subset="label")
        y, is_number = targets_for(known["label"], task, f"{table}: the column {label!r}")
        model = (EdgeRegressor if is_number else EdgeClassifier)(graph, running.random_state)
        asked = rows
        if pairs:
            asked = pd.concat([rows, read_pairs(pairs, graph=graph, encoding=reading.encoding)])
        scores = model.evaluate(known, y, n_folds)
        result = _predictions(model.fit(known, y), asked, known, y, is_number)
        if save:
            model.save(save)
        if running.wants_data(output):
            write_rows(result, output)
    summary = summarise_graph(graph)
    n_predicted = len(result[~result["known"]].drop_duplicates(["source", "target"]))
    kind = "a number" if is_number else f"labels in {counted(len(model.classes_), 'class')}"
    summary.add(
        f"{counted(len(known), 'row')} with {kind}; --task changes how they are taken.",
        n_labelled=len(known),
        task="number" if is_number else "label",
        n_predicted=n_predicted,
    )
    if n_clashes := _count_clashes(known, y) * (not graph.directed and not graph.bipartite):
        summary.add(
            f"{counted(n_clashes, 'pair')} with other labels in reverse got those of both "
            "directions; --directed keeps them apart.",
            n_reversed_clashes=n_clashes,
        )
    read = list(summary.lines)
    describe_scores(summary, scores, min(n_folds, len(known)))
    if not n_predicted:
        summary.add(
            "Every pair is known. Leave some labels empty, or give more pairs with --pairs."
        )
    summary.wrote(f"the known pairs and {counted(n_predicted, 'predicted pair')}", output)
    summary.saved(save)
    if report:
        from hopkit.report.overview import graph_sections
        from hopkit.report.predictions import cross_validation, pair_reasons

        tuning = "A pair, its repeats and its reverse shared a fold."
        with running.applied():
            results = [cross_validation(scores, "pairs", tuning), pair_reasons(graph, result)]
            write_run(
                report, table, summary, read, results, graph_sections(graph, running.random_state)
            )
    summary.show(running.json)


def _count_clashes(known: "pd.DataFrame", y: "pd.Series") -> int:
    rows = known[["source", "target"]].astype(str).assign(y=y).drop_duplicates(["source", "target"])
    both = rows.merge(rows, left_on=["source", "target"], right_on=["target", "source"])
    return int((both["y_x"] != both["y_y"]).sum()) // 2


def _graph_of(rows: "pd.DataFrame", reading: Reading) -> "Graph":
    """The pairs with their types, and without the label or any column that may restate it."""
    from hopkit.graph.columns import folded
    from hopkit.graph.frames import from_pandas
    from hopkit.io.nodes import read_nodes
    from hopkit.nodes.typed import EDGE_TYPES

    columns = ["source", "target", *(name for name in rows if folded(name) in EDGE_TYPES)]
    bipartite = rows.attrs["bipartite"] if reading.bipartite is None else reading.bipartite
    graph = from_pandas(rows[columns], directed=bool(reading.directed), bipartite=bipartite)
    graph = replace(graph, id_columns=())
    if reading.nodes is None:
        return graph
    return graph.with_nodes(read_nodes(reading.nodes, graph, encoding=reading.encoding))


def _predictions(
    model: Any, asked: "pd.DataFrame", known: "pd.DataFrame", y: "pd.Series", is_number: bool
) -> "pd.DataFrame":
    """Each distinct pair, as it was first written."""
    import numpy as np
    import pandas as pd

    from hopkit.graph.keys import edge_keys
    from hopkit.graph.pairs import as_pairs
    from hopkit.tasks.labels import encode, prediction_rows

    graph = model.graph
    numbers = pd.Index(edge_keys(*as_pairs(graph, asked), graph.directed))
    table, numbers = asked.iloc[~numbers.duplicated(), :2].reset_index(drop=True), numbers.unique()
    places = numbers.get_indexer(edge_keys(*as_pairs(graph, known), graph.directed))
    if is_number:
        given = y.groupby(places).mean().reindex(table.index)
        value = given.fillna(pd.Series(model.predict(table))).astype(np.float64)
        return table.assign(value=value, known=given.notna())
    rows = prediction_rows(model.predict_proba(table), *encode(places, y))
    return table.join(rows)
