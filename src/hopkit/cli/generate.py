"""The command that makes a graph."""

import inspect
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from hopkit.cli.convert import write_whole
from hopkit.cli.options import (
    READING,
    RUNNING,
    Options,
    Output,
    Reading,
    Running,
    Switch,
    check_distinct,
    check_output,
    named_options,
)
from hopkit.cli.summary import Summary, counted
from hopkit.errors import HopkitError

Kind = Literal[
    "erdos-renyi", "gnm", "barabasi-albert", "watts-strogatz", "blocks", "configuration", "rmat",
    "bipartite", "path", "cycle", "star", "wheel", "complete", "complete-bipartite", "grid", "tree",
    "barbell", "like", "rewired", "projection", "knn", "radius",
]  # fmt: skip
_FUNCTIONS = {
    "gnm": "gnm_random_graph",
    "blocks": "stochastic_block_model",
    "configuration": "configuration_model",
    "bipartite": "random_bipartite_graph",
    "like": "graph_like",
    "rewired": "rewire",
    "projection": "projected_graph",
}
Numbers = Annotated[
    list[float] | None, Parameter(name=["--p", "-p"], consume_multiple=True, negative=())
]
Counts = Annotated[list[int] | None, Parameter(consume_multiple=True, negative=())]


def generate(
    kind: Kind,
    file: Path | None = None,
    *,
    output: Output = None,
    nodes_output: Path | None = None,
    n: Annotated[int | None, Parameter(name=["--n", "-n"])] = None,
    m: Annotated[int | None, Parameter(name=["--m", "-m"])] = None,
    k: Annotated[int | None, Parameter(name=["--k", "-k"])] = None,
    p: Numbers = None,
    sizes: Counts = None,
    degrees: Counts = None,
    scale: int | None = None,
    radius: float | None = None,
    metric: Literal["euclidean", "manhattan", "cosine", "haversine"] | None = None,
    columns: str | None = None,
    mutual: Switch = False,
    side: Literal["source", "target"] | None = None,
    weighting: Literal["count", "newman", "jaccard", "cosine"] | None = None,
    min_weight: float | None = None,
    option: Options = None,
    reading: Reading = READING,
    running: Running = RUNNING,
) -> None:
    """Make a graph from a random model, a named shape, another graph, or points.

    Each kind takes the arguments of its Python function:

        erdos-renyi -n -p          gnm -n -m               barabasi-albert -n -m
        watts-strogatz -n -k -p    rmat --scale -m         bipartite -n -m -p
        blocks --sizes 50 50 -p INSIDE BETWEEN             configuration --degrees 2 2 1 1
        path, cycle, star, wheel, complete, tree -n        grid, barbell, complete-bipartite -n -m
        like EDGES                 rewired EDGES           projection EDGES --side --weighting
        knn POINTS -k --metric     radius POINTS --radius --metric

    Args:
        kind: What to make.
        file: A table of edges, or of points with their ids and coordinates.
        output: Any graph file that `hopkit convert` writes. By default, CSV on stdout.
        nodes_output: A table to write every node to, with its block or coordinates.
        n: Nodes; for two sides or a grid, the first size.
        m: Edges in all, or for barabasi-albert of each new node; or the second size.
        k: Neighbours of each node, or its children in a tree.
        p: The chance of an edge, or for watts-strogatz that one moves.
        sizes: Of the blocks.
        degrees: Of the nodes.
        scale: rmat has 2 to this power nodes.
        radius: The longest edge between points.
        metric: Between points. haversine, the default for lat and lon, is in kilometres.
        columns: The points' coordinates, such as x,y. By default, all numeric columns.
        mutual: Link two points only if each is among the other's nearest.
        side: The side to keep in a projection.
        weighting: Of a projection's edges.
        min_weight: Leave out a projection's weaker edges.
        option: Any other argument, as in Python: exact=false. It may be repeated.
    """
    import hopkit as hk
    from hopkit.generators.spatial import default_metric
    from hopkit.io.graph_writers import GRAPH_SUFFIXES
    from hopkit.io.points import read_points
    from hopkit.io.writers import TABLE_SUFFIXES

    check_output(output, GRAPH_SUFFIXES, file, reading.nodes)
    check_output(nodes_output, TABLE_SUFFIXES, file, reading.nodes)
    check_distinct(output, nodes_output)
    function = getattr(hk, _FUNCTIONS.get(kind, f"{kind.replace('-', '_')}_graph"))
    wanted, summary = inspect.signature(function).parameters, Summary()
    given = {"n": n, "m": m, "k": k, "p": p[0] if p and len(p) == 1 else p, "sizes": sizes}
    given |= {"degrees": degrees, "scale": scale, "radius": radius, "min_weight": min_weight}
    named = {"metric": metric, "mutual": mutual or None, "side": side, "weighting": weighting}
    arguments: dict[str, Any] = {name: x for name, x in (given | named).items() if x is not None}
    arguments |= named_options(option) | (
        {"directed": True} if reading.directed and "graph" not in wanted else {}
    )
    source = next((name for name in ("graph", "points") if name in wanted), None)
    if (source is None) != (file is None):
        raise HopkitError(f"{kind} {'needs a' if source else 'takes no'} file")
    for name in [*arguments, *["columns"] * bool(columns and source != "points")]:
        if name not in wanted:
            raise HopkitError(f"{kind} has no option --{name.replace('_', '-')}")
    for name, parameter in wanted.items():
        if parameter.default is parameter.empty and name not in (*arguments, source):
            raise HopkitError(f"{kind} needs --{name}")
    arguments |= {"random_state": running.random_state} if "random_state" in wanted else {}
    with running.applied():
        if file and source == "points":
            names = None if columns is None else [name.strip() for name in columns.split(",")]
            arguments["points"] = points = read_points(
                file, names, reading.header, reading.encoding
            )
            summary.add(
                f"Read {counted(len(points), 'point')} with the coordinates "
                f"{', '.join(points.columns[:8])}{'...' * (points.shape[1] > 8)}. Distances are "
                f"{(metric or default_metric(points)).replace('haversine', 'kilometres')}."
            )
        elif file:
            arguments["graph"] = (
                replace(reading, bipartite=True) if kind == "projection" else reading
            ).read(file)
        graph = function(**arguments)
        summary.add(
            f"Made {counted(graph.n_nodes, 'node')} and {counted(graph.n_edges, 'edge')} "
            f"({graph.kind}).",
            n_nodes=graph.n_nodes,
            n_edges=graph.n_edges,
            directed=graph.directed,
        )
        if kind in ("like", "rewired"):
            table = hk.compare_graphs(arguments["graph"], graph).set_axis(["given", "made"], axis=1)
            summary.add(
                table.to_string(float_format="{:,.6g}".format, index_names=False),
                comparison=table.to_dict(),
            )
        write_whole(graph, output, nodes_output, running, summary)
    summary.show(running.json)
