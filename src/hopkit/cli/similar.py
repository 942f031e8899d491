"""The command that lists the nodes most like one."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from hopkit.cli.options import READING, RUNNING, Output, Reading, Running, check_output
from hopkit.cli.summary import Summary, counted, summarise_graph
from hopkit.errors import HopkitError


def similar(
    file: Annotated[Path, Parameter(name=["--file", "--edges"])],
    *,
    node: str | None = None,
    by: Literal["graphlets", "embedding"] | None = None,
    side: Literal["source", "target"] = "source",
    top: int = 10,
    size: int = 4,
    output: Output = None,
    reading: Reading = READING,
    running: Running = RUNNING,
) -> None:
    """List the nodes most like one: near it in an embedding, or with a like graphlet signature.

    Args:
        file: Vectors, as from `hopkit embed` or in word2vec text; or a graph.
        node: The id to compare with. With vectors, by default every node gets a list.
        by: For a graph. graphlets, the default, finds nodes in like roles. embedding trains
            DeepWalk, and finds nodes in the same part of the graph.
        side: On a bipartite graph, whether that id is a source or a target.
        top: How many to list.
        size: The most nodes in a graphlet: 3, 4 or 5.
        output: A .csv, .tsv, .parquet or .xlsx file. By default, CSV on stdout.
    """
    import hopkit as hk
    from hopkit.graph.ids import as_index, as_words
    from hopkit.io.vectors import holds_vectors
    from hopkit.io.writers import TABLE_SUFFIXES, write_rows, write_table

    check_output(output, TABLE_SUFFIXES, file, reading.nodes)
    with running.applied():
        if holds_vectors(file):
            vectors, summary = hk.read_embedding(file, encoding=reading.encoding), Summary()
            summary.add(f"Read {counted(len(vectors), 'vector')} of {vectors.shape[1]} numbers.")
        else:
            summary = summarise_graph(graph := reading.read(file))
            is_embedded, seed = by == "embedding", running.random_state
            vectors = hk.DeepWalk(random_state=seed).fit_transform(graph) if is_embedded else None
        ids = graph.ids if vectors is None else vectors.index
        wanted = (side, node) if node is not None and isinstance(ids[0], tuple) else node
        if vectors is not None:
            table = hk.nearest_nodes(vectors, wanted, top)
            table = table.assign(**{x: as_words(as_index(table[x])) for x in ("node", "neighbor")})
            if node is not None:
                table = table.set_index("neighbor")[["similarity"]].rename_axis("node")
        elif node is None:
            raise HopkitError("name a node with --node, or compare --by embedding")
        else:
            table = hk.similar_nodes(graph, wanted, top, size=size).to_frame()
        if running.wants_data(output):
            (write_rows if node is None else write_table)(table, output)
    if node is not None:
        summary.add(similar=list(table["similarity"].items()))
    summary.wrote(counted(len(table), "row"), output)
    summary.show(running.json)
