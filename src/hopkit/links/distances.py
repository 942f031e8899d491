"""The length of a shortest path between given pairs."""

from dataclasses import dataclass

import numpy as np

from hopkit.arrays import Array
from hopkit.engine.compiler import inline, loop
from hopkit.engine.limits import require_time
from hopkit.engine.runner import Output, run
from hopkit.graph.csr import CSR
from hopkit.graph.ordering import component_roots
from hopkit.graph.pairs import Pairs
from hopkit.nodes.paths.network import DIJKSTRA_COST
from hopkit.nodes.paths.search import Search, empty_search, forget, search_from
from hopkit.primitives.access import row, span

TRIED, PER_NODE_SEEN = 32, 12  # pairs; nanoseconds


@dataclass(frozen=True)
class Distance:
    """Infinite where there is no path."""

    outgoing: CSR  # values are lengths
    incoming: CSR

    def at(self, pairs: Pairs) -> Array:
        csr, out = self.outgoing, np.full(pairs.size, np.inf)
        if csr.weighted:
            indptr, numbers = pairs.by_source(csr.n_nodes)
            cost = np.cumsum(np.diff(indptr, prepend=0) > 0) * self.search_cost()
            require_time(cost[-1], "measuring distances", "take fewer sources, or count hops")
            arguments = csr, indptr, numbers, pairs.targets, out
            run(
                _by_lengths,
                csr.n_nodes,
                *arguments,
                cost=cost,
                scratch=lambda: (empty_search(csr),),
                outputs=[
                    Output(out, lambda start, stop: numbers[indptr[start] : indptr[stop]], np.inf)
                ],
            )
            return out
        graph = csr, self.incoming, component_roots(csr, symmetric=False)

        def space() -> tuple[Array, Array]:
            return np.zeros(csr.n_nodes, np.uint8), np.empty((2, csr.n_nodes), np.uint32)

        # A search may see a few nodes or most of them, so some are tried first.
        tried = Pairs.of(*(end[:: max(1, pairs.size // TRIED)][:TRIED] for end in pairs))
        n_seen = _by_hops(0, tried.size, *graph, *tried, out.copy(), *space())
        each = 100 + PER_NODE_SEEN * n_seen / max(tried.size, 1)
        require_time(each * pairs.size, "measuring distances", "leave out shortest_path")
        run(
            _by_hops,
            pairs.size,
            *graph,
            *pairs,
            out,
            cost=each,
            scratch=space,
            label="Measuring distances",
            outputs=[Output(out, blank=np.inf)],
        )
        return out

    def search_cost(self) -> float:
        return (
            DIJKSTRA_COST[0] * len(self.outgoing.indices) + DIJKSTRA_COST[1] * self.outgoing.n_nodes
        )


@loop
def _by_lengths(
    start: int,
    stop: int,
    csr: CSR,
    indptr: Array,
    numbers: Array,
    targets: Array,
    out: Array,
    search: Search,
) -> None:
    for source in range(start, stop):
        if indptr[source] < indptr[source + 1]:
            n_settled, _ = search_from(csr, source, search)
            for number in row(indptr, numbers, source):
                out[number] = search.distances[targets[number]]
            forget(search, n_settled)


@loop
def _by_hops(
    start: int,
    stop: int,
    outgoing: CSR,
    incoming: CSR,
    roots: Array,
    sources: Array,
    targets: Array,
    out: Array,
    sides: Array,
    queues: Array,
) -> int:
    """Grow a ball around each end, always the one with the smaller rim, until they touch.

    Returns the number of nodes in all the balls.
    """
    n_seen = 0
    for at in range(start, stop):
        if roots[sources[at]] != roots[targets[at]]:
            continue
        queues[0, 0] = sources[at]
        queues[1, 0] = targets[at]
        sides[sources[at]] = 1
        sides[targets[at]] = 2
        forward = backward = (0, 1, False)  # where the rim starts and ends, and whether they touch
        hops = 0
        while forward[0] < forward[1] and backward[0] < backward[1] and out[at] == np.inf:
            if forward[1] - forward[0] <= backward[1] - backward[0]:
                forward = _widen(outgoing, queues[0], forward[0], forward[1], 1, sides)
            else:
                backward = _widen(incoming, queues[1], backward[0], backward[1], 2, sides)
            hops += 1
            if forward[2] or backward[2]:
                out[at] = hops
        for side, size in enumerate((forward[1], backward[1])):
            for node in span(queues[side], 0, size):
                sides[node] = 0
            n_seen += size
    return n_seen


@inline
def _widen(
    csr: CSR, queue: Array, first: int, end: int, side: int, sides: Array
) -> tuple[int, int, bool]:
    size = end
    for node in span(queue, first, end - first):
        for other in row(csr.indptr, csr.indices, node):
            if sides[other] == 0:
                sides[other], queue[size] = side, other
                size += 1
            elif sides[other] != side:
                return end, size, True
    return end, size, False
