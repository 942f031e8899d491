"""The command that writes a graph in another format."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from hopkit.cli.options import (
    READING,
    RUNNING,
    Reading,
    Running,
    Switch,
    check_distinct,
    check_output,
    listed_names,
)
from hopkit.cli.summary import Summary, counted, summarise_graph
from hopkit.errors import HopkitError

if TYPE_CHECKING:
    from hopkit.graph.graph import Graph

Several = Parameter(consume_multiple=True, negative=())


def convert(
    file: Path,
    output: Annotated[Path | None, Parameter(name=["--output", "-o"])] = None,
    *,
    nodes_output: Path | None = None,
    measures: Annotated[list[str] | None, Several, Parameter(name=["--measures", "-m"])] = None,
    communities: Switch = False,
    attach: Annotated[list[Path] | None, Several] = None,
    memory_limit: Annotated[str | None, Parameter(name=["--memory-limit", "--memory"])] = None,
    reading: Reading = READING,
    running: Running = RUNNING,
) -> None:
    """Write a graph in another format, with any computed columns, as for Gephi or Cytoscape.

    Args:
        file: A graph in any format that hopkit reads, or a folder of Parquet parts.
        output: A .graphml, .gexf, .gml, .json, .xlsx, .hopkit, .mtx, .csv, .tsv or .parquet file.
            By default, CSV on stdout.
        nodes_output: A table to write the nodes and their columns to.
        measures: Measures of nodes or edges to add, such as pagerank,edge_betweenness.
        communities: Add each node's Leiden community.
        attach: Tables about the nodes to add, such as predictions.
        memory_limit: Such as 2GB. A larger table is sorted on disk. By default, up to 4GB.
    """
    import hopkit as hk
    from hopkit.io.graph_writers import GRAPH_SUFFIXES, with_columns
    from hopkit.io.nodes import read_nodes
    from hopkit.io.writers import TABLE_SUFFIXES, write_table
    from hopkit.registry import measure_named

    check_output(output, GRAPH_SUFFIXES, file, reading.nodes, *(attach or []))
    check_output(nodes_output, TABLE_SUFFIXES, file, reading.nodes, *(attach or []))
    check_distinct(output, nodes_output)
    names = listed_names(measures) or []
    of_edges = [name for name in names if measure_named(name).level == "edge"]
    of_nodes = [name for name in names if name not in of_edges]
    with running.applied():
        is_plain = not (names or communities or attach)
        if is_plain and output and output.suffix.lower() == ".hopkit":
            graph = hk.convert(file, output, memory_limit=memory_limit, **reading.options())
            (summary := summarise_graph(graph)).wrote("the graph", output)
            if nodes_output:
                write_table(graph.nodes, nodes_output)
            summary.show(running.json)
            return
        if memory_limit:
            raise HopkitError("--memory-limit is for writing a .hopkit file, with nothing attached")
        summary = summarise_graph(graph := reading.read(file))
        for path in attach or []:
            graph = graph.with_nodes(read_nodes(path, graph, encoding=reading.encoding))
        nodes = (
            [hk.node_features(graph, of_nodes, random_state=running.random_state)]
            if of_nodes
            else []
        )
        nodes += [hk.leiden(graph, random_state=running.random_state)] if communities else []
        graph = with_columns(graph, nodes, hk.edge_features(graph, of_edges) if of_edges else None)
        write_whole(graph, output, nodes_output, running, summary)
    summary.show(running.json)


def write_whole(
    graph: "Graph",
    output: Path | None,
    nodes_output: Path | None,
    running: Running,
    summary: Summary,
) -> None:
    """Write a graph, and say what its format cannot hold."""
    from hopkit.io.graph_writers import GRAPH_SUFFIXES, KEEPS_NODES, write_graph
    from hopkit.io.writers import output_suffix, write_table
    from hopkit.nodes.degree import degree

    if nodes_output:
        write_table(graph.nodes, nodes_output)
    if not running.wants_data(output):
        return
    write_graph(graph, output)
    summary.wrote("the graph", output)
    if (suffix := output_suffix(output, GRAPH_SUFFIXES)) in KEEPS_NODES:
        return
    n_alone = int((degree(graph) == 0).sum()) * (suffix != ".mtx")
    lost = ["the ids"] * (suffix == ".mtx") + [f"{counted(n_alone, 'node')} without edges"] * bool(
        n_alone
    )
    lost += ["the nodes' columns"] * bool(graph.nodes.shape[1])
    if lost and not nodes_output:
        summary.add(f"{suffix} does not hold {' or '.join(lost)}; --nodes-output would write them.")
