"""The tables that a node predictor may learn from. None of them sees a label."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from hopkit.arrays import Array
from hopkit.embedding.node2vec import DeepWalk
from hopkit.errors import HopkitError, check_choice
from hopkit.graph.graph import Graph
from hopkit.nodes.features import node_features, numeric_rows
from hopkit.registry import all_measures

_FAMILIES = ("embedding", "structural")
_STRUCTURAL = ["degree", "pagerank", "clustering", "core_number", "average_neighbor_degree"]
_BUMPS = np.linspace(0, 1, 6)


def candidate_tables(graph: Graph, features: Any, random_state: int | None) -> dict[str, Array]:
    """Named tables with a row for each node, among which the predictor will choose."""
    if isinstance(features, str) and features == "auto":
        tables = {name: _table(graph, name, random_state) for name in _FAMILIES}
        return {**tables, "both": np.hstack(list(tables.values()))}
    parts = list(features) if isinstance(features, list | tuple) else [features]
    if not parts:
        raise HopkitError("features must name at least one measure or embedding")
    name = "+".join(part if isinstance(part, str) else type(part).__name__ for part in parts)
    return {name: np.hstack([_table(graph, part, random_state) for part in parts])}


def _table(graph: Graph, part: Any, random_state: int | None) -> Array:
    """Results are kept with the graph, so that clones in a cross-validation share them."""
    if isinstance(part, pd.DataFrame):
        return _given(graph, part)
    if isinstance(part, DeepWalk):
        key = "node inputs", type(part).__name__, repr(part.get_params())
        return graph.memo(key, lambda: _directions(clone(part).fit_transform(graph)))
    if not isinstance(part, str):
        raise HopkitError(
            f"features may hold names, a DataFrame or a Node2Vec, not a {type(part).__name__}"
        )
    if part == "both":
        return np.hstack([_table(graph, name, random_state) for name in _FAMILIES])
    if part == "embedding":
        # Labels are shared along edges either way, and directed walks soon meet dead ends.
        undirected = graph.memo("undirected", graph.without_direction) if graph.directed else graph
        return _table(undirected, DeepWalk(random_state=random_state), random_state)
    if f"{part}_centrality" not in all_measures("node"):
        check_choice("feature", part, ["structural", "embedding", "both", *all_measures("node")])
    measures = _STRUCTURAL if part == "structural" else [part]
    return graph.memo(("node inputs", part), lambda: _rank_bumps(node_features(graph, measures)))


def _directions(vectors: pd.DataFrame) -> Array:
    """An embedding without its lengths, which mostly tell how often a node was visited."""
    values = vectors.to_numpy()
    lengths = np.linalg.norm(values, axis=1, keepdims=True)
    return _unit_spread(values / np.where(lengths > 0, lengths, 1))


def _rank_bumps(measures: pd.DataFrame) -> Array:
    """Each measure's rank as overlapping bumps, so that a linear model can fit a curve to it."""
    # Rounding keeps the last bits of a solver from telling equal nodes apart.
    ranks = measures.astype(np.float32).rank(pct=True).to_numpy(np.float32)
    bumps = np.maximum(0, 1 - np.abs(ranks[:, :, None] - _BUMPS) / _BUMPS[1])
    return _unit_spread(bumps.reshape(len(ranks), -1))


def _given(graph: Graph, table: pd.DataFrame) -> Array:
    values = numeric_rows(graph, table)
    spreads = values.std(axis=0)
    return _unit_spread((values - values.mean(axis=0)) / np.where(spreads > 0, spreads, 1))


def _unit_spread(values: Array) -> Array:
    """Centred rows whose mean squared length is 1, so that families weigh alike."""
    centred = values.astype(np.float32)
    centred -= centred.mean(axis=0, dtype=np.float64)
    spread = np.einsum("ij,ij->i", centred, centred).mean(dtype=np.float64) ** 0.5
    centred /= spread if spread > 1e-6 else 1
    return centred
