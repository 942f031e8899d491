"""The command that uses a saved model."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hopkit.cli.graph_sets import SET_READING, SetReading, graph_predictions
from hopkit.cli.options import RUNNING, Output, Reading, Running, check_output
from hopkit.cli.predict_nodes import node_predictions
from hopkit.cli.summary import Summary, counted, summarise_graph
from hopkit.errors import HopkitError

if TYPE_CHECKING:
    import pandas as pd

STRANGE = 0.5  # share of unseen patterns


def apply(
    model: Path,
    data: Path,
    *,
    output: Output = None,
    attributes: Path | None = None,
    source: str | None = None,
    target: str | None = None,
    weight: str | None = None,
    header: bool | None = None,
    reading: SetReading = SET_READING,
    running: Running = RUNNING,
) -> None:
    """Use a saved model on new graphs, or on nodes or pairs of its own graph.

    Args:
        model: A .hopkit file from --save, or from a model's save in Python.
        data: Graphs, for a graph model or kernel. A table of pairs, for a link or edge model. A
            table of ids, for a node model or an embedding. Edges, for SGC or SIGN.
        attributes: For SGC or SIGN, those of the new graph's nodes.
        source: For SGC or SIGN, the column of the edges' sources.
        target: The column of their targets.
        weight: The column of their strengths, or none. By default, one named weight.
        header: Whether the first row of the edges holds names. By default, the content decides.
        output: A .csv, .tsv, .parquet or .xlsx file. By default, CSV on stdout.
    """
    import pandas as pd

    import hopkit as hk
    from hopkit.io.writers import TABLE_SUFFIXES, write_table
    from hopkit.store.models import load

    check_output(output, TABLE_SUFFIXES, model, data, reading.nodes)
    with running.applied():
        fitted, summary = load(model), Summary()
        if hasattr(fitted, "substructures"):
            graphs, _, summary = reading.read(data)
            table = graph_predictions(fitted, graphs)
            _describe_unseen(summary, table["unseen"])
        elif hasattr(fitted, "graphs_"):
            graphs, _, summary = reading.read(data)
            if hasattr(fitted, "unseen_share"):
                if (unseen := fitted.unseen_share(graphs)).min(initial=1) == 1:
                    raise HopkitError(
                        f"{model} has seen no pattern of {data}; are the labels alike?"
                    )
                _describe_unseen(summary, unseen)
            table = pd.DataFrame(fitted.transform(graphs), graphs.ids, fitted.graphs_.ids)
        elif hasattr(fitted, "coding_"):
            encoding, nodes = reading.encoding, reading.nodes
            layout = Reading(source=source, target=target, weight=weight, header=header)
            graph = replace(layout, nodes=nodes, encoding=encoding).read(data)
            if fitted.weighted_ and not graph.weighted and weight is None:
                raise HopkitError(
                    f"{model} was fitted with weights and {data} has no column named weight; "
                    "pick one with --weight, or pass --weight none"
                )
            summary = summarise_graph(graph)
            given = attributes and hk.read_attributes(attributes, graph, encoding=encoding)
            table = fitted.transform(graph, given)
        else:
            table = _within_its_graph(fitted, data, reading.encoding)
        if running.wants_data(output):
            write_table(table, output)
    summary.add(
        f"Applied a {type(fitted).__name__}.", model=type(fitted).__name__, n_rows=len(table)
    )
    summary.wrote(counted(len(table), "row"), output)
    summary.show(running.json)


def _describe_unseen(summary: Summary, shares: Any) -> None:
    n = int((shares > STRANGE).sum())
    summary.add(f"Graphs with mostly patterns that training never saw: {n:,}.", n_strange=n)


def _within_its_graph(model: Any, data: Path, encoding: str | None) -> "pd.DataFrame":
    import numpy as np
    import pandas as pd

    from hopkit.io.nodes import read_ids
    from hopkit.io.pairs import read_pairs
    from hopkit.tasks.labels import prediction_rows

    if hasattr(model, "embedding_"):
        return model.transform(read_ids(data, model.embedding_.index, encoding=encoding))
    graph = model.graph_
    if hasattr(model, "has_evidence"):
        ids = graph.ids[graph.positions(read_ids(data, graph.ids, encoding=encoding))]
        return node_predictions(model, ids).drop(columns="known")
    samples = pd.MultiIndex.from_frame(read_pairs(data, graph=graph, encoding=encoding).iloc[:, :2])
    if hasattr(model, "score_pairs"):
        return pd.DataFrame({"score": model.score_pairs(samples)}, samples)
    if not hasattr(model, "predict_proba"):
        return pd.DataFrame({"value": model.predict(samples)}, samples)
    rows = prediction_rows(model.predict_proba(samples), np.arange(0), model.labels_)
    return rows.drop(columns="known").set_axis(samples[rows.index])
