"""The trainer's tiles against the loss as the textbook writes it, pair by pair."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hopkit.embedding.gradients import Tables, list_rows, walk_gradients
from hopkit.embedding.plan import GROUP, SHARERS, Objective, empty_plan, rows_per_walk
from hopkit.embedding.updates import LONGEST_GRADIENT, apply_rows, empty_sorting, group_rows
from hopkit.engine.compiler import loop
from hopkit.primitives.alias import alias_tables

N_NODES = 7


@loop
def one_walk(objective, tables, noise, walk, keys, gradients, plan, offsets, errors):
    length = list_rows(objective, noise, 1, walk, keys)
    return walk_gradients(objective, tables, length, keys, gradients, plan, offsets, errors)


def naive_loss(tables, walk, groups, window, negatives):
    """Averaged over the windows that word2vec would draw, and over each centre's negatives."""
    centres, contexts = tables[0], tables[-1]
    loss = 0.0
    for at, node in enumerate(walk):
        scores = contexts @ centres[node]
        repulsion = negatives * np.logaddexp(0, scores[groups[at // 4 % len(groups)]]).mean()
        for reach in range(1, window + 1):
            near = [*walk[max(0, at - reach) : at], *walk[at + 1 : at + 1 + reach]]
            loss += (np.logaddexp(0, -scores[near]) + repulsion).sum() / window
    return loss


@given(
    st.lists(st.integers(0, N_NODES - 1), min_size=2, max_size=45),
    st.integers(0, 5),
    st.integers(1, 13),
    st.sampled_from([1, 2]),
    st.sampled_from([16, 64, 80]),
)
def test_loss_and_gradients_agree_with_finite_differences(walk, padding, window, n_tables, width):
    rng = np.random.default_rng(len(walk))
    tables = rng.normal(0, 0.4, (n_tables, N_NODES, width)).astype(np.float32)
    objective, padded = Objective(window, 3, n_tables), np.array(walk + [-1] * padding, np.int32)
    n_rows, plan = rows_per_walk(objective, len(padded)), empty_plan(objective, len(padded))
    keys, offsets = np.empty((2, n_rows), np.int64)
    gradients = np.empty((n_rows, width), np.float32)
    noise = alias_tables(np.array([0, N_NODES]), np.arange(N_NODES), np.ones(N_NODES))
    flat = Tables(tables[0].ravel(), tables[-1].ravel(), width)
    loss = one_walk(
        objective, flat, noise, padded, keys, gradients.ravel(), plan, offsets, plan.weights.copy()
    )

    keys, gradients = keys[keys >= 0], gradients[keys >= 0]
    groups = (keys[2 * len(walk) :] >> 1).reshape(-1, 4 * GROUP)
    assert len(groups) == -(-len(walk) // (4 * SHARERS))
    descent = np.zeros(tables.shape)
    np.add.at(descent, (keys & 1, keys >> 1), gradients)

    def loss_at(shift):
        return naive_loss(tables.astype(float) + shift, walk, groups, window, 3)

    assert loss == pytest.approx(loss_at(0), rel=1e-4)
    for direction in rng.normal(size=(3, *tables.shape)):
        slope = (loss_at(1e-5 * direction) - loss_at(-1e-5 * direction)) / 2e-5
        assert -(descent * direction).sum() == pytest.approx(slope, abs=1e-4 * loss)


@loop
def update(tables, keys, gradients, cursors, space, n_parts):
    for part in range(n_parts):
        n_rows = group_rows(part, n_parts, keys, cursors, space)
        apply_rows(tables, 0.1, keys, gradients, n_rows, space)


@given(st.lists(st.integers(-1, 79), min_size=1, max_size=150), st.integers(1, 5))
def test_a_row_moves_by_its_summed_and_shrunk_gradient(keys, n_parts):
    keys = np.array(keys)
    gradients = np.random.default_rng(0).normal(size=(len(keys), 32)).astype(np.float32)
    tables, cursors = np.zeros((2, 40 * 32), np.float32), np.zeros(80, np.uint32)
    space = empty_sorting(len(keys), 32)
    update(Tables(*tables, 32), keys, gradients.ravel(), cursors, space, n_parts)
    for key in range(80):
        total = gradients[keys == key].sum(axis=0)
        expected = 0.1 * total / np.hypot(1, np.linalg.norm(total) / LONGEST_GRADIENT)
        assert tables[key % 2].reshape(40, 32)[key // 2] == pytest.approx(expected, abs=1e-5)
    assert not cursors.any()
