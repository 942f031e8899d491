"""Calibrated chances, or numbers, from the out-of-fold scores of one or more learners.

Each learner gets one weight, shared by all classes or targets, so that few examples suffice.
"""

from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, softmax

from hopkit.arrays import Array

Kind: TypeAlias = Literal["single", "several", "number"]

LEAST_WEIGHT = 0.01


class Prior(NamedTuple):
    """What is expected before any validation, and the penalties for straying from it."""

    total_weight: float
    on_weights: float
    on_biases: float


class Mixture(NamedTuple):
    kind: Kind
    weights: Array  # by learner
    biases: Array  # by class or target
    loss: float  # minus the log likelihood, with the penalties

    def predict(self, scores: list[Array]) -> Array:
        sums = sum((w * x for w, x in zip(self.weights, scores, strict=True)), self.biases)
        if self.kind == "number":
            return sums
        return np.asarray(softmax(sums, axis=1) if self.kind == "single" else expit(sums))


def shares_of(y: Array) -> Array:
    """Of each class, and never 0 or 1."""
    return np.asarray((y.sum(axis=0) + 0.5) / (len(y) + 1))


def fit_mixture(
    scores: list[Array], y: Array, kind: Kind, prior: Prior, shares: Array | None = None
) -> Mixture:
    """`y` has a boolean column for each class, or standardised numbers."""
    n_weights, stacked = len(scores), np.array(scores, np.float64)
    start = np.append(np.full(n_weights, prior.total_weight / n_weights), np.zeros(y.shape[1]))
    if kind != "number":
        shares = shares_of(y) if shares is None else shares
        start[n_weights:] = np.log(shares if kind == "single" else shares / (1 - shares))
    penalties = np.repeat(prior[1:], [n_weights, y.shape[1]])
    # The solver is quickest when a step of 1 in any direction changes the loss alike.
    spreads = y.var(axis=0) if len(y) else np.zeros(y.shape[1])
    curvatures = np.append((stacked**2).sum(axis=1) @ spreads, len(y) * spreads)
    units = (curvatures + 2 * penalties) ** -0.5

    def loss_and_slope(steps: Array) -> tuple[float, Array]:
        moves = steps * units
        weights, biases = np.split(start + moves, [n_weights])
        loss, errors = _loss(np.tensordot(weights, stacked, 1) + biases, y, kind)
        slope = np.append(np.tensordot(stacked, errors, 2), errors.sum(axis=0))
        roots = np.sqrt(1 + moves**2)  # a square at first, then a line that clear evidence can pay
        return loss + 2 * penalties @ (roots - 1), (slope + 2 * penalties * moves / roots) * units

    bounds = [(x, None) for x in ((LEAST_WEIGHT - start) / units)[:n_weights]]
    bounds += [(None, None)] * y.shape[1]
    options = {"gtol": 0.02, "ftol": 1e-9}
    fitted = minimize(
        loss_and_slope, 0 * start, jac=True, method="L-BFGS-B", bounds=bounds, options=options
    )
    weights, biases = np.split(start + fitted.x * units, [n_weights])
    return Mixture(kind, weights, biases, float(fitted.fun))


def _loss(sums: Array, y: Array, kind: Kind) -> tuple[float, Array]:
    """Minus the log likelihood, and its slope for each sum."""
    if kind == "number":
        variance = ((sums - y) ** 2).sum() / max(1, y.size) + 1e-6
        return y.size / 2 * np.log(variance), (sums - y) / variance
    if kind == "single":
        sums -= sums.max(axis=1, keepdims=True)
        powers = np.exp(sums)
        totals = powers.sum(axis=1, keepdims=True)
    else:
        powers = np.exp(np.minimum(sums, 500, out=sums))
        totals = powers + 1
    return np.log(totals).sum() - sums[y].sum(), powers / totals - y
