"""Scores for a ranking, from the scores of its positives and of its negatives.

Ties never favour either: a result is its mean over all orders of the tied items, but for average
precision, which takes tied items together, and reciprocal rank, which takes their middle rank.
"""

from typing import Any

import numpy as np

from hopkit.arrays import Array
from hopkit.errors import HopkitError, check_count


def roc_auc(positives: Any, negatives: Any) -> float:
    """The chance that a positive outscores a negative, with a tie as half.

    >>> roc_auc([2, 1], [1, 0])
    0.875
    """
    return float(shares_beaten(_ordered(positives, negatives), negatives).mean())


def shares_beaten(positives: Any, negatives: Any) -> Array:
    above, tied, n_negatives = _against_negatives(positives, negatives)
    if n_negatives == 0:
        raise HopkitError("AUC needs at least one negative")
    return 1 - (above + tied / 2) / n_negatives


def average_precision(positives: Any, negatives: Any) -> float:
    """The mean over positives of the share of positives among the items that score as high."""
    own = np.sort(_positives(positives))
    as_high = [len(x) - x.searchsorted(own) for x in (own, np.sort(_checked(negatives), axis=None))]
    return float(np.mean(as_high[0] / np.add(*as_high)))


def hits_at_k(positives: Any, negatives: Any, k: int = 10) -> float:
    """The share of positives that are in the top k when each alone is ranked among the negatives.

    `negatives` is one list for all, or a table with a row for each positive.
    """
    above, tied, _ = _against_negatives(_ordered(positives, negatives), negatives)
    return float(np.clip((check_count("k", k) - above) / (tied + 1), 0, 1).mean())


def mean_reciprocal_rank(positives: Any, negatives: Any) -> float:
    """The mean of 1 / rank, when each positive alone is ranked as in `hits_at_k`."""
    above, tied, _ = _against_negatives(_ordered(positives, negatives), negatives)
    return float(np.mean(1 / (1 + above + tied / 2)))


def precision_at_k(positives: Any, negatives: Any, k: int = 10) -> float:
    """The positives among the top k of one list of all candidates, over k."""
    return _gain(positives, negatives, k, discounted=False) / k


def recall_at_k(positives: Any, negatives: Any, k: int = 10) -> float:
    """The share of the positives that are among the top k of one list of all candidates."""
    return _gain(positives, negatives, k, discounted=False) / len(positives)


def ndcg_at_k(positives: Any, negatives: Any, k: int = 10) -> float:
    """The sum of 1 / log2(rank + 1) over positives in the top k, over the best possible."""
    gain = _gain(positives, negatives, k, discounted=True)
    return gain / float(discounts(min(k, len(positives))).sum())


def hits_in_top_n(positives: Any, negatives: Any) -> float:
    """How many of the top n are positives, for n positives (Liben-Nowell and Kleinberg, 2007)."""
    return _gain(positives, negatives, max(len(positives), 1), discounted=False)


def discounts(k: int) -> Array:
    return np.asarray(1 / np.log2(np.arange(k) + 2))


def _gain(positives: Any, negatives: Any, k: int, discounted: bool) -> float:
    above, tied = _counts(np.sort(_positives(positives)), np.append(positives, negatives))
    k = min(check_count("k", k), int((above + tied).max()))
    gains = np.append(0, np.cumsum(discounts(k) if discounted else np.ones(k)))
    return float(np.sum((gains[np.minimum(above + tied, k)] - gains[np.minimum(above, k)]) / tied))


def _ordered(positives: Any, negatives: Any) -> Any:
    """Searching for them is many times quicker in order, unless each has its own negatives."""
    return np.sort(_positives(positives)) if np.ndim(negatives) == 1 else positives


def _against_negatives(positives: Any, negatives: Any) -> tuple[Array, Array, int]:
    others = _checked(negatives)
    if others.ndim == 1:
        return *_counts(positives, others), len(others)
    own = _checked(positives).reshape(-1, 1)
    if len(own) != len(others):
        raise HopkitError("a table of negatives must have a row for each positive")
    return (others > own).sum(axis=1), (others == own).sum(axis=1), others.shape[1]


def _counts(positives: Any, others: Any) -> tuple[Array, Array]:
    """For each positive, how many of the others score higher, and how many the same."""
    own, ordered = _positives(positives), np.sort(_checked(others))
    at_most = ordered.searchsorted(own, "right")
    return len(ordered) - at_most, at_most - ordered.searchsorted(own, "left")


def _positives(scores: Any) -> Array:
    if (own := _checked(scores)).ndim != 1 or not len(own):
        raise HopkitError("expected the scores of at least one positive, as a list")
    return own


def _checked(scores: Any) -> Array:
    values: Array = np.asarray(scores, np.float64)
    if np.isnan(values).any():
        raise HopkitError("a score is NaN; give a pair without a score the lowest one, such as 0")
    return values
