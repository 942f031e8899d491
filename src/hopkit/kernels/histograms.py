"""The two simplest kernels, which any other should beat."""

from dataclasses import dataclass

from hopkit.graph.graph_set import GraphSet
from hopkit.kernels.base import CountingKernel
from hopkit.kernels.counts import Counts, of_nodes
from hopkit.nodes.degree import degree


@dataclass(eq=False, repr=False, kw_only=True)
class LabelKernel(CountingKernel):
    """The dot product of two graphs' counts of each node label."""

    normalize: bool = False

    def count(self, graphs: GraphSet) -> Counts:
        labels = graphs.node_labels
        return of_nodes(graphs, labels.hashes(), lambda node: labels.name_at(node) or "*")


@dataclass(eq=False, repr=False, kw_only=True)
class DegreeKernel(CountingKernel):
    """The dot product of two graphs' counts of nodes of each degree."""

    normalize: bool = False

    def count(self, graphs: GraphSet) -> Counts:
        degrees = degree(graphs.whole).to_numpy()
        return of_nodes(graphs, degrees, lambda node: f"degree {degrees[node]}")
