"""Distances by length from several nearby sources at once, one to a vector lane.

A node goes back on the heap whenever one of its lanes improves, keyed by the least such lane
(Yanagisawa, 2010). Nearby sources improve a node at about the same time, so a few scans serve all.
"""

import numpy as np

from hopkit.arrays import Array
from hopkit.engine.compiler import inline
from hopkit.graph.csr import CSR
from hopkit.nodes.paths.search import OFF_HEAP, Search, drop_top, rise
from hopkit.primitives.access import row
from hopkit.primitives.vectors import at_least, blend, least, load, store, zeros

WIDTH = 16
_ALL = (1 << WIDTH) - 1


@inline
def search_lanes(csr: CSR, sources: Array, distances: Array, search: Search) -> int:
    """Fill `distances`, which start infinite. Returns how many nodes `search.settled` lists."""
    pending, reached, places, heap = search.distances, search.settled, search.places, search.heap
    size = n_reached = len(sources)
    for lane, source in enumerate(sources):
        distances[source * WIDTH + lane], pending[source], reached[lane] = 0, 0, source
        rise(search, np.uint32(lane + 1), source, 0.0)
    like = zeros(distances, WIDTH)
    while size:
        node = heap[1]
        drop_top(search, size)
        size -= 1
        places[node] = OFF_HEAP
        own, lengths = load(distances, node * WIDTH, like), row(csr.indptr, csr.values, node)
        for at, other in enumerate(row(csr.indptr, csr.indices, node)):
            through, known = own + lengths[at], load(distances, other * WIDTH, like)
            shorter = at_least(through, known) ^ _ALL
            if shorter:
                store(distances, other * WIDTH, blend(shorter, through, known))
                key = least(blend(shorter, through, np.inf))
                reached[np.uint64(n_reached)] = other
                n_reached += pending[other] == np.inf
                if places[other] == OFF_HEAP:
                    size += 1
                    places[other], pending[other] = size, key
                pending[other] = key = min(key, pending[other])
                rise(search, places[other], other, key)
    return n_reached
