"""Labels, however they were given, as one matrix of nodes by classes."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from hopkit.arrays import Array
from hopkit.engine.limits import require_memory
from hopkit.errors import HopkitError
from hopkit.graph.graph import Graph
from hopkit.graph.ids import as_index, check_most_match, locate

_COLLECTIONS = (list, set, frozenset, tuple, np.ndarray)


@dataclass(frozen=True)
class Labels:
    classes: Array
    matrix: Array  # bool
    form: Literal["single", "lists", "matrix"]  # as they were given, and as predictions return

    @property
    def multilabel(self) -> bool:
        return self.form != "single"

    def take(self, rows: Array) -> "Labels":
        return replace(self, matrix=self.matrix[rows])


def encode(samples: Array, y: Any) -> tuple[Array, Labels]:
    """The distinct samples in rising order, and their labels.

    `y` has a label or a collection of labels for each sample, or is a matrix of zeros and ones.
    A sample that is repeated with different labels has them all.
    """
    if not hasattr(y, "__len__") or len(samples) != _n_rows(y):
        raise HopkitError(f"y must hold a label for each of the {len(samples):,} samples")
    distinct, rows = np.unique(samples, return_inverse=True)
    if hasattr(y, "toarray"):
        y = y.toarray()
    if isinstance(y, list) and all(isinstance(row, list) and {*row} <= {0, 1} for row in y):
        y = np.array(y) if len({*map(len, y)}) == 1 and len(y[0]) > 1 else y
    if getattr(y, "ndim", 1) == 2 and y.shape[1] == 1:
        y = np.asarray(y)[:, 0]
    if getattr(y, "ndim", 1) == 2:
        given = np.asarray(y)
        if not np.isin(given, (0, 1)).all():
            raise HopkitError("a table of labels must hold only 0 and 1, with a column to a class")
        matrix = np.zeros((len(distinct), given.shape[1]), np.bool_)
        np.logical_or.at(matrix, rows, given.astype(np.bool_))
        names = np.asarray(y.columns) if hasattr(y, "columns") else np.arange(given.shape[1])
        return distinct, Labels(names, matrix, "matrix")

    values = pd.Series(list(y), rows)
    in_lists = values.dtype == object and any(isinstance(x, _COLLECTIONS) for x in values)
    if in_lists:
        values = values.explode().dropna().infer_objects()
    elif values.isna().any():
        raise HopkitError(f"{values.isna().sum():,} labels are missing; leave those samples out")
    codes, names = pd.factorize(values, sort=True)
    require_memory(
        40 * len(distinct) * len(names),
        f"learning {len(names):,} classes",
        "check that the labels are classes, not names or measurements",
    )
    matrix = np.zeros((len(distinct), len(names)), np.bool_)
    matrix[values.index, codes] = True
    several = in_lists or matrix.sum() > len(distinct)
    return distinct, Labels(np.asarray(names), matrix, "lists" if several else "single")


def in_order(y: Any, ids: pd.Index) -> Any:
    if not isinstance(y, Mapping):
        return y
    values = list(y.values())
    return [values[at] if at >= 0 else None for at in locate(as_index(list(y)), ids)]


def _joined(graph: Graph, ids: pd.Index) -> Graph:
    if not len(ids):
        raise HopkitError("there are no labelled nodes to learn from")
    check_most_match(graph.ids, ids.unique())
    return graph.with_nodes(ids)


def known_labels(graph: Graph, X: Any, y: Any) -> tuple[Graph, Array, Labels]:
    """The graph with any labelled nodes that it lacked, their positions, and their labels.

    Without `X`, the ids are the index or the keys of `y`.
    """
    if X is None and not isinstance(y, Mapping | pd.Series | pd.DataFrame):
        raise HopkitError("y must be a Series or a mapping from id to label")
    ids = as_index(X if X is not None else list(y) if isinstance(y, Mapping) else y.index)
    graph = _joined(graph, ids)
    return graph, *encode(graph.positions(ids), in_order(y, ids))


def known_numbers(graph: Graph, X: Any, y: Any) -> tuple[Graph, Array, pd.DataFrame]:
    """As `known_labels`, with a column for each target."""
    graph = _joined(graph, ids := as_index(X))
    given = pd.DataFrame(y) if np.ndim(y := in_order(y, ids)) else pd.DataFrame({0: [y]})
    table = pd.DataFrame({name: as_numbers(column, len(ids)) for name, column in given.items()})
    table = table.groupby(graph.positions(ids)).mean()
    return graph, table.index.to_numpy(), table


def as_numbers(y: Any, n: int) -> Array:
    values: Array = pd.to_numeric(pd.Series(np.ravel(y)), errors="coerce").to_numpy(np.float64)
    if len(values) != n or not n or not np.isfinite(values).all():
        raise HopkitError(f"y must hold a finite number for each of the {n:,} samples")
    return values


def _n_rows(y: Any) -> int:
    return int(y.shape[0]) if hasattr(y, "shape") else len(y)


def decide(chances: Array, multilabel: bool) -> Array:
    """Which labels to give: the likeliest, and with several allowed, any other above one half."""
    chosen = (chances > 0.5) & multilabel
    chosen[np.arange(len(chances)), chances.argmax(axis=1)] = True
    return chosen


def decode(chosen: Array, like: Labels) -> Array:
    """A matrix of chosen labels in the form that the known ones had."""
    if like.form == "matrix":
        return chosen.astype(np.int64)
    if like.form == "single":
        return np.asarray(like.classes[chosen.argmax(axis=1)])
    return np.fromiter((like.classes[row].tolist() for row in chosen), object, len(chosen))


def prediction_rows(chances: Array, known: Array, given: Labels) -> pd.DataFrame:
    """A row for each label of each sample, the likeliest first, indexed by the sample's number.

    The samples numbered in `known` keep the labels that they were given.
    """
    chances = chances.copy()
    chances[known] = given.matrix
    samples, classes = np.nonzero(decide(chances, given.multilabel))
    order = np.lexsort((-chances[samples, classes], samples))
    samples, classes = samples[order], classes[order]
    confidence = chances[samples, classes].round(4)
    columns = {"label": given.classes[classes], "confidence": confidence}
    return pd.DataFrame({**columns, "known": np.isin(samples, known)}, samples)
