"""Numbers from a column of attributes as people write them: "$1,200", "12.5%", "2021-10-01"."""

from contextlib import suppress

import numpy as np
import pandas as pd

from hopkit.errors import HopkitError
from hopkit.graph.graph_set import label_text
from hopkit.graph.times import as_times

FEWEST_VALUES = 10  # with no more, they may as well be categories
_UNITS = r"[$€£¥₹%\s]"
_GROUPED = r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?"
_DATE = r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}\b|.*[A-Za-z]{3}.*\b\d{4}\b"


def holds_quantities(column: pd.Series) -> bool:
    """Whether text holds many different numbers or dates, and at most a few words such as "?"."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return False
    texts = column.map(label_text)
    if texts.nunique() <= FEWEST_VALUES or texts.str.fullmatch(r"0\d+").any():  # 007 is a code
        return False
    numbers = _from_text(texts)
    return bool(numbers.nunique() > FEWEST_VALUES and 2 * numbers.count() > (texts != "").sum())


def as_quantities(column: pd.Series) -> pd.Series:
    """With NaN for what is missing. Times count seconds."""
    if column.dtype.kind in "mM":
        return column.dt.as_unit("s").astype(np.int64).where(column.notna())
    if column.dtype.kind in "biuf":
        return column
    numbers = _from_text(texts := column.map(label_text))
    if (is_text := numbers.isna() & (texts != "")).sum() > numbers.count():
        raise HopkitError(
            f"the attribute {column.name!r} holds {column[is_text].iloc[0]!r}, not a number"
        )
    return numbers


def _from_text(texts: pd.Series) -> pd.Series:
    if 2 * (is_date := texts.str.match(_DATE)).sum() > (texts != "").sum():
        with suppress(HopkitError):
            seconds = pd.Series(np.nan, texts.index)
            seconds[is_date] = as_quantities(as_times(texts[is_date], str)).to_numpy()
            return seconds
    bare = texts.str.replace(_UNITS, "", regex=True)
    if bare[bare.str.contains(",")].str.fullmatch(_GROUPED).all():
        return pd.to_numeric(bare.str.replace(",", ""), errors="coerce")
    return pd.to_numeric(bare.str.replace(".", "").str.replace(",", "."), errors="coerce")
