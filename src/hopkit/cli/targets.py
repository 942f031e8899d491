"""Whether a column holds classes or numbers."""

import pandas as pd

from hopkit.errors import HopkitError

MOST_NUMBERED_CLASSES = 10


def targets_for(values: pd.Series, task: str, column: str) -> tuple[pd.Series, bool]:
    if values.empty:
        raise HopkitError(f"{column} is empty")
    numbers = pd.to_numeric(values, errors="coerce")
    is_measured = (numbers.dropna() % 1 != 0).any() or numbers.nunique() > MOST_NUMBERED_CLASSES
    is_number = task == "number" or (
        task == "auto" and is_measured and numbers.notna().mean() >= 0.5
    )
    if (is_number or task == "sign") and numbers.isna().any():
        hint = "; if they are classes, pass --task label" * (task == "auto")
        raise HopkitError(
            f"{column} holds {values[numbers.isna()].iloc[0]!r}, which is not a number{hint}"
        )
    if task == "sign":
        return (numbers > 0).map({True: "positive", False: "negative"}), False
    return (numbers, True) if is_number else (values.infer_objects(), False)
