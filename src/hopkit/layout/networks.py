"""Places for the nodes of a small graph, and small stand-ins for a large one."""

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components, shortest_path
from scipy.spatial.distance import cdist

from hopkit.arrays import Array
from hopkit.engine.limits import require_memory
from hopkit.engine.process import serial_blas
from hopkit.graph.build import build_graph
from hopkit.graph.graph import Graph
from hopkit.primitives.random import seed_from

N_STEPS, GAP = 150, 0.9
LINKS_KEPT = 2  # for each community


def places(graph: Graph, random_state: int | None = 0) -> Array:
    """Distances in the plane follow hops (Gansner et al., 2004), and components stand in rows."""
    require_memory(50 * graph.n_nodes**2, "placing every node", "draw fewer")
    matrix, rng = graph.plain().to_scipy(), np.random.default_rng(seed_from(random_state, "places"))
    labels = connected_components(matrix)[1]
    groups = sorted(pd.Series(labels).groupby(labels).indices.values(), key=len, reverse=True)
    with serial_blas():
        parts = [
            _by_stress(shortest_path(matrix[own][:, own], unweighted=True), rng) for own in groups
        ]
    boxes = [np.ptp(part, axis=0) + GAP for part in parts]
    width = max([1.3 * sum(box.prod() for box in boxes) ** 0.5, *(box[0] for box in boxes)])
    points, left, top, height = np.zeros((graph.n_nodes, 2)), 0.0, 0.0, 0.0
    for own, part, box in zip(groups, parts, boxes, strict=True):
        if left + box[0] > width:
            left, top, height = 0.0, top - height, 0.0
        points[own] = part - (part[:, 0].min() - left, part[:, 1].max() - top)
        left, height = left + box[0], max(height, box[1])
    return points


def _by_stress(hops: Array, rng: np.random.Generator) -> Array:
    if (n := len(hops)) < 3:
        return np.column_stack([np.arange(n), np.zeros(n)])
    squares = hops**2 - (hops**2).mean(axis=0)
    values, axes = np.linalg.eigh(squares.mean(axis=1, keepdims=True) - squares)
    points = axes[:, -2:] * np.sqrt(np.abs(values[-2:]) / 2) + rng.normal(0, 0.05, (n, 2))
    weights = np.where(hops > 0, hops, np.inf) ** -2
    inverse = np.linalg.inv(np.diag(weights.sum(axis=1)) - weights + 1 / n)
    for _ in range(N_STEPS):
        pulls = weights * hops / np.maximum(cdist(points, points), 1e-9)
        points = inverse @ (pulls.sum(axis=1, keepdims=True) * points - pulls @ points)
    return np.asarray(points @ np.linalg.eigh(points.T @ points)[1][:, ::-1])  # the long way across


def community_graph(graph: Graph, labels: Array, most: int) -> Graph:
    """A node for each of the first communities, with its strongest links to the others."""
    n = min(most, int(labels.max()) + 1)
    sources, targets = (labels[end] for end in graph.endpoints())
    is_kept = (sources != targets) & (np.maximum(sources, targets) < n)
    counts = np.bincount(sources[is_kept] * n + targets[is_kept], minlength=n * n).reshape(n, n)
    counts, sizes = counts + counts.T, np.bincount(labels)[:n]
    is_strong = (
        np.argsort(np.argsort(-counts / np.sqrt(sizes), axis=1, kind="stable"), axis=1) < LINKS_KEPT
    )
    ends = np.nonzero(np.triu((is_strong | is_strong.T) & (counts > 0)))
    weights = counts[ends].astype(np.float64)
    return build_graph(
        pd.RangeIndex(n, name="node"), ends[0], ends[1], directed=False, weights=weights
    )
