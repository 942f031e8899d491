"""Boosted trees: fitted by scikit-learn, then kept as plain arrays and predicted from those."""

from typing import Any, NamedTuple

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from threadpoolctl import threadpool_limits

from hopkit.arrays import Array, frozen, offsets
from hopkit.engine.compiler import loop
from hopkit.engine.runner import run
from hopkit.primitives.access import span

_ROWS_AT_ONCE = 64


class Trees(NamedTuple):
    """All trees' nodes. Children lie side by side, and a leaf is its own left child."""

    roots: Array
    depths: Array
    features: Array
    thresholds: Array  # go right above this
    lefts: Array
    values: Array
    base: float

    def predict(self, rows: Array) -> Array:
        """The sum over the trees: a value, or for a classifier the log odds."""
        out = np.full(len(rows), self.base)
        run(
            _descend_trees,
            len(rows),
            self,
            frozen(rows, np.float32),
            out,
            cost=float(self.depths.sum()),
            scratch=lambda: (np.empty(_ROWS_AT_ONCE, np.uint32),),
        )
        return out


def fit_trees(rows: Array, y: Array, seed: int, **options: Any) -> Trees:
    """A classifier if `y` is boolean, and otherwise a regressor. `rows` must be finite."""
    kind = HistGradientBoostingClassifier if y.dtype == np.bool_ else HistGradientBoostingRegressor
    usual = {"max_iter": 200, "learning_rate": 0.05, "max_depth": 6, "l2_regularization": 1.0}
    usual |= {"max_features": 0.3, "min_samples_leaf": min(20, 1 + len(y) // 20)}
    model = kind(**usual | options, early_stopping=False, random_state=seed % 2**32)
    with threadpool_limits(1, "openmp"):  # its sums vary with the number of threads
        model.fit(rows.astype(np.float32), y)
    return exported(model)


def exported(model: Any) -> Trees:
    """scikit-learn has no public view of these trees. A test compares the two predictions."""
    tables = [trees[0].nodes for trees in model._predictors]
    starts, parts = offsets(np.array(list(map(len, tables)))), []
    for start, nodes in zip(starts, tables, strict=False):
        inner = nodes[nodes["is_leaf"] == 0]
        order = np.append(0, np.stack([inner["left"], inner["right"]], axis=1)).astype(np.int64)
        nodes, places = nodes[order], start + np.argsort(order)
        is_leaf = nodes["is_leaf"] != 0
        lefts = np.where(is_leaf, start + np.arange(len(nodes)), places[nodes["left"]])
        thresholds = np.where(is_leaf, np.inf, nodes["num_threshold"])
        parts.append((nodes["feature_idx"], thresholds, lefts, nodes["value"]))
    features, thresholds, lefts, values = map(np.concatenate, zip(*parts, strict=True))
    return Trees(
        frozen(starts[:-1], np.uint32),
        frozen([nodes["depth"].max() for nodes in tables], np.int64),
        frozen(features, np.uint32),
        frozen(thresholds, np.float64),
        frozen(lefts, np.uint32),
        frozen(values, np.float64),
        float(model._baseline_prediction.item()),
    )


@loop
def _descend_trees(start: int, stop: int, trees: Trees, rows: Array, out: Array, at: Array) -> None:
    """Many rows go down a tree a level at a time, so that their loads overlap."""
    for first in range(start, stop, _ROWS_AT_ONCE):
        block = rows[first : min(first + _ROWS_AT_ONCE, stop)]
        sums = span(out, first, len(block))
        for tree, root in enumerate(trees.roots):
            for item in range(len(block)):
                at[item] = root
            for _ in range(trees.depths[tree]):
                for item in range(len(block)):
                    node = at[item]
                    goes_right = block[item, trees.features[node]] > trees.thresholds[node]
                    at[item] = trees.lefts[node] + goes_right
            for item in range(len(block)):
                sums[item] += trees.values[at[item]]
