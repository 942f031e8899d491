"""Ridge regression that validates itself: its leave-one-out predictions have a closed form."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hopkit.arrays import Array
from hopkit.embedding.blocks import as_block, rotate
from hopkit.embedding.decompose import principal_axes

PENALTIES = (100, 30, 10, 3, 1, 0.3, 0.1, 0.01)  # for rows of unit length


@dataclass(frozen=True)
class Table:
    """Centred features on their principal axes, with a mean squared row of length 1."""

    rows: Array
    sizes: Array  # the root mean square of each column
    has_row: Array  # by node; the others have zeros

    @classmethod
    def of(cls, values: Array, has_row: Array) -> "Table":
        block = as_block(values)
        block -= block[has_row].sum(axis=0, dtype=np.float64) / max(1, has_row.sum())
        block[~has_row] = 0
        sizes, axes = principal_axes(block)
        length = np.linalg.norm(sizes)
        if length**2 <= 1e-10 * np.einsum("ij,ij", values, values, dtype=np.float64):  # constant
            return cls(np.zeros((len(values), 1), np.float32), np.ones(1), has_row)
        rows = rotate(block, axes * (has_row.sum() ** 0.5 / length))
        return cls(rows[:, : len(sizes)], sizes / length, has_row)

    def stresses(self) -> list[Array]:
        """Factors for the columns. Favouring the main axes helps when labels are few."""
        return [self.sizes / np.linalg.norm(self.sizes**2), np.ones(len(self.sizes))]


class Ridge(NamedTuple):
    table: Table
    stress: Array
    penalty: float

    def predict(self, known: Array, targets: Array, asked: Array | slice) -> Array:
        """How far each asked node lies from the mean of the known ones."""
        rows = self.table.rows[known] * self.stress
        centre = rows.mean(axis=0)
        rows -= centre
        is_wide, centred = rows.shape[1] > len(rows), targets - targets.mean(axis=0)
        square = rows @ rows.T if is_wide else rows.T @ rows
        square[np.diag_indices_from(square)] += self.penalty
        solution = np.linalg.solve(square, centred if is_wide else rows.T @ centred)
        weights = rows.T @ solution if is_wide else solution
        scaled = (weights * self.stress[:, None]).astype(np.float32)
        return np.asarray(self.table.rows[asked] @ scaled - (centre @ weights).astype(np.float32))


def best_ridge(
    table: Table, known: Array, targets: Array, penalties: tuple[float, ...] = PENALTIES
) -> tuple[Ridge, Array]:
    """The setting with the least leave-one-out error, and those predictions as `predict` gives."""
    centred, trials = targets - targets.mean(axis=0), []
    for stress in table.stresses():
        errors = leave_one_out_errors(table.rows[known] * stress, centred, penalties)
        penalty = min(errors, key=lambda penalty: np.sum(errors[penalty] ** 2))
        trials.append((Ridge(table, stress, penalty), errors[penalty]))
    ridge, errors_left = min(trials, key=lambda trial: np.sum(trial[1] ** 2))
    # Measured from the mean of the other rows, which a row's own value pushes the opposite way.
    return ridge, centred * (1 + 1 / max(1, len(known) - 1)) - errors_left


def leave_one_out_errors(
    rows: Array, centred: Array, penalties: tuple[float, ...]
) -> dict[float, Array]:
    rows = rows - rows.mean(axis=0)
    if rows.shape[1] > len(rows):
        spreads, axes = np.linalg.eigh(rows @ rows.T)
        rotated = axes * np.sqrt(np.maximum(spreads, 0))
    else:
        spreads, axes = np.linalg.eigh(rows.T @ rows)
        rotated = rows @ axes
    fits, squares, errors = rotated.T @ centred, rotated**2, {}
    for penalty in penalties:
        shrinks = 1 / (spreads + penalty)
        freedom = np.maximum(1 - squares @ shrinks - 1 / len(rows), 1e-12)
        errors[penalty] = (centred - rotated @ (fits * shrinks[:, None])) / freedom[:, None]
    return errors
