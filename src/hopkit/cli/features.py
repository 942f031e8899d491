"""Commands for structural measures."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from hopkit.cli.options import (
    READING,
    RUNNING,
    Options,
    Output,
    Reading,
    Running,
    check_output,
    listed_names,
    named_options,
)
from hopkit.cli.summary import counted, summarise_graph


def features(
    edges: Path,
    *,
    output: Output = None,
    measures: Annotated[
        list[str] | None,
        Parameter(name=["--measures", "--features", "-m"], consume_multiple=True, negative=()),
    ] = None,
    pairs: Path | None = None,
    distance: str | None = None,
    size: int | None = None,
    node_type: str | None = None,
    edge_type: str | None = None,
    option: Options = None,
    reading: Reading = READING,
    running: Running = RUNNING,
) -> None:
    """Compute structural measures for every node, for every edge, or for given pairs.

    Args:
        edges: A table of edges, or a .hopkit file.
        output: A .csv, .tsv, .parquet or .xlsx file. By default, CSV on stdout.
        measures: Names from `hopkit measures`, such as degree,pagerank. By default, a useful set
            that is affordable at the graph's size.
        pairs: A table of pairs of ids to compute measures of pairs for, such as jaccard.
        distance: The column of edge lengths, for closeness and betweenness. By default, hops.
        size: The most nodes in a graphlet: 3, 4 (the default) or 5.
        node_type: The column of --nodes that holds their types.
        edge_type: The column that holds the edges' types.
        option: Any other option of the measures, as in Python: alpha=0.9, normalized=false,
            personalization='["a", "b"]'. It may be repeated.
    """
    from hopkit.io.pairs import pair_blocks
    from hopkit.io.writers import TABLE_SUFFIXES
    from hopkit.links.features import link_feature_parts
    from hopkit.nodes.features import edge_features, node_features
    from hopkit.registry import measure_named

    check_output(output, TABLE_SUFFIXES, edges, pairs, reading.nodes)
    names = listed_names(measures)
    levels = [measure_named(name).level for name in names or []]
    given = {"distance": distance, "size": size, "node_type": node_type, "edge_type": edge_type}
    options = {name: value for name, value in given.items() if value is not None}
    options |= named_options(option)
    with running.applied():
        graph = reading.read(edges)
        if pairs:
            parts = link_feature_parts(
                graph, pair_blocks(pairs, graph, reading.encoding), names, **options
            )
        elif names and levels[0] == "edge":
            parts = iter([edge_features(graph, names, **options)])
        else:
            parts = iter(
                [node_features(graph, names, random_state=running.random_state, **options)]
            )
        table, n_rows = running.write_parts(parts, output)
    summary, left_out = summarise_graph(graph, options.values()), table.attrs.get("left_out", [])
    summary.add(
        f"Computed {', '.join(table.attrs['measures'])}.",
        measures=table.attrs["measures"],
        columns=list(table.columns),
        left_out=left_out,
    )
    if left_out:
        summary.add(f"Left out as slow at this size, unless named: {', '.join(left_out)}.")
    summary.wrote(counted(n_rows, "row"), output)
    summary.show(running.json)


def measures() -> None:
    """List the measures that `features` can compute."""
    from hopkit.registry import all_measures

    for name, measure in all_measures().items():
        limit = "" if measure.graphs == "any" else f" For {measure.graphs} graphs."
        print(f"{name} (of each {measure.level})\n    {measure.summary}{limit}")
        if measure.options:
            print(f"    Options: {', '.join(measure.options)}")


def orbits(*, output: Output = None) -> None:
    """Tell what each of the 73 graphlet orbits is.

    Args:
        output: A .csv, .tsv, .parquet or .xlsx file. By default, CSV on stdout.
    """
    from hopkit.io.writers import write_table
    from hopkit.nodes.graphlets.catalogue import orbit_catalogue

    write_table(orbit_catalogue(), output)
