"""Vectors as points in a plane, with each near its nearest neighbours.

Neighbours attract and random pairs repel, under a Cauchy kernel (LargeVis, Tang et al., 2016). On a
few thousand points it takes a fraction of the time of scikit-learn's t-SNE.
"""

import numpy as np
import pandas as pd

from hopkit.arrays import Array, frozen
from hopkit.engine.compiler import inline, loop
from hopkit.engine.process import serial_blas
from hopkit.links.nearest import nearest_nodes
from hopkit.primitives.random import STEP, below, mix, seed_from

N_NEIGHBORS, N_EPOCHS, N_REPELLING = 10, 200, 5
GRAVITY = 0.03
ROOM = 0.25  # neighbours nearer than this are left alone, so that points stay apart


def map_of(vectors: Array, random_state: int | None = 0) -> Array:
    """Two coordinates for each row. Only the rows' directions count."""
    seed, n = seed_from(random_state, "map"), len(vectors)
    points = np.random.default_rng(seed).normal(0, 0.1, (n, 2))
    if n < 3:
        return points
    centred = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-30)
    centred = centred - centred.mean(axis=0)
    with serial_blas():
        start = centred @ np.linalg.eigh(centred.T @ centred)[1][:, :-3:-1]
    points[:, : start.shape[1]] += 5 * start / max(start.std(), 1e-30)
    near = nearest_nodes(pd.DataFrame(vectors), k=min(N_NEIGHBORS, max(2, n // 6)))
    sources, targets = (frozen(near[side].to_numpy(), np.int64) for side in ("node", "neighbor"))
    _settle(points, sources, targets, seed)
    return np.asarray(points - points.mean(axis=0))


@loop
def _settle(points: Array, sources: Array, targets: Array, state: int) -> None:
    for epoch in range(N_EPOCHS):
        rate = 1 - epoch / N_EPOCHS
        for node in range(len(points)):  # or unlinked clumps would drift ever further apart
            _move(points, node, points[node, 0], points[node, 1], -GRAVITY, rate)
        for edge, node in enumerate(sources):
            other = targets[edge]
            x, y, square = _gap(points, node, other)
            if square > ROOM * ROOM:
                _move(points, node, x, y, -2 / (1 + square), rate)
                _move(points, other, x, y, 2 / (1 + square), rate)
            for _ in range(N_REPELLING):
                state += STEP
                x, y, square = _gap(points, node, below(mix(state), len(points)))
                _move(points, node, x, y, 2 / ((0.01 + square) * (1 + square)), rate)


@inline
def _gap(points: Array, node: int, other: int) -> tuple[float, float, float]:
    x, y = points[node, 0] - points[other, 0], points[node, 1] - points[other, 1]
    return x, y, x * x + y * y


@inline
def _move(points: Array, node: int, x: float, y: float, force: float, rate: float) -> None:
    points[node, 0] += rate * min(max(force * x, -4.0), 4.0)
    points[node, 1] += rate * min(max(force * y, -4.0), 4.0)
