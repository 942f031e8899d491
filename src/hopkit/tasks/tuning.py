"""Choosing node2vec's p and q on validation data."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from hopkit.embedding.blocks import as_block, to_unit_rows
from hopkit.embedding.node2vec import Node2Vec
from hopkit.engine.config import config_context
from hopkit.engine.progress import progress_bar
from hopkit.errors import HopkitError
from hopkit.graph.accepting import takes_graphs
from hopkit.graph.graph import Graph
from hopkit.graph.pairs import as_pairs
from hopkit.links.scorers import Dot
from hopkit.tasks.fitting import fitting
from hopkit.tasks.labels import known_labels
from hopkit.tasks.links.metrics import roc_auc
from hopkit.tasks.links.split import split_edges
from hopkit.tasks.nodes.ridge import Table, best_ridge

GRID = (0.25, 0.5, 1.0, 2.0, 4.0)


@takes_graphs
def tune_node2vec(
    graph: Graph,
    y: Any = None,
    *,
    model: Node2Vec | None = None,
    p: Sequence[float] = GRID,
    q: Sequence[float] = GRID,
) -> Node2Vec:
    """Try every p and q, and return the best `Node2Vec` fitted to the whole graph.

    With labels, the score is the share of their variance that ridge regression explains on nodes
    that it was not fitted to. Without, it is the AUC of the dot product on a tenth of the edges,
    which training does not see. Pass only training labels: the scores are no test.

    Args:
        y: A Series or mapping from id to a label or a list of labels.
        model: Its other settings are kept.

    Returns:
        Its `search_` has p, q and the score of each trial, from the best.
    """
    model = Node2Vec() if model is None else model
    trials = pd.DataFrame(product(np.ravel(p), np.ravel(q)), columns=["p", "q"], dtype=np.float64)
    if not isinstance(model, Node2Vec) or trials.empty:
        raise HopkitError("the search needs a Node2Vec, and at least one p and one q")
    if y is None:
        split = split_edges(graph, random_state=model.random_state)
        seen, tests = split.train, [as_pairs(split.train, x) for x in (split.test, split.negatives)]
    else:
        seen, known, labels = known_labels(graph, None, y)
        if not (variance := labels.matrix.var(axis=0).sum()):
            raise HopkitError("the search needs at least two classes")

    def scored(options: dict[str, float]) -> float:
        vectors = clone(model).set_params(**options).fit_transform(seen).to_numpy()
        if y is None:
            return roc_auc(*map(Dot(vectors).at, tests))
        table = Table.of(to_unit_rows(as_block(vectors)), vectors.any(axis=1))
        errors = (
            best_ridge(table, known, labels.matrix)[1] + labels.matrix.mean(axis=0) - labels.matrix
        )
        return float(1 - np.mean(errors**2, axis=0).sum() / variance)

    scores: list[float] = []
    with progress_bar("Trying p and q") as report, config_context(progress=False), fitting():
        for options in trials.to_dict("records"):
            scores.append(scored(options))
            report(len(scores) / len(trials))
    trials = trials.assign(score=scores).sort_values("score", ascending=False, kind="stable")
    best: Node2Vec = clone(model).set_params(**trials[["p", "q"]].iloc[0].to_dict()).fit(graph)
    best.search_ = trials.reset_index(drop=True)
    return best
