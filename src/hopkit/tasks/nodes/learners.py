"""The learners that a node predictor combines.

Each gives a score for each class or target, which is 0 where it knows nothing. Its scores on the
known nodes are out of fold, so no node's own label is among its features.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from sklearn.base import clone

from hopkit.arrays import Array
from hopkit.embedding.blocks import inverse, scaled
from hopkit.tasks.blending import Kind, shares_of
from hopkit.tasks.fitting import deal
from hopkit.tasks.nodes.inputs import Inputs
from hopkit.tasks.nodes.ridge import PENALTIES, Ridge, Table, best_ridge
from hopkit.tasks.propagation import corrected, harmonic, spread

Predict: TypeAlias = Callable[[Array], Array]  # from a mask of the known nodes, for all nodes

FEWEST_TO_VALIDATE = 8
MOST_ROWS = 30_000  # for the forest, and of guessed labels
SPREADING = np.append(0, 0.85 ** np.arange(12))
TWO_STEPS = np.array([0, 1.0, 1.0])
HARMONIC_STEPS = 60
DOUBT = 3  # labels that it takes to outweigh what is expected without them


@dataclass(frozen=True)
class Task:
    inputs: Inputs
    known: Array
    y: Array  # a boolean column for each class, or standardised numbers
    kind: Kind
    seed: int

    @cached_property
    def targets(self) -> Array:
        """Scaled so that a rare class's scores count for more."""
        return self.y if self.kind == "number" else self.y * self.scales

    @cached_property
    def scales(self) -> Array:
        return np.asarray(shares_of(self.y) ** -0.5)

    @cached_property
    def can_validate(self) -> Array:
        """The only node of a class cannot be predicted from the others."""
        if self.kind != "single":
            return np.full(len(self.y), len(self.y) >= FEWEST_TO_VALIDATE)
        has_others = self.y[:, self.y.sum(axis=0) > 1].any(axis=1)
        return np.asarray(has_others & (has_others.sum() >= FEWEST_TO_VALIDATE))

    @cached_property
    def folds(self) -> list[Array]:
        return deal(self.y, 10 if len(self.y) < 2000 else 5, self.seed)

    def out_of_fold(self, predict: Predict) -> Array:
        scores = np.zeros(self.y.shape)
        for test in self.folds if self.can_validate.any() else []:
            scores[test] = predict(~test)[self.known[test]]
        return scores


class Learner(NamedTuple):
    held_out: Array
    predict: Predict
    has_evidence: Array


def linear(task: Task, name: str) -> Learner:
    table, penalties = task.inputs.tables[name], PENALTIES if task.can_validate.any() else (1.0,)
    ridge, held_out = best_ridge(table, task.known, task.targets, penalties)
    has_evidence = table.has_row
    if name in task.inputs.by_place:
        has_evidence = has_evidence & task.inputs.is_connected_to(task.known)
    if name == "structural" and task.inputs.is_auto:
        # Having no edges tells something only if enough known nodes have none.
        is_linked = task.inputs.links.degrees() > 0
        has_evidence = has_evidence & (is_linked | ((~is_linked[task.known]).sum() >= DOUBT))

    def predict(train: Array) -> Array:
        scores = ridge.predict(task.known[train], task.targets[train], slice(None))
        return np.asarray(scores * has_evidence[:, None])

    return Learner(held_out * has_evidence[task.known, None], predict, has_evidence)


def propagated(task: Task, shares: Array | None) -> Learner:
    """The mean of the labels that arrive, over steps with these shares or else harmonically."""
    links = task.inputs.links
    csr = scaled(links, inverse(links.row_sums())) if shares is None else task.inputs.normalised

    def arrivals(train: Array) -> Array:
        known, values = task.known[train], task.targets[train] - task.targets[train].mean(axis=0)
        if shares is None:
            return harmonic(csr, known, values, HARMONIC_STEPS)
        return spread(csr, known, values, shares)

    def predict(train: Array) -> Array:
        sums = everything if train.all() else arrivals(train)
        return np.asarray(sums[:, :-1] / (sums[:, -1:] + doubt))

    everything = arrivals(np.ones(len(task.known), np.bool_))
    has_evidence = everything[:, -1] > 0
    # A mean of few labels is shrunk. A harmonic mean needs none, as it is only ever averaged.
    doubt = (
        1e-30
        if shares is None or not has_evidence.any()
        else 0.1 * np.median(everything[has_evidence, -1])
    )
    return Learner(task.out_of_fold(predict), predict, has_evidence)


def by_community(task: Task, levels: Array) -> Learner:
    """The mean label in a node's smallest community, shrunk toward that in each larger one."""

    def predict(train: Array) -> Array:
        known, values = task.known[train], task.targets[train] - task.targets[train].mean(axis=0)
        scores = np.zeros((levels.shape[1], values.shape[1]), np.float32)
        for labels in levels:
            sums = np.zeros((labels.max() + 1, values.shape[1]), np.float32)
            np.add.at(sums, labels[known], values)
            counts = np.bincount(labels[known], minlength=len(sums)).astype(np.float32)
            scores = (sums[labels] + DOUBT * scores) / (counts[labels, None] + DOUBT)
        return scores

    return Learner(task.out_of_fold(predict), predict, np.isin(levels[0], levels[0, task.known]))


