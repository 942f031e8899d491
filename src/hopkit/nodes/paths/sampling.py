"""Estimates from a sample of sources, with their standard errors."""

from collections.abc import Callable

import numpy as np

from hopkit.arrays import Array
from hopkit.engine.runner import each
from hopkit.errors import check_count
from hopkit.primitives.access import CACHED_NODES
from hopkit.primitives.random import seed_from

FEWEST_GROUPS, MOST_GROUPS = 4, 16
SOURCES_TOGETHER = 16  # fewer take as long, which matters on a large graph


def shortfalls(sources: Array, n: int) -> Array:
    """For each node, how many times more other nodes there are than other sources."""
    factors = np.full(n, (n - 1) / max(len(sources), 1))
    factors[sources] = (n - 1) / max(len(sources) - 1, 1)
    return factors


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
    fewest = FEWEST_GROUPS if n > CACHED_NODES else MOST_GROUPS
    n_groups = min(k, max(fewest, min(MOST_GROUPS, -(-k // SOURCES_TOGETHER))))
    groups = np.array_split(np.argsort(order)[drawn], n_groups if k < n else 1)

    def estimate_from(sums: Array, sources: Array) -> Array:
        return estimate(sums, shortfalls(sources, n))

    parts = each(lambda group: add_up(np.sort(group)), groups, "Sampling paths", spreads=True)
    total, sources = sum(parts[1:], parts[0]), np.concatenate(groups)
    whole = estimate_from(total, sources)
    sums, squares = np.zeros((2, *whole.shape))
    for group in groups:  # the estimate without each
        gaps = (
            estimate_from(np.maximum(total - parts.pop(0), 0), np.setdiff1d(sources, group)) - whole
        )
        sums += gaps
        squares += gaps**2
    variance = np.maximum(squares / len(groups) - (sums / len(groups)) ** 2, 0)
    return whole, np.sqrt(variance * (len(groups) - 1) * (1 - k / max(n, 1)))
