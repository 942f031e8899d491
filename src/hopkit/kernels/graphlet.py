"""The graphlet kernel, counted exactly.

The connected graphlets come from the orbit counts. The count of a disconnected one is a fixed
polynomial in those, which is derived by evaluating the monomials on all small graphs.
"""

from dataclasses import KW_ONLY, dataclass
from functools import cache
from itertools import combinations_with_replacement
from math import prod

import numpy as np
from scipy import sparse

from hopkit.arrays import Array
from hopkit.engine.compiler import loop
from hopkit.errors import HopkitError, check_count
from hopkit.graph.csr import CSR
from hopkit.graph.graph_set import GraphSet
from hopkit.kernels.base import CountingKernel
from hopkit.kernels.counts import Counts, of_nodes
from hopkit.kernels.tally import Tally, add, finish_graph, tallied
from hopkit.nodes.graphlets.catalogue import GRAPHLETS, N_ORBITS, own_counts
from hopkit.nodes.graphlets.orbits import graphlet_degree_vectors
from hopkit.primitives.access import row
from hopkit.primitives.random import mix
from hopkit.primitives.search import find

# The connected graphs: a single node, then the graphlets. A graph is a tuple of their numbers.
_SIZES = [1, *(len(graphlet.orbits) for graphlet in GRAPHLETS)]
_NAMES = ["node", *(graphlet.name for graphlet in GRAPHLETS)]
_DIVISOR = 120 * 24
_WRAP_SAFE_NODES = 3000  # up to here, a count times the divisor fits in int64


@dataclass(eq=False, repr=False)
class GraphletKernel(CountingKernel):
    """Counts the induced subgraphs of each shape: 4, 11 or 34 for a size of 3, 4 or 5 nodes.

    Directions and self-loops are ignored (Shervashidze et al., AISTATS 2009).

    Args:
        connected: Count only the connected shapes. The others mostly tell the graph's size.
        node_labels: For size 3, count paths and triangles by their node labels.
        frequencies: Divide each graph's counts by their sum.

    >>> import networkx as nx
    >>> kernel = GraphletKernel(3).fit(graphs := [nx.path_graph(4)])
    >>> dict(zip(kernel.get_feature_names_out(), kernel.feature_map(graphs).toarray()[0].tolist()))
    {'3-path': 2.0, 'triangle': 0.0, 'node + edge': 2.0, 'node + node + node': 0.0}
    """

    size: int = 3
    _: KW_ONLY
    connected: bool = False
    node_labels: bool = False
    frequencies: bool = False
    normalize: bool = False

    def count(self, graphs: GraphSet) -> Counts:
        if check_count("size", self.size) not in ((3,) if self.node_labels else N_ORBITS):
            raise HopkitError(f"size must be 3, 4 or 5, and 3 with node_labels, not {self.size!r}")
        counts = (
            _labelled(graphs)
            if self.node_labels
            else _unlabelled(graphs, self.size, self.connected)
        )
        if not self.frequencies:
            return counts
        shares = sparse.diags_array(1 / np.maximum(counts.matrix.sum(axis=1), 1)) @ counts.matrix
        return counts._replace(matrix=sparse.csr_array(shares))


def _unlabelled(graphs: GraphSet, k: int, connected: bool) -> Counts:
    orbits = graphlet_degree_vectors(graphs.whole.without_direction(), k).to_numpy()
    kind = np.int64 if graphs.n_nodes.max(initial=0) <= _WRAP_SAFE_NODES else object
    whole = [graphs.n_nodes.astype(kind)]
    for graphlet in GRAPHLETS[: sum(size <= k for size in _SIZES) - 1]:
        orbit = graphlet.orbits[0]
        whole.append(graphs.totals(orbits[:, orbit].astype(kind)) // graphlet.orbits.count(orbit))
    shapes, factors = _polynomials(k)
    monomials = np.array([prod(whole[part] for part in shape) for shape in shapes], kind)
    wanted = [
        at
        for at, shape in enumerate(shapes)
        if _size(shape) == k and (len(shape) == 1 or not connected)
    ]
    counts = factors[wanted].astype(kind) @ monomials // _DIVISOR
    names = [" + ".join(_NAMES[part] for part in shapes[at]) for at in wanted]
    return Counts(
        sparse.csr_array(counts.T.astype(np.float64)), np.array(wanted), names.__getitem__
    )


def _size(shape: tuple[int, ...]) -> int:
    return sum(_SIZES[part] for part in shape)


@cache
def _polynomials(k: int) -> tuple[list[tuple[int, ...]], Array]:
    """All graphs on up to k nodes, and for each on exactly k the factors of the monomials.

    A graph's monomial is the product of the counts of its components.
    """
    shapes = [
        shape
        for n_parts in range(1, k + 1)
        for shape in combinations_with_replacement(
            [at for at, size in enumerate(_SIZES) if size <= k - n_parts + 1], n_parts
        )
        if _size(shape) <= k
    ]
    inside = np.zeros((len(_SIZES), len(_SIZES)), np.int64)  # connected graphs within each other
    inside[:, 0] = _SIZES
    for at, outer in enumerate(GRAPHLETS, 1):
        orbits = sum(own_counts(outer, node, N_ORBITS[5]) for node in range(len(outer.orbits)))
        inside[at, 1:] = [orbits[x.orbits[0]] // x.orbits.count(x.orbits[0]) for x in GRAPHLETS]  # type: ignore[index]
    values = np.array(
        [[inside[list(graph)].sum(axis=0)[list(x)].prod() for graph in shapes] for x in shapes]
    )
    factors = np.rint(np.linalg.inv(values) * _DIVISOR).astype(np.int64)
    if not np.array_equal(factors @ values, _DIVISOR * np.eye(len(shapes), dtype=np.int64)):
        raise AssertionError("the monomials do not determine the counts")
    return shapes, factors


def _labelled(graphs: GraphSet) -> Counts:
    csr, labels = graphs.whole.plain().csr, graphs.node_labels
    wedges = graphs.totals(csr.degrees() ** 2 / 2.0)
    n_labels = np.diff(of_nodes(graphs, labels.hashes(), str).matrix.indptr).astype(np.float64)

    def describe(*nodes: int) -> str:
        middle, *ends = (labels.name_at(node) or "*" for node in nodes)
        if nodes[2] in csr.indices[csr.indptr[nodes[1]] : csr.indptr[nodes[1] + 1]]:
            return "triangle " + "-".join(sorted([middle, *ends]))
        return f"path {min(ends)}-{middle}-{max(ends)}"

    most = np.minimum(wedges, 2 * n_labels**3)
    return tallied(
        _count_triples, most, 20 * wedges + 50, describe, csr, graphs.bounds, labels.hashes()
    )


@loop
def _count_triples(
    start: int, stop: int, csr: CSR, bounds: Array, labels: Array, sizes: Array, tally: Tally
) -> None:
    for graph in range(start, stop):
        for middle in range(bounds[graph], bounds[graph + 1]):
            own = row(csr.indptr, csr.indices, middle)
            for at, left in enumerate(own):
                for right in own[at + 1 :]:
                    is_closed = find(row(csr.indptr, csr.indices, left), right) >= 0
                    if not is_closed or middle < left:  # a triangle, from its first node only
                        centre = mix(labels[middle] + (not is_closed))
                        key = mix(centre + mix(labels[left]) + mix(labels[right]))
                        add(tally, key, 1, (middle, left, right))
        sizes[graph] = finish_graph(tally)
