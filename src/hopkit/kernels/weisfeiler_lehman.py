"""The Weisfeiler-Lehman kernels."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from functools import partial
from itertools import islice

import numpy as np
import pandas as pd

from hopkit.arrays import Array
from hopkit.engine.config import all_threads
from hopkit.engine.runner import each
from hopkit.errors import HopkitError, check_choice, check_count
from hopkit.graph.graph_set import GraphSet
from hopkit.kernels.base import CountingKernel
from hopkit.kernels.counts import Counts, joined, of_nodes
from hopkit.kernels.refinement import Refiner
from hopkit.kernels.shortest_path import path_counts
from hopkit.primitives.random import STEP

MOST_ROUNDS = 100


@dataclass(eq=False, repr=False)
class WeisfeilerLehmanKernel(CountingKernel):
    """Compares the colours of rounds 0 to `n_iter` of colour refinement.

    Colours start from the node labels, and follow the edges' directions and labels.

    Args:
        kind: "subtree" multiplies the two graphs' counts of each colour (Shervashidze et al., JMLR
            2011). "assignment" takes the smaller count, which is the value of the best matching of
            their nodes (Kriege et al., 2016). "shortest_path" counts pairs of colours by distance.
        node_labels, edge_labels: If False, ignore them.

    >>> import networkx as nx
    >>> WeisfeilerLehmanKernel(1).fit_transform([nx.path_graph(3), nx.cycle_graph(3)]).tolist()
    [[14.0, 12.0], [12.0, 18.0]]
    """

    n_iter: int = 5
    _: KW_ONLY
    kind: str = "subtree"
    node_labels: bool = True
    edge_labels: bool = True
    normalize: bool = False

    def count(self, graphs: GraphSet) -> Counts:
        check_choice("kind", self.kind, _KINDS)
        if check_count("n_iter", self.n_iter, least=0) > MOST_ROUNDS:
            raise HopkitError(f"n_iter must be at most {MOST_ROUNDS}, not {self.n_iter}")
        refiner = Refiner(graphs, self.node_labels, self.edge_labels)
        count_round = _KINDS[self.kind]

        def counted(depth_and_colours: tuple[int, Array]) -> Counts:
            depth, colours = depth_and_colours
            return count_round(graphs, colours, partial(_describe, refiner, depth))

        rounds, parts = enumerate(islice(refiner.rounds(), self.n_iter + 1)), []
        at_once = 1 if self.kind == "shortest_path" else all_threads()  # which has its own threads
        while some := list(islice(rounds, at_once)):
            parts += each(counted, some, spreads=True)
        return joined(parts)


def _describe(refiner: Refiner, depth: int, node: int) -> str:
    return f"depth {depth}: {refiner.describe(node, depth)}"


def _numbered(graphs: GraphSet, colours: Array, describe: Callable[[int], str]) -> Counts:
    """With a column for "at least j of this colour", a dot product takes the smaller count."""
    before = (
        pd.Series(colours)
        .groupby(colours + graphs.owners() * np.int64(STEP), sort=False)
        .cumcount()
        .to_numpy()
    )
    return of_nodes(
        graphs,
        colours + before * STEP,
        lambda node: f"{describe(node)}, {before[node] + 1} or more",
    )


_KINDS = {"subtree": of_nodes, "assignment": _numbered, "shortest_path": path_counts}
