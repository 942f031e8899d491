"""Choosing a graph model by cross-validation within its training graphs.

Every learner's out-of-fold scores are calibrated, and compared by the log loss or squared error
that is left. The best kernel, the trees, or both together are then fitted to all those graphs. A
small set gets their mean with a forest, unless one of those is clearly better.
"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hopkit.arrays import Array
from hopkit.engine.runner import each
from hopkit.errors import HopkitError
from hopkit.graph.graph_set import GraphSet
from hopkit.kernels.histograms import LabelKernel
from hopkit.kernels.shortest_path import ShortestPathKernel
from hopkit.kernels.weisfeiler_lehman import WeisfeilerLehmanKernel
from hopkit.tasks.blending import Kind, Mixture, Prior, fit_mixture
from hopkit.tasks.fitting import deal
from hopkit.tasks.graphs.parts import ForestLearner, KernelLearner, Learner, TreeLearner
from hopkit.tasks.graphs.pooling import Schema

LABEL_COUNTS, TREES, FOREST = "label counts", "pooled features", "WL forest"
MOST_FOR_FOREST = 500  # graphs; among so few, validation cannot tell close learners apart
CLEAR_LEAD = 4.0  # in log likelihood
MOST_FOR_GRAM = 6000  # graphs
MOST_FOR_CHOOSING = 30_000
USUAL_COST, OTHER_COSTS = 3.0, (0.3, 30.0)
PRIOR = Prior(1.0, 0.05, 0.05)


def learners_for(graphs: GraphSet, schema: Schema, seed: int) -> dict[str, Learner]:
    if not graphs.whole.n_nodes:
        raise HopkitError("the graphs have no nodes to learn from")
    is_large = len(graphs) > MOST_FOR_GRAM
    kernels: dict[str, Any] = {}
    for kind in ("subtree", "assignment"):
        for n_iter in (1, 3) if is_large else (1, 2, 5):
            kernels[f"WL {kind} (depth {n_iter})"] = WeisfeilerLehmanKernel(
                n_iter, kind=kind, normalize=True
            )
    if schema.with_paths and not is_large:
        kernels["shortest path"] = ShortestPathKernel(normalize=True)
    learners: dict[str, Learner] = {
        x: KernelLearner(kernel, graphs, is_large) for x, kernel in kernels.items()
    }
    learners[LABEL_COUNTS] = KernelLearner(LabelKernel(), graphs, is_explicit=True)
    if len(graphs) <= MOST_FOR_FOREST:
        learners[FOREST] = ForestLearner(WeisfeilerLehmanKernel(3), graphs, seed)
    return {**learners, TREES: TreeLearner(schema, graphs, seed)}


class Choice(NamedTuple):
    names: list[str]
    parts: list[Any]
    mixture: Mixture
    losses: pd.Series  # of everything that was tried


def _widened(scores: Array, kind: Kind) -> Array:
    """Of two classes, only the second is scored."""
    return scores * [-0.5, 0.5] if kind == "single" and scores.shape[1] == 1 else scores


def finish(scores: list[Array], mixture: Mixture) -> Array:
    """Calibrated chances of the classes, or one column of numbers."""
    return mixture.predict([_widened(own, mixture.kind) for own in scores])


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
    trials: dict[tuple[tuple[str, float], ...], Mixture] = {}

    def mix(*options: tuple[str, float], equally: bool = False) -> None:
        kind: Kind = "number" if is_number else "single"
        own = [_widened(scores[option], kind) for option in options]
        own = [np.mean(own, axis=0)] if equally else own
        mixture = fit_mixture(own, (targets if is_number else y)[sample], kind, PRIOR)
        shares = len(options) // len(own)
        trials[options] = mixture._replace(
            weights=mixture.weights.repeat(shares) / shares,
            loss=mixture.loss + len(own),  # as in the AIC
        )

    def attempt(options: list[tuple[str, float]]) -> list[tuple[str, float]]:
        """Try more options, and return all kernels so far from the best."""
        for option, own in zip(
            options, each(out_of_fold, options, "Choosing a model", spreads=True), strict=True
        ):
            scores[option] = own
            mix(option)
        kernels = (option for option in scores if option[0] not in (TREES, FOREST))
        return sorted(kernels, key=lambda option: trials[option,].loss)

    ranked = attempt([(name, USUAL_COST) for name in learners])
    ranked = attempt([(name, cost) for name, _ in ranked[:2] for cost in OTHER_COSTS])
    if ranked and TREES in learners:
        mix(ranked[0], (TREES, USUAL_COST))
    best = min(trials, key=lambda options: trials[options].loss)
    if FOREST in learners:
        mix(*(together := (ranked[0], (TREES, USUAL_COST), (FOREST, USUAL_COST))), equally=True)
        best = best if trials[best].loss + CLEAR_LEAD < trials[together].loss else together
    parts, mixture = [learners[name].fit(train, targets, cost) for name, cost in best], trials[best]
    names = [" + ".join(name for name, _ in options) for options in trials]
    losses = (
        pd.Series([x.loss / len(sample) for x in trials.values()], names).groupby(level=0).min()
    )
    if is_number:
        losses = np.exp(2 * losses) * y.var()
        weights, biases = mixture.weights * y.std(), mixture.biases * y.std() + y.mean()
        mixture = mixture._replace(weights=weights, biases=biases)
    return Choice([name for name, _ in best], parts, mixture, losses.sort_values())
