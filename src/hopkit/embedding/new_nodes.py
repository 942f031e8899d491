"""Vectors for nodes that training never saw."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from hopkit.embedding.blocks import as_block, inverse, multiply, scaled
from hopkit.errors import HopkitError
from hopkit.graph.accepting import takes_graphs
from hopkit.graph.csr import CSR
from hopkit.graph.graph import Graph
from hopkit.graph.ids import locate, some_of
from hopkit.nodes.features import numeric_table

MOST_HOPS = 50


@takes_graphs
def extend_embedding(
    vectors: pd.DataFrame, graph: Graph, *, weight: Hashable | None = "weight"
) -> pd.DataFrame:
    """A vector for each node of a graph that may have grown, with no training.

    Known nodes keep theirs. A new node gets the mean vector of the first known node that a random
    walk from it meets, whatever the edges' directions, or zeros if none is within 50 steps.

    >>> import hopkit as hk
    >>> path = hk.from_scipy([[0, 1, 0], [1, 0, 1], [0, 1, 0]])
    >>> extend_embedding(pd.DataFrame({"x": {0: 2, 2: 4}}), path)["x"].tolist()
    [2.0, 3.0, 4.0]
    """
    ids, values = numeric_table(vectors, np.float32)
    places = locate(ids, graph.ids)
    if graph.n_nodes and (places < 0).all():
        raise HopkitError(f"no node of the graph has a vector; those are for {some_of(ids)}")
    result, new = values[places], np.flatnonzero(places < 0)
    if len(new):
        result[new] = 0
        csr = graph.undirected_rows(weight)
        steps = scaled(csr, inverse(csr.row_sums())).to_scipy()[new]
        # The last column is the chance of having met a node with a vector.
        first = multiply(CSR.of(steps), as_block(np.column_stack([result, result.any(axis=1)])))
        among_new, sums = CSR.of(steps[:, new]), first
        for _ in range(MOST_HOPS - 1 if len(among_new.indices) else 0):
            sums = multiply(among_new, sums, share=1, of=first)
        width = values.shape[1]
        result[new] = sums[:, :width] * inverse(sums[:, width].astype(np.float64))[:, None]
    return pd.DataFrame(result, graph.ids.view(), vectors.columns, copy=False)
