"""Measures of a pair from its two nodes' vectors (Grover and Leskovec, KDD 2016).

Each takes `embedding`, a table indexed by id. By default it is DeepWalk's, trained on the graph
with its weights and directions. All are the same for (u, v) and (v, u).
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from hopkit.arrays import Array
from hopkit.engine.limits import require_memory
from hopkit.errors import HopkitError
from hopkit.graph.graph import Graph
from hopkit.graph.pairs import Pairs
from hopkit.links.scorers import Dot
from hopkit.nodes.features import numeric_rows
from hopkit.registry import measure

pair_measure = measure(level="pair", cost="embedding")


def _vectors(graph: Graph, embedding: pd.DataFrame | None) -> Array:
    if embedding is None:
        from hopkit.embedding.node2vec import DeepWalk

        embedding = graph.memo("default embedding", lambda: DeepWalk().fit_transform(graph))
    if not isinstance(embedding, pd.DataFrame):
        raise HopkitError("embedding must be a DataFrame indexed by id, as Node2Vec gives")
    return numeric_rows(graph, embedding)


@dataclass(frozen=True)
class _Combined:
    vectors: Array
    combine: Callable[[Array, Array], Array]

    def at(self, pairs: Pairs) -> Array:
        n_bytes = 32 * pairs.size * self.vectors.shape[1]
        require_memory(n_bytes, f"a vector for each of {pairs.size:,} pairs", "take fewer at once")
        return self.combine(self.vectors[pairs.sources], self.vectors[pairs.targets])


@pair_measure
def embedding_dot(graph: Graph, embedding: pd.DataFrame | None = None) -> Dot:
    """The dot product of the two vectors."""
    return Dot(_vectors(graph, embedding))


@pair_measure
def embedding_hadamard(graph: Graph, embedding: pd.DataFrame | None = None) -> _Combined:
    """The two vectors' product, dimension by dimension."""
    return _Combined(_vectors(graph, embedding), np.multiply)


@pair_measure
def embedding_mean(graph: Graph, embedding: pd.DataFrame | None = None) -> _Combined:
    """The mean of the two vectors."""
    return _Combined(_vectors(graph, embedding), lambda first, second: (first + second) / 2)


@pair_measure
def embedding_l1(graph: Graph, embedding: pd.DataFrame | None = None) -> _Combined:
    """The two vectors' absolute difference, dimension by dimension."""
    return _Combined(_vectors(graph, embedding), lambda first, second: np.abs(first - second))


@pair_measure
def embedding_l2(graph: Graph, embedding: pd.DataFrame | None = None) -> _Combined:
    """The two vectors' squared difference, dimension by dimension."""
    return _Combined(_vectors(graph, embedding), lambda first, second: (first - second) ** 2)
