"""A file of 10 million edges to a graph. One end of each edge follows a power law."""

import tempfile

import numpy as np
import pyarrow as pa
import pyarrow.csv

import hopkit as hk
from benchmarks.harness import Row


def edge_file(weighted, n_nodes=10**6, n_edges=10**7):
    rng, file = np.random.default_rng(0), tempfile.NamedTemporaryFile()  # noqa: SIM115
    hubs = rng.permutation(n_nodes)[(n_nodes * rng.random(n_edges) ** 2).astype(int)]
    columns = {"source": hubs, "target": rng.integers(n_nodes, size=n_edges)}
    if weighted:
        columns["weight"] = rng.uniform(0.1, 9, n_edges).round(3)
    options = pyarrow.csv.WriteOptions(include_header=False, delimiter=" ")
    pyarrow.csv.write_csv(pa.table(columns), file.name, options)
    return file


def ours(weighted):
    weight, file = 2 if weighted else None, edge_file(weighted)
    with edge_file(weighted, 9, 99) as small:
        hk.read_graph(small.name, weight=weight)
    return lambda: hk.read_graph(file.name, weight=weight).n_edges


def networkit(weighted):
    from networkit.graphio import EdgeListReader

    file = edge_file(weighted)
    return lambda: EdgeListReader(" ", 0).read(file.name).numberOfEdges()


def counted(n_edges, _):
    return f"{n_edges:,} edges"


def rows():
    contenders = {"hopkit": ours, "NetworKit": networkit}
    return [
        Row("Integer ids", contenders, (False,), counted),
        Row("Integer ids and weights", contenders, (True,), counted),
    ]
