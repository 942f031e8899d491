"""Terms for the five-node patterns that hang on two nodes with common neighbours.

From each source, one dense array holds c, the number of common neighbours with every other node,
and another e, the number of edges among them.
"""

import numpy as np

from hopkit.arrays import Array, offsets
from hopkit.engine.compiler import inline, loop
from hopkit.engine.runner import Output, run
from hopkit.graph.csr import CSR
from hopkit.nodes.graphlets.links import Links
from hopkit.nodes.graphlets.small_cycles import EdgeCounts
from hopkit.nodes.graphlets.terms import gather
from hopkit.primitives.access import row, row_from, span


def far_pair_costs(edges: EdgeCounts) -> Array:
    indptr, indices, _ = edges.csr
    paths = gather(indptr, indices, edges.degrees)
    two_steps = gather(indptr, indices, gather(indptr, indices, indptr[1:] - edges.middles))
    diamonds = gather(indptr, indices, np.ones_like(paths), edges.side_triangles)
    costs = 4 * paths + np.minimum(two_steps, len(indices) // 2) + diamonds // 2
    return offsets(np.where(_originals(edges) == np.arange(len(paths)), costs, 0) + 20)


def far_pair_terms(edges: EdgeCounts, links: Links) -> tuple[Array, Array]:
    """Terms for orbits 34, 36, 50, 51 and 63 by node, and for 49, 62 and 64 by slot.

    A slot's term belongs to the node that it points to.
    """
    n, indptr, originals = edges.csr.n_nodes, edges.csr.indptr, _originals(edges)
    by_node, by_slot = np.zeros((5, n), np.int64), np.zeros((3, len(edges.mirrors)), np.int64)
    run(
        _from_sources,
        n,
        edges.csr,
        edges.middles,
        edges.triangles,
        links,
        originals,
        by_node,
        by_slot,
        cost=far_pair_costs(edges),
        scratch=lambda: (np.zeros(n, np.uint32), np.zeros(n, np.int64), np.empty(n + 1, np.uint32)),
        label="Counting across pairs",
        outputs=[
            Output(by_node, lambda start, stop: np.s_[:, start:stop]),
            Output(by_slot, lambda start, stop: np.s_[:, indptr[start] : indptr[stop]]),
        ],
    )
    copies = np.flatnonzero(originals != np.arange(n))
    by_node[:, copies] = by_node[:, originals[copies]]
    by_slot[:, edges.csr.indptr[copies]] = by_slot[:, edges.csr.indptr[originals[copies]]]
    return by_node, by_slot


def _originals(edges: EdgeCounts) -> Array:
    """The leaves of one node all have the same terms, so the first of them stands for the rest."""
    indptr, indices, _ = edges.csr
    originals, leaves = np.arange(len(edges.degrees)), np.flatnonzero(edges.degrees == 1)
    stand_ins = np.empty_like(originals)
    hubs, firsts = np.unique(indices[indptr[leaves]], return_index=True)
    stand_ins[hubs] = leaves[firsts]
    originals[leaves] = stand_ins[indices[indptr[leaves]]]
    return originals


@loop
def _from_sources(
    start: int,
    stop: int,
    csr: CSR,
    middles: Array,
    triangles: Array,
    links: Links,
    originals: Array,
    by_node: Array,
    by_slot: Array,
    c: Array,
    e: Array,
    touched: Array,
) -> None:
    for source in range(start, stop):
        if originals[source] != source:
            continue
        own, first, n_touched = row(csr.indptr, csr.indices, source), csr.indptr[source], 0
        for middle in own:
            for far in row(csr.indptr, csr.indices, middle):
                touched[np.uint64(n_touched)] = far
                n_touched += c[far] == 0
                c[far] += 1
        for slot in range(first, first + len(own)):
            _walk_diamonds(links, slot, c, e, by_slot[2])
        houses = 0
        for place, middle in enumerate(own):
            squares = bridges = 0
            on_edges = row(csr.indptr, triangles, middle)
            for at, far in enumerate(row(csr.indptr, csr.indices, middle)):
                squares += int(c[far]) * c[far]
                bridges += e[far]
                houses += on_edges[at] * c[far]
            by_slot[0, first + place], by_slot[1, first + place] = squares, bridges
        cycles = tails = cubes = bridged = 0
        for far in span(touched, 0, n_touched):
            common, onward = int(c[far]), 0
            for further in row_from(csr.indptr, csr.indices, middles, far):
                onward += c[further]
            cycles += common * onward
            tails += common * common * len(row(csr.indptr, csr.indices, far))
            cubes += common * common * common
            bridged += common * e[far]
        for at, term in enumerate((cycles, tails, cubes, houses, bridged)):
            by_node[at, source] = term
        for far in span(touched, 0, n_touched):
            c[far] = e[far] = 0


@inline
def _walk_diamonds(links: Links, slot: int, c: Array, e: Array, hinges: Array) -> None:
    """Cross the far edge of each triangle on a slot, to every node that closes a diamond."""
    opposites = row(links.indptr, links.opposites, slot)
    for at, partner in enumerate(row(links.indptr, links.indices, slot)):
        if partner > slot:
            break
        total = 0
        for tip in row(links.indptr, links.thirds, opposites[at]):
            e[tip] += 1
            total += c[tip]
        hinges[slot] += total
        hinges[partner] += total
