from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, roc_auc_score

import hopkit as hk
from tests.support import graph

SCORES = st.lists(st.integers(0, 2), min_size=1, max_size=3)


def every_order(positives, negatives):
    """Which ranks hold a positive, in each order that the scores allow."""
    items = [(score, True) for score in positives] + [(score, False) for score in negatives]
    return np.array(
        [[x[1] for x in sorted(order, key=lambda x: -x[0])] for order in permutations(items)]
    )


@given(SCORES, SCORES, st.integers(1, 7))
def test_metrics_are_means_over_the_orders_of_ties(positives, negatives, k):
    both, n = (positives, negatives), len(positives)
    truth, orders = [1] * n + [0] * len(negatives), every_order(*both)
    assert hk.roc_auc(*both) == pytest.approx(roc_auc_score(truth, positives + negatives))
    assert hk.average_precision(*both) == pytest.approx(
        average_precision_score(truth, positives + negatives)
    )
    assert hk.precision_at_k(*both, k) == pytest.approx(orders[:, :k].sum(axis=1).mean() / k)
    assert hk.recall_at_k(*both, k) == pytest.approx(orders[:, :k].sum(axis=1).mean() / n)
    assert hk.hits_in_top_n(*both) == pytest.approx(orders[:, :n].sum(axis=1).mean())
    gains = 1 / np.log2(np.arange(orders.shape[1]) + 2)[:k]
    assert hk.ndcg_at_k(*both, k) == pytest.approx((orders[:, :k] @ gains).mean() / gains[:n].sum())
    ranks = [every_order([score], negatives).argmax(axis=1) + 1 for score in positives]
    for others in (negatives, [negatives] * n):
        assert hk.hits_at_k(positives, others, k) == pytest.approx(np.mean(np.array(ranks) <= k))
        assert hk.mean_reciprocal_rank(positives, others) == pytest.approx(
            np.mean(1 / np.mean(ranks, axis=1))
        )


def test_ties_earn_nothing():
    tied = [0], [0] * 9
    assert (hk.roc_auc(*tied), hk.average_precision(*tied), hk.hits_at_k(*tied, 1)) == (
        0.5,
        0.1,
        0.1,
    )
    assert hk.mean_reciprocal_rank(*tied) == pytest.approx(0.181818, abs=1e-6)
    assert hk.roc_auc([1, 2, 1], [0, 1, 0, 1]) == pytest.approx(0.833333, abs=1e-6)
    assert hk.average_precision([1, 2, 1], [0, 1, 0, 1]) == pytest.approx(0.733333, abs=1e-6)


def test_pairs_with_no_score_still_count():
    g = graph("0 1 / 1 2 / 2 3 / 3 4 / 4 5")
    scores = hk.link_features(g, hk.non_edges(g), "common_neighbors")["common_neighbors"]
    future = [("0", "2"), ("0", "5")]
    both = scores[future], scores.drop(future)
    assert (len(scores), hk.roc_auc(*both), hk.average_precision(*both)) == (10, 0.5625, 0.225)


@pytest.mark.parametrize("scores", [([], [1]), ([1], []), ([np.nan], [1])])
def test_refusals(scores):
    with pytest.raises(hk.HopkitError):
        hk.roc_auc(*scores)
