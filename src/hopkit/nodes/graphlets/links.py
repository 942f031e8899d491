"""The link graph: for each node, the graph among its neighbours.

Its nodes are the graph's slots, and it has an edge between (z, a) and (z, b) for each triangle
z, a, b. A five-node pattern in which z touches all the others is a four-node pattern in z's link,
so the four-node terms of the link graph count those.
"""

from typing import NamedTuple

import numpy as np

from hopkit.arrays import Array, frozen, offsets
from hopkit.engine.compiler import loop
from hopkit.engine.runner import Output, run
from hopkit.graph.csr import CSR
from hopkit.nodes.graphlets.small_cycles import EdgeCounts
from hopkit.nodes.graphlets.terms import Sums, four_node_terms, gather
from hopkit.primitives.access import row

BYTES_PER_SLOT = 12


class Links(NamedTuple):
    """The row of slot (z, a) has an entry for each common neighbour b."""

    indptr: Array
    indices: Array  # the slot (z, b)
    opposites: Array  # the slot (a, b)
    thirds: Array  # b


def link_graph(edges: EdgeCounts) -> Links:
    csr, indptr = edges.csr, frozen(offsets(edges.triangles))
    arrays = np.empty((3, indptr[-1]), np.uint32)
    run(
        _fill_links,
        csr.n_nodes,
        csr,
        indptr,
        *arrays,
        cost=offsets(gather(*csr[:2], edges.degrees, np.sign(edges.triangles)) + 5),
        scratch=lambda: (np.zeros(csr.n_nodes, np.uint32),),
        label="Listing triangles",
    )
    return Links(indptr, *map(frozen, arrays))


def link_costs(edges: EdgeCounts) -> Array:
    by_slot = 100 + 60 * edges.triangles + edges.triangles**2 // 2 + 5 * edges.four_cliques
    return offsets(by_slot)[edges.csr.indptr]


def link_terms(edges: EdgeCounts, links: Links) -> Array:
    """The terms for orbits 4 to 14 of each slot in its link, a few links at a time."""
    terms = np.empty((11, len(edges.mirrors)), np.int64)

    def fill(start: int, stop: int) -> None:
        first, end = edges.csr.indptr[[start, stop]]
        indptr = links.indptr[first : end + 1]
        indices = links.indices[indptr[0] : indptr[-1]] - np.uint32(first)
        part = EdgeCounts(CSR(frozen(indptr - indptr[0]), frozen(indices)))
        for out, term in zip(terms, four_node_terms(Sums(part, np.int64))[4:], strict=True):
            out[first:end] = term

    cost = link_costs(edges)
    filled = Output(terms, lambda start, stop: np.s_[:, slice(*edges.csr.indptr[[start, stop]])])
    run(
        fill,
        edges.csr.n_nodes,
        cost=cost,
        cheapest=5e6,
        label="Counting within neighbourhoods",
        outputs=[filled],
    )
    return terms


@loop
def _fill_links(
    start: int,
    stop: int,
    csr: CSR,
    indptr: Array,
    indices: Array,
    opposites: Array,
    thirds: Array,
    marks: Array,
) -> None:
    for node in range(start, stop):
        own, first = row(csr.indptr, csr.indices, node), csr.indptr[node]
        for place, other in enumerate(own):
            marks[other] = place + 1
        for place, other in enumerate(own):
            out, end = indptr[first + place], indptr[first + place + 1]
            slot = csr.indptr[other + 1]
            while end > out:  # from the back, where the well-connected nodes are
                slot -= 1
                opposites[np.uint64(end - 1)] = slot
                end -= marks[csr.indices[np.uint64(slot)]] != 0
            for at in range(out, indptr[first + place + 1]):
                thirds[at] = third = csr.indices[opposites[at]]
                indices[at] = first + marks[third] - 1
        for other in own:
            marks[other] = 0
