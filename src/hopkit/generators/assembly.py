"""What generators share: checking a size, and making the graph."""

from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from hopkit.arrays import Array
from hopkit.engine.limits import require_memory
from hopkit.errors import HopkitError
from hopkit.graph.graph import Graph
from hopkit.graph.ids import MAX_NODES, as_index, two_sided
from hopkit.graph.keys import edge_keys, from_keys


def require_size(n_nodes: float, n_edges: float) -> None:
    if n_nodes > MAX_NODES:
        raise HopkitError(f"a graph may have {MAX_NODES:,} nodes, not {n_nodes:,.0f}")
    job = f"a graph of {n_nodes:,.0f} nodes and {n_edges:,.0f} edges"
    require_memory(50 * n_nodes + 30 * n_edges, job, "make a smaller one")


def check_chance(name: str, value: Any) -> float:
    if not (isinstance(value, Real) and 0 <= float(value) <= 1):
        raise HopkitError(f"{name} must be a chance from 0 to 1, not {value!r}")
    return float(value)


def numbered(*sizes: int) -> pd.Index:
    """The ids 0, 1, ..., or with two sizes those of each side of a bipartite graph."""
    sides = [as_index(np.arange(size)) for size in sizes]
    return sides[0] if len(sides) == 1 else two_sided(*sides)


def from_sorted(ids: pd.Index, keys: Array, directed: bool = False) -> Graph:
    return Graph(ids, from_keys(keys, len(ids), directed), bool(directed))


def from_ends(ids: pd.Index, sources: Array, targets: Array, directed: bool = False) -> Graph:
    """Repeats merge."""
    keys = edge_keys(sources, targets, directed)
    keys.sort()
    return from_sorted(ids, keys, directed)
