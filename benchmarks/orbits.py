"""Graphlet degree vectors."""

import os
from functools import partial
from pathlib import Path

import numpy as np

import hopkit as hk
from benchmarks.peers import compared


def orbit_count(g):
    from orbit_count import node_orbit_counts

    return node_orbit_counts(g, 5)


def pyfglt(matrix):
    from pyfglt._fglt_c import count  # past its checks of the input

    with Path(os.devnull).open("w") as nowhere:  # it prints its own timings
        os.dup2(nowhere.fileno(), 1)
    return count(matrix)[1].T[:, 1:]


def total(counts, _):
    return f"sum of all counts {int(np.asarray(counts).astype(np.int64).sum()):,}"


def rows():
    five = {"hopkit": partial(hk.graphlet_degree_vectors, size=5)}
    four = {"hopkit": hk.graphlet_degree_vectors, "pyfglt": pyfglt}
    with_peer = ["PPI", "ca-CondMat", "LastFM Asia", "Road part"]
    return [
        *compared("73 orbits", five | {"orbit-count": orbit_count}, with_peer, total),
        *compared("73 orbits", five, ["BlogCatalog"], total),
        *compared("15 orbits", four, ["Enron", "Slashdot", "BlogCatalog", "Florida roads"], total),
    ]
