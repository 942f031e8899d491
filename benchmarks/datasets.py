"""The public graphs. HOPKIT_DATA names their folder; docs/benchmarks.md lists them."""

import os
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
from scipy.sparse.csgraph import breadth_first_order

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
    "New York roads": "large/road-ny/NY.gr.gz",
    "Slashdot": "large/slashdot/soc-Slashdot0902.txt.gz",
    "Facebook": "link/ego-facebook/facebook_combined.txt.gz",
    "Enron": "link/email-enron/email-Enron.txt.gz",
    "ca-CondMat": "link/ca-condmat/ca-CondMat.txt.gz",
    "Power grid": "link/power/edges.csv",
}


def graph(name):
    if name == "Road part":  # the 15,000 junctions nearest to one in New York
        whole = graph("New York roads")
        nearest = breadth_first_order(whole.to_scipy(), 100_000, return_predecessors=False)
        return whole.subgraph(whole.ids[nearest[:15_000]])
    if name == "Grid":
        return hk.from_networkx(nx.grid_2d_graph(100, 100))
    if name.endswith(", directed"):
        return hk.read_graph(DATA / FILES[name.removesuffix(", directed")], directed=True)
    return hk.read_graph(DATA / FILES[name])


def graph_set(name):
    return hk.read_graphs(DATA / "graphs" / name)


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
