"""A column of times as numbers or as dates."""

import warnings
from collections.abc import Callable

import pandas as pd
from pandas.tseries.api import guess_datetime_format

from hopkit.engine.process import own_warning_filters
from hopkit.errors import HopkitError


def as_times(column: pd.Series, where: Callable[[int], str]) -> pd.Series:
    """Numbers stay as they are, and text becomes dates. A time zone is converted to UTC."""
    if column.isna().any():
        raise HopkitError(f"{where(int(column.isna().argmax()))}the time is missing")
    if column.dtype.kind in "iufmM":
        return column
    text = column.astype(str)
    dates = _parsed(text, "ISO8601")
    if dates.isna().any():
        readings = [_parsed(text, layout) for layout in _layouts(text.iloc[0])]
        whole = [reading for reading in readings if reading.notna().all()]
        if len(whole) == 2 and (differs := whole[0] != whole[1]).any():
            row = int(differs.argmax())
            raise HopkitError(
                f"{where(row)}the date {text.iloc[row]!r} reads as day first or month first; "
                "write dates as 2024-01-31, or pass --time none (time=False)"
            )
        dates = max([dates, *readings], key=lambda reading: reading.count())
    if dates.isna().any():
        # A stray word in a column of numbers is the culprit, not the first number.
        numbers = pd.to_numeric(text, errors="coerce")
        row = int((numbers if numbers.count() > dates.count() else dates).isna().argmax())
        raise HopkitError(
            f"{where(row)}the time {text.iloc[row]!r} is not a number or a date like the others; "
            "mend it, or pass --time none (time=False)"
        )
    return dates


def reads_two_ways(text: str) -> bool:
    """Whether one date means different days when read day first and month first."""
    readings = pd.concat([_parsed(pd.Series([text]), layout) for layout in _layouts(text)])
    return bool(readings.nunique() > 1)


def _layouts(example: str) -> list[str]:
    with own_warning_filters():
        warnings.filterwarnings("ignore", "Parsing dates in")
        guesses = [guess_datetime_format(example, dayfirst=first) for first in (False, True)]
    layouts = [guess for guess in dict.fromkeys(guesses) if guess]
    if not layouts:  # pandas guesses neither clock times nor two-digit years
        if ":" in example:
            return ["%H:%M:%S" if example.count(":") == 2 else "%H:%M"]
        return ["%m/%d/%y", "%d/%m/%y"] if "/" in example else ["%d.%m.%y"]
    return layouts[:1] if layouts[0].startswith("%Y") else layouts


def _parsed(text: pd.Series, layout: str) -> pd.Series:
    return pd.to_datetime(text, format=layout, errors="coerce", utc=True).dt.tz_localize(None)
