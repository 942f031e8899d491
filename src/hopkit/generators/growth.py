"""Barabasi-Albert, Watts-Strogatz and R-MAT graphs."""

from collections.abc import Sequence

import numpy as np

from hopkit.arrays import Array, is_in_sorted
from hopkit.engine.compiler import loop
from hopkit.engine.runner import run
from hopkit.errors import HopkitError, check_count
from hopkit.generators.assembly import check_chance, from_ends, from_sorted, numbered, require_size
from hopkit.graph.graph import Graph
from hopkit.primitives.access import prefetch, span
from hopkit.primitives.alias import alias_tables, resolve
from hopkit.primitives.random import STEP, below, mix, seed_from, stream, unit

MOST_ROUNDS = 200  # of drawing again the edges that repeated another
_AHEAD = 16  # edges
_LEVELS_AT_ONCE = 5


def barabasi_albert_graph(n: int, m: int, *, random_state: int | None = 0) -> Graph:
    """From a star on m + 1 nodes, each new node links to m others, drawn by their degrees."""
    if check_count("m", m) >= check_count("n", n):
        raise HopkitError(f"m must be below n, and they are {m:,} and {n:,}")
    require_size(n, m * (n - m))
    sources = np.repeat(np.arange(m, n, dtype=np.uint32), m)
    targets = np.empty(m * (n - m), np.uint32)
    sources[:m], targets[:m] = np.arange(1, m + 1), 0
    _attach(m, seed_from(random_state, "edges"), sources, targets, np.zeros(n, np.uint32))
    return from_ends(numbered(n), sources, targets)


