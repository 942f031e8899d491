"""Scores for predicted labels. Truth and predictions are boolean matrices of nodes by classes."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from hopkit.arrays import Array
from hopkit.tasks.labels import Labels, decide


def micro_f1(truth: Array, chosen: Array) -> float:
    """F1 over all (node, class) pairs. With one label to a node, this is the accuracy."""
    return float(2 * (truth & chosen).sum() / max(1, truth.sum() + chosen.sum()))


def macro_f1(truth: Array, chosen: Array) -> float:
    """The mean F1 of the classes that are true of, or chosen for, at least one node."""
    sizes = truth.sum(axis=0) + chosen.sum(axis=0)
    hits = (truth & chosen).sum(axis=0)
    return float(np.mean(2 * hits[sizes > 0] / sizes[sizes > 0])) if sizes.any() else 0.0


def top_labels(chances: Array, counts: Array) -> Array:
    """Each node's likeliest labels, given how many it has: the DeepWalk paper's protocol."""
    ranks = np.argsort(np.argsort(-chances, axis=1, kind="stable"), axis=1)
    return np.asarray(ranks < counts[:, None])


def _scores(labels: Labels, chances: Array) -> dict[str, float]:
    truth, chosen = labels.matrix, decide(chances, labels.multilabel)
    if not labels.multilabel:
        return {"accuracy": micro_f1(truth, chosen), "macro_f1": macro_f1(truth, chosen)}
    told = top_labels(chances, truth.sum(axis=1))
    return {
        "micro_f1": micro_f1(truth, chosen),
        "macro_f1": macro_f1(truth, chosen),
        "micro_f1_given_count": micro_f1(truth, told),
        "macro_f1_given_count": macro_f1(truth, told),
    }


def score_table(labels: Labels, chances: Array, tests: list[Array]) -> pd.DataFrame:
    """Scores of predictions pooled over some folds, beside those of the commonest label."""
    shares = np.broadcast_to(labels.matrix.mean(axis=0), chances.shape)
    return _table(
        {"model": chances, "majority": shares},
        lambda own, rows: _scores(labels.take(rows), own[rows]),
        tests,
    )


def _table(
    methods: dict[str, Array], scores: Callable[[Array, Any], dict[str, float]], tests: list[Array]
) -> pd.DataFrame:
    """Its ``attrs["errors"]`` has the standard errors of the baselines too."""
    errors = {
        name: pd.DataFrame([scores(own, test) for test in tests]).sem()
        for name, own in methods.items()
    }
    table = pd.DataFrame({name: scores(own, slice(None)) for name, own in methods.items()})
    table["standard_error"] = errors["model"]
    table.attrs = {"errors": {x: own.to_dict() for x, own in errors.items()}, "n_folds": len(tests)}
    return table


def agreement(truth: Labels, chances: Array, learned: Labels) -> float:
    """Micro-F1 against labels whose classes may differ from those that were learned."""
    classes = pd.Index(learned.classes).union(truth.classes, sort=False)

    def widened(matrix: Array, own: Array) -> Array:
        return np.asarray(pd.DataFrame(matrix, columns=own).reindex(columns=classes) == 1)

    chosen = decide(chances, learned.multilabel)
    return micro_f1(widened(truth.matrix, truth.classes), widened(chosen, learned.classes))


def number_scores(truth: Array, predicted: Array, tests: list[Array]) -> pd.DataFrame:
    """As `score_table` for numbers, beside always giving their mean. Targets are averaged."""

    def scores(errors: Array) -> dict[str, float]:
        squares, variances = np.mean(errors**2, axis=0), truth.var(axis=0)
        r2 = float(np.mean(1 - squares / np.where(variances > 0, variances, 1)))
        return {
            "rmse": float(np.mean(squares)) ** 0.5,
            "mae": float(np.abs(errors).mean()),
            "r2": r2,
        }

    errors = {"model": predicted - truth, "mean": truth.mean(axis=0) - truth}
    return _table(errors, lambda own, rows: scores(own[rows]), tests)
