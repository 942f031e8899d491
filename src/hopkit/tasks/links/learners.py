"""The models that turn a pair's features into a score."""

from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Protocol

import numpy as np
from scipy.optimize import minimize
from sklearn.base import clone

from hopkit.arrays import Array
from hopkit.engine.process import serial_blas
from hopkit.engine.runner import each, run
from hopkit.errors import HopkitError
from hopkit.tasks.trees import Trees, fit_trees

PENALTY = 10.0
MOST_NON_LINKS, SCALING_ROWS = 150_000, 50_000


class Examples(NamedTuple):
    rows: Array
    is_link: Array
    lists: Array  # rising: rows with one number compete for the same node


class Learner(Protocol):
    def predict(self, rows: Array) -> Array:
        """Log odds, or any score that rises with the chance of a link."""


@dataclass(frozen=True)
class Listwise:
    """A linear score on log-scaled features, fitted to pick the links out of each node's list."""

    scales: Array
    weights: Array
    bias: float

    def predict(self, rows: Array) -> Array:
        def part(start: int, stop: int) -> Array:
            logs = np.arcsinh(rows[start:stop] / self.scales)
            return np.asarray(np.einsum("ij,j->i", logs, self.weights) + self.bias)

        return np.concatenate(run(part, len(rows), cost=3.0 * len(self.scales)))


def fit_listwise(examples: Examples) -> Listwise:
    rows, is_link, lists = examples
    some = rows[:: 1 + len(rows) // SCALING_ROWS]
    scales = np.array([np.quantile(x[x > 0], 0.2) if x.any() else 1 for x in some.T], np.float32)
    scales = np.maximum(scales, 1e-6 * some.max(axis=0))
    logs = rows / scales
    logs = np.arcsinh(logs, out=logs)
    centre = (
        logs[:: 1 + len(rows) // SCALING_ROWS].mean(axis=0, dtype=np.float64).astype(np.float32)
    )
    logs -= centre
    logs /= (spread := np.sqrt(np.einsum("ij,ij->j", logs, logs) / len(logs)) + 1e-6)
    starts = np.flatnonzero(np.diff(lists, prepend=-1))
    sizes, n_links = np.diff(starts, append=len(lists)), np.add.reduceat(is_link * 1.0, starts)
    # A busy node has many links and one list, so its links count for less.
    wanted, totals = is_link / np.repeat(np.sqrt(np.maximum(n_links, 1)), sizes), np.sqrt(n_links)

    def loss(weights: Array) -> tuple[float, Array]:
        scores = (logs @ weights.astype(np.float32)).astype(np.float64)
        scores -= np.repeat(np.maximum.reduceat(scores, starts), sizes)
        sums = np.add.reduceat(shares := np.exp(scores), starts)
        errors = (shares * np.repeat(totals / sums, sizes) - wanted).astype(np.float32)
        value = totals @ np.log(sums) - wanted @ scores + PENALTY * weights @ weights / 2
        return value, errors @ logs + PENALTY * weights

    with serial_blas():
        fitted = minimize(
            loss, np.zeros(len(scales)), jac=True, method="L-BFGS-B", options={"maxiter": 100}
        )
        weights = fitted.x / spread
        return Listwise(
            scales, weights.astype(np.float32), float(np.log(is_link.mean()) - centre @ weights)
        )


@dataclass(frozen=True)
class Blend:
    """Trees find shapes that a line cannot, and a line holds up where there are few examples."""

    line: Listwise
    trees: Trees

    def predict(self, rows: Array) -> Array:
        return np.asarray((self.line.predict(rows) + self.trees.predict(rows)) / 2)


@dataclass(frozen=True)
class Wrapped:
    """A user's scikit-learn classifier."""

    model: Any

    def predict(self, rows: Array) -> Array:
        with serial_blas():
            if not len(rows) or not hasattr(self.model, "predict_proba"):
                return np.asarray(self.model.decision_function(rows) if len(rows) else [])
            chances = np.clip(self.model.predict_proba(rows)[:, 1], 1e-12, 1 - 1e-12)
        return np.asarray(np.log(chances) - np.log1p(-chances))


def fit_learner(examples: Examples, for_lists: bool, estimator: Any, seed: int) -> Learner:
    if estimator is not None:
        if not (hasattr(estimator, "predict_proba") or hasattr(estimator, "decision_function")):
            raise HopkitError("estimator must be a scikit-learn classifier that gives scores")
        with serial_blas():
            return Wrapped(clone(estimator).fit(examples.rows, examples.is_link))
    if not for_lists:
        return fit_trees(examples.rows, examples.is_link, seed)
    fits: list[Any] = [fit_listwise, partial(_fit_shallow, seed=seed)]
    return Blend(*each(lambda fit: fit(examples), fits))


def _fit_shallow(examples: Examples, seed: int) -> Trees:
    """Such small trees gain little from more non-links, so those are thinned."""
    rows, is_link, _ = examples
    share = min(1, MOST_NON_LINKS / (~is_link).sum())
    kept = is_link | (np.random.default_rng(seed).random(len(rows)) < share)
    options = {"max_iter": 100, "learning_rate": 0.1, "max_depth": 4, "min_samples_leaf": 100}
    trees = fit_trees(rows[kept], is_link[kept], seed, **options)
    return trees._replace(base=trees.base + float(np.log(share)))
