"""The nearest nodes in an embedding."""

from typing import Any

import numpy as np
import pandas as pd

from hopkit.arrays import frozen
from hopkit.embedding.blocks import as_block, to_unit_rows
from hopkit.errors import check_choice, check_count
from hopkit.graph.csr import CSR
from hopkit.graph.ids import as_index, positions_in
from hopkit.links.best import Request
from hopkit.links.scorers import Dot
from hopkit.nodes.features import numeric_table


def nearest_nodes(
    vectors: pd.DataFrame, nodes: Any = None, k: int = 10, *, metric: str = "cosine"
) -> pd.DataFrame:
    """For an id, a list of ids or by default all, the k other nodes with the most similar vectors.

    The search is exact. A vector of zeros is like no other. Ties go to the earlier node.

    Args:
        metric: "cosine" or "dot".

    Returns:
        The columns node, neighbor and similarity, each node's rows running from the nearest.

    >>> vectors = pd.DataFrame([[1, 0], [0, 1], [3, 1]], ["a", "b", "c"])
    >>> nearest_nodes(vectors, "a")["neighbor"].tolist()
    ['c', 'b']
    """
    check_choice("metric", metric, ("cosine", "dot"))
    ids, values = numeric_table(vectors, np.float32)
    block, n = as_block(values), len(ids)
    wanted = as_index([nodes] if isinstance(nodes, tuple) else ids if nodes is None else nodes)
    has_vector, sources = np.asarray(block.any(axis=1)), np.unique(positions_in(ids, wanted))
    nothing = CSR(frozen(np.zeros(n + 1, np.int64)), frozen([], np.uint32))
    flags = frozen(has_vector), frozen(np.zeros(n, np.bool_))
    sources = frozen(sources[has_vector[sources]], np.uint32)
    request = Request(sources, nothing, *flags, check_count("k", k), per_node=True)
    pairs, scores = Dot(to_unit_rows(block) if metric == "cosine" else block).best(request)
    names = ids.to_flat_index()
    ends = {"node": names[pairs.sources], "neighbor": names[pairs.targets]}
    return pd.DataFrame({**ends, "similarity": scores.astype(np.float32)})
