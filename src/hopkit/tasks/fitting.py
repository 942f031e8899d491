"""The setting in which models are fitted, and the folds that they are validated on."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from hopkit.arrays import Array
from hopkit.engine.process import own_warning_filters, serial_blas


@contextmanager
def fitting() -> Iterator[None]:
    """Repeatable, and quiet about rare classes."""
    with serial_blas(), own_warning_filters():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings(
            "ignore", "The number of unique classes|Some inputs do not have OOB"
        )
        yield


def deal(y: Array, n_folds: int, seed: int) -> list[Array]:
    """Masks of folds in which each class, or each range of the first number, is spread evenly.

    A row with several labels is dealt under its rarest.
    """
    if y.dtype == np.bool_:
        sizes = y.sum(axis=0)
        order = np.where(y, sizes, sizes.max() + 1).argmin(axis=1)
    else:
        order = np.argsort(np.argsort(y[:, 0], kind="stable")) // (4 * n_folds)
    shuffled = np.random.default_rng(seed).permutation(len(y))
    folds = np.argsort(np.lexsort((shuffled, order))) % n_folds
    return [folds == fold for fold in range(min(n_folds, len(y)))]
