"""Estimates from a sample of sources, with their standard errors."""

from collections.abc import Callable

import numpy as np

from hopkit.arrays import Array
from hopkit.engine.progress import progress_bar
from hopkit.errors import check_count
from hopkit.primitives.random import seed_from

GROUPS = 16


def shortfalls(sources: Array, n: int) -> Array:
    """For each node, how many times more other nodes there are than other sources."""
    return np.asarray((n - 1) / np.maximum(len(sources) - np.bincount(sources, minlength=n), 1))


def from_sample(
    order: Array,
    k: int,
    random_state: int | None,
    add_up: Callable[[Array], Array],
    estimate: Callable[[Array, Array], Array],
) -> tuple[Array, Array]:
    """An estimate from k sources drawn without replacement, and its jackknife standard error.

    Args:
        order: The node at each position of the network.
        add_up: Sums over some rising sources, by position.
        estimate: Makes the estimate from such sums, and from the factor by which each node's
            sample of other nodes falls short of them all.
    """
    n = len(order)
    k = min(check_count("k", k, least=2), n)
    drawn = np.random.default_rng(seed_from(random_state, "sources")).permutation(n)[:k]
    groups = np.array_split(np.argsort(order)[drawn], min(GROUPS, k) if k < n else 1)

    def estimate_from(sums: Array, sources: Array) -> Array:
        return estimate(sums, shortfalls(sources, n))

    parts = []
    with progress_bar("Sampling paths") as report:
        for group in groups:
            parts.append(add_up(np.sort(group)))
            report(len(parts) / len(groups))
    total, sources = np.sum(parts, axis=0), np.concatenate(groups)
    without_each = [
        estimate_from(np.maximum(total - part, 0), np.setdiff1d(sources, group))
        for part, group in zip(parts, groups, strict=True)
    ]
    variance = np.var(without_each, axis=0) * (len(groups) - 1) * (1 - k / max(n, 1))
    return estimate_from(total, sources), np.sqrt(variance)
