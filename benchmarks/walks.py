"""Exact walks of 80 nodes. Our time includes building our tables; the peers' graphs are ready."""

from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np

import hopkit as hk
from benchmarks import datasets
from benchmarks.harness import Row, threads

LENGTH = 80


def ours(name, n_walks, p, q):
    g = datasets.graph(name)
    hk.random_walks(g, 1, 3, p, q)
    return lambda: hk.random_walks(g, n_walks, LENGTH, p, q)


def fastnode2vec(name, n_walks, p, q):
    """Its compiled step, driven from compiled code on all threads: faster than its own API."""
    from fastnode2vec.graph import _random_walk

    matrix = datasets.graph(name).to_scipy()

    @numba.njit(nogil=True)
    def fill(indptr, indices, out, first):
        for at in range(len(out)):
            start = (first + at) % (len(indptr) - 1)
            out[at] = _random_walk(indptr, indices, LENGTH, float(p), float(q), start)

    def walk(total=n_walks * matrix.shape[0]):
        out, step = np.empty((total, LENGTH), np.int32), 2048

        def part(first):
            fill(matrix.indptr, matrix.indices, out[first : first + step], first)

        with ThreadPoolExecutor(threads()) as pool:
            list(pool.map(part, range(0, total, step)))
        return out

    walk(1)
    return walk


def ensmallen(name, n_walks, p, q):
    from ensmallen import Graph

    g = datasets.graph(name)
    theirs = Graph.from_pd(
        edges_df=g.edges.astype(str),
        edge_src_column="source",
        edge_dst_column="target",
        directed=False,
    )
    return lambda: theirs.complete_walks(
        walk_length=LENGTH,
        iterations=n_walks,
        return_weight=1 / p,
        explore_weight=1 / q,
        max_neighbours=g.n_nodes,  # its default of 100 is approximate
    )


def returns(walks, *_):
    return f"{(walks[:, 2:] == walks[:, :-2]).mean():.2%} of steps go back"


def rows():
    contenders = {"hopkit": ours, "fastnode2vec": fastnode2vec, "ensmallen": ensmallen}
    return [
        Row(f"{name}, p={p}, q={q}", contenders, (name, n_walks, p, q), returns)
        for name, n_walks in (("BlogCatalog", 10), ("Florida roads", 1))
        for p, q in ((1, 1), (0.25, 0.25), (1, 0.5), (4, 4))
    ]
