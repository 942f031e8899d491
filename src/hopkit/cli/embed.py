"""Commands for walks and embeddings."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from cyclopts import Parameter

from hopkit.cli.options import (
    READING,
    RUNNING,
    WALKING,
    Options,
    Output,
    Reading,
    Running,
    Switch,
    Walking,
    changed,
    check_distinct,
    check_output,
    configure,
    named_options,
)
from hopkit.cli.summary import counted, describe_attributes, summarise_graph
from hopkit.errors import HopkitError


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


Method = Literal["node2vec", "prone", "netmf", "spectral", "fastrp", "sgc", "sign"]
Objective = Literal["negative-sampling", "hierarchical-softmax", "softmax"]
_ESTIMATORS = ["Node2Vec", "ProNE", "NetMF", "SpectralEmbedding", "FastRP", "SGC", "SIGN"]


@Parameter(name="*", group="Training node2vec")
@dataclass(frozen=True, kw_only=True)
class Training:
    window: int = 10
    "How many steps apart a pair of nodes may be. NetMF takes it too."
    objective: Objective = "negative-sampling"
    "The exact softmax is for up to 5,000 nodes."
    negatives: int | None = None
    "Negative samples for each pair: 5 by default, and 1 for NetMF."
    epochs: int = 1
    "Passes over the walks."
    learning_rate: float | None = None
    "The first step size: 0.06 by default, and 0.025 for hierarchical softmax."
    n_tables: int = 2
    "2 gives each node a vector as a centre and one as a context; 1 uses the same."
    vectors: Literal["mean", "centre", "context"] = "mean"
    "Which of those two to write."


TRAINING = Training()


def embed(
    edges: Path,
    *,
    output: Output = None,
    method: Method = "node2vec",
    n_components: Annotated[
        int | None, Parameter(name=["--n-components", "--dimensions", "-d"])
    ] = None,
    save: Path | None = None,
    init: Path | None = None,
    extend: Path | None = None,
    checkpoint: Path | None = None,
    checkpoint_every: float = 300,
    tune: Switch = False,
    labels: Path | None = None,
    attributes: Path | None = None,
    option: Options = None,
    training: Training = TRAINING,
    walking: Walking = WALKING,
    reading: Reading = READING,
    running: Running = RUNNING,
) -> None:
    """Compute a vector for every node. node2vec with p = q = 1 is DeepWalk.

    Args:
        edges: A table of edges, or a .hopkit file.
        output: A table, a .npz file, or .txt, .emb, .vec or .w2v for word2vec text.
            By default, CSV on stdout.
        method: prone is much the quickest that keeps communities. sgc and sign average attributes.
        n_components: Dimensions of a vector: 128 by default, and all attributes for sgc and sign.
        save: A .hopkit file for the model, which `hopkit apply` takes.
        init: Earlier vectors for node2vec to start from, as when the graph has grown.
        extend: Earlier vectors to keep. New nodes get vectors from their neighbours, untrained.
        checkpoint: Where node2vec saves its state, and resumes from if the file exists. By default
            the output's name and .checkpoint. It is removed once the result is written.
        checkpoint_every: Seconds between checkpoints.
        tune: Try 25 pairs of p and q on held-out edges, or on --labels. One that is given stays.
        labels: A table of nodes and their labels, for --tune.
        attributes: For sgc and sign, a table of node attributes or a Matrix Market file.
        option: Any other option of the method, as in Python: n_hops=3. It may be repeated.
    """
    import hopkit as hk
    from hopkit.graph.ids import some_of
    from hopkit.io.writers import EMBEDDING_SUFFIXES, check_names

    check_output(output, EMBEDDING_SUFFIXES, edges, reading.nodes, labels, attributes)
    check_output(save, [".hopkit"], edges)
    check_distinct(checkpoint, output)
    check_distinct(checkpoint, save)
    is_walked, is_encoder = method == "node2vec", method in ("sgc", "sign")
    given = {**changed(training), **changed(walking), **named_options(option)}
    trains = given or n_components or not is_walked
    for is_wrong, rule in [
        ((init or tune) and not is_walked, "--init and --tune are for node2vec"),
        (
            checkpoint and (tune or extend or not is_walked),
            "--checkpoint is for one training of node2vec",
        ),
        (labels and not tune, "--labels is for --tune"),
        (attributes and not is_encoder, "--attributes is for --method sgc or sign"),
        (init and tune, "--init and --tune do not go together"),
        (extend and (init or tune or save or trains), "--extend trains and saves no model"),
    ]:
        if is_wrong:
            raise HopkitError(rule)
    if "objective" in given:
        given["objective"] = given["objective"].replace("-", "_")
    model = getattr(hk, _ESTIMATORS[get_args(Method).index(method)])(
        random_state=running.random_state
    )
    resumes = False
    with running.applied():
        graph, encoding = reading.read(edges), reading.encoding
        check_names(graph.ids, output)
        earlier: Any = (path := init or extend) and hk.read_embedding(path, encoding=encoding)
        if init and n_components is None:
            n_components = earlier.shape[1]
        configure(model, method, {**given, "n_components": n_components})
        if extend:
            vectors = hk.extend_embedding(earlier, graph)
        elif tune:
            y = labels and hk.read_labels(labels, graph, encoding=encoding)
            fixed = {name: [given[name]] for name in "pq" if name in given}
            vectors = (model := hk.tune_node2vec(graph, y, model=model, **fixed)).embedding_
        elif is_encoder:
            table = attributes and hk.read_attributes(attributes, graph, encoding=encoding)
            vectors = model.fit_transform(graph, attributes=table)
        elif is_walked:
            if (
                checkpoint is None
                and (result := output or save)
                and (result.is_file() or not result.exists())
            ):
                checkpoint = result.with_name(f"{result.name}.checkpoint")
            resumes = checkpoint is not None and checkpoint.exists()
            vectors = model.fit_transform(
                graph, init=earlier, checkpoint=checkpoint, checkpoint_every=checkpoint_every
            )
        else:
            vectors = model.fit_transform(graph)
        if save:
            model.save(save)
        if running.wants_data(output):
            hk.write_embedding(vectors, output)
        if checkpoint:
            checkpoint.unlink(missing_ok=True)
    summary, untrained = summarise_graph(graph), graph.ids[~vectors.to_numpy().any(axis=1)]
    summary.add(method=method, n_components=vectors.shape[1], n_untrained=len(untrained))
    summary.add(f"Resumed from {checkpoint}." if resumes else None, resumed=resumes)
    if is_encoder:
        describe_attributes(summary, graph, table)
    if tune:
        summary.add(
            f"Chose p = {model.p:g} and q = {model.q:g}.",
            p=model.p,
            q=model.q,
            search=model.search_.to_dict("records"),
        )
    if hasattr(model, "loss_"):
        summary.add(
            f"Loss by epoch: {', '.join(f'{x:.4f}' for x in model.loss_)}.", loss=model.loss_
        )
    if len(untrained):
        summary.add(f"Untrained, and so all zeros: {some_of(untrained)}.")
    summary.wrote(f"{counted(graph.n_nodes, 'vector')} of {vectors.shape[1]} numbers", output)
    summary.saved(save)
    summary.show(running.json)
