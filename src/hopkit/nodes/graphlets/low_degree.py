"""The four-node terms of a graph without hubs, such as a road network.

Each node can then afford to look at all its paths of two steps, which needs no renumbering and no
array by slot. On such a graph those would take most of the time.
"""

import numpy as np

from hopkit.arrays import Array
from hopkit.engine.compiler import loop
from hopkit.engine.runner import run
from hopkit.graph.csr import CSR
from hopkit.nodes.graphlets.terms import gather
from hopkit.primitives.access import row
from hopkit.primitives.search import find

MOST_DEGREE, MOST_MEAN_DEGREE = 32, 5


def suits(csr: CSR) -> bool:
    is_sparse = len(csr.indices) <= MOST_MEAN_DEGREE * csr.n_nodes
    return is_sparse and bool(csr.degrees().max(initial=0) <= MOST_DEGREE)


def low_degree_terms(csr: CSR) -> list[Array]:
    n, d = csr.n_nodes, csr.degrees()
    own = np.empty((8, n), np.int64)
    cost = csr.work._replace(scale=5)
    run(_look_around, n, csr, own, cost=cost, scratch=lambda: (np.zeros(n, np.uint8),))
    paths, t, squares = own[0], own[1], d * d
    return [
        d,
        *own,
        squares,
        d * paths,
        d * squares,
        t * d,
        *(gather(*csr[:2], x) for x in (paths, t)),
    ]


@loop
def _look_around(start: int, stop: int, csr: CSR, terms: Array, common: Array) -> None:
    indptr, indices, _ = csr
    for node in range(max(start, 0), stop):
        own = row(indptr, indices, node)
        paths = forks = cycles = triangles = sides = hinges = tips = cliques = 0
        for middle in own:
            onward = row(indptr, indices, middle)
            paths, forks = paths + len(onward), forks + len(onward) ** 2
            for far in onward:
                cycles += common[far]
                common[far] += 1
        for side in own:
            shared = common[side]
            if shared:
                triangles, hinges = triangles + shared, hinges + shared * shared
                sides += shared * len(row(indptr, indices, side))
                theirs = row(indptr, indices, side)
                for third in theirs:
                    if third > side and find(own, third) >= 0:
                        for fourth in row(indptr, indices, third):
                            closes = find(theirs, fourth) >= 0
                            tips += closes
                            cliques += closes and find(own, fourth) >= 0
        for middle in own:
            for far in row(indptr, indices, middle):
                common[far] = 0
        for at, term in enumerate((paths, triangles, forks, cycles, sides, hinges, tips, cliques)):
            terms[at, node] = term
