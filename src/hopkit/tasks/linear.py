"""Logistic regression that picks its features and its penalty from the training labels alone.

Both are chosen by the leave-one-out error of ridge regression, which has a closed form, so
choosing costs less than one fit.
"""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from hopkit.arrays import Array
from hopkit.engine.blas import serial_blas
from hopkit.tasks.labels import Labels

RIDGE_PENALTIES = (100, 30, 10, 3, 1, 0.3)  # for rows of unit length
# The log loss curves about this many times less than squared error, and wants less penalty.
LOGISTIC_SLACK = 20


@dataclass(frozen=True)
class LinearModel:
    features: str
    weights: Array  # by feature and class
    biases: Array  # infinite for a class that training saw never, or always
    multilabel: bool

    def chances(self, rows: Array) -> Array:
        scores = rows @ self.weights + self.biases
        return np.asarray(expit(scores) if self.multilabel else softmax(scores, axis=1))


@contextmanager
def fitting() -> Iterator[None]:
    """The setting in which models are fitted: repeatable, and quiet about rare classes."""
    with serial_blas(), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")
        yield


def fit_best(candidates: Mapping[str, Array], samples: Array, labels: Labels) -> LinearModel:
    """Fit on the candidate table whose rows `samples` predict the labels best."""
    _, name, penalty = min(
        (
            (error, name, penalty)
            for name, table in candidates.items()
            for penalty, error in leave_one_out_errors(table[samples], labels.matrix).items()
        ),
        key=lambda trial: trial[0],
    )
    rows, truth = candidates[name][samples].astype(np.float64), labels.matrix
    learner = LogisticRegression(C=LOGISTIC_SLACK / penalty, max_iter=300)
    weights = np.zeros((rows.shape[1], truth.shape[1]))
    seen = truth.any(axis=0)
    biases = np.where(seen, np.inf if labels.multilabel else 0.0, -np.inf)
    if labels.multilabel:
        for label in np.flatnonzero(seen & ~truth.all(axis=0)):
            learner.fit(rows, truth[:, label])
            weights[:, label], biases[label] = learner.coef_[0], learner.intercept_[0]
    elif seen.sum() > 1:
        learner.fit(rows, truth.argmax(axis=1))
        scored = learner.classes_[-len(learner.coef_) :]  # of two classes, only the second is
        weights[:, scored], biases[scored] = learner.coef_.T, learner.intercept_
    return LinearModel(name, weights, biases, labels.multilabel)


def leave_one_out_errors(rows: Array, truth: Array) -> dict[float, float]:
    """By penalty, ridge regression's mean squared error on a row that it was not fitted to."""
    if len(rows) < 2:
        return dict.fromkeys(RIDGE_PENALTIES, 0.0)
    rows, targets = rows - rows.mean(axis=0, dtype=np.float64), truth - truth.mean(axis=0)
    spreads, axes = np.linalg.eigh(rows.T @ rows)
    rotated = rows @ axes
    fits, squares = rotated.T @ targets, rotated**2
    errors = {}
    for penalty in RIDGE_PENALTIES:
        shrinks = 1 / (spreads + penalty)
        leverages = squares @ shrinks + 1 / len(rows)
        residuals = targets - rotated @ (fits * shrinks[:, None])
        errors[penalty] = float(np.mean((residuals / (1 - leverages[:, None])) ** 2))
    return errors
