"""Graphs whose edges are independent: Erdos-Renyi, bipartite and block models.

The pair u, v is an edge with a chance of 1 - exp(-rate * pull[u] * pull[v]), where the rate is that
of their two blocks. Laid end to end, a node's pairs form a line on which edges fall as a Poisson
process, so each is found by one exponential jump and the time is linear in the output.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hopkit.arrays import Array, frozen, offsets
from hopkit.engine.compiler import inline, loop
from hopkit.engine.runner import run
from hopkit.errors import HopkitError, check_count
from hopkit.generators.assembly import check_chance, from_sorted, numbered, require_size
from hopkit.graph.csr import NO_VALUES
from hopkit.graph.graph import Graph
from hopkit.primitives.random import STEP, mix, seed_from, stream, unit

CERTAIN = 40.0  # a rate that no jump, made from 53 random bits, can pass


def erdos_renyi_graph(
    n: int, p: float, *, directed: bool = False, random_state: int | None = 0
) -> Graph:
    """Each pair of the nodes 0 to n - 1 is an edge with chance p.

    >>> erdos_renyi_graph(4, 1.0)
    <Graph: 4 nodes, 6 edges, undirected>
    """
    require_size(check_count("n", n, least=0), 0)
    keys = draw_edges(
        Rates.planted([n], check_chance("p", p), 0), directed, seed_from(random_state, "edges")
    )
    return from_sorted(numbered(n), keys, directed)


def gnm_random_graph(
    n: int, m: int, *, directed: bool = False, random_state: int | None = 0
) -> Graph:
    """A graph drawn evenly from all those with n nodes and m edges."""
    n_pairs = check_count("n", n, least=0) * (n - 1) // (1 if directed else 2)
    if check_count("m", m, least=0) > n_pairs:
        raise HopkitError(f"{n:,} nodes can have {n_pairs:,} edges, not {m:,}")
    require_size(n, m)
    rates = Rates.planted([n], min(1, (m + 4 * m**0.5 + 4) / max(n_pairs, 1)), 0)
    seed = seed_from(random_state, "edges")
    while len(keys := draw_edges(rates, directed, seed)) < m:
        seed += 1
    surplus = np.random.default_rng(seed).choice(len(keys), len(keys) - m, replace=False)
    return from_sorted(numbered(n), np.delete(keys, surplus), directed)


def random_bipartite_graph(n: int, m: int, p: float, *, random_state: int | None = 0) -> Graph:
    """Each of n sources is linked to each of m targets with chance p."""
    require_size(check_count("n", n) + check_count("m", m), 0)
    keys = draw_edges(
        Rates.planted([n, m], 0, check_chance("p", p)), False, seed_from(random_state, "edges")
    )
    return from_sorted(numbered(n, m), keys)


def stochastic_block_model(
    sizes: Sequence[int],
    p: Any,
    *,
    pulls: Any = None,
    directed: bool = False,
    random_state: int | None = 0,
) -> Graph:
    """Blocks of consecutive nodes, with a chance of an edge for each two blocks.

    The nodes have the attribute block.

    Args:
        p: A square matrix of chances, or the two for a pair inside a block and between blocks.
        pulls: A number for each node, to which its degree is about proportional within its block
            (Karrer and Newman, 2011). Scaled to a mean of 1 in each block, they make the chance
            of a pair 1 - (1 - p) ** (pull[u] * pull[v]).
    """
    sizes = [check_count("a block's size", size) for size in np.ravel(sizes).tolist()]
    require_size(n := sum(sizes), 0)
    blocks = np.repeat(np.arange(len(sizes)), sizes)
    try:
        chances = np.asarray(p, np.float64)
        pulls = None if pulls is None else np.asarray(pulls, np.float64)
    except (TypeError, ValueError) as error:
        raise HopkitError(f"p and pulls must hold numbers: {error}") from error
    if (
        chances.shape not in ((2,), (len(sizes),) * 2)
        or not ((chances >= 0) & (chances <= 1)).all()
    ):
        raise HopkitError(
            f"p must be two chances, or {len(sizes)} rows of {len(sizes)}, each from 0 to 1"
        )
    if not directed and not np.allclose(chances, chances.T, atol=0):
        raise HopkitError("p must be symmetric, unless the graph is directed")
    if pulls is not None:
        if pulls.shape != (n,) or not ((pulls >= 0) & (pulls < np.inf)).all():
            raise HopkitError(f"pulls must be {n:,} finite numbers that are not negative")
        pulls = pulls / np.maximum(np.bincount(blocks, pulls) / sizes, 1e-300)[blocks]
    rates = (
        Rates.planted(sizes, *chances)
        if chances.ndim == 1
        else Rates.between(sizes, _rate(chances))
    )
    keys = draw_edges(rates, directed, seed_from(random_state, "edges"), pulls, pulls)
    return replace(
        from_sorted(numbered(n), keys, directed), _node_table=pd.DataFrame({"block": blocks})
    )


def _rate(chances: Any) -> Array:
    with np.errstate(divide="ignore"):
        return np.asarray(np.minimum(-np.log1p(-np.asarray(chances, np.float64)), CERTAIN))


class Rates(NamedTuple):
    """For each block, some rising stretches of nodes, each with the rate toward it."""

    bounds: Array  # of the blocks' nodes
    indptr: Array  # of the blocks' stretches
    firsts: Array
    ends: Array
    rates: Array

    @classmethod
    def between(cls, sizes: Any, rates: Any) -> "Rates":
        from scipy import sparse

        bounds, matrix = offsets(np.asarray(sizes)), sparse.csr_array(rates)
        stretches = bounds[matrix.indices], bounds[matrix.indices + 1], matrix.data
        return cls(*map(frozen, (bounds, matrix.indptr.astype(np.int64), *stretches)))

    @classmethod
    def planted(cls, sizes: Any, inside: float, between: float) -> "Rates":
        bounds, k = offsets(np.asarray(sizes, np.int64)), len(sizes)
        marks = np.column_stack(
            [np.zeros(k, np.int64), bounds[:-1], bounds[1:], np.full(k, bounds[-1])]
        )
        rates = np.tile(_rate([between, inside, between]), k)
        arrays = bounds, 3 * np.arange(k + 1), marks[:, :3].ravel(), marks[:, 1:].ravel(), rates
        return cls(*map(frozen, arrays))


def draw_edges(
    rates: Rates,
    directed: bool,
    seed: int,
    out_pulls: Array | None = None,
    in_pulls: Array | None = None,
) -> Array:
    """Sorted edge keys."""
    n, sizes = int(rates.bounds[-1]), np.diff(rates.bounds)
    before = NO_VALUES if in_pulls is None else frozen(np.append(0, in_pulls.cumsum()))
    lengths = (
        before[rates.ends] - before[rates.firsts] if len(before) else rates.ends - rates.firsts
    )
    line = frozen(np.append(0, (lengths * rates.rates).cumsum()))  # where each stretch begins
    likely = np.diff(np.append(0, (lengths * -np.expm1(-rates.rates)).cumsum())[rates.indptr])
    expected = np.repeat(likely, sizes) * (1 if out_pulls is None else out_pulls)
    expected = np.append(0, np.minimum(expected, n).cumsum())
    require_size(n, expected[-1] / (1 if directed else 2))
    pulls = NO_VALUES if out_pulls is None else frozen(out_pulls, np.float64)

    # Where evenly spaced marks fall among the targets, which leaves little to search.
    guide = before.searchsorted(np.linspace(0, before[-1:].sum(), len(before)), "right").astype(
        np.int32
    )

    def draw(start: int, stop: int) -> Array:
        room, count = int(1.1 * (expected[stop] - expected[start])) + 200, -1
        while count < 0:
            keys, room = np.empty(room, np.int64), 4 * room
            count = _jump(
                start, stop, rates, line, pulls, before, guide, bool(directed), seed, keys
            )
        return keys[:count]

    return np.concatenate(run(draw, n, cost=20 * (expected + np.arange(n + 1))))


@inline
def _last_at_most(values: Array, low: int, high: int, wanted: float) -> int:
    """Among the places from `low` up to before `high`."""
    size = high - low
    while size > 1:
        half = size >> 1
        low += half * (values[np.uint64(low + half)] <= wanted)
        size -= half
    return low


@loop
def _jump(
    start: int,
    stop: int,
    rates: Rates,
    line: Array,
    pulls: Array,
    before: Array,
    guide: Array,
    directed: bool,
    seed: int,
    keys: Array,
) -> int:
    """`before` is the running total of the targets' pulls. Returns -1 if `keys` is too short."""
    count = 0
    for node in range(start, stop):
        block = _last_at_most(rates.bounds, 0, len(rates.bounds) - 1, node)
        at, end = rates.indptr[block], rates.indptr[block + 1]
        state, pull, other = stream(seed, node), pulls[node] if len(pulls) else 1.0, 0
        if not directed and at < end:
            other, at = node + 1, _last_at_most(rates.firsts, at, end, node + 1)
        while at < end and pull > 0:
            first, last, rate = rates.firsts[at], rates.ends[at], rates.rates[at]
            other, state = min(max(other, first), last), state + STEP
            jump = -math.log(1 - unit(mix(state))) / pull
            place = before[other] if len(before) else other
            beyond = jump - rate * ((before[last] if len(before) else last) - place)
            if beyond >= 0:  # it lands in a later stretch, if any
                mark = line[at + 1] + beyond
                at = _last_at_most(line, at + 1, end + 1, mark)
                if at == end:
                    break
                other = rates.firsts[at]
                last = rates.ends[at]
                rate = rates.rates[at]
                jump = mark - line[at]
                place = before[other] if len(before) else other
            if len(before):
                mark = place + jump / rate
                near = min(int(mark / before[-1] * (len(guide) - 1)), len(guide) - 2)
                other = min(max(other, guide[near] - 1), last - 1)
                other = _last_at_most(before, other, min(last, guide[near + 1]), mark)
            else:
                other = min(other + int(jump / rate), last - 1)
            if count == len(keys):
                return -1
            keys[count] = node << 32 | other
            count += other != node
            other += 1
    return count
