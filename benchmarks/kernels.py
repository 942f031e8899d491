"""Gram matrices, feature maps and isomorphism."""

from dataclasses import replace
from functools import partial

import numpy as np

import hopkit as hk
from benchmarks import datasets, peers
from benchmarks.harness import Row, threads

DECAY = 0.01


def ours(kernel, name):
    graphs = datasets.graph_set(name)[0]
    kernel.fit_transform(graphs[:50])  # load the compiled code
    return lambda: kernel.fit_transform(replace(graphs, whole=replace(graphs.whole)))


def grakel(kernel, options, name, form="edges"):
    import grakel

    graphs = []
    for g in datasets.graph_set(name)[0]:
        labels, matrix = dict(enumerate(g.nodes["label"].tolist())), g.to_scipy()
        rows = dict(enumerate(dict.fromkeys(row, 1.0) for row in matrix.tolil().rows))
        graphs.append([rows if form == "edges" else matrix.toarray(), labels])
    options = {key: threads() if key == "n_jobs" else value for key, value in options.items()}
    return lambda: getattr(grakel, kernel)(**options).fit_transform(graphs)


def checksum(matrix, _):
    weights = np.random.default_rng(0).integers(1, 10, len(matrix))
    return f"weighted sum {weights @ matrix @ weights:.12g}"


def gram_rows(title, kernel, theirs, options, names, form="edges"):
    peer = partial(grakel, theirs, form=form)
    contenders = {"hopkit": partial(ours, kernel), "GraKeL": partial(peer, options)}
    if theirs != "ShortestPath":  # which has no threads
        contenders["GraKeL, threads"] = partial(peer, options | {"n_jobs": True})
    return [Row(f"{title}: {name}", contenders, (name,), checksum) for name in names]


def million():
    """NCI1 over and over, with a tenth of the atoms changed so that new patterns keep coming."""
    molecules, rng = datasets.graph_set("NCI1")[0], np.random.default_rng(0)
    graphs = molecules[rng.integers(len(molecules), size=1_000_000)]
    labels = graphs.whole.nodes["label"].to_numpy()
    labels = np.where(rng.random(len(labels)) < 0.1, rng.permutation(labels), labels)
    graphs = replace(graphs, whole=graphs.whole.with_nodes(graphs.whole.nodes.assign(label=labels)))
    return lambda: hk.WeisfeilerLehmanKernel(5).fit(graphs).feature_map(graphs)


def n_patterns(matrix):
    return f"{matrix.shape[1]:,} patterns, {matrix.nnz:,} entries"


def isomorphism(tool, name):
    first = peers.prepared(name)
    order = np.random.default_rng(0).permutation(first.n_nodes)
    second = hk.from_scipy(first.to_scipy()[order][:, order])
    if tool == "hopkit":
        return lambda: hk.find_isomorphism(replace(first), replace(second)) is not None
    pair = [peers.as_igraph(g) for g in (first, second)]
    return lambda: pair[0].isomorphic_bliss(pair[1], return_mapping_12=True)[0]


def duplicates(tool, name):
    graphs = datasets.graph_set(name)[0]
    if tool == "hopkit":
        return lambda: len(graphs) - sum(len(x) - 1 for x in hk.find_duplicates(graphs))
    theirs = [(peers.as_igraph(g), g.nodes.get("label", np.zeros(g.n_nodes, int))) for g in graphs]
    theirs = [(g, labels.tolist()) for g, labels in theirs]

    def canonical(g, labels):
        g.vs["label"] = labels
        g = g.permute_vertices(g.canonical_permutation(color=labels))
        return frozenset(g.get_edgelist()), tuple(g.vs["label"])

    return lambda: len({canonical(*graph) for graph in theirs})


def shown(result, _):
    return str(result)


def both(job):
    return {tool: partial(job, tool) for tool in ("hopkit", "igraph")}


def rows():
    wl, rounds = partial(hk.WeisfeilerLehmanKernel, edge_labels=False), {"n_iter": 5}
    assignment = wl(kind="assignment"), "WeisfeilerLehmanOptimalAssignment"
    walks = hk.RandomWalkKernel(DECAY), "RandomWalk", {"lamda": DECAY}
    labelled = hk.RandomWalkKernel(DECAY, node_labels=True), "RandomWalkLabeled", {"lamda": DECAY}
    alone = ["Power grid", "Grid", "LastFM Asia", "Road part"]
    return [
        *gram_rows("WL", wl(), "WeisfeilerLehman", rounds, ["NCI1", "DD"]),
        *gram_rows("Shortest path", hk.ShortestPathKernel(), "ShortestPath", {}, ["NCI1", "DD"]),
        *gram_rows("WL-OA", *assignment, rounds, ["ENZYMES"]),
        *gram_rows("Random walk", *walks, ["MUTAG", "ENZYMES"], "matrix"),
        # GraKeL's sum is larger, as it counts walks of length 0 whatever their labels.
        *gram_rows("Labelled walk", *labelled, ["MUTAG"], "matrix"),
        Row("WL features of 1M molecules", {"hopkit": million}, (), n_patterns),
        *(Row(f"Isomorphism: {x}", both(isomorphism), (x,), shown) for x in alone),
        *(Row(f"Distinct: {x}", both(duplicates), (x,), shown) for x in ("NCI1", "IMDB-MULTI")),
    ]
