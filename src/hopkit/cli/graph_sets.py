"""Commands for sets of graphs."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from cyclopts import Parameter

from hopkit.cli.options import (
    RUNNING,
    Output,
    Running,
    Switch,
    check_distinct,
    check_output,
    configure,
)
from hopkit.cli.report import check_report, write_run
from hopkit.cli.summary import Summary, counted, describe_scores
from hopkit.errors import HopkitError

if TYPE_CHECKING:
    import pandas as pd

    from hopkit.graph.graph_set import GraphSet

Kind = Literal[
    "wl", "wl-oa", "wl-sp", "shortest-path", "graphlet", "random-walk", "labels", "degrees"
]


@Parameter(name="*", group="Reading the graphs")
@dataclass(frozen=True, kw_only=True)
class SetReading:
    label: str | None = None
    "A table's column of graph labels. By default, one named label, class or y."
    graph: str | None = None
    "The column that names each edge's graph. By default, one named graph or graph_id."
    smiles: str | None = None
    "The column of molecules. By default, one named smiles or mol."
    nodes: Path | None = None
    "For an edge table, a table of nodes with their graph, id, label and attributes."
    directed: Switch = False
    "Edges go from source to target."
    encoding: str | None = None
    "Of text files. By default, UTF-8."

    def read(self, path: Path) -> tuple["GraphSet", Any, Summary]:
        from hopkit.io.graph_sets import read_set

        graphs, y = read_set(path, **vars(self))
        summary, whole = Summary(), graphs.whole
        labelled = [
            x
            for x, own in (("node", graphs.node_labels), ("edge", graphs.edge_labels))
            if own.exists
        ]
        summary.add(
            f"Read {counted(len(graphs), 'graph')} with {counted(whole.n_nodes, 'node')} and "
            f"{counted(whole.n_edges, 'edge')}; {' and '.join(labelled) or 'no'} labels within.",
            n_graphs=len(graphs),
            n_nodes=whole.n_nodes,
            n_edges=whole.n_edges,
        )
        return graphs, y, summary


SET_READING = SetReading()


def kernel(
    graphs: Path,
    *,
    output: Output = None,
    method: Kind = "wl",
    normalize: Switch = False,
    n_iter: int | None = None,
    size: int | None = None,
    decay: float | None = None,
    n_steps: int | None = None,
    node_labels: bool | None = None,
    reading: SetReading = SET_READING,
    running: Running = RUNNING,
) -> None:
    """Write the matrix of how alike each two graphs are.

    Args:
        graphs: A TU folder, a table of SMILES, or a table of edges with a graph column.
        output: A table, such as .csv or .parquet, or a .npz file. By default, CSV on stdout.
        method: wl is Weisfeiler-Lehman; -oa and -sp are its assignment and shortest-path forms.
        normalize: Scale so that each graph has 1 with itself.
        n_iter: Rounds of the wl methods; 5 by default.
        size: Nodes in a graphlet: 3 (the default), 4 or 5.
        decay: For random-walk, the factor for each step. By default, one that converges.
        n_steps: For random-walk, the longest walk. By default, no limit.
        node_labels: By default they count, but for graphlet and random-walk.
    """
    import pandas as pd

    import hopkit as hk
    from hopkit.io.writers import TABLE_SUFFIXES, write_matrix

    check_output(output, (*TABLE_SUFFIXES, ".npz"), graphs, reading.nodes)
    model = {
        "wl": hk.WeisfeilerLehmanKernel(),
        "wl-oa": hk.WeisfeilerLehmanKernel(kind="assignment"),
        "wl-sp": hk.WeisfeilerLehmanKernel(kind="shortest_path"),
        "shortest-path": hk.ShortestPathKernel(),
        "graphlet": hk.GraphletKernel(),
        "random-walk": hk.RandomWalkKernel(),
        "labels": hk.LabelKernel(),
        "degrees": hk.DegreeKernel(),
    }[method]
    given = {
        "n_iter": n_iter,
        "size": size,
        "decay": decay,
        "n_steps": n_steps,
        "normalize": normalize,
    }
    configure(model, f"the {method} kernel", given | {"node_labels": node_labels})
    with running.applied():
        found, _, summary = reading.read(graphs)
        matrix = model.fit_transform(found)
        if running.wants_data(output):
            write_matrix(pd.DataFrame(matrix, found.ids, found.ids, copy=False), output)
    summary.add(f"Computed the {method} kernel.", kernel=method, **model.get_params())
    summary.wrote(f"a matrix of {len(found):,} by {len(found):,}", output)
    summary.show(running.json)


def predict_graphs(
    graphs: Path,
    *,
    output: Output = None,
    save: Path | None = None,
    report: Path | None = None,
    substructures: Path | None = None,
    task: Literal["auto", "label", "number", "sign"] = "auto",
    n_folds: int = 10,
    reading: SetReading = SET_READING,
    running: Running = RUNNING,
) -> None:
    """Learn a label or a number for whole graphs, with a nested cross-validated score.

    Graphs with an empty label are predicted. The output has the columns graph, then label and
    confidence or value, then unseen (the share of patterns new to the model) and known.

    Args:
        graphs: A TU folder, a table of SMILES, or a table of edges with a graph column.
        output: A .csv, .tsv, .parquet or .xlsx file. By default, CSV on stdout without --save.
        save: A .hopkit file for the model, which `hopkit apply` takes.
        report: A .html file to write, with the score and the substructures.
        substructures: A table to write the patterns that pass false-discovery control to.
        task: By default, numbers with a fraction or over ten values are numbers, and anything
            else is labels. sign predicts whether a number is above 0.
        n_folds: Folds of the outer cross-validation.
    """
    import pandas as pd

    from hopkit.cli.targets import targets_for
    from hopkit.io.writers import TABLE_SUFFIXES, write_rows, write_table
    from hopkit.tasks.graphs.estimators import GraphClassifier, GraphRegressor

    for path, suffixes in (
        (output, TABLE_SUFFIXES),
        (substructures, TABLE_SUFFIXES),
        (save, [".hopkit"]),
    ):
        check_output(path, suffixes, graphs, reading.nodes)
    check_distinct(output, substructures)
    check_report(report, graphs)
    with running.applied():
        found, given, summary = reading.read(graphs)
        if given is None:
            raise HopkitError(f"{graphs} has no graph labels; name a table's column with --label")
        is_known = given.notna().to_numpy()
        y, is_number = targets_for(given[is_known], task, f"{graphs}: {given.name!r}")
        model = (GraphRegressor if is_number else GraphClassifier)(running.random_state)
        known = found[is_known]
        scores, patterns = model.evaluate(known, y, n_folds), model.fit(known, y).substructures()
        table = pd.DataFrame({"value": y} if is_number else {"label": y, "confidence": 1.0})
        table = table.assign(unseen=0.0).set_axis(is_known.nonzero()[0])
        if not is_known.all():
            new = graph_predictions(model, found[~is_known]).set_axis((~is_known).nonzero()[0])
            table = pd.concat([table, new]).sort_index()
        if save:
            model.save(save)
        if substructures:
            write_rows(patterns, substructures)
        if output or not (save or running.json):
            write_table(table.assign(known=is_known).set_axis(found.ids), output)
    attributes = ", ".join(map(str, model.attributes_)) or "none"
    summary.add(
        f"Learned {given.name!r}. Numeric attributes: {attributes}.",
        label=given.name,
        attributes=model.attributes_,
    )
    read = list(summary.lines)
    summary.add(f"Chose {model.method_}.", method=model.method_, n_substructures=len(patterns))
    describe_scores(summary, scores, min(n_folds, len(known)))
    summary.add(f"Substructures that pass false-discovery control at 5%: {len(patterns):,}.")
    for row in patterns.head(5).to_dict("records"):
        effect = row["direction"] + (f" often in class {row['class']}" if "class" in row else "")
        summary.add(f"  {row['pattern']}: {effect}, in {counted(row['support'], 'graph')}")
    summary.wrote(counted(len(table), "row"), output)
    summary.saved(save)
    if report:
        from hopkit.report.predictions import cross_validation, graph_reasons, set_shape

        tuning = "The whole choice of model was made anew in each fold."
        results = [cross_validation(scores, "graphs", tuning), graph_reasons(model, patterns)]
        write_run(report, graphs, summary, read, results, [set_shape(found)])
    summary.show(running.json)


def graph_predictions(model: Any, graphs: "GraphSet") -> "pd.DataFrame":
    import pandas as pd

    if hasattr(model, "predict_proba"):
        chances = model.predict_proba(graphs)
        columns = {
            "label": model.classes_[chances.argmax(axis=1)],
            "confidence": chances.max(axis=1).round(4),
        }
    else:
        columns = {"value": model.predict(graphs)}
    return pd.DataFrame({**columns, "unseen": model.unseen_share(graphs).round(4)}, graphs.ids)
