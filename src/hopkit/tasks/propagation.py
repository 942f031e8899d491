"""Spreading known labels along the edges. Weights count, and directions do not."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from hopkit.arrays import Array
from hopkit.embedding.blocks import (
    as_block,
    empty_block,
    inverse,
    multiply,
    normalised,
    polynomial,
    require_blocks,
    scaled,
)
from hopkit.errors import HopkitError, check_choice, check_count
from hopkit.graph.accepting import takes_graphs
from hopkit.graph.csr import CSR
from hopkit.graph.graph import Graph
from hopkit.graph.ids import as_index, some_of
from hopkit.nodes.features import numeric_rows
from hopkit.tasks.labels import known_labels


@takes_graphs
def propagate_labels(
    graph: Graph,
    y: Any,
    *,
    method: str = "spreading",
    alpha: float = 0.85,
    n_iter: int = 50,
    weight: Hashable | None = "weight",
) -> pd.DataFrame:
    """Each class's share of the labels that reach each node. A row is zeros if none does.

    The shares are not calibrated chances; `NodeClassifier(graph, "labels")` gives those.

    Args:
        y: A Series or mapping from id to a label or a list of labels.
        method: "spreading" repeats F = alpha S F + (1 - alpha) Y with the normalised adjacency
            matrix S (Zhou et al., 2003). "harmonic" repeats the neighbours' mean, and known nodes
            keep their labels (Zhu et al., 2003).
        n_iter: Steps. No label goes further.

    >>> import hopkit as hk, networkx as nx
    >>> path = hk.from_networkx(nx.path_graph(5))
    >>> propagate_labels(path, {0: "a", 4: "b"}, method="harmonic")["a"].round(3).tolist()
    [1.0, 0.75, 0.5, 0.25, 0.0]
    """
    check_choice("method", method, ("spreading", "harmonic"))
    graph, known, labels = known_labels(graph, None, y)
    csr, n_iter = graph.undirected_rows(weight).without_loops(), check_count("n_iter", n_iter)
    require_blocks(4, graph.n_nodes, len(labels.classes))
    if method == "harmonic":
        sums = harmonic(scaled(csr, inverse(csr.row_sums())), known, labels.matrix, n_iter)
    else:
        powers = _share("alpha", alpha) ** np.arange(n_iter + 1)
        sums = spread(normalised(csr), known, labels.matrix, powers)
    shares = sums[:, :-1] * inverse(sums[:, -1:].astype(np.float64))
    return pd.DataFrame(shares, graph.ids.view(), labels.classes)


def spread(csr: CSR, known: Array, values: Array, shares: Array) -> Array:
    """The values after k steps, times ``shares[k]``, added up. A last column does so for ones."""
    sums = polynomial(csr, shares.tolist(), _seeds(csr, known, values))
    return sums[:, : values.shape[1] + 1]


def harmonic(steps: CSR, known: Array, values: Array, n_iter: int) -> Array:
    """As `spread`, for walks that end at the first known node that they meet."""
    block, spare = _seeds(steps, known, values), None
    own = block[known]
    for _ in range(n_iter):
        block, spare = multiply(steps, block, spare), block
        block[known] = own
    return block[:, : values.shape[1] + 1]


def _seeds(csr: CSR, known: Array, values: Array) -> Array:
    block = empty_block(csr.n_nodes, values.shape[1] + 1)
    block[known, : values.shape[1]], block[known, values.shape[1]] = values, 1
    return block


@takes_graphs
def correct_and_smooth(
    graph: Graph,
    chances: pd.DataFrame,
    y: Any,
    *,
    correction: float = 0.8,
    smoothing: float = 0.8,
    n_iter: int = 50,
    weight: Hashable | None = "weight",
) -> pd.DataFrame:
    """Improve any model's predictions with the graph (Huang et al., ICLR 2021).

    The model's errors on the known nodes are spread, scaled to their mean size, and added. Then
    the known labels are put in, and the result is spread. With one label to a node, rows sum to 1.

    Args:
        chances: A row for each node, indexed by id, and a column for each class.
        y: The labels that the model was trained on, as in `propagate_labels`.
        correction, smoothing: The share that moves on at each step of the two stages.
    """
    graph, known, labels = known_labels(graph, None, y)
    if not isinstance(chances, pd.DataFrame):
        raise HopkitError("chances must be a DataFrame indexed by id, with a column for each class")
    if (places := chances.columns.get_indexer(labels.classes)).min() < 0:
        raise HopkitError(f"chances has no column {some_of(as_index(labels.classes[places < 0]))}")
    truth = np.zeros((len(known), chances.shape[1]))
    truth[:, places] = labels.matrix
    csr = normalised(graph.undirected_rows(weight).without_loops())
    shares = _share("correction", correction), _share("smoothing", smoothing)
    rows = corrected(
        csr, numeric_rows(graph, chances), known, truth, shares, check_count("n_iter", n_iter)
    )
    rows = rows if labels.multilabel else rows * inverse(rows.sum(axis=1, keepdims=True))
    return pd.DataFrame(rows, graph.ids.view(), chances.columns)


def corrected(
    csr: CSR, chances: Array, known: Array, truth: Array, shares: tuple[float, float], n_iter: int
) -> Array:
    def diffused(values: Array, share: float, lowest: float) -> Array:
        seeds = as_block(values)
        block, spare = seeds.copy(), None
        for _ in range(n_iter):
            block, spare = (
                multiply(csr, block, spare, scale=share, share=1 - share, of=seeds),
                block,
            )
            np.clip(block, lowest, 1, out=block)
        return block[:, : values.shape[1]].astype(np.float64)

    errors = np.zeros(chances.shape)
    errors[known] = truth - chances[known]
    usual, errors = np.abs(errors).sum() / len(known), diffused(errors, shares[0], -1)
    scales = usual * inverse(np.abs(errors).sum(axis=1, keepdims=True))
    result = chances + np.where(scales > 1000, 1, scales) * errors  # a faint error stays faint
    result[known] = truth
    return diffused(result, shares[1], 0)


def _share(name: str, value: Any) -> float:
    if not (isinstance(value, int | float | np.number) and 0 <= value <= 1):
        raise HopkitError(f"{name} must be a number from 0 to 1, not {value!r}")
    return float(value)
