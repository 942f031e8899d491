"""Commands that describe a graph and its nodes."""

import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from hopkit.cli.options import READING, RUNNING, Output, Reading, Running, check_output
from hopkit.cli.summary import counted, summarise_graph


def info(edges: Path, *, reading: Reading = READING, running: Running = RUNNING) -> None:
    """Tell what a graph file holds.

    Args:
        edges: A table of edges, or a .hopkit file.
    """
    import numpy as np
    from scipy.sparse.csgraph import connected_components

    from hopkit.nodes.degree import degree

    with running.applied():
        graph = reading.read(edges)
        summary, degrees = summarise_graph(graph), degree(graph).to_numpy()
    if graph.n_nodes:
        sizes = np.bincount(connected_components(graph.to_scipy(None), connection="weak")[1])
        n_isolated = int((degrees == 0).sum())
        summary.add(
            f"Degree: mean {degrees.mean():,.2f}, largest {degrees.max():,}.\n"
            f"{counted(len(sizes), 'component')}; the largest has {counted(sizes.max(), 'node')}.\n"
            f"{counted(n_isolated, 'isolated node')}, {counted(len(graph.looped), 'self-loop')}.",
            mean_degree=float(degrees.mean()),
            max_degree=int(degrees.max()),
            n_components=len(sizes),
            largest_component=int(sizes.max()),
            n_isolated=n_isolated,
        )
    if names := list(graph.nodes):
        summary.add(f"Node attributes: {', '.join(map(str, names))}.")
    summary.add(node_attributes=names)
    summary.show(running.json, sys.stdout)


def features(
    edges: Path,
    *,
    output: Output = None,
    measures: Annotated[
        list[str] | None,
        Parameter(name=["--measures", "--features", "-m"], consume_multiple=True, negative=()),
    ] = None,
    reading: Reading = READING,
    running: Running = RUNNING,
) -> None:
    """Compute structural measures for every node.

    Args:
        edges: A table of edges, or a .hopkit file.
        output: A .csv, .tsv or .parquet file. By default, CSV on stdout.
        measures: Names, such as degree,pagerank. An unknown name lists them all.
    """
    from hopkit.io.writers import TABLE_SUFFIXES, write_table
    from hopkit.nodes.features import node_features

    check_output(output, TABLE_SUFFIXES, edges, reading.nodes)
    names = measures and [name.strip() for name in ",".join(measures).split(",") if name.strip()]
    with running.applied():
        graph = reading.read(edges)
        table = node_features(graph, names)
        if running.wants_data(output):
            write_table(table, output)
    summary = summarise_graph(graph)
    summary.add(f"Computed {', '.join(table.columns)}.", measures=list(table.columns))
    summary.wrote(counted(len(table), "row"), output)
    summary.show(running.json)
