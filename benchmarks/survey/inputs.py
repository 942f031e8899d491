"""Generated graphs, and what functions need beside them, under the names of their parameters."""

import tempfile
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

import hopkit as hk


def _points(n):
    return np.random.default_rng(1).random((n, 2))


def _social(n):
    pulls = np.minimum(np.random.default_rng(1).pareto(1.7, n) + 1, n**0.5)
    n_blocks = max(2, int(n**0.5 / 4))
    sizes = np.diff(np.linspace(0, n, n_blocks + 1).astype(int))
    chances = [min(0.5, 7 * n_blocks / n), 3 / n]
    return hk.stochastic_block_model(sizes, chances, pulls=pulls, random_state=1)


def _pieces(n):
    rng = np.random.default_rng(1)
    firsts = rng.integers(n, size=2 * n)
    ends = {"source": firsts, "target": firsts // 8 * 8 + rng.integers(8, size=2 * n)}
    return hk.from_pandas(pd.DataFrame(ends))


def _named(g):
    names = [f"user-{number * 2654435761 % 2**32:08x}" for number in range(g.n_nodes)]
    return hk.from_pandas(pd.DataFrame(np.array(names, object)[np.transpose(g.endpoints())]))


KINDS = {
    "hubs": lambda n: hk.barabasi_albert_graph(n, 5, random_state=1),
    "roads": lambda n: hk.knn_graph(_points(n), 3),
    "dense": lambda n: hk.erdos_renyi_graph(int(7 * n**0.5), 0.2, random_state=1),
    "directed": lambda n: hk.rmat_graph(n.bit_length(), 5 * n, directed=True, random_state=1),
    "weighted": lambda n: (g := _social(n).plain()).with_weights(1 + 9 * _points(g.n_edges)[:, 0]),
    "pieces": _pieces,
    "text ids": lambda n: _named(_social(n)),
}


class Inputs:
    """`size` is roughly the nodes, and a fifth of the edges."""

    def __init__(self, kind, size):
        self.kind, self.size, self.rng = kind, size, np.random.default_rng(2)
        self.folder = tempfile.TemporaryDirectory()

    @cached_property
    def graph(self):
        g = KINDS[self.kind](self.size)
        g = hk.Graph(g.ids, g.csr.without_loops(), g.directed)
        types = pd.DataFrame({"type": self.rng.choice(["a", "b"], g.n_edges)})
        nodes = pd.DataFrame(
            {"type": self.rng.choice(["a", "b"], g.n_nodes), "age": self.rng.random(g.n_nodes)}
        )
        return hk.Graph(g.ids, g.csr, g.directed, 0, nodes, types)

    @cached_property
    def communities(self):
        return hk.leiden(self.graph)

    @cached_property
    def y(self):
        return (self.communities % 3)[::3].rename("label")

    @cached_property
    def pairs(self):
        n = self.graph.n_nodes
        firsts = self.rng.integers(n, size=2 * self.size)
        return self.graph.pair_table(firsts, (firsts + self.rng.integers(1, n, len(firsts))) % n)

    @cached_property
    def vectors(self):
        return hk.FastRP(32).fit_transform(self.graph)

    @property
    def timed(self):
        events = self.graph.edges.assign(time=self.rng.random(self.graph.n_edges))
        return hk.from_pandas(events, directed=self.graph.directed, nodes=self.graph.ids)

    @cached_property
    def two_sided(self):
        return hk.from_pandas(self.graph.edges.iloc[:, :2], bipartite=True)

    @cached_property
    def groups(self):
        """Some nodes and up to 19 of their neighbours."""
        csr, ids = self.graph.plain().csr, self.graph.ids
        centres = self.rng.choice(np.flatnonzero(csr.degrees()), max(24, self.size // 20))
        return [ids[[at, *csr.indices[csr.indptr[at] : csr.indptr[at + 1]][:19]]] for at in centres]

    @cached_property
    def graphs(self):
        return hk.subgraphs(self.graph, self.groups, boundary=False)

    def path(self, name):
        return Path(self.folder.name, name)

    def file(self, name):
        if not (path := self.path(name)).exists():
            {
                "edges.csv": lambda: hk.write_graph(self.graph, path),
                "likes.csv": lambda: hk.write_graph(self.two_sided, path),
                "labels.csv": lambda: self.y.to_csv(path),
                "nodes.csv": lambda: self.graph.nodes.to_csv(path),
                "pairs.csv": lambda: self.pairs.assign(label=self.pairs.index % 2).to_csv(
                    path, index=False
                ),
                "vectors.emb": lambda: hk.write_embedding(self.vectors, path),
                "model.hopkit": lambda: hk.FastRP(32).fit(self.graph).save(path),
                "set.csv": lambda: self._set_table().to_csv(path, index=False),
            }[name]()
        return path

    def _set_table(self):
        sources, targets = self.graphs.whole.endpoints()
        owners = self.graphs.owners()[sources]
        return pd.DataFrame(
            {"graph": owners, "source": sources, "target": targets, "label": owners % 2}
        )

    def argument(self, name):
        g, n = self.graph, self.size
        return {
            "graph": lambda: hk.Graph(
                g.ids, g.csr, g.directed, 0, g._node_table, g._edge_table
            ),  # nothing kept
            "other": lambda: g,
            "first": lambda: g,
            "second": lambda: g,
            "signatures": lambda: self.argument("graph"),
            "node": lambda: self.groups[0][0],
            "seeds": lambda: self.groups[0][:1],
            "labels": lambda: self.y,
            "chances": lambda: self.vectors.iloc[:, :3].abs().set_axis(range(3), axis=1),
            "positives": lambda: self.rng.random(10 * n),
            "negatives": lambda: self.rng.random(10 * n),
            "points": lambda: _points(n),
            "radius": lambda: (3 / n) ** 0.5,
            "degrees": lambda: hk.degree(g.plain()).to_numpy(),
            "matrix": g.to_scipy,
            "edges": lambda: g.edges,
            "motif": lambda: "030T" if g.directed else "triangle",
            "n": lambda: n,
            "m": lambda: 5,
            "k": lambda: 4,
            "p": lambda: min(0.5, 10 / n),
        }.get(name, lambda: getattr(self, name))()
