"""Boosted trees and forests: fitted by scikit-learn, then kept and used as plain arrays."""

from typing import Any, NamedTuple

import numpy as np
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestRegressor,
)

from hopkit.arrays import Array, frozen, offsets
from hopkit.engine.compiler import loop
from hopkit.engine.process import serial_openmp
from hopkit.engine.runner import run
from hopkit.primitives.access import span

FOREST_SIZE = 100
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
    with serial_openmp():
        model.fit(rows.astype(np.float32), y)
    return exported(model)


def fit_forest(rows: Array, y: Array, seed: int) -> Trees:
    """A random forest that predicts the mean of `y`."""
    model = RandomForestRegressor(FOREST_SIZE, max_features="sqrt", random_state=seed % 2**32)
    trees = [x.tree_ for x in model.fit(rows, y).estimators_]
    tables = [
        (x.children_left, x.children_right, x.feature, x.threshold, x.value.ravel() / len(trees))
        for x in trees
    ]
    return _joined(tables, [x.max_depth for x in trees], 0.0)


def exported(model: Any) -> Trees:
    """scikit-learn has no public view of boosted trees. A test compares the two predictions."""
    trees = [own[0].nodes for own in model._predictors]
    fields = "left", "right", "feature_idx", "num_threshold", "value"
    tables = [tuple(nodes[name] for name in fields) for nodes in trees]
    return _joined(tables, [x["depth"].max() for x in trees], model._baseline_prediction.item())


def _joined(tables: list[Any], depths: list[int], base: float) -> Trees:
    """From each tree's left and right children, features, thresholds and values."""
    starts, parts = offsets(np.array([len(table[0]) for table in tables])), []
    for start, (left, right, features, thresholds, values) in zip(starts, tables, strict=False):
        order = np.append(0, np.stack([left, right], axis=1)[left > 0]).astype(np.int64)
        places, is_leaf = start + np.argsort(order), left <= 0
        lefts = np.where(is_leaf, places, places[left])
        own = features * ~is_leaf, np.where(is_leaf, np.inf, thresholds), lefts, values
        parts.append([column[order] for column in own])
    features, thresholds, lefts, values = map(np.concatenate, zip(*parts, strict=True))
    return Trees(
        frozen(starts[:-1], np.uint32),
        frozen(depths, np.int64),
        frozen(features, np.uint32),
        frozen(thresholds, np.float64),
        frozen(lefts, np.uint32),
        frozen(values, np.float64),
        float(base),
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
