"""Choosing a graph model by cross-validation within its training graphs.

Every learner's out-of-fold scores are calibrated, and compared by the log loss or squared error
that is left. The best kernel, the trees, or both together are then fitted to all those graphs.
"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax
from sklearn.linear_model import LinearRegression

from hopkit.arrays import Array
from hopkit.engine.runner import each
from hopkit.errors import HopkitError
from hopkit.graph.graph_set import GraphSet
from hopkit.kernels.histograms import LabelKernel
from hopkit.kernels.shortest_path import ShortestPathKernel
from hopkit.kernels.weisfeiler_lehman import WeisfeilerLehmanKernel
from hopkit.tasks.graphs.parts import KernelLearner, Learner, TreeLearner
from hopkit.tasks.graphs.pooling import Schema

LABEL_COUNTS, TREES = "label counts", "pooled features"
MOST_FOR_GRAM = 6000  # graphs
MOST_FOR_CHOOSING = 30_000
USUAL_COST, OTHER_COSTS = 3.0, (0.3, 30.0)


def learners_for(graphs: GraphSet, schema: Schema, seed: int) -> dict[str, Learner]:
    if not graphs.whole.n_nodes:
        raise HopkitError("the graphs have no nodes to learn from")
    is_large = len(graphs) > MOST_FOR_GRAM
    kernels: dict[str, Any] = {}
    for kind in ("subtree", "assignment"):
        for n_iter in (1, 3) if is_large else (1, 2, 5):
            kernels[f"WL {kind}, {n_iter}"] = WeisfeilerLehmanKernel(
                n_iter, kind=kind, normalize=True
            )
    if schema.with_paths and not is_large:
        kernels["shortest path"] = ShortestPathKernel(normalize=True)
    learners: dict[str, Learner] = {
        x: KernelLearner(kernel, graphs, is_large) for x, kernel in kernels.items()
    }
    learners[LABEL_COUNTS] = KernelLearner(LabelKernel(), graphs, is_explicit=True)
    return {**learners, TREES: TreeLearner(schema, graphs, seed)}


class Choice(NamedTuple):
    names: list[str]
    parts: list[Any]
    weights: Array  # from the parts' scores to each class's logit, or to the number
    biases: Array
    losses: pd.Series  # of everything that was tried


def finish(scores: list[Array], weights: Array, biases: Array) -> Array:
    """Calibrated chances of the classes, or one column of numbers."""
    sums = np.hstack(scores) @ weights + biases
    return np.asarray(softmax(sums, axis=1) if len(biases) > 1 else sums)


def deal(y: Array, n_folds: int, seed: int) -> list[Array]:
    """Masks of folds in which each class, or each range of the numbers, is spread evenly."""
    shuffled = np.random.default_rng(seed).permutation(len(y))
    order = (
        y.argmax(axis=1)
        if y.dtype == np.bool_
        else np.argsort(np.argsort(y[:, 0], kind="stable")) // (4 * n_folds)
    )
    folds = np.argsort(np.lexsort((shuffled, order))) % n_folds
    return [folds == fold for fold in range(min(n_folds, len(y)))]


def choose(learners: dict[str, Learner], train: Array, y: Array, seed: int) -> Choice:
    """`y` has a boolean column for each class, or one of numbers, for the graphs in `train`."""
    is_number = y.dtype != np.bool_
    targets = (y - y.mean()) / (y.std() or 1) if is_number else y[:, int(y.shape[1] == 2) :]
    sample = np.sort(np.random.default_rng(seed).permutation(len(y))[:MOST_FOR_CHOOSING])
    tests = deal(y[sample], 5 if len(sample) < 1500 else 3, seed) if len(sample) > 1 else []

    def out_of_fold(option: tuple[str, float]) -> Array:
        learner, scores = learners[option[0]], np.zeros(targets[sample].shape)
        for test in tests:
            inner = train[sample[~test]]
            part = learner.fit(inner, targets[sample[~test]], option[1])
            scores[test] = learner.scores(part, inner, train[sample[test]])
        return scores

    scores: dict[tuple[str, float], Array] = {}
    trials: dict[tuple[tuple[str, float], ...], tuple[float, Array, Array]] = {}

    def attempt(options: list[tuple[str, float]]) -> list[tuple[str, float]]:
        """Try more options, and return all kernels so far from the best."""
        for option, own in zip(
            options, each(out_of_fold, options, "Choosing a model"), strict=True
        ):
            scores[option], trials[option,] = own, _calibrate(own, y[sample])
        return sorted((x for x in scores if x[0] != TREES), key=lambda option: trials[option,][0])

    ranked = attempt([(name, USUAL_COST) for name in learners])
    ranked = attempt([(name, cost) for name, _ in ranked[:2] for cost in OTHER_COSTS])
    if ranked and TREES in learners:
        both = ranked[0], (TREES, USUAL_COST)
        trials[both] = _calibrate(np.hstack([scores[option] for option in both]), y[sample])
    best = min(trials, key=lambda options: trials[options][0])
    parts = [learners[name].fit(train, targets, cost) for name, cost in best]
    names = [" + ".join(name for name, _ in options) for options in trials]
    losses = pd.Series([trial[0] for trial in trials.values()], names).groupby(level=0).min()
    return Choice([name for name, _ in best], parts, *trials[best][1:], losses.sort_values())


def _calibrate(scores: Array, y: Array) -> tuple[float, Array, Array]:
    """The loss that is left, with a charge for each weight (AIC), and the weights and biases."""
    if y.dtype != np.bool_:
        line = LinearRegression(positive=True).fit(scores, y)
        loss = np.mean((line.predict(scores) - y) ** 2) * (1 + 2 * scores.shape[1] / len(y))
        return float(loss), line.coef_.T, line.intercept_
    # One weight for each learner's scores, shared by the classes, so that few examples suffice.
    n, n_classes = y.shape
    blocks = scores.reshape(n, -1, 1 if n_classes == 2 else n_classes)
    spread = np.array([[0.0, 1.0]]) if n_classes == 2 else np.eye(n_classes)
    logits, priors = blocks @ spread, np.log(y.sum(axis=0) + 0.5)

    def loss_and_slope(values: Array) -> tuple[float, Array]:
        slopes, shifts = np.split(values, [blocks.shape[1]])
        logs = log_softmax(np.einsum("ibk,b->ik", logits, slopes) + priors + shifts, axis=1)
        errors = np.exp(logs) - y
        gradient = np.append(np.einsum("ibk,ik->b", logits, errors), errors.sum(axis=0))
        return -logs[y].sum() + 0.05 * values @ values, gradient + 0.1 * values

    bounds = [(0.01, None)] * blocks.shape[1] + [(None, None)] * n_classes
    fitted = minimize(
        loss_and_slope, np.ones(len(bounds)), jac=True, method="L-BFGS-B", bounds=bounds
    )
    slopes, shifts = np.split(fitted.x, [blocks.shape[1]])
    return (fitted.fun + len(slopes)) / n, np.kron(slopes[:, None], spread), priors + shifts
