"""How alike two nodes' graphlet degree vectors are (Milenkovic and Przulj, 2008)."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from hopkit.arrays import Array
from hopkit.errors import HopkitError, check_count
from hopkit.graph.accepting import as_graph
from hopkit.graph.columns import usual_ends
from hopkit.graph.graph import Graph
from hopkit.graph.ids import as_index, positions_in
from hopkit.nodes.graphlets.catalogue import GRAPHLETS, N_ORBITS, first_with, own_counts
from hopkit.nodes.graphlets.orbits import graphlet_degree_vectors


def signature_similarity(
    signatures: Graph | pd.DataFrame, node: Any, others: Any = None, *, size: int = 4
) -> pd.Series:
    """From 0 to 1, how alike a node's surroundings are to those of every node, or of `others`.

    It is 1 less the weighted mean over orbits of |log(a + 1) - log(b + 1)| / log(max(a, b) + 2).
    An orbit weighs less the more orbits it contains.

    Args:
        signatures: A table from `graphlet_degree_vectors`, or a graph to count it on with `size`.

    >>> import hopkit as hk
    >>> star = hk.from_scipy([[0, 1, 1], [1, 0, 0], [1, 0, 0]])
    >>> signature_similarity(star, 1).round(2).tolist()
    [0.88, 1.0, 1.0]
    """
    table = signature_table(signatures, size)
    own = table.iloc[positions_in(table.index, as_index([node]))[0]].to_numpy(np.float64)
    if others is not None:
        table = table.iloc[positions_in(table.index, as_index(others))]
    weights, distances = _weights(table.shape[1]), np.zeros(len(table))
    for mine, theirs, weight in zip(own, table.to_numpy().T, weights, strict=True):
        gaps = np.abs(np.log1p(theirs) - np.log1p(mine))
        distances += weight * gaps / np.log(np.maximum(theirs, mine) + 2)
    return pd.Series(1 - distances / weights.sum(), table.index.view(), name="similarity")


def similar_nodes(
    signatures: Graph | pd.DataFrame, node: Any, k: int = 10, *, size: int = 4
) -> pd.Series:
    """The k other nodes with the highest `signature_similarity`. Ties go to the earlier node."""
    k = check_count("k", k)
    similarity = signature_similarity(signatures, node, size=size)
    is_other = np.arange(len(similarity)) != positions_in(similarity.index, as_index([node]))[0]
    return similarity[is_other].sort_values(ascending=False, kind="stable").head(k)


def signature_table(signatures: Graph | pd.DataFrame, size: int) -> pd.DataFrame:
    if (
        not isinstance(signatures, pd.DataFrame)
        or signatures.shape[1] == 2
        or usual_ends(list(signatures))
    ):
        graph = as_graph(signatures)
        return graph.memo(("orbits", size), lambda: graphlet_degree_vectors(graph, size))
    if signatures.shape[1] not in N_ORBITS.values():
        raise HopkitError("expected the 4, 15 or 73 columns of graphlet_degree_vectors")
    return signatures


@cache
def _weights(n_orbits: int) -> Array:
    examples = map(first_with, range(n_orbits))
    contained = [
        np.count_nonzero(own_counts(GRAPHLETS[at], node, n_orbits)) for at, node in examples
    ]
    return np.asarray(1 - np.log(contained) / np.log(N_ORBITS[5]))
