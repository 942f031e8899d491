"""How many of each small induced subgraph a graph holds, apart from weights and self-loops."""

from functools import cache
from itertools import permutations, product
from math import comb

import numpy as np
import pandas as pd

from hopkit.arrays import Array, frozen
from hopkit.engine.compiler import loop
from hopkit.engine.sums import run_tally
from hopkit.errors import HopkitError
from hopkit.graph.accepting import takes_graphs
from hopkit.graph.csr import CSR
from hopkit.graph.graph import Graph
from hopkit.nodes.clustering import oriented
from hopkit.nodes.graphlets.catalogue import GRAPHLETS
from hopkit.nodes.graphlets.orbits import graphlet_degree_vectors
from hopkit.primitives.access import span

# Holland and Leinhardt's names, each with its edges. The first three are not connected.
TRIADS = {
    "003": "",
    "012": "01",
    "102": "01 10",
    "021D": "10 12",
    "021U": "01 21",
    "021C": "01 12",
    "111D": "01 10 21",
    "111U": "01 10 12",
    "030T": "01 12 02",
    "030C": "01 12 20",
    "201": "01 10 12 21",
    "120D": "10 12 02 20",
    "120U": "01 21 02 20",
    "120C": "01 12 02 20",
    "210": "01 12 21 02 20",
    "300": "01 10 12 21 02 20",
}
CONNECTED_TRIADS = list(TRIADS)[3:]


def motif_counts(graph: Graph, size: int | None) -> pd.Series:
    if not graph.directed:
        return graphlet_counts(graph, 4 if size is None else size).iloc[1:]
    if size not in (None, 3):
        raise HopkitError("directed motifs have 3 nodes; for more, use the graph without direction")
    return triad_census(graph)[CONNECTED_TRIADS]


@takes_graphs
def graphlet_counts(graph: Graph, size: int = 4) -> pd.Series:
    """The number of each graphlet on 2 to `size` nodes, named as in `orbit_catalogue`.

    >>> import hopkit as hk
    >>> graphlet_counts(hk.barbell_graph(3, 0), 3).to_dict()
    {'edge': 7, '3-path': 4, 'triangle': 2}
    """
    orbits, counts = graphlet_degree_vectors(graph, size).to_numpy(), {}
    for graphlet in (graphlet for graphlet in GRAPHLETS if len(graphlet.orbits) <= size):
        column = orbits[:, graphlet.orbits[0]]
        total = (int((column >> 31).sum()) << 31) + int((column & (2**31 - 1)).sum())  # never wraps
        counts[graphlet.name] = total // graphlet.orbits.count(graphlet.orbits[0])
    return pd.Series(counts, name="count").rename_axis("motif")


def tie_rows(graph: Graph) -> CSR:
    """Symmetric rows whose values are 1 for an edge out, 2 for one in, and 3 for both."""
    csr = graph.adjacency(None).without_loops()
    ones = frozen(np.ones(len(csr.indices)))
    if not graph.directed:
        return csr._replace(values=frozen(3 * ones))
    return csr._replace(values=ones).plus(csr.transposed()._replace(values=frozen(2 * ones)))


@takes_graphs
def triad_census(graph: Graph) -> pd.Series:
    """The number of sets of three nodes in each of the 16 directed patterns.

    A name counts the mutual, one-way and absent ties, and a letter tells like patterns apart
    (Holland and Leinhardt, 1976). Only the triangles are visited; the rest follows from degrees.

    >>> import hopkit as hk
    >>> triad_census(hk.from_scipy([[0, 1, 1], [0, 0, 1], [0, 0, 0]], directed=True)).idxmax()
    '030T'
    """
    if not graph.directed:
        raise HopkitError(
            "the triad census is for directed graphs; use graphlet_counts, or --directed"
        )
    csr, n, names = tie_rows(graph), graph.n_nodes, _names_by_ties()
    (higher, values, n_higher), _, options = oriented(csr)
    arrays = csr.indptr, higher, values, n_higher
    closed = run_tally(
        _count_triangles,
        n,
        *arrays,
        shape=(4, 4, 4),
        scratch=lambda: (np.zeros(n, np.uint8),),
        **options,
    )
    ties = np.zeros((4, n), np.int64)
    _count_ties(csr, ties)
    counts, degrees = dict.fromkeys(TRIADS, 0), csr.degrees()
    for first, second in product(range(1, 4), repeat=2):  # two ties at a node, closed or not
        pairs = (
            int(ties[first] @ (ties[first] - 1)) // 2
            if first == second
            else int(ties[first] @ ties[second])
        )
        counts[names[first, second, 0]] += pairs * (first <= second)
    for tie, own in ((1, ties[1] + ties[2]), (3, ties[3])):  # a tie, and a node beside neither end
        counts[names[tie, 0, 0]] += n * (int(own.sum()) // 2) - int(own @ degrees)
    for (ab, ac, bc), count in np.ndenumerate(closed):
        counts[names[ab, ac, bc]] += int(count)
        for wedge in ((ab, ac, 0), (ab, 0, bc), (0, ac, bc)):
            counts[names[wedge]] -= int(count)
        for tie in (ab, ac, bc):
            counts[names[tie, 0, 0]] += int(count)
    counts["003"] = comb(n, 3) - sum(counts.values())
    return pd.Series(counts, name="count").rename_axis("motif")


@cache
def _names_by_ties() -> dict[tuple[int, ...], str]:
    """By the ties from a to b, from a to c and from b to c."""
    names: dict[tuple[int, ...], str] = {}
    for (name, edges), (a, b, c) in product(TRIADS.items(), permutations("012")):
        names[
            tuple((u + v in edges) + 2 * (v + u in edges) for u, v in ((a, b), (a, c), (b, c)))
        ] = name
    return names


@loop
def _count_ties(csr: CSR, ties: Array) -> None:
    for node in range(ties.shape[1]):
        for slot in range(csr.indptr[node], csr.indptr[node + 1]):
            ties[int(csr.values[slot]), node] += 1


@loop
def _count_triangles(
    start: int,
    stop: int,
    indptr: Array,
    higher: Array,
    values: Array,
    counts: Array,
    tally: Array,
    ties: Array,
) -> None:
    for node in range(start, stop):
        successors = span(higher, indptr[node], counts[node] * (counts[node] > 1))
        for at, other in enumerate(successors):
            ties[other] = values[indptr[node] + at]
        for other in successors:
            for at, third in enumerate(span(higher, indptr[other], counts[other])):
                if ties[third]:
                    tally[ties[other], ties[third], np.uint8(values[indptr[other] + at])] += 1
        for other in successors:
            ties[other] = 0
