"""A naive twin of each registered measure, on the dense matrix of a graph with nodes 0..n-1."""

from itertools import product

import numpy as np


def degree(matrix, directed):
    edges = matrix > 0
    return edges.sum(axis=1) + (edges.sum(axis=0) if directed else edges.diagonal())


def pagerank(matrix, directed):
    n, sums = len(matrix), matrix.sum(axis=1, keepdims=True)
    steps = np.where(sums > 0, matrix / np.where(sums > 0, sums, 1), 1 / n)
    return np.linalg.solve(np.eye(n) - 0.85 * steps.T, np.full(n, 0.15 / n))


def clustering(matrix, directed):
    edges = (matrix > 0) & ~np.eye(len(matrix), dtype=bool)
    shares = []
    for node in range(len(matrix)):
        ends = [*np.flatnonzero(edges[node]), *np.flatnonzero(edges[:, node])]
        closed = [edges[a, b] for a, b in product(ends, ends) if a != b]
        shares.append(np.mean(closed) if closed else 0)
    return np.array(shares)
