"""Measures of a pair from the communities of its two nodes.

Each takes `communities`, a Series from id to community. By default they are `leiden`'s.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from hopkit.arrays import Array
from hopkit.communities.detection import leiden
from hopkit.communities.quality import partition
from hopkit.graph.graph import Graph
from hopkit.graph.pairs import Pairs
from hopkit.registry import measure

pair_measure = measure(level="pair", cost="iterative")


@dataclass(frozen=True)
class _ByCommunity:
    labels: Array
    of_labels: Callable[[Array, Array], Array]

    def at(self, pairs: Pairs) -> Array:
        if not pairs.size:
            return np.zeros(0)
        return np.asarray(
            self.of_labels(self.labels[pairs.sources], self.labels[pairs.targets]), np.float64
        )


def _labels(graph: Graph, communities: Any) -> Array:
    if communities is None:
        return graph.memo("communities", lambda: np.asarray(leiden(graph)))
    return partition(graph, communities)[0]


@pair_measure
def same_community(graph: Graph, communities: Any = None) -> _ByCommunity:
    """1 if the two are in one community, and otherwise 0."""
    return _ByCommunity(_labels(graph, communities), np.equal)


@pair_measure
def community_affinity(graph: Graph, communities: Any = None) -> _ByCommunity:
    """The edges from the source's community to the target's, over those expected from degrees."""
    from scipy import sparse

    labels, csr = _labels(graph, communities), graph.adjacency(None).without_loops()
    ends, shape = (labels[csr.owners()], labels[csr.indices]), (int(labels.max(initial=0)) + 1,) * 2
    between = sparse.coo_array((np.ones(len(csr.indices)), ends), shape).tocsr()
    outward, inward = between.sum(axis=1), between.sum(axis=0)

    def lift(sources: Array, targets: Array) -> Array:
        expected = outward[sources] * inward[targets] / max(len(csr.indices), 1)
        return np.asarray(between[sources, targets] / np.where(expected > 0, expected, 1))

    return _ByCommunity(labels, lift)
