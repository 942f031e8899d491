"""Graphs for tests to share."""

import os
import subprocess
import sys

import networkx as nx
import numpy as np
from hypothesis import strategies as st

import hopkit as hk


def graph(text, *, directed=False, isolated=()):
    """A graph from rows such as 'a b / b c', with a third field for the weight."""
    result = nx.DiGraph() if directed else nx.Graph()
    rows = [row.split() for row in text.split(" / ")]
    result.add_nodes_from(sorted({name for row in rows for name in row[:2]} | set(isolated)))
    for source, target, *weight in rows:
        result.add_edge(source, target, **({"weight": float(weight[0])} if weight else {}))
    return hk.from_networkx(result)


def pairs(g):
    return list(zip(g.edges["source"], g.edges["target"], strict=True))


@st.composite
def networks(draw, directed=None, weighted=None, most_nodes=12, fewest_nodes=1):
    """Small NetworkX graphs on 0..n-1, with self-loops, isolated nodes and tied weights."""
    n = draw(st.integers(fewest_nodes, most_nodes))
    directed = draw(st.booleans()) if directed is None else directed
    weighted = draw(st.booleans()) if weighted is None else weighted
    density = draw(st.sampled_from([0.08, 0.15, 0.3, 0.6, 0.9]))
    rng = np.random.default_rng(draw(st.integers(0, 2**16)))
    result = nx.empty_graph(n, nx.DiGraph if directed else nx.Graph)
    for source, target in np.argwhere(rng.random((n, n)) < density).tolist():
        if directed or source <= target:
            weight = {"weight": float(rng.choice([0.5, 1, 1.5, 2, 4]))} if weighted else {}
            result.add_edge(source, target, **weight)
    return result


def python(code, *, cwd=None, **environment):
    """Run code in a fresh interpreter and return what it printed."""
    done = subprocess.run(
        [sys.executable, "-c", code],
        capture_output=True,
        text=True,
        cwd=cwd,
        env=os.environ | environment,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()
