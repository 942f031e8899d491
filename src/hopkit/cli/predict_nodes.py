"""The command that predicts node labels."""

from pathlib import Path
from typing import TYPE_CHECKING

from hopkit.cli.options import READING, RUNNING, Output, Reading, Running, check_output
from hopkit.cli.summary import Summary, counted, describe_scores, summarise_graph
from hopkit.errors import HopkitError

if TYPE_CHECKING:
    import pandas as pd

    from hopkit.tasks.node_classifier import NodeClassifier


def predict_nodes(
    edges: Path,
    *,
    labels: Path,
    output: Output = None,
    save: Path | None = None,
    label: str | None = None,
    node: str | None = None,
    labels_header: bool | None = None,
    features: str = "auto",
    n_folds: int = 5,
    reading: Reading = READING,
    running: Running = RUNNING,
) -> None:
    """Predict every node's label from some known ones, with a cross-validated score.

    The output has the columns node, label, confidence and known. Known nodes keep their labels.

    Args:
        edges: A table of edges, or a .hopkit file.
        labels: A table of nodes and their labels. A node with several labels takes several rows.
        output: A .csv, .tsv or .parquet file. By default, CSV on stdout.
        save: A .hopkit file for the model, which `hopkit apply` takes.
        label: The column of labels, by name or by position from 0.
        node: The column of ids in the labels table.
        labels_header: Whether the labels table opens with names. By default, the content decides.
        features: embedding, structural, both, or auto to choose among them; or a list such as
            embedding,degree.
        n_folds: Folds of the cross-validation.
    """
    from hopkit.io.nodes import read_labels
    from hopkit.io.writers import TABLE_SUFFIXES, write_table
    from hopkit.tasks.node_classifier import NodeClassifier

    check_output(output, TABLE_SUFFIXES, edges, labels, reading.nodes)
    check_output(save, [".hopkit"], edges)
    with running.applied():
        graph = reading.read(edges)
        known = read_labels(
            labels,
            graph,
            node=node,
            label=label,
            header=labels_header,
            encoding=reading.encoding,
        )
        if known.explode().nunique() < 2:
            raise HopkitError(f"{labels} has one class only, and learning needs at least two")
        parts = features if "," not in features else [x.strip() for x in features.split(",")]
        model = NodeClassifier(graph.with_nodes(known.index), parts, running.random_state)
        scores = model.evaluate(known.index, known, n_folds)
        table = _predictions(model.fit(known.index, known), known)
        if save:
            model.save(save)
        if running.wants_data(output):
            write_table(table, output)
    summary, n_folds = summarise_graph(graph), min(n_folds, len(known))
    _describe_labels(summary, known, model.graph_.n_nodes - graph.n_nodes, n_folds)
    summary.add(f"Features: {model.features_}.", features=model.features_)
    describe_scores(summary, scores, n_folds)
    n_predicted = model.graph_.n_nodes - len(known)
    summary.add(n_predicted=n_predicted)
    summary.wrote(f"{len(known):,} known and {counted(n_predicted, 'predicted node')}", output)
    summary.saved(save)
    summary.show(running.json)


def _predictions(model: "NodeClassifier", known: "pd.Series") -> "pd.DataFrame":
    from hopkit.tasks.labels import encode, prediction_rows

    graph = model.graph_
    samples, given = encode(graph.positions(known.index), known)
    table = prediction_rows(model.predict_proba(graph.ids), samples, given)
    return table.set_axis(graph.ids[table.index])


def _describe_labels(summary: Summary, known: "pd.Series", n_joined: int, n_folds: int) -> None:
    from hopkit.graph.columns import folded
    from hopkit.graph.ids import some_of

    sizes = known.explode().value_counts().sort_index()
    rare, multilabel = sizes.index[sizes < n_folds], bool(sizes.sum() > len(known))
    summary.add(
        f"{counted(len(known), 'labelled node')} in {counted(len(sizes), 'class')}"
        f"{', some with several labels' * multilabel}.",
        n_labelled=len(known),
        n_classes=len(sizes),
        multilabel=multilabel,
        n_isolated_added=n_joined,
        rare_classes=rare.tolist(),
    )
    if n_joined:
        summary.add(f"{counted(n_joined, 'labelled node')} had no edges, and joined as isolated.")
    spelled_alike = sizes.index[sizes.index.map(folded).duplicated(keep=False)]
    if len(spelled_alike) and sizes.index.inferred_type == "string":
        summary.add(
            f"Kept as different classes, though spelled alike: {some_of(spelled_alike, 8)}."
        )
    if len(rare):
        summary.add(f"Rare classes, learned from under {n_folds} nodes each: {some_of(rare, 8)}.")
