"""Reading and writing graph files: Enron, with a weight on each edge and a number on each node."""

import tempfile
from pathlib import Path

import igraph as ig
import networkx as nx
import numpy as np

import hopkit as hk
from benchmarks import datasets
from benchmarks.harness import Row

FOLDER = tempfile.TemporaryDirectory()


def enron():
    g = datasets.graph("Enron").plain()
    g = g.with_weights(np.random.default_rng(0).uniform(1, 9, g.n_edges).round(2))
    return g.with_nodes(hk.degree(g).to_frame())


def written(suffix):
    path = str(Path(FOLDER.name, f"g.{suffix}"))
    if suffix == "net":
        enron().to_igraph().write_pajek(path)
    else:
        hk.write_graph(enron(), path)
    return path


def ours(suffix, writes):
    path, g = written(suffix), enron()
    hk.read_graph(path)
    return (lambda: hk.write_graph(g, path)) if writes else lambda: hk.read_graph(path)


def igraph(suffix, writes):
    path, g = written(suffix), enron().to_igraph()
    return (lambda: g.write(path)) if writes else lambda: ig.read(path)


def networkx(suffix, writes):
    path, g, name = written(suffix), enron().to_networkx(), suffix.replace("net", "pajek")
    if writes:
        return lambda: getattr(nx, f"write_{name}")(g, path)
    return lambda: getattr(nx, f"read_{name}")(path)


def rows():
    def row(suffix, writes):
        peers = (
            {"NetworkX": networkx} if suffix == "gexf" else {"igraph": igraph, "NetworkX": networkx}
        )
        return Row(
            f"{'Write' if writes else 'Read'} .{suffix}",
            {"hopkit": ours, **peers},
            (suffix, writes),
        )

    suffixes = "graphml", "gexf", "gml"
    return [*(row(x, False) for x in (*suffixes, "net")), *(row(x, True) for x in suffixes)]
