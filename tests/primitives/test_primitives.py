import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

from hopkit.engine.compiler import loop
from hopkit.primitives.alias import alias_tables
from hopkit.primitives.logistic import sigmoid_and_softplus
from hopkit.primitives.random import STEP, below, mix, stream, unit
from hopkit.primitives.search import find
from hopkit.primitives.tiles import dot_tile
from hopkit.primitives.vectors import fma, load, store, total, zeros
from tests.support import python


@loop
def draws(seed, out, small, fractions):
    for item in range(len(out)):
        for at in range(out.shape[1]):
            out[item, at] = bits = mix(stream(seed, item) + at * STEP)
            small[item, at], fractions[item, at] = below(bits, 7), unit(bits)


def splitmix(state):
    state %= 2**64
    state = (state ^ state >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    state = (state ^ state >> 27) * 0x94D049BB133111EB % 2**64
    return state ^ state >> 31


def test_streams_are_splitmix_and_look_uniform_and_independent():
    out, small, fractions = np.empty((3000, 8), np.int64), *np.empty((2, 3000, 8))
    draws(5, out, small, fractions)
    assert int(out[9, 3]) % 2**64 == splitmix(splitmix(5 + 9 * STEP) + 3 * STEP)
    assert stats.chisquare(np.bincount(small.astype(int).ravel(), minlength=7)).pvalue > 1e-3
    assert stats.kstest(fractions.ravel(), "uniform").pvalue > 1e-3
    assert abs(np.corrcoef(fractions[:-1].ravel(), fractions[1:].ravel())[0, 1]) < 0.03


@given(st.lists(st.lists(st.floats(1e-9, 1e9), max_size=9), min_size=1, max_size=4))
def test_an_alias_table_holds_its_weights(rows):
    indptr = np.cumsum([0, *map(len, rows)])
    own = np.concatenate([np.arange(len(row)) for row in rows])
    table = alias_tables(indptr, own, np.concatenate(rows))
    for row, entries in zip(rows, np.split(table, indptr[1:-1]), strict=True):
        kept = (entries & 0xFFFFFFFF) / 2**32
        mass = kept + np.bincount(entries >> 32, 1 - kept, len(row))
        assert mass == pytest.approx(np.array(row) * len(row) / (sum(row) or 1), abs=1e-8)


@loop
def position(values, wanted):
    return find(values, wanted)


@given(st.sets(st.integers(0, 40)), st.integers(0, 41))
def test_find(values, wanted):
    values = sorted(values)
    expected = values.index(wanted) if wanted in values else -1
    assert position(np.array(values, np.uint32), wanted) == expected


@loop
def logistic(values, sigmoid, softplus):
    like = zeros(values, 16)
    for at in range(0, len(values), 16):
        first, second = sigmoid_and_softplus(load(values, at, like))
        store(sigmoid, at, first)
        store(softplus, at, second)


def test_the_logistic_functions_over_their_whole_range():
    values = np.concatenate([np.linspace(-30, 30, 1596), [0, -1e30, 1e30, 90]]).astype(np.float32)
    sigmoid, softplus = np.empty((2, len(values)), np.float32)
    logistic(values, sigmoid, softplus)
    assert sigmoid == pytest.approx(special.expit(values), rel=1e-5, abs=1e-11)
    assert softplus == pytest.approx(np.logaddexp(0, values), rel=1e-5, abs=1e-11)


@loop
def arithmetic(table, out):
    like = zeros(table, 16)
    left, right = load(table, 0, like), load(table, 48, like)
    store(out, 0, dot_tile(table, (0, 48, 96, 144), table, (144, 0, 0, 192), 48))
    store(out, 16, fma(left, 2, right) - left * right / 4 + 1)
    return total(left)


def test_vector_arithmetic_and_dot_tiles():
    table = np.random.default_rng(0).normal(size=(5, 48)).astype(np.float32)
    out = np.empty(32, np.float32)
    left, right = table[0, :16], table[1, :16]
    assert arithmetic(table.ravel(), out) == pytest.approx(left.sum(), rel=1e-5)
    assert out[:16] == pytest.approx((table[:4] @ table[[3, 0, 0, 4]].T).ravel(), rel=1e-4)
    assert out[16:] == pytest.approx(2 * left + right - left * right / 4 + 1, abs=1e-5)


def test_our_own_instructions_are_bounds_checked_too():
    code = """
import numba, numpy as np
from hopkit.primitives.access import row, span
from hopkit.primitives.vectors import load, total, zeros
for read in (lambda a: total(load(a, 1, zeros(a, 4))), lambda a: span(a, 2, 3)[0]):
    try:
        numba.njit(read)(np.zeros(4))
    except IndexError:
        print("caught")
"""
    assert python(code, NUMBA_BOUNDSCHECK="1").split() == ["caught", "caught"]
