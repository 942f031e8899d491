"""What a page is made of. Text in these is plain; the page and the charts escape it."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Table:
    header: list[str]
    rows: list[list[str]]
    is_number: list[bool]
    caption: str = ""
    nodes: list[str] = field(default_factory=list)  # for each row, to find it on the map

    @classmethod
    def of(cls, table: pd.DataFrame, caption: str = "", nodes: Any = ()) -> "Table":
        columns = [_texts(column) for _, column in table.items()]
        header = [str(name).replace("_", " ") for name in table.columns]
        rows = [list(row) for row in zip(*columns, strict=True)]
        is_number = [kind.kind in "iuf" for kind in table.dtypes]
        return cls(
            [x[:1].upper() + x[1:] for x in header], rows, is_number, caption, list(map(str, nodes))
        )


def _texts(column: pd.Series) -> list[str]:
    if column.dtype.kind in "iu":
        return [f"{value:,}" for value in column]
    if column.dtype.kind != "f":
        return [
            ", ".join(map(str, x)) if isinstance(x, list) else "" if pd.isna(x) is True else str(x)
            for x in column
        ]
    largest = column[np.isfinite(column)].abs().max()
    digits = max(0, 2 - int(np.floor(np.log10(largest)))) if 0 < largest != 1 else 3
    layout = f",.{digits}f" if digits <= 6 else ".1e"
    return [format(value, layout) if np.isfinite(value) else "" for value in column]


@dataclass(frozen=True)
class Section:
    title: str
    paragraphs: list[str] = field(default_factory=list)
    tiles: dict[str, str] = field(default_factory=dict)
    code: str = ""
    charts: list[dict[str, Any]] = field(default_factory=list)  # as Plotly takes them
    tables: list[Table] = field(default_factory=list)
    search: dict[str, Any] | None = None  # ids with their places on the section's chart
    warning: str = ""
