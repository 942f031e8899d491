"""The triangles, 4-cliques and 4-cycles on each edge, in O(m^1.5) time for all but the cliques.

Nodes must be numbered by rising degree for that bound, and there must be no self-loop. A subgraph
is found once, from its lowest or highest node, and credited to one slot of each of its edges.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from hopkit.arrays import Array, frozen, offsets
from hopkit.engine.compiler import inline, loop
from hopkit.engine.runner import run
from hopkit.engine.sums import run_tally
from hopkit.graph.csr import CSR
from hopkit.primitives.access import row, row_from, span
from hopkit.primitives.bits import popcount


class EdgeCounts:
    """Counts by slot, each computed on first use. An edge's two slots have the same."""

    def __init__(self, csr: CSR, with_cliques: bool = True) -> None:
        self.csr, self.degrees, self._with_cliques = csr, frozen(csr.degrees()), with_cliques
        # `mirrors` is the other slot of each edge; `middles`, where a row's higher nodes start.
        mirrors, middles = np.empty(len(csr.indices), np.int64), csr.indptr[:-1].copy()
        lower_degrees = np.empty(csr.n_nodes, np.int64)
        _find_mirrors(csr, middles, mirrors, lower_degrees)
        self.mirrors, self.middles = frozen(mirrors), frozen(middles)
        self.costs = offsets(3 * lower_degrees + 10)  # of the search for 4-cycles
        n_higher = csr.indptr[1:] - middles
        self._most_higher = int(n_higher.max(initial=0))
        self.triangle_costs = offsets(n_higher * (n_higher * (8 + n_higher // 64) + 4) + 10)

    @property
    def triangles(self) -> Array:
        return self._cliques[0]

    @property
    def four_cliques(self) -> Array:
        """Twice the number of 4-cliques."""
        return self._cliques[1]

    @property
    def apex_degrees(self) -> Array:
        """The total degree of the third nodes of an edge's triangles."""
        return self._around[0]

    @property
    def side_triangles(self) -> Array:
        """Over an edge's triangles, the total of the triangles on their other two edges."""
        return self._around[1]

    @cached_property
    def four_cycles(self) -> Array:
        n = self.csr.n_nodes
        tally = run_tally(
            _count_cycles,
            n,
            self.csr,
            self.middles,
            shape=(len(self.mirrors), 1),
            cost=self.costs,
            scratch=lambda: (np.zeros(n, np.uint32), np.empty(n + 1, np.uint32)),
            label="Counting 4-cycles",
            spreads=True,
        )
        return self._both_slots(tally)[0]

    @cached_property
    def _cliques(self) -> list[Array]:
        return self._over_triangles(_count_cliques, self._with_cliques)

    @cached_property
    def _around(self) -> list[Array]:
        return self._over_triangles(_sum_around, self.triangles)

    def _over_triangles(self, task: Callable[..., None], given: object) -> list[Array]:
        n, most = self.csr.n_nodes, self._most_higher

        def scratch() -> tuple[Array, ...]:
            found = np.empty(min(most * most // 2, len(self.mirrors)) + 1, np.uint64)
            bits = np.zeros(most * (most // 64 + 1), np.int64)
            return np.zeros(n, np.uint32), found, np.zeros(most + 1, np.int64), bits

        tally = run_tally(
            task,
            n,
            self.csr,
            self.middles,
            given,
            shape=(len(self.mirrors), 2),
            cost=self.triangle_costs,
            scratch=scratch,
            label="Counting triangles",
            spreads=True,
        )
        return self._both_slots(tally)

    def _both_slots(self, tally: Array) -> list[Array]:
        both = np.empty(tally.shape[::-1], np.int64)
        run(_add_mirrors, len(tally), self.mirrors, tally, both, cost=3)
        return list(map(frozen, both))


@loop
def _find_mirrors(csr: CSR, cursors: Array, mirrors: Array, lower_degrees: Array) -> None:
    """The cursors are left at each row's first higher node."""
    for node in range(len(cursors)):
        total = 0
        for other in span(csr.indices, csr.indptr[node], cursors[node] - csr.indptr[node]):
            total += len(row(csr.indptr, csr.indices, other))
        lower_degrees[node] = total
        for slot in range(max(cursors[node], 0), csr.indptr[node + 1]):
            other = csr.indices[slot]
            mirrors[slot], mirrors[np.uint64(cursors[other])] = cursors[other], slot
            cursors[other] += 1


@loop
def _add_mirrors(start: int, stop: int, mirrors: Array, tally: Array, both: Array) -> None:
    for column in range(len(both)):
        for slot in range(max(start, 0), stop):
            both[column, slot] = tally[slot, column] + tally[np.uint64(mirrors[slot]), column]


@inline
def _list_triangles(
    csr: CSR, middles: Array, node: int, marks: Array, found: Array, ends: Array
) -> None:
    """List the slots among a node's higher neighbours, a run for each. Marks are places + 1."""
    own = row_from(csr.indptr, csr.indices, middles, node)
    for place, other in enumerate(own):
        marks[other] = place + 1
    count = 0
    for place, other in enumerate(own):
        for at, third in enumerate(row_from(csr.indptr, csr.indices, middles, other)):
            found[np.uint64(count)] = middles[other] + at
            count += marks[third] != 0
        ends[place + 1] = count


@loop
def _count_cliques(
    start: int,
    stop: int,
    csr: CSR,
    middles: Array,
    with_cliques: bool,
    tally: Array,
    marks: Array,
    found: Array,
    ends: Array,
    bits: Array,
) -> None:
    """The edges among a node's higher neighbours go in a bit matrix, where AND finds a fourth."""
    for node in range(start, stop):
        own, first = row_from(csr.indptr, csr.indices, middles, node), middles[node]
        if len(own) < 2:
            continue
        _list_triangles(csr, middles, node, marks, found, ends)
        words = (len(own) + 63) >> 6
        for i in range(len(own)):
            tally[first + i, 0] += ends[i + 1] - ends[i]
            for slot in row(ends, found, i):
                j = marks[csr.indices[slot]] - 1
                tally[slot, 0] += 1
                tally[np.uint64(first + j), 0] += 1
                bits[np.uint64(i * words + (j >> 6))] |= 1 << (j & 63)
                bits[np.uint64(j * words + (i >> 6))] |= 1 << (i & 63)
        for i in range(len(own) * with_cliques):
            mine = span(bits, i * words, words)
            for slot in row(ends, found, i):
                j, fourths = marks[csr.indices[slot]] - 1, 0
                for word, theirs in enumerate(span(bits, j * words, words)):
                    fourths += popcount(mine[word] & theirs)
                # An edge at this node meets each clique twice, so all are counted double.
                tally[slot, 1] += 2 * fourths
                tally[first + i, 1] += fourths
                tally[np.uint64(first + j), 1] += fourths
        for at in range(len(own) * words):
            bits[at] = 0
        for other in own:
            marks[other] = 0


@loop
def _sum_around(
    start: int,
    stop: int,
    csr: CSR,
    middles: Array,
    triangles: Array,
    tally: Array,
    marks: Array,
    found: Array,
    ends: Array,
    _: Array,
) -> None:
    for node in range(start, stop):
        own, first = row_from(csr.indptr, csr.indices, middles, node), middles[node]
        if len(own) < 2:
            continue
        _list_triangles(csr, middles, node, marks, found, ends)
        for i, second in enumerate(own):
            for far in row(ends, found, i):
                third = csr.indices[far]
                left, right = np.uint64(first + i), np.uint64(first + marks[third] - 1)
                around = triangles[left] + triangles[right] + triangles[far]
                tally[left, 0] += len(row(csr.indptr, csr.indices, third))
                tally[right, 0] += len(row(csr.indptr, csr.indices, second))
                tally[far, 0] += len(row(csr.indptr, csr.indices, node))
                tally[left, 1] += around - triangles[left]
                tally[right, 1] += around - triangles[right]
                tally[far, 1] += around - triangles[far]
        for other in own:
            marks[other] = 0


@loop
def _count_cycles(
    start: int, stop: int, csr: CSR, middles: Array, tally: Array, arrivals: Array, touched: Array
) -> None:
    """Two paths top-side-far through nodes below the top close a cycle (Chiba and Nishizeki)."""
    for top in range(start, stop):
        sides = span(csr.indices, csr.indptr[top], middles[top] - csr.indptr[top])
        if len(sides) < 2:
            continue
        n_touched = n_paths = 0
        for side in sides:
            for far in row(csr.indptr, csr.indices, side):
                if far >= top:
                    break
                touched[np.uint64(n_touched)] = far
                n_touched += arrivals[far] == 0
                arrivals[far] += 1
                n_paths += 1
        for place, side in enumerate(sides if n_paths > n_touched else span(sides, 0, 0)):
            total, first = 0, csr.indptr[side]
            for at, far in enumerate(row(csr.indptr, csr.indices, side)):
                if far >= top:
                    break
                tally[np.uint64(first + at), 0] += arrivals[far] - 1
                total += arrivals[far] - 1
            tally[csr.indptr[top] + place, 0] += total
        for far in span(touched, 0, n_touched):
            arrivals[far] = 0
