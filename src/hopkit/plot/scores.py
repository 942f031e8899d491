"""How good predictions are. scikit-learn computes the curves."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from sklearn import metrics
from sklearn.calibration import calibration_curve

from hopkit.arrays import Array
from hopkit.errors import HopkitError, check_count
from hopkit.graph.ids import as_index, positions_in
from hopkit.layout.colors import GREY, INK, PALETTE
from hopkit.plot.style import Axes, color_bar, finished, legend, new_axes, text

MOST_CLASSES = 20
_SQUARE = 4.8, 4.6


def _curves(y: Any, scores: Any) -> Iterator[tuple[str, Array, Array]]:
    """For each curve: its name, which samples are positive, and their scores."""
    if isinstance(scores, Mapping):
        for name, own in _methods(scores):
            truth, values, classes = _checked(y, own)
            if len(classes) > 2 and values.shape[1] == len(classes):
                yield name, (truth[:, None] == classes).ravel(), values.ravel()
            else:
                yield from ((name, *curve[1:]) for curve in _curves(y, own))
        return
    truth, values, classes = _checked(y, scores)
    if len(classes) == 2:
        yield "", truth == classes[1], values[:, -1]
    elif values.shape[1] != len(classes):
        raise HopkitError(f"{len(classes)} classes need a column of scores each")
    else:
        sizes = np.array([np.count_nonzero(truth == name) for name in classes])
        for at in np.sort(
            np.argsort(-sizes, kind="stable")[: min(len(PALETTE), np.count_nonzero(sizes))]
        ):
            yield text(classes[at]), truth == classes[at], values[:, at]


def _methods(scores: Mapping[Any, Any]) -> list[tuple[str, Any]]:
    if len(scores) > len(PALETTE):
        raise HopkitError(f"up to {len(PALETTE)} methods fit in one plot, not {len(scores)}")
    return [(text(name), own) for name, own in scores.items()]


def _aligned(y: Any, given: Any) -> Any:
    """Rows are matched by id if both sides have ids. An index that only counts rows has none."""
    if not isinstance(y, pd.Series) or not isinstance(given, pd.Series | pd.DataFrame):
        return given
    if y.index.equals(given.index) or not given.index.is_unique:
        return given
    if any(isinstance(x.index, pd.RangeIndex) and x.index.name is None for x in (y, given)):
        return given
    return given.iloc[positions_in(as_index(given.index), as_index(y.index))]


def _checked(y: Any, scores: Any) -> tuple[Array, Array, Array]:
    truth, scores = np.asarray(y), _aligned(y, scores)
    if (
        truth.ndim != 1
        or len(truth) != len(scores)
        or pd.isna(truth).any()
        or len(np.unique(truth)) < 2
    ):
        raise HopkitError(
            "expected one known label for each row of scores, and two or more classes"
        )
    values = np.asarray(scores, np.float64).reshape(len(truth), -1)
    if not np.isfinite(values).all():
        raise HopkitError("the scores must be finite")
    is_named = isinstance(scores, pd.DataFrame) and pd.Index(truth).isin(scores.columns).all()
    return truth, values, scores.columns.to_numpy() if is_named else np.unique(truth)


def _unit_square(ax: Axes, marks: list[Any], names: list[str], corner: str, x: str, y: str) -> Axes:
    ax.set(xlim=(-0.01, 1.01), ylim=(-0.01, 1.01), aspect=1)
    legend(ax, marks, names, loc=corner)
    return finished(ax, x=x, y=y)


def _named(name: str, figure: str) -> str:
    return f"{name}: {figure}" if name else figure


def roc(y: Any, scores: Any, *, ax: Axes = None) -> Axes:
    """The share of positives found against that of negatives let through.

    Args:
        y: The true labels. Of two classes, the later in order is the positive.
        scores: One for each sample; or a column for each class, as from `predict_proba`; or a
            mapping from the names of methods to such scores. Then each has one curve, which
            pools the classes. Rows that are indexed by id are matched to `y` by id.
    """
    ax, marks, names = new_axes(ax, _SQUARE), [], []
    for (name, truth, own), color in zip(_curves(y, scores), PALETTE, strict=False):
        false, true, _ = metrics.roc_curve(truth, own)
        marks += ax.plot(false, true, color=color)
        names.append(_named(name, f"AUC {metrics.auc(false, true):.3f}"))
    marks += ax.plot([0, 1], [0, 1], "--", color=GREY, linewidth=1)
    return _unit_square(
        ax, marks, [*names, "Chance"], "lower right", "False positive rate", "True positive rate"
    )


def precision_recall(y: Any, scores: Any, *, ax: Axes = None) -> Axes:
    """The share of picks that are right against that of positives found. See `roc`."""
    ax, marks, names, shares = new_axes(ax, _SQUARE), [], [], set()
    for (name, truth, own), color in zip(_curves(y, scores), PALETTE, strict=False):
        precision, recall, _ = metrics.precision_recall_curve(truth, own)
        marks += ax.plot(recall, precision, color=color, drawstyle="steps-post")
        names.append(_named(name, f"AP {metrics.average_precision_score(truth, own):.3f}"))
        shares.add(truth.mean())
    if len(shares) == 1:
        marks.append(ax.axhline(shares.pop(), linestyle="--", color=GREY, linewidth=1))
        names.append("Chance")
    return _unit_square(ax, marks, names, "lower left", "Recall", "Precision")


def calibration(y: Any, chances: Any, *, n_bins: int = 10, ax: Axes = None) -> Axes:
    """Stated chances against how often they came true, in bins of equal size. See `roc`.

    With more than two classes, it is the chance of the likeliest.
    """
    ax, marks, names = new_axes(ax, _SQUARE), [], []
    methods = _methods(chances if isinstance(chances, Mapping) else {"": chances})
    for (name, own), color in zip(methods, PALETTE, strict=False):
        truth, values, classes = _checked(y, own)
        if (
            values.min() < 0
            or values.max() > 1
            or (len(classes) > 2 and values.shape[1] != len(classes))
        ):
            raise HopkitError(
                "expected chances from 0 to 1, with a column each if classes are over two"
            )
        came_true = truth == (classes[1] if len(classes) == 2 else classes[values.argmax(axis=1)])
        stated = values[:, -1] if len(classes) == 2 else values.max(axis=1)
        seen, said = calibration_curve(
            came_true, stated, n_bins=check_count("n_bins", n_bins), strategy="quantile"
        )
        marks += ax.plot(said, seen, "o-", color=color, markersize=4, clip_on=False)
        names.append(_named(name, f"Mean gap {np.abs(seen - said).mean():.3f}"))
    marks += ax.plot([0, 1], [0, 1], "--", color=GREY, linewidth=1)
    return _unit_square(
        ax, marks, [*names, "Calibrated"], "upper left", "Stated chance", "Share that came true"
    )


def confusion(y: Any, predicted: Any, *, ax: Axes = None) -> Axes:
    """Counts of each true class by what was predicted, shaded by the share of the true class."""
    predicted = _aligned(y, predicted)
    if np.ndim(y) != 1 or np.shape(y) != np.shape(predicted) or not len(y):
        raise HopkitError("expected one true and one predicted label for each sample")
    codes, classes = pd.factorize(
        np.append(np.asarray(y, object), np.asarray(predicted, object)),
        sort=True,
        use_na_sentinel=False,
    )
    names = [text(name, 18) for name in classes]
    if len(names) > MOST_CLASSES:
        kept = np.sort(np.argsort(-np.bincount(codes), kind="stable")[: MOST_CLASSES - 1])
        codes = pd.Index(kept).get_indexer(codes) % MOST_CLASSES
        names = [*(names[at] for at in kept), "all others"]
    n = len(names)
    counts = np.bincount(codes[: len(y)] * n + codes[len(y) :], minlength=n * n).reshape(n, n)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    ax = new_axes(ax, (max(5.2, 0.34 * n + 1.6), max(4.2, 0.34 * n + 0.7)))
    color_bar(ax, ax.imshow(shares, "Blues", vmin=0, vmax=1), "Share of the true class")
    for row, column in np.argwhere(counts):
        ink = "white" if shares[row, column] > 0.55 else INK
        ax.text(
            column,
            row,
            counts[row, column],
            ha="center",
            va="center",
            color=ink,
            fontsize=9 if n < 10 else 6.5,
        )
    is_crowded = n * max(map(len, names)) > 40
    ax.set_xticks(
        range(n),
        names,
        **({"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if is_crowded else {}),
    )
    ax.set_yticks(range(n), names)
    ax.tick_params(length=0, labelsize=9)
    ax.spines[:].set_visible(False)
    return finished(ax, x="Predicted", y="True")
