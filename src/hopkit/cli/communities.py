"""Commands for groups of nodes."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Parameter

from hopkit.cli.options import (
    READING,
    RUNNING,
    Output,
    Reading,
    Running,
    Switch,
    check_distinct,
    check_output,
)
from hopkit.cli.summary import Summary, counted, summarise_graph
from hopkit.errors import HopkitError

if TYPE_CHECKING:
    import pandas as pd

    from hopkit.graph.graph import Graph

Method = Literal[
    "leiden", "louvain", "label-propagation", "local", "ego", "densest", "core", "truss"
]
_OWN_OPTIONS = {
    "leiden": {"resolution", "hierarchy", "labels", "table"},
    "louvain": {"resolution", "hierarchy", "labels", "table"},
    "label-propagation": {"labels", "table"},
    "local": {"seeds", "max_size"},
    "ego": {"seeds", "radius"},
    "core": {"k"},
    "truss": {"k"},
}


def communities(
    edges: Path,
    *,
    output: Output = None,
    method: Method | None = None,
    resolution: float | None = None,
    hierarchy: Switch = False,
    table: Path | None = None,
    labels: Path | None = None,
    seeds: Annotated[
        list[str] | None, Parameter(name=["--around"], consume_multiple=True, negative=())
    ] = None,
    side: str = "source",
    max_size: int | None = None,
    radius: int | None = None,
    k: int | None = None,
    reading: Reading = READING,
    running: Running = RUNNING,
) -> None:
    """Divide a graph into communities, or find one group: around some nodes, or the densest.

    Args:
        edges: A table of edges, or a .hopkit file.
        output: A .csv, .tsv, .parquet or .xlsx file. By default, CSV on stdout.
        method: The first three give each node's community, and the others one group's members. By
            default leiden, or local with --around.
        resolution: Above 1, communities are smaller.
        hierarchy: Add a column for each finer level.
        table: A file for a row on each community: size, density, conductance, central members.
        labels: A table of nodes and known labels, to compare the communities with.
        seeds: The ids to find a local community or ego network around.
        side: On a bipartite graph, whether those ids are sources or targets.
        max_size: The most nodes in a local community.
        radius: Of an ego network; 1 by default.
        k: Of a core or truss; by default the highest that the graph has.
    """
    from hopkit.io.writers import TABLE_SUFFIXES, write_table

    for path in (output, table):
        check_output(path, TABLE_SUFFIXES, edges, labels, reading.nodes)
    check_distinct(output, table)
    method = method or ("local" if seeds else "leiden")
    given = {
        "resolution": resolution,
        "hierarchy": hierarchy or None,
        "table": table,
        "labels": labels,
    }
    given |= {"seeds": seeds, "max_size": max_size, "radius": radius, "k": k}  # type: ignore[dict-item]
    options: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    for name in sorted(options.keys() - _OWN_OPTIONS.get(method, set())):
        raise HopkitError(
            f"{method} has no option --{name.replace('seeds', 'around').replace('_', '-')}"
        )
    if method in ("local", "ego") and not seeds:
        raise HopkitError(f"--method {method} needs --around and some ids")
    with running.applied():
        summary = summarise_graph(graph := reading.read(edges))
        if seeds and graph.bipartite:
            options["seeds"] = [(side, name) for name in seeds]
        if "table" in _OWN_OPTIONS.get(method, ()):
            result = _divided(
                graph, method, summary, running.random_state, reading.encoding, **options
            )
        else:
            result = _one_group(graph, method, summary, options)
        if running.wants_data(output):
            write_table(result, output)
    summary.wrote(counted(len(result), "node"), output)
    summary.show(running.json)


def _divided(
    graph: "Graph",
    method: str,
    summary: Summary,
    seed: int,
    encoding: str | None,
    resolution: float = 1.0,
    hierarchy: bool = False,
    table: Path | None = None,
    labels: Path | None = None,
) -> "pd.DataFrame":
    import hopkit as hk
    from hopkit.io.writers import write_table

    known = labels and hk.read_labels(labels, graph, encoding=encoding)
    if method == "label-propagation":
        result = hk.label_propagation(graph, random_state=seed).to_frame()
    else:
        levels = hk.community_hierarchy(graph, resolution, method=method, random_state=seed)
        result = levels.iloc[:, -1].to_frame("community").join(levels.iloc[:, : -1 * hierarchy])
    found = result["community"]
    rows, score = hk.community_summary(graph, found), hk.modularity(graph, found, resolution)
    rows["central"] = [", ".join(map(str, members)) for members in rows["central"]]
    summary.add(
        f"Communities: {len(rows):,}, with modularity {score:.4f}.",
        method=method,
        n_communities=len(rows),
        modularity=score,
    )
    for row in rows.head(5).itertuples():
        size = counted(row.size, "node")
        summary.add(f"  {row.Index}: {size}, density {row.density:.3g}, around {row.central}")
    if labels:
        scores = hk.community_agreement(found, known).to_dict()
        summary.add(
            "Against the labels: NMI {nmi:.3f}, ARI {ari:.3f}, purity {purity:.3f}.".format(
                **scores
            ),
            **scores,
        )
    if table:
        write_table(rows, table)
    return result


def _one_group(
    graph: "Graph", method: str, summary: Summary, options: dict[str, Any]
) -> "pd.DataFrame":
    import hopkit as hk

    if method == "local":
        members = hk.local_community(graph, **options).to_frame()
    else:
        if method == "densest":
            ids, density, bound = hk.densest_subgraph(graph)
            summary.add(
                f"Weight for each node: {density:.6g}. No group has over {bound:.6g}.",
                density=density,
                bound=bound,
            )
            part = graph.subgraph(ids)
        elif method == "ego":
            part = graph.subgraph(
                hk.ego_networks(graph, options.pop("seeds"), **options, boundary=False).node_ids
            )
        else:
            part = (hk.k_core if method == "core" else hk.k_truss)(graph, **options)
        members = hk.degree(part).to_frame("inside_degree")
    score = hk.conductance(graph, members.index)
    summary.add(
        f"A group of {counted(len(members), 'node')}, with conductance {score:.3f}.",
        method=method,
        size=len(members),
        conductance=score,
    )
    return members


def motifs(
    edges: Path,
    *,
    output: Output = None,
    size: int | None = None,
    n_random: int = 100,
    instances: str | None = None,
    limit: int | None = None,
    reading: Reading = READING,
    running: Running = RUNNING,
) -> None:
    """Count small subgraphs and compare with rewired graphs, or list where one occurs.

    Args:
        edges: A table of edges, or a .hopkit file.
        output: A .csv, .tsv, .parquet or .xlsx file. By default, CSV on stdout.
        size: The most nodes in a motif: 3, 4 (the default) or 5. With --directed, 3.
        n_random: Graphs with the same degrees to compare with. 0 gives the counts alone.
        instances: List the nodes of each instance of this motif, such as triangle or 030T.
        limit: The most instances to list.
    """
    import hopkit as hk
    from hopkit.io.writers import TABLE_SUFFIXES, write_rows

    check_output(output, TABLE_SUFFIXES, edges, reading.nodes)
    if limit is not None and instances is None:
        raise HopkitError("--limit is for --instances")
    with running.applied():
        summary = summarise_graph(graph := reading.read(edges))
        if instances:
            table = hk.motif_instances(graph, instances, limit)
            ties = ", ".join(
                f"{u}{'->' if graph.directed else '-'}{v}" for u, v in table.attrs["edges"]
            )
            summary.add(
                f"{counted(len(table), 'instance')}, with the edges {ties}.", n_instances=len(table)
            )
        else:
            table = hk.motifs(graph, size, n_random=n_random, random_state=running.random_state)
            summary.add(counts=table["count"].to_dict(), n_random=n_random)
            if n_random:
                summary.add(
                    f"Against {counted(n_random, 'rewired graph')}, the highest z is that of "
                    f"{table['z'].idxmax()}: {table['z'].max():.1f}."
                )
            table = table.reset_index()
        if running.wants_data(output):
            write_rows(table, output)
    summary.wrote(counted(len(table), "row"), output)
    summary.show(running.json)
