"""Scores for predicted labels. Truth and predictions are boolean matrices of nodes by classes."""

import numpy as np

from hopkit.arrays import Array


def micro_f1(truth: Array, chosen: Array) -> float:
    """F1 over all (node, class) pairs. With one label to a node, this is the accuracy."""
    return float(2 * (truth & chosen).sum() / max(1, truth.sum() + chosen.sum()))


def macro_f1(truth: Array, chosen: Array) -> float:
    """The mean F1 of the classes that are true of, or chosen for, at least one node."""
    sizes = truth.sum(axis=0) + chosen.sum(axis=0)
    hits = (truth & chosen).sum(axis=0)
    return float(np.mean(2 * hits[sizes > 0] / sizes[sizes > 0])) if sizes.any() else 0.0


def top_labels(chances: Array, counts: Array) -> Array:
    """Each node's likeliest labels, given how many it has: the DeepWalk paper's protocol."""
    ranks = np.argsort(np.argsort(-chances, axis=1, kind="stable"), axis=1)
    return np.asarray(ranks < counts[:, None])
