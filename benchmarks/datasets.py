"""The public graphs. HOPKIT_DATA names their folder; docs/benchmarks.md lists them."""

import os
from pathlib import Path

import numpy as np
import pandas as pd

import hopkit as hk

DATA = Path(os.environ.get("HOPKIT_DATA", Path(__file__).parents[2] / "shared" / "data"))
FILES = {
    "BlogCatalog": "node/blogcatalog/edges.csv.gz",
    "PPI": "node/ppi/edges.csv.gz",
    "Wikipedia": "node/wikipedia-pos/edges.csv.gz",
    "Cora": "node/cora/edges.csv",
    "LastFM Asia": "node/lastfm-asia/edges.csv",
    "DBLP": "node/dblp-prone/dblp.ungraph.gz",
    "Florida roads": "large/road-florida/FLA.gr.gz",
}


def graph(name):
    path = DATA / FILES[name]
    if path.name.endswith(".gr.gz"):
        return hk.from_pandas(pd.read_csv(path, sep=" ", skiprows=1, header=None))
    return hk.read_graph(path)


def labels(name):
    """A boolean matrix of nodes by classes."""
    g, folder = graph(name), (DATA / FILES[name]).parent
    if name == "DBLP":
        lines = (folder / "dblp.cmty").read_text().splitlines()
        rows = np.array([(int(x), label) for label, line in enumerate(lines) for x in line.split()])
    else:
        rows = pd.read_csv(folder / ("target.csv" if "LastFM" in name else "labels.csv")).to_numpy()
    matrix = np.zeros((g.n_nodes, rows[:, 1].max() + 1), bool)
    matrix[g.positions(rows[:, 0]), rows[:, 1]] = True
    return matrix