@loop
def _attach(m: int, seed: int, sources: Array, targets: Array, last_chooser: Array) -> None:
    """A random end of an earlier edge is a node in proportion to its degree."""
    for first in range(m, len(sources), m):
        node = sources[first]
        for edge in range(first, first + m):
            prefetch(targets, int(unit(stream(seed, edge + _AHEAD)) * ((edge + _AHEAD) // m * m)))
            bits = stream(seed, edge)
            while True:
                earlier = int(unit(bits) * first)
                other = (earlier // m + m) if earlier >= m else earlier + 1  # its source
                other = targets[earlier] if bits & 1 else other
                if last_chooser[other] != node:
                    break
                bits = mix(bits + STEP)
            targets[edge], last_chooser[other] = other, node


def watts_strogatz_graph(n: int, k: int, p: float, *, random_state: int | None = 0) -> Graph:
    """A ring with each node linked to the k // 2 next. An edge's far end moves with chance p.

    It moves to a random node that makes neither a self-loop nor a repeat, if one can be found.
    """
    if check_count("k", k, least=2) >= check_count("n", n):
        raise HopkitError(f"k must be below n, and they are {k:,} and {n:,}")
    require_size(n, n * (reach := k // 2))
    seed, targets = seed_from(random_state, "edges"), np.empty(n * reach, np.uint32)
    keys = np.empty(len(targets), np.int64)
    _rewire_ring(n, reach, check_chance("p", p), seed, targets, keys)
    keys.sort()
    return from_sorted(numbered(n), keys)


@loop
def _rewire_ring(n: int, reach: int, p: float, seed: int, targets: Array, keys: Array) -> None:
    """A node owns `reach` edges, so a repeat is found among those of its two ends."""
    for node in range(n):
        for step in range(1, reach + 1):
            targets[node * reach + step - 1] = node + step - n * (node + step >= n)
    n_moving = 0
    for edge in range(len(keys)):
        keys[np.uint64(n_moving)] = edge
        n_moving += unit(stream(seed, edge)) < p
    for at in range(n_moving):
        soon = keys[min(at + _AHEAD, n_moving - 1)]
        prefetch(targets, below(mix(stream(seed, soon) + STEP), n) * reach)
        node, bits = keys[at] // reach, stream(seed, keys[at])
        own = span(targets, node * reach, reach)
        for _ in range(MOST_ROUNDS):
            bits = mix(bits + STEP)
            other = below(bits, n)
            is_taken = other == node
            for place, theirs in enumerate(span(targets, other * reach, reach)):
                is_taken |= (theirs == node) | (own[place] == other)
            if not is_taken:
                targets[keys[at]] = other
                break
    for node in range(n):
        for at, far in enumerate(span(targets, node * reach, reach)):
            keys[np.uint64(node * reach + at)] = min(node, far) << 32 | max(node, far)


def _merged(known: Array, new: Array) -> Array:
    """Two sorted lists of different keys as one."""
    return np.insert(known, known.searchsorted(new), new) if len(known) else new


def rmat_graph(
    scale: int,
    m: int,
    shares: Sequence[float] = (0.57, 0.19, 0.19, 0.05),
    *,
    directed: bool = False,
    random_state: int | None = 0,
) -> Graph:
    """m distinct edges on 2 ** scale nodes, with skewed degrees (Chakrabarti et al., 2004).

    An edge falls in a quarter of the adjacency matrix, then in a quarter of that, and so on. A
    repeat or a self-loop is drawn again. Low numbers get the most edges.

    Args:
        shares: Of the upper left, upper right, lower left and lower right quarters.
    """
    require_size(n := 2 ** min(check_count("scale", scale), 40), check_count("m", m, least=0))
    weights = np.array([check_chance("a share", share) for share in shares])
    if len(weights) != 4 or abs(weights.sum() - 1) > 1e-6:
        raise HopkitError(f"shares must be four chances that add up to 1, not {shares!r}")
    cells = np.ones((1, 1))
    for _ in range(_LEVELS_AT_ONCE):
        cells = np.kron(cells, weights.reshape(2, 2))
    table = alias_tables(np.array([0, cells.size]), np.arange(cells.size), cells.ravel())
    seed, n_drawn, share_new = seed_from(random_state, "edges"), 0, 1.0
    keys, later = np.zeros((2, 0), np.int64)
    while missing := m - len(keys) - len(later):
        if n_drawn > 30 * m + 10**6 or m > n * (n - 1) / (2 - directed):
            raise HopkitError(
                f"{m:,} distinct edges are too many for these shares; raise the scale"
            )
        drawn = np.empty(int(missing / share_new), np.int64)
        run(_drop_edges, len(drawn), scale, table, bool(directed), seed + n_drawn, drawn, cost=15)
        drawn.sort()
        new = drawn[np.diff(drawn, prepend=-1) > 0]
        for known in (keys, later):
            new = new[~is_in_sorted(new, known)] if len(known) else new
        n_drawn, share_new = n_drawn + len(drawn), max(len(new) / len(drawn), 0.001)
        if len(new) > missing:
            new = np.delete(
                new, np.random.default_rng(seed).choice(len(new), len(new) - missing, replace=False)
            )
        keys, later = (keys, _merged(later, new)) if len(keys) else (new, later)
    return from_sorted(numbered(n), _merged(keys, later), directed)


@loop
def _drop_edges(
    start: int, stop: int, scale: int, table: Array, directed: bool, seed: int, keys: Array
) -> None:
    """Several levels are drawn at once, from their joint table. A self-loop gives -1."""
    for edge in range(start, stop):
        state, source, target, n_levels = stream(mix(seed), edge), 0, 0, 0
        while n_levels < scale:
            state += STEP
            bits = mix(state)
            slot = below(bits, len(table))
            cell = resolve(table[np.uint64(slot)], slot, bits)
            source = source << _LEVELS_AT_ONCE | cell >> _LEVELS_AT_ONCE
            target = target << _LEVELS_AT_ONCE | cell & ((1 << _LEVELS_AT_ONCE) - 1)
            n_levels += _LEVELS_AT_ONCE
        source, target = source >> (n_levels - scale), target >> (n_levels - scale)
        forward, backward = source << 32 | target, target << 32 | source
        keys[edge] = -1 if source == target else forward if directed else min(forward, backward)
