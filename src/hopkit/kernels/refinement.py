"""Colour refinement. A colour is a 64-bit hash of the last one and of the neighbours'.

The neighbours' hashes are added up, which needs no sorting and no dictionary.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from hopkit.arrays import Array, frozen
from hopkit.engine.compiler import loop
from hopkit.engine.runner import run
from hopkit.errors import check_count
from hopkit.graph.accepting import is_one_graph
from hopkit.graph.build_set import as_graph_set, from_graphs
from hopkit.graph.csr import CSR
from hopkit.graph.frames import as_frame
from hopkit.graph.graph_set import GraphSet
from hopkit.kernels.partition import Partition, Wiring, refine_anew
from hopkit.primitives.access import row
from hopkit.primitives.random import STEP, mix

LONGEST_DESCRIPTION = 120
_SALT = 0x2545F4914F6CDD1D  # a neighbour of colour 0 would add nothing to a sum


class Refiner:
    def __init__(
        self, graphs: GraphSet, node_labels: bool = True, edge_labels: bool = True
    ) -> None:
        self.graphs, self.node_labels = graphs, node_labels
        self.edge_labels = edge_labels and graphs.edge_labels.exists
        csr = graphs.whole.adjacency(None)
        if self.edge_labels:  # they stand in for weights, and so turn with the rows
            csr = csr._replace(values=graphs.edge_labels.hashes().view(np.float64))
        self._sides = [csr, csr.transposed()] if graphs.directed else [csr]

    def start(self) -> Array:
        labels = self.graphs.node_labels
        labels = labels if self.node_labels else labels.of(None, len(labels.codes))
        return frozen(labels.hashes() ^ _SALT)

    def step(self, colours: Array) -> Array:
        new = colours.copy()
        for csr in self._sides:
            labels = csr.values.view(np.int64)
            run(_recolour, len(new), csr, labels, frozen(colours), new, cost=csr.work)
        return new

    def rounds(self) -> Iterator[Array]:
        colours = self.start()
        while True:
            yield colours
            colours = self.step(colours)

    def after(self, n_iter: int) -> Array:
        return next(islice(self.rounds(), check_count("n_iter", n_iter, least=0), None))

    def wiring(self) -> Wiring:
        nowhere = CSR(frozen([], np.int64), frozen([], np.uint32))
        outgoing, incoming = [*self._sides, nowhere][:2]
        labels = (csr.values.view(np.int64) for csr in (outgoing, incoming))
        return Wiring(self.start(), outgoing, next(labels), incoming, next(labels))

    def describe(self, node: int, depth: int) -> str:
        """The tree of a node's neighbours, such as C(C(N), =O), cut short if it is long."""
        room = [LONGEST_DESCRIPTION]
        text = self._unfolded(node, -1, depth, room)
        return (
            text
            if room[0] >= 0 and len(text) <= LONGEST_DESCRIPTION
            else text[:LONGEST_DESCRIPTION] + "..."
        )

    @cached_property
    def _bonds(self) -> dict[int, str]:
        labels = self.graphs.edge_labels
        return dict(zip(labels.name_hashes().tolist(), labels.names, strict=True))

    def _unfolded(self, node: int, parent: int, depth: int, room: list[int]) -> str:
        graphs, branches = self.graphs, []
        label = (graphs.node_labels.name_at(node) if self.node_labels else "") or "*"
        room[0] -= len(label)
        for side, csr in enumerate(self._sides * (depth > 0)):
            for slot in range(csr.indptr[node], csr.indptr[node + 1]):
                other = int(csr.indices[slot])
                if room[0] >= 0 and (other != parent or graphs.directed):
                    bond = (
                        self._bonds[int(csr.values.view(np.int64)[slot])]
                        if self.edge_labels
                        else ""
                    )
                    arrow = "><"[side] * graphs.directed + (f"[{bond}]" if bond else "")
                    branches.append(arrow + self._unfolded(other, node, depth - 1, room))
        return f"{label}({' '.join(sorted(branches))})" if branches else label


def color_refinement(graph: Any, n_iter: int | None = None) -> pd.Series:
    """Number the nodes so that two are equal only if their surroundings unfold alike.

    Colours start from the node attribute "label", and follow edge labels and directions
    (Weisfeiler and Leman, 1968). They are numbered in order of first appearance.

    Args:
        n_iter: Rounds to run; by default until no class splits.

    >>> import networkx as nx
    >>> color_refinement(nx.path_graph(5)).tolist()
    [0, 1, 2, 1, 0]
    """
    refiner = Refiner(from_graphs([graph]))
    if n_iter is None:
        n = refiner.graphs.whole.n_nodes
        refine_anew(refiner.wiring(), part := Partition.empty(n, n, 1), (0, 0), n)
    colours = part.cells if n_iter is None else refiner.after(n_iter)
    return pd.Series(pd.factorize(colours)[0], refiner.graphs.node_ids, name="color")


def weisfeiler_lehman_hash(graphs: Any, n_iter: int = 3) -> Any:
    """16 hexadecimal digits for a graph, or a Series of them for several.

    Isomorphic graphs get the same. A few others do too, such as regular graphs of one size and
    degree; `find_isomorphism` tells those apart.
    """
    is_one = is_one_graph(graphs) or getattr(as_frame(graphs), "ndim", 0) == 2
    refiner = Refiner(as_graph_set([graphs] if is_one else graphs))
    sums = refiner.graphs.totals(refiner.after(n_iter)).view(np.uint64)
    digits = [f"{value:016x}" for value in sums.tolist()]
    return digits[0] if is_one else pd.Series(digits, refiner.graphs.ids, name="hash")


@loop
def _recolour(start: int, stop: int, csr: CSR, labels: Array, colours: Array, new: Array) -> None:
    for node in range(max(start, 0), stop):
        total = 0
        for at, other in enumerate(row(csr.indptr, csr.indices, node)):
            total += mix(
                colours[other] + (labels[csr.indptr[node] + at] * STEP if len(labels) else 0)
            )
        new[node] = mix(mix(new[node] + STEP) * 3 + total)
