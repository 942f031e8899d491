"""The command that describes a graph."""

import sys
from pathlib import Path

from hopkit.cli.options import READING, RUNNING, Reading, Running
from hopkit.cli.summary import counted, summarise_graph


def info(edges: Path, *, reading: Reading = READING, running: Running = RUNNING) -> None:
    """Tell what a graph file holds.

    Args:
        edges: A table of edges, or a .hopkit file.
    """
    import numpy as np

    from hopkit.nodes.components import connected_components
    from hopkit.nodes.degree import degree

    with running.applied():
        graph = reading.read(edges)
        summary, degrees = summarise_graph(graph), degree(graph).to_numpy()
    if graph.n_nodes:
        sizes = np.bincount(connected_components(graph))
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
