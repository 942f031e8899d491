"""The shortest-path kernel."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from hopkit.arrays import Array, frozen
from hopkit.engine.compiler import inline, loop
from hopkit.graph.csr import CSR
from hopkit.graph.graph_set import GraphSet
from hopkit.kernels.base import CountingKernel
from hopkit.kernels.counts import Counts, of_nodes
from hopkit.kernels.refinement import Refiner
from hopkit.kernels.tally import Tally, add, finish_graph, tallied
from hopkit.primitives.access import row, span
from hopkit.primitives.bits import popcount
from hopkit.primitives.random import STEP, mix

WORD = 64


@dataclass(eq=False, repr=False, kw_only=True)
class ShortestPathKernel(CountingKernel):
    """Counts ordered pairs of nodes by their labels and the hops between them.

    Pairs with no path are left out (Borgwardt and Kriegel, 2005). It takes a search from each node.

    Args:
        node_labels: If False, count by the number of hops alone.
    """

    node_labels: bool = True
    normalize: bool = False

    def count(self, graphs: GraphSet) -> Counts:
        refiner = Refiner(graphs, self.node_labels, edge_labels=False)
        return path_counts(graphs, refiner.start(), lambda node: refiner.describe(node, 0))


def path_costs(graphs: GraphSet) -> Array:
    """Rough nanoseconds for each graph."""
    sizes = graphs.n_nodes.astype(np.float64)
    return sizes * (8 * sizes + np.diff(graphs.whole.csr.indptr[graphs.bounds])) + 50


def path_counts(graphs: GraphSet, colours: Array, describe: Callable[[int], str]) -> Counts:
    sizes = graphs.n_nodes.astype(np.float64)
    n_colours = np.diff(of_nodes(graphs, colours, str).matrix.indptr).astype(np.float64)
    largest = int(graphs.n_nodes.max(initial=0))
    return tallied(
        _count_paths,
        np.minimum(sizes, n_colours**2) * sizes,
        path_costs(graphs),
        lambda u, v, hops: f"{describe(u)} to {describe(v)} in {hops} step{'s' * (hops > 1)}",
        graphs.whole.adjacency(None),
        graphs.bounds,
        frozen(colours),
        scratch=lambda: (
            *np.zeros((3, largest), np.int64),
            *np.empty((2, largest + 1), np.uint32),
            np.empty(WORD, np.int64),
        ),
    )


@loop
def _count_paths(
    start: int,
    stop: int,
    csr: CSR,
    bounds: Array,
    colours: Array,
    sizes: Array,
    tally: Tally,
    seen: Array,
    arrived: Array,
    coming: Array,
    rim: Array,
    touched: Array,
    alike: Array,
) -> None:
    """Search from 64 nodes at once. A node has a bit for each in `seen`, `arrived` and `coming`."""
    for graph in range(start, stop):
        base, n = bounds[graph], bounds[graph + 1] - bounds[graph]
        for first in range(0, n, WORD):
            sources = span(colours, base + first, min(WORD, n - first))
            for node in range(n):
                seen[node] = 0
            for at, colour in enumerate(sources):
                seen[first + at] = arrived[first + at] = 1 << at
                rim[at], alike[at] = first + at, _places_of(sources, colour)
            n_rim, hops = len(sources), 0
            while n_rim:
                n_touched, hops = 0, hops + 1
                for node in span(rim, 0, n_rim):
                    for neighbour in row(csr.indptr, csr.indices, base + node):
                        other = touched[np.uint64(n_touched)] = np.uint32(neighbour - base)
                        new = arrived[node] & ~seen[other]
                        n_touched += (coming[other] == 0) & (new != 0)
                        coming[other] |= new
                n_rim = n_touched
                for at, node in enumerate(span(touched, 0, n_touched)):
                    new = arrived[node] = coming[node]
                    rim[at], seen[node], coming[node] = node, seen[node] | new, 0
                    ending = 3 * colours[base + node] + hops * STEP
                    while new:  # the sources of one colour together
                        source = np.uint32(popcount((new & -new) - 1))
                        example = base + first + source, base + node, hops
                        count = popcount(new & alike[source])
                        add(tally, mix(sources[source] + ending), count, example)
                        new &= ~alike[source]
        sizes[graph] = finish_graph(tally)


@inline
def _places_of(colours: Array, colour: int) -> int:
    bits = 0
    for at in range(len(colours)):
        bits |= (colours[at] == colour) << at
    return bits
