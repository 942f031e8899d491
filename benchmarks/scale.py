"""A power-law graph of 5M nodes and 100M edges, and one a tenth the size. It takes 20 minutes.

The files are kept in the folder hopkit-scale of the temporary folder; they take 4 GB.
"""

import hashlib
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

import hopkit as hk
from benchmarks import datasets
from benchmarks.harness import Row, threads

FOLDER = Path(tempfile.gettempdir(), "hopkit-scale")
SIZES = {"10M": (500_000, 10**7), "100M": (5_000_000, 10**8)}
EXPONENT, SOURCES = 2.5, 32


def edge_file(size):
    """Both ends follow a power law (Chung and Lu), and ids are in no order."""
    (n, m), path = SIZES[size], FOLDER / f"{size}.csv"
    if not path.exists():
        FOLDER.mkdir(exist_ok=True)
        rng, rise = np.random.default_rng(0), 1 - 1 / (EXPONENT - 1)
        ids, lowest, highest = rng.permutation(n), 10**rise, (n + 10) ** rise
        schema = pa.schema({"source": pa.int64(), "target": pa.int64()})
        with pyarrow.csv.CSVWriter(draft := path.with_suffix(".part"), schema) as writer:
            for _ in range(m // 10**6):
                ranks = rng.uniform(lowest, highest, (2, 10**6)) ** (1 / rise) - 10
                writer.write(pa.table(list(ids[ranks.astype(int)]), schema=schema))
        draft.rename(path)
    return path


def graph_file(size):
    if not (path := FOLDER / f"{size}.hopkit").exists():
        hk.convert(edge_file(size), path)
    return path


def converting(size, limit):
    source, output = edge_file(size), FOLDER / f"{size}.hopkit"
    return lambda: hk.convert(source, output, memory_limit=limit)


def bytes_per_edge(g, size, _):
    n_bytes = graph_file(size).stat().st_size - 16 * g.n_nodes
    return f"{g.n_edges:,} edges at {n_bytes / g.n_edges:.2f} bytes, and 16 for a node"


def opening(size):
    path = graph_file(size)
    hk.read_graph(path)
    return lambda: repr(hk.read_graph(path))


def first_use(size):
    path = graph_file(size)
    return lambda: hk.read_graph(path).csr


JOBS = {
    "PageRank": partial(hk.pagerank, tol=1e-6),
    "Clustering": hk.clustering,
    "Cores": hk.core_number,
    "Leiden": hk.leiden,
    "Sampled betweenness": lambda g: hk.estimate_betweenness(g, SOURCES).iloc[:, 0],
    "node2vec": lambda g: hk.Node2Vec(64, n_walks=2, length=40, q=0.5).fit(g).loss_,
}


def ours(job, size):
    """The time and memory include opening and checking the file."""
    JOBS[job](datasets.graph("Wikipedia"))
    path = graph_file(size)
    return lambda: JOBS[job](hk.read_graph(path))


def networkit(job, size):
    import networkit as nk

    nk.setNumberOfThreads(threads())
    if not (path := FOLDER / f"{size}.networkit").exists():
        g = hk.read_graph(graph_file(size))
        ends = tuple(end.astype(np.uint64) for end in g.plain().endpoints())
        nk.writeGraph(nk.GraphFromCoo(ends, n=g.n_nodes), str(path), nk.Format.NetworkitBinary)
    g, scores = nk.readGraph(str(path), nk.Format.NetworkitBinary), nk.centrality
    if job == "Leiden":
        return lambda: nk.community.PLM(g).run().getPartition().getVector()

    def pagerank():
        solver = scores.PageRank(g, tol=1e-6 * 0.15 / 0.85)  # which bounds the error as ours does
        solver.norm = scores.Norm.L1_NORM
        return solver

    make = {
        "PageRank": pagerank,
        "Clustering": lambda: scores.LocalClusteringCoefficient(g, turbo=True),
        "Cores": lambda: scores.CoreDecomposition(g),
        "Sampled betweenness": lambda: scores.EstimateBetweenness(g, SOURCES, True, True),
    }[job]
    return lambda: make().run().scores()


def checked(result, job, size):
    if job == "Leiden":
        g = hk.read_graph(graph_file(size))
        return f"modularity {hk.modularity(g, pd.Series(np.asarray(result), g.ids)):.4f}"
    return f"largest {np.max(result):.4g}, mean {np.mean(result):.4g}"


def on_threads():
    g = datasets.graph("Slashdot, directed")
    hk.betweenness_centrality(datasets.graph("Cora"))
    return lambda: hk.betweenness_centrality(g)


def on_workers():
    from distributed import Client

    g = datasets.graph("Slashdot, directed")
    client = Client(n_workers=threads(), threads_per_worker=1, dashboard_address=None)

    def job(g=g):
        with hk.config_context(executor=client):
            return hk.betweenness_centrality(g)

    job(datasets.graph("Cora"))
    return job


def digest(result):
    return hashlib.sha256(result.to_numpy().tobytes()).hexdigest()[:8]


def rows():
    both = {"hopkit": ours, "NetworKit": networkit}
    return [
        *(
            Row(f"Convert {size} in {limit}", {"hopkit": converting}, (size, limit), bytes_per_edge)
            for size, limit in (("10M", "400MB"), ("100M", "4GB"), ("100M", "1GB"))
        ),
        Row("Open 100M", {"hopkit": opening}, ("100M",)),
        Row("Check 100M", {"hopkit": first_use}, ("100M",)),
        *(
            Row(
                f"{job}: {size}",
                {"hopkit": ours} if job == "node2vec" else both,
                (job, size),
                checked,
            )
            for job in JOBS
            for size in SIZES
        ),
        Row("Betweenness on Dask", {"hopkit": on_threads, "two workers": on_workers}, (), digest),
    ]