def forest(task: Task, rows: Array, has_evidence: Array) -> Learner:
    """For attributes that matter in a curve, or only together."""
    from sklearn.ensemble import ExtraTreesRegressor

    def fitted(train: Array, **options: Any) -> Any:
        n, targets = train.sum(), task.targets[train] - task.targets[train].mean(axis=0)
        options |= {"max_samples": min(n, MOST_ROWS), "random_state": task.seed % 2**32}
        model = ExtraTreesRegressor(
            60, min_samples_leaf=3, max_features=0.5, bootstrap=True, **options
        )
        return model.fit(
            rows[task.known[train]], targets if targets.shape[1] > 1 else targets[:, 0]
        )

    def predict(train: Array) -> Array:
        scores = (whole if train.all() else fitted(train)).predict(rows)
        return np.asarray(scores.reshape(len(rows), -1) * has_evidence[:, None])

    whole = fitted(np.ones(len(task.known), np.bool_), oob_score=True)
    held_out = whole.oob_prediction_.reshape(task.y.shape) * has_evidence[task.known, None]
    return Learner(held_out, predict, has_evidence)


def self_trained(task: Task, table: Table, chances: Predict, has_evidence: Array) -> Learner:
    """Learns again with the surer half of the guesses, and a quarter at least of each class's."""
    ridge = Ridge(table, table.stresses()[0], 3.0)

    def predict(train: Array) -> Array:
        guesses = chances(train)
        best, sureness = guesses.argmax(axis=1), pd.Series(guesses.max(axis=1))
        is_used = (sureness.rank(pct=True) > 0.5) | (sureness.groupby(best).rank(pct=True) > 0.75)
        used = np.random.default_rng(task.seed).permutation(np.flatnonzero(is_used & has_evidence))
        used, known = used[:MOST_ROWS], task.known[train]
        best[known] = task.y[train].argmax(axis=1)
        used = np.union1d(used, known)
        targets = np.eye(task.y.shape[1])[best[used]]
        scores = (
            ridge.predict(used, targets, slice(None)) + targets.mean(axis=0) - shares_of(task.y)
        )
        return np.asarray(scores * task.scales * has_evidence[:, None])

    return Learner(task.out_of_fold(predict), predict, has_evidence)


def corrected_and_smoothed(task: Task, chances: Predict, has_evidence: Array) -> Learner:
    def predict(train: Array) -> Array:
        known, csr = task.known[train], task.inputs.normalised
        sums = corrected(csr, chances(train), known, task.y[train], (0.8, 0.6), 10)
        shares = sums * inverse(sums.sum(axis=1, keepdims=True)) - shares_of(task.y)
        return np.asarray(shares * task.scales * has_evidence[:, None])

    return Learner(task.out_of_fold(predict), predict, has_evidence)


def wrapped(task: Task, estimator: Any, rows: Array, has_evidence: Array) -> Learner:
    """The user's estimator: once for one label to a node, and otherwise for each column."""

    def scores_of(y: Array, own: Array, asked: Array) -> Array:
        if task.kind == "number":
            return np.reshape(clone(estimator).fit(own, y).predict(asked), (-1, 1))
        scores = np.full((len(asked), task.y.shape[1] if task.kind == "single" else 2), -7.0)
        if len(classes := np.unique(y)) == 1:
            scores[:, classes] = 0
        elif hasattr(model := clone(estimator).fit(own, y), "predict_proba"):
            scores[:, classes] = np.log(model.predict_proba(asked) + 1e-3)
        elif hasattr(model, "decision_function"):
            margins = model.decision_function(asked)
            scores[:, classes] = margins if margins.ndim == 2 else np.outer(margins, [-1, 1])
        else:
            scores[:, classes] = 2.0 * (model.predict(asked)[:, None] == classes)
        return scores if task.kind == "single" else scores[:, 1:] - scores[:, :1]

    def predict(train: Array) -> Array:
        asked = np.arange(len(rows)) if train.all() else task.known[~train]
        columns = task.y[train].T * 1 if task.kind != "single" else [task.y[train].argmax(axis=1)]
        scores = np.zeros((len(rows), task.y.shape[1]))
        scores[asked] = np.hstack(
            [scores_of(y, rows[task.known[train]], rows[asked]) for y in columns]
        )
        if task.kind != "number":  # the mixture puts the classes' shares back
            shares = shares_of(task.y)
            scores -= np.log(shares if task.kind == "single" else shares / (1 - shares))
        return np.asarray(scores * has_evidence[:, None])

    return Learner(task.out_of_fold(predict), predict, has_evidence)
