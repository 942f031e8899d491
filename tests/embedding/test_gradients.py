"""The trainer's tiles against the loss as the textbook writes it, pair by pair."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hopkit.embedding.gradients import PREPARE, Desk, Tables, plan_walk, walk_gradients
from hopkit.embedding.hierarchical import prepare_tree
from hopkit.embedding.negative_sampling import GROUP, SHARERS
from hopkit.embedding.plan import OBJECTIVES, SAMPLING, SOFTMAX, TREE, Objective
from hopkit.embedding.updates import LONGEST_GRADIENT, apply_rows, empty_sorting, group_rows
from hopkit.engine.compiler import loop

N_NODES = 7
VISITS = np.array([1.0, 50, 2, 0, 9, 4, 20])


@loop
def one_walk(objective, tables, aid, state, walk, keys, gradients, desk):
    plan_walk(objective, aid, state, walk, keys, desk)
    return walk_gradients(objective, tables, keys, gradients, desk)


def turns(tree, node):
    """The forks above a node, each with 1 or -1 for its side."""
    n = (len(tree) + 1) // 2
    return (
        []
        if tree[node] < 0
        else [(tree[node] // 2, tree[node] % 2 * 2 - 1), *turns(tree, n + tree[node] // 2)]
    )


def naive_loss(kind, tables, walk, window, aid):
    """Averaged over the windows that word2vec would draw, and over each centre's negatives."""
    loss = 0.0
    for at, node in enumerate(walk):
        scores = tables[-1] @ tables[0][node]
        if kind == SAMPLING:
            surprises = (
                np.logaddexp(0, -scores)
                + 3 * np.logaddexp(0, scores[aid[at // 4 % len(aid)]]).mean()
            )
        elif kind == SOFTMAX:
            surprises = np.logaddexp.reduce(scores) - scores
        else:
            paths = (turns(aid, other) for other in range(N_NODES))
            surprises = np.array(
                [sum(np.logaddexp(0, -side * scores[x]) for x, side in path) for path in paths]
            )
            assert np.exp(-surprises).sum() == pytest.approx(1)
        for reach in range(1, window + 1):
            near = [*walk[max(0, at - reach) : at], *walk[at + 1 : at + 1 + reach]]
            loss += surprises[near].sum() / window
    return loss


@pytest.mark.parametrize("kind", range(3), ids=OBJECTIVES)
@given(
    st.lists(st.integers(0, N_NODES - 1), min_size=2, max_size=45),
    st.integers(0, 5),
    st.integers(1, 13),
    st.sampled_from([1, 2]),
    st.sampled_from([16, 64, 80]),
)
def test_loss_and_gradients_agree_with_finite_differences(
    kind, walk, padding, window, n_tables, width
):
    rng, n_tables = np.random.default_rng(len(walk)), 2 if kind == TREE else n_tables
    tables = rng.normal(0, 0.4, (n_tables, N_NODES, width)).astype(np.float32)
    objective = Objective(kind, window, 3, n_tables)
    padded = np.array(walk + [-1] * padding, np.int32)
    aid, n_blocks, n_tiles = PREPARE[kind](objective, VISITS, len(padded))
    flat, desk = Tables(tables[0].ravel(), tables[-1].ravel(), width), Desk.empty(n_blocks, n_tiles)
    # The tree takes the odd contexts under one of these states, and the even ones under the other.
    states, loss, descent = (1, 2) if kind == TREE else (1,), 0, np.zeros(tables.shape)
    for state in states:
        keys, out = np.empty(4 * n_blocks, np.int64), np.empty((4 * n_blocks, width), np.float32)
        loss += one_walk(objective, flat, aid, state, padded, keys, out.ravel(), desk) / len(states)
        keys, out = keys[keys >= 0], out[keys >= 0]
        np.add.at(descent, (keys & 1, keys >> 1), out / len(states))
    if kind == SAMPLING:
        aid = (keys[2 * len(walk) :] >> 1).reshape(-1, 4 * GROUP)
        assert len(aid) == -(-len(walk) // (4 * SHARERS))

    def loss_at(shift):
        return naive_loss(kind, tables.astype(float) + shift, walk, window, aid)

    assert loss == pytest.approx(loss_at(0), rel=1e-4, abs=1e-4)
    for direction in rng.normal(size=(3, *tables.shape)):
        slope = (loss_at(1e-5 * direction) - loss_at(-1e-5 * direction)) / 2e-5
        assert -(descent * direction).sum() == pytest.approx(slope, abs=1e-4 * loss + 1e-3)


@given(st.lists(st.integers(0, 60), min_size=1, max_size=40))
def test_the_tree_is_as_short_as_huffmans(visits):
    tree, n_blocks, _ = prepare_tree(Objective(TREE, 1, 1, 2), np.array(visits, float), 2)
    depths, heap, total = [len(turns(tree, x)) for x in range(len(visits))], sorted(visits), 0
    while len(heap) > 1:
        total += heap[0] + heap[1]
        heap = sorted([heap[0] + heap[1], *heap[2:]])
    assert np.dot(depths, visits) == total
    assert max(depths) <= 4 * (n_blocks - 1)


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
