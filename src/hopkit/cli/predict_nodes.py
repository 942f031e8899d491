"""The command that predicts node labels."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from hopkit.cli.options import (
    READING,
    RUNNING,
    Output,
    Reading,
    Running,
    check_output,
    listed_names,
)
from hopkit.cli.report import check_report, write_run
from hopkit.cli.summary import (
    Summary,
    counted,
    describe_attributes,
    describe_scores,
    summarise_graph,
)
from hopkit.errors import HopkitError

if TYPE_CHECKING:
    import pandas as pd

    from hopkit.graph.graph import Graph


def predict_nodes(
    edges: Path,
    *,
    labels: Path,
    output: Output = None,
    save: Path | None = None,
    report: Path | None = None,
    attributes: Path | None = None,
    task: Literal["auto", "label", "number"] = "auto",
    label: str | None = None,
    node: str | None = None,
    labels_header: bool | None = None,
    features: str = "auto",
    n_folds: int = 5,
    reading: Reading = READING,
    running: Running = RUNNING,
) -> None:
    """Predict every node's label or numbers from some known ones, with a cross-validated score.

    The output has the columns node, then label and confidence or the numbers, then known and
    evidence, which is false where the model knows nothing. Known nodes keep their labels.

    Args:
        edges: A table of edges, or a .hopkit file.
        labels: A table of nodes and their labels. A node with several labels takes several rows.
        output: A .csv, .tsv, .parquet or .xlsx file. By default, CSV on stdout.
        save: A .hopkit file for the model, which `hopkit apply` takes.
        report: A .html file to write, with the score, the reasons and the graph.
        attributes: A table of the nodes' numbers and categories, or a Matrix Market file.
        task: By default, numbers are predicted if any has a fraction, or --label names several.
        label: The column of labels, by name or by position from 0; or of numbers, such as x,y.
        node: The column of ids in the labels table.
        labels_header: Whether the labels table opens with names. By default, the content decides.
        features: auto to choose; or some of embedding, structural, labels, communities,
            attributes and the measures, such as embedding,degree.
        n_folds: Folds of the cross-validation.
    """
    import hopkit as hk
    from hopkit.io.writers import TABLE_SUFFIXES, write_table

    check_output(output, TABLE_SUFFIXES, edges, labels, attributes, reading.nodes)
    check_output(save, [".hopkit"], edges)
    check_report(report, edges, labels)
    with running.applied():
        graph = reading.read(edges)
        layout = {"node": node, "header": labels_header, "encoding": reading.encoding}
        known = _read_known(labels, graph, task, label, layout)
        is_number, joined = known.ndim == 2, graph.with_nodes(known.index)
        given = attributes and hk.read_attributes(attributes, joined, encoding=reading.encoding)
        names = listed_names([features]) or [features]
        parts = names if len(names) > 1 else names[0]
        kind = hk.NodeRegressor if is_number else hk.NodeClassifier
        model = kind(joined, parts, running.random_state, attributes=given)
        scores = model.evaluate(known.index, known, n_folds)
        table = node_predictions(model.fit(known.index, known), model.graph_.ids, known)
        if save:
            model.save(save)
        if running.wants_data(output):
            write_table(table, output)
    n_known, ids = known.index.nunique(), model.graph_.ids
    summary = summarise_graph(graph)
    n_folds = min(n_folds, n_known)
    n_joined = joined.n_nodes - graph.n_nodes
    summary.add(
        task="number" if is_number else "label", n_labelled=n_known, n_isolated_added=n_joined
    )
    if is_number:
        summary.add(f"{counted(n_known, 'node')} with known {', '.join(known)}.")
    else:
        _describe_labels(summary, known, n_folds)
    if n_joined:
        summary.add(f"{counted(n_joined, 'labelled node')} had no edges, and joined as isolated.")
    if n_more := len(ids) - joined.n_nodes:
        summary.add(f"{counted(n_more, 'node')} had only attributes, and joined as isolated.")
    if graph.nodes.shape[1] and not attributes:
        summary.add("The nodes' other columns were not used; --attributes would use a table's.")
    describe_attributes(summary, joined, given)
    _describe_leaks(summary, model)
    read = list(summary.lines)
    _describe_choice(summary, model)
    describe_scores(summary, scores, n_folds)
    n_blind = table.index[~table["evidence"]].nunique()
    summary.add(n_predicted=len(ids) - n_known, n_without_evidence=n_blind)
    if n_blind:
        summary.add(f"No evidence for {counted(n_blind, 'node')}, which got the known nodes' mean.")
    summary.wrote(f"{n_known:,} known and {counted(len(ids) - n_known, 'predicted node')}", output)
    summary.saved(save)
    if report:
        with running.applied():
            write_run(
                report, edges, summary, read, *_sections(model, scores, table, running.random_state)
            )
    summary.show(running.json)


def _sections(
    model: Any, scores: "pd.DataFrame", table: "pd.DataFrame", seed: int
) -> tuple[list[Any], list[Any]]:
    from hopkit.report.overview import graph_sections
    from hopkit.report.predictions import cross_validation, node_reasons

    tuning = "The whole choice of model was made anew in each fold."
    labels = table["label"][~table.index.duplicated()].rename("Label") if "label" in table else None
    score = replace(cross_validation(scores, "nodes", tuning), warning=_leak_warning(model))
    return [score, node_reasons(model, table)], graph_sections(model.graph_, seed, labels)


def _read_known(
    path: Path, graph: "Graph", task: str, label: str | None, layout: dict[str, Any]
) -> Any:
    """A Series of labels, or a table of numbers."""
    from hopkit.io.nodes import read_labels, read_targets

    columns = None if label is None else [name.strip() for name in label.split(",")]
    if task == "label" or (task == "auto" and len(columns or []) < 2):
        known = read_labels(path, graph, label=label, **layout)
        texts = known.explode().map(str)
        is_number = texts.str.fullmatch(r"[-+\N{MINUS SIGN}]?[\d.,]+([eE][-+]?\d+)?")
        has_fraction = texts[is_number].str.contains(r"[.,]\d*[1-9]").any()
        # A few values such as 1.1 and 1.2 are more likely the codes of classes.
        is_measured = (
            has_fraction and is_number.mean() >= 0.5 and texts.nunique() > min(10, len(texts) / 2)
        )
        if task == "label" or not is_measured:
            if texts.nunique() < 2:
                raise HopkitError(f"{path} has one class only, and learning needs at least two")
            return known
        columns = [known.attrs["column"]]
    return read_targets(path, graph, columns=columns, **layout)


def node_predictions(model: Any, ids: "pd.Index", known: Any = None) -> "pd.DataFrame":
    """`known` is what the model was fitted to, if `ids` are all those of its graph."""
    import numpy as np
    import pandas as pd

    from hopkit.tasks.labels import known_labels, known_numbers, prediction_rows

    samples = np.arange(0)
    if hasattr(model, "predict_proba"):
        given = model.labels_
        if known is not None:
            _, samples, given = known_labels(model.graph_, None, known)
        table = prediction_rows(model.predict_proba(ids), samples, given)
    else:
        values = model.predict(ids).reshape(len(ids), -1)
        if known is not None:
            _, samples, numbers = known_numbers(model.graph_, known.index, known)
            values[samples] = numbers
        names = [f"{x}_value" if x in ("node", "known", "evidence") else x for x in model.targets_]
        names = ["value"] if values.shape[1] == 1 else names
        table = pd.DataFrame(values, columns=names)
        table["known"] = table.index.isin(samples)
    table["evidence"] = model.has_evidence(ids)[table.index] | table["known"]
    return table.set_axis(ids[table.index])


def _describe_leaks(summary: Summary, model: Any) -> None:
    summary.add(ignored_attributes=(ignored := model.ignored_attributes_))
    if ignored:
        summary.add(
            f"Left out, as they could give the labels away: {', '.join(map(str, ignored))}."
        )
    summary.add(_leak_warning(model))


def _leak_warning(model: Any) -> str:
    names = ", ".join(map(str, model.telling_attributes_))
    return names and (
        f"Matching the labels one to one: {names}. "
        "If made from the labels, remove such a column, or the score means nothing."
    )


def _describe_choice(summary: Summary, model: Any) -> None:
    tried = model.scores_["score"].dropna().drop("combined", errors="ignore")
    tried = tried.sort_values(ascending=False, kind="stable")
    summary.add(f"Features: {model.features_}.", features=model.features_, tried=tried.to_dict())
    if len(tried) > 1:
        summary.add(
            "Each alone, in validation: "
            + ", ".join(f"{x} {score:.3f}" for x, score in tried.items())
            + "."
        )


def _describe_labels(summary: Summary, known: "pd.Series", n_folds: int) -> None:
    from hopkit.graph.columns import folded
    from hopkit.graph.ids import some_of

    sizes = known.explode().value_counts().sort_index()
    rare, multilabel = sizes.index[sizes < n_folds], bool(sizes.sum() > len(known))
    summary.add(
        f"{counted(len(known), 'labelled node')} in {counted(len(sizes), 'class')}"
        f"{', some with several labels' * multilabel}.",
        n_classes=len(sizes),
        multilabel=multilabel,
        rare_classes=rare.tolist(),
    )
    spelled_alike = sizes.index[sizes.index.map(folded).duplicated(keep=False)]
    if len(spelled_alike) and sizes.index.inferred_type == "string":
        summary.add(
            f"Kept as different classes, though spelled alike: {some_of(spelled_alike, 8)}."
        )
    if len(rare):
        summary.add(f"Rare classes, learned from under {n_folds} nodes each: {some_of(rare, 8)}.")
