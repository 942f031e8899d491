"""Commands for walks and embeddings."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from hopkit.cli.options import (
    READING,
    RUNNING,
    WALKING,
    Output,
    Reading,
    Running,
    Walking,
    check_output,
)
from hopkit.cli.summary import counted, summarise_graph


def walks(
    edges: Path,
    *,
    output: Output = None,
    walking: Walking = WALKING,
    reading: Reading = READING,
    running: Running = RUNNING,
) -> None:
    """Write random walks from every node.

    Args:
        edges: A table of edges, or a .hopkit file.
        output: A .txt file with a line of ids for each walk, or a .csv, .tsv or .parquet table
            with a column for each step. By default, lines on stdout.
    """
    from hopkit.embedding.walks import Corpus
    from hopkit.io.writers import WALK_SUFFIXES, write_walks

    check_output(output, WALK_SUFFIXES, edges, reading.nodes)
    with running.applied():
        graph = reading.read(edges)
        corpus = Corpus(graph, **vars(walking), random_state=running.random_state)
        if running.wants_data(output):
            write_walks(corpus.batches(len(corpus), "Walking"), graph.ids, output)
    summary = summarise_graph(graph)
    summary.add(n_walks=len(corpus), length=corpus.length)
    summary.wrote(counted(len(corpus), "walk"), output)
    summary.show(running.json)


def embed(
    edges: Path,
    *,
    output: Output = None,
    n_components: Annotated[int, Parameter(name=["--n-components", "--dimensions", "-d"])] = 128,
    window: int = 10,
    negatives: int = 5,
    epochs: int = 1,
    learning_rate: float = 0.06,
    n_tables: int = 2,
    vectors: Literal["mean", "centre", "context"] = "mean",
    walking: Walking = WALKING,
    reading: Reading = READING,
    running: Running = RUNNING,
) -> None:
    """Learn a node2vec vector for every node. With p = q = 1 this is DeepWalk.

    Args:
        edges: A table of edges, or a .hopkit file.
        output: A .csv, .tsv, .parquet or .npz file, or .txt, .emb, .vec or .w2v for word2vec text.
            By default, CSV on stdout.
        n_components: Dimensions of a vector.
        window: How many steps apart a pair of nodes may be.
        negatives: Negative samples for each pair.
        epochs: Passes over the walks.
        learning_rate: The first step size.
        n_tables: 2 gives each node a vector as a centre and one as a context; 1 uses the same.
        vectors: Which of those two to write.
    """
    import pandas as pd

    from hopkit.embedding.skipgram import train
    from hopkit.embedding.walks import Corpus
    from hopkit.graph.ids import some_of
    from hopkit.io.writers import EMBEDDING_SUFFIXES, check_names, write_embedding

    check_output(output, EMBEDDING_SUFFIXES, edges, reading.nodes)
    with running.applied():
        graph = reading.read(edges)
        check_names(graph.ids, output)
        result = train(
            Corpus(graph, **vars(walking), random_state=running.random_state),
            n_components=n_components,
            window=window,
            negatives=negatives,
            epochs=epochs,
            learning_rate=learning_rate,
            n_tables=n_tables,
            vectors=vectors,
            random_state=running.random_state,
        )
        if running.wants_data(output):
            write_embedding(pd.DataFrame(result.vectors, graph.ids, copy=False), output)
    summary, untrained = summarise_graph(graph), graph.ids[~result.is_trained]
    summary.add(
        f"Loss by epoch: {', '.join(f'{loss:.4f}' for loss in result.losses)}.",
        n_components=n_components,
        loss=result.losses,
        n_untrained=len(untrained),
    )
    if len(untrained):
        summary.add(f"Untrained, since no walk left or reached them: {some_of(untrained)}.")
    summary.wrote(f"{counted(graph.n_nodes, 'vector')} of {n_components} numbers", output)
    summary.show(running.json)
