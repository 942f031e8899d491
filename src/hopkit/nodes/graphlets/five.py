"""Terms for graphlets on five nodes. `terms` explains the idea.

Most patterns split at a node or an edge into smaller ones (Pinar et al., WWW 2017). `links` and
`far_pairs` count the rest.
"""

from collections.abc import Callable

import numpy as np

from hopkit.arrays import Array, frozen
from hopkit.engine.limits import require_memory, require_time
from hopkit.errors import HopkitError
from hopkit.nodes.graphlets.far_pairs import far_pair_costs, far_pair_terms
from hopkit.nodes.graphlets.links import BYTES_PER_SLOT, link_costs, link_graph, link_terms
from hopkit.nodes.graphlets.small_cycles import EdgeCounts
from hopkit.nodes.graphlets.terms import Sums, four_node_terms, gather


def five_node_terms(edges: EdgeCounts) -> Callable[[Sums], list[Array]]:
    """Do the enumeration, and return a function that makes all 73 terms in a given dtype."""
    job, cheaper = "counting the orbits on 5 nodes", "use size=4"
    n_bytes = BYTES_PER_SLOT * int(edges.triangles.sum()) + 200 * len(edges.mirrors)
    require_memory(n_bytes + 2000 * len(edges.degrees), job, cheaper)
    require_time(float(link_costs(edges)[-1]) + far_pair_costs(edges)[-1], job, cheaper)
    _check_range(Sums(edges, np.int64))

    links = link_graph(edges)
    in_links, (by_node, by_slot) = link_terms(edges, links), far_pair_terms(edges, links)
    indptr, indices, _ = edges.csr
    triangle_rows, mirrors = frozen(links.indptr[indptr]), frozen(edges.mirrors, np.uint32)

    def terms(sums: Sums) -> list[Array]:
        around, along = sums.around, sums.along
        smaller = four_node_terms(sums)
        d, paths, squares, t, longer, _, forks, cubes, q, tails, sides, _, tips, hinges, k = smaller
        on_edge, ends = edges.triangles, (d[indices], np.repeat(d, edges.degrees))

        def opposite(by_slot: Array) -> Array:
            """The total of a value of the far edges of a node's triangles."""
            return gather(triangle_rows, links.opposites, by_slot.astype(sums.dtype, copy=False))

        def arriving(by_slot: Array) -> Array:
            return gather(indptr, mirrors, by_slot.astype(sums.dtype, copy=False))

        return [
            *smaller,
            *(around(longer), d * longer, paths * paths),  # 15 to 17
            *(around(forks), around(d * paths), d * forks, squares * paths),  # 18 to 21
            *(around(cubes), d * cubes),  # 22, 23
            *(around(sides), opposite(ends[0] * ends[1]), d * sides),  # 24 to 26
            *(around(tails), d * tails, around(paths, on_edge), t * paths),  # 27 to 30
            *(around(t * d), around(squares, on_edge), t * squares),  # 31 to 33
            *(around(q), around(d, edges.four_cycles), q * d),  # 35, 37, 38
            *(around(hinges), opposite(on_edge * ends[0])),  # 39, 40
            *(around(d, on_edge**2), hinges * d),  # 41, 42
            *(around(t, on_edge), t * t),  # 43, 44
            *(around(tips), opposite(edges.apex_degrees)),  # 45, 46
            *(tips * d, along(on_edge * edges.apex_degrees)),  # 47, 48
            *(opposite(edges.four_cycles), along(on_edge * edges.four_cycles)),  # 52, 53
            *(around(k), around(d, edges.four_cliques), k * d),  # 56 to 58
            *(term.astype(sums.dtype) for term in by_node),  # 34, 36, 50, 51, 63
            *map(arriving, by_slot),  # 49, 62, 64
            *map(arriving, in_links),  # 59, 60, 54, 55, 68, 65 to 67, 70 to 72
            *(along(in_links[0]), along(in_links[4])),  # 61, 69
        ]

    return terms


def _check_range(sums: Sums) -> None:
    """Each enumerated term adds one node to a closed walk of four steps, so these bound them."""
    d = sums.degrees.astype(np.float64)
    closed_walks = sums.along(sums.edges.four_cycles) + d * d + sums.around(sums.degrees)
    if 4 * closed_walks.max(initial=0) * d.max(initial=0) >= 2**63:
        raise HopkitError("the counts of orbits on 5 nodes would not fit in 64 bits; use size=4")
