"""The link prediction data sets, under their published protocols."""

import gzip

import numpy as np
import pandas as pd

import hopkit as hk
from benchmarks.datasets import DATA

# AUC from table 1 of Zhang and Chen, NeurIPS 2018.
SEAL = {"usair": 96.62, "ns": 98.85, "pb": 94.72, "yeast": 97.91}
SEAL |= {"celegans": 90.30, "power": 87.61, "router": 96.38, "ecoli": 97.64}


def seal_graph(name):
    isolated = range(1589) if name == "ns" else None
    return hk.read_graph(DATA / "link" / name / "edges.csv", nodes=isolated)


def timed_rows(name):
    if name == "bitcoin-alpha":
        rows = pd.read_csv(DATA / "link/bitcoin-alpha/soc-sign-bitcoinalpha.csv.gz")
        return rows.set_axis(["source", "target", "rating", "time"], axis=1)
    rows = pd.read_csv(DATA / "link/collegemsg/CollegeMsg.txt.gz", sep=" ")
    return rows.set_axis(["source", "target", "time"], axis=1)


def timed_split(name, share):
    """Train up to a quantile of time, and test on the next fifth."""
    rows = timed_rows(name)
    cutoff, end = rows["time"].quantile([share, min(share + 0.2, 1)])
    return hk.split_edges(hk.from_pandas(rows[rows["time"] <= end]), cutoff=cutoff)


def gowalla(part):
    """LightGCN's files have a line for each user: its id, then its items."""
    with gzip.open(DATA / f"link/gowalla-lightgcn/{part}.txt.gz", "rt") as file:
        lines = [np.array(line.split(), np.int64) for line in file]
    users = np.concatenate([np.full(len(line) - 1, line[0]) for line in lines])
    return pd.DataFrame({"user": users, "item": np.concatenate([line[1:] for line in lines])})
