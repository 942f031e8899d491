"""Choosing among a node predictor's learners, on its known nodes alone.

They are ranked by the validation loss of each alone, and join the best in that order if they lower
it by more than chance would. The result may then be refined by learning from its own guesses.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hopkit.arrays import Array
from hopkit.engine.runner import each
from hopkit.tasks.blending import Mixture, Prior, fit_mixture, shares_of
from hopkit.tasks.metrics import micro_f1, top_labels
from hopkit.tasks.nodes import learners
from hopkit.tasks.nodes.learners import Learner, Task
from hopkit.tasks.nodes.ridge import Table

FOR_CLASSES, FOR_NUMBERS = Prior(2.0, 0.5, 10.0), Prior(1.0, 0.5, 10.0)
CHARGE = 2.5  # in log likelihood, for one more learner
CLEAR = 2.0  # standard errors
MOST_CELLS = 1_000_000  # of validation scores
SELF_TRAINING, SMOOTHING = "self-training", "correct and smooth"


class Solution(NamedTuple):
    predictions: Array  # for every node: chances, or standardised numbers
    has_evidence: Array
    chosen: list[str]
    report: pd.DataFrame


def solve(task: Task, estimator: Any = None) -> Solution:
    pool = _first_learners(task)
    rows = np.flatnonzero(task.can_validate)
    rows = np.sort(
        np.random.default_rng(task.seed).permutation(rows)[: MOST_CELLS // task.y.shape[1]]
    )

    def mixed(names: list[str]) -> Mixture:
        prior = FOR_NUMBERS if task.kind == "number" or names == ["estimator"] else FOR_CLASSES
        scores = [pool[name].held_out[rows] for name in names]
        return fit_mixture(scores, task.y[rows], task.kind, prior, shares_of(task.y))

    def add_helpful(
        names: list[str], chosen: list[str], mixture: Mixture
    ) -> tuple[list[str], Mixture]:
        for name in names:
            if (wider := mixed([*chosen, name])).loss < mixture.loss - CHARGE:
                chosen, mixture = [*chosen, name], wider
        return chosen, mixture

    def hits(names: list[str], mixture: Mixture) -> Array:
        best = mixture.predict([pool[name].held_out[rows] for name in names]).argmax(axis=1)
        return np.asarray(task.y[rows, best], np.float64)

    alone = dict(zip(pool, each(lambda name: mixed([name]), list(pool)), strict=True))
    # With little to validate on, the order of the pool decides.
    first, *rest = sorted(
        pool, key=lambda name: alone[name].loss + CHARGE * (name != next(iter(pool)))
    )
    chosen, mixture = add_helpful(rest, [first], alone[first])
    final = chosen
    if estimator is not None:
        pool["estimator"] = _with_estimator(task, estimator, {name: pool[name] for name in chosen})
        final = ["estimator"]
        mixture = alone["estimator"] = mixed(final)
    elif task.inputs.is_auto and task.kind == "single" and len(rows):
        pool |= (more := _refiners(task, {name: pool[name] for name in chosen}, mixture))
        alone |= {name: mixed([name]) for name in more}
        if SELF_TRAINING in more:
            # It helps most where validation is too small to show it, so only a clear loss stops it.
            gains = hits([SELF_TRAINING], alone[SELF_TRAINING]) - hits(chosen, mixture)
            if gains.sum() >= -CLEAR * np.linalg.norm(gains):
                final, mixture = [SELF_TRAINING], alone[SELF_TRAINING]
        final, mixture = add_helpful([x for x in more if x not in final], final, mixture)

    everything = np.ones(len(task.known), np.bool_)
    predictions = mixture.predict([pool[name].predict(everything) for name in final])
    has_evidence = _any_evidence([pool[name] for name in final])
    predictions[~has_evidence] = task.y.mean(axis=0)
    chosen = list(dict.fromkeys(chosen + final))
    trials = {name: ([name], own) for name, own in alone.items()} | {"combined": (final, mixture)}
    scores = {
        name: _scored(task, rows, own, [pool[x].held_out[rows] for x in names])
        for name, (names, own) in trials.items()
    }
    report = pd.DataFrame(scores).T.assign(
        chosen=[name in (*chosen, "combined") for name in scores]
    )
    return Solution(predictions, has_evidence, chosen, report.sort_values("loss", kind="stable"))


def _first_learners(task: Task) -> dict[str, Learner]:
    inputs = task.inputs
    makers: dict[str, Callable[[], Learner]] = {
        x: partial(learners.linear, task, x) for x in inputs.tables
    }
    if inputs.uses_labels:
        makers["propagated labels"] = partial(learners.propagated, task, learners.SPREADING)
        makers["neighbor labels"] = partial(learners.propagated, task, learners.TWO_STEPS)
        if task.kind == "number":
            makers["harmonic labels"] = partial(learners.propagated, task, None)
    if inputs.communities is not None:
        makers["community labels"] = partial(learners.by_community, task, inputs.communities)
    if inputs.for_trees is not None and task.can_validate.any():
        has_row = inputs.tables["neighbor attributes"].has_row
        makers["attribute trees"] = partial(learners.forest, task, inputs.for_trees, has_row)
    return dict(
        zip(makers, each(lambda make: make(), list(makers.values()), "Validating"), strict=True)
    )


def _refiners(task: Task, chosen: dict[str, Learner], mixture: Mixture) -> dict[str, Learner]:
    made: dict[bytes, Array] = {}

    def chances(train: Array) -> Array:
        if train.tobytes() not in made:
            made[train.tobytes()] = mixture.predict(
                [x.predict(train) for x in chosen.values()]
            ).astype(np.float32)
        return made[train.tobytes()]

    has_evidence, tables = _any_evidence(list(chosen.values())), task.inputs.tables
    more = {SMOOTHING: learners.corrected_and_smoothed(task, chances, has_evidence)}
    parts = [
        tables[x].rows * w**0.5 for x, w in zip(chosen, mixture.weights, strict=True) if x in tables
    ]
    if parts and 10 * len(task.known) <= task.inputs.graph.n_nodes:
        table = Table.of(np.hstack(parts), has_evidence)
        more[SELF_TRAINING] = learners.self_trained(task, table, chances, has_evidence)
    return more


def _with_estimator(task: Task, estimator: Any, chosen: dict[str, Learner]) -> Learner:
    """Its features are the chosen tables, and the other chosen learners' out-of-fold scores."""
    parts = []
    for name, learner in chosen.items():
        if name in task.inputs.tables:
            parts.append(task.inputs.tables[name].rows)
        else:
            parts.append(learner.predict(np.ones(len(task.known), np.bool_)))
            parts[-1][task.known] = learner.held_out
    if task.inputs.for_trees is not None:
        parts.append(task.inputs.for_trees)
    return learners.wrapped(task, estimator, np.hstack(parts), _any_evidence(list(chosen.values())))


def _any_evidence(chosen: list[Learner]) -> Array:
    return np.asarray(np.any([learner.has_evidence for learner in chosen], axis=0))


def _scored(task: Task, rows: Array, mixture: Mixture, scores: list[Array]) -> dict[str, float]:
    predicted, y = mixture.predict(scores), task.y[rows]
    if not len(rows):
        return {"score": np.nan, "loss": np.nan}
    if task.kind == "number":
        return {"score": 1 - (loss := float(np.mean((predicted - y) ** 2))), "loss": loss}
    return {
        "score": micro_f1(y, top_labels(predicted, y.sum(axis=1))),
        "loss": mixture.loss / len(rows),
    }
