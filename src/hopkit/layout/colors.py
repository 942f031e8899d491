"""Colours for kinds of thing."""

import numpy as np
import pandas as pd

from hopkit.arrays import Array

# Those of Paul Tol's "muted" and "vibrant" schemes that stay apart with colour blindness.
PALETTE = (
    "#0077bb",
    "#ee7733",
    "#009988",
    "#cc3311",
    "#aa4499",
    "#33bbee",
    "#999933",
    "#332288",
    "#ddcc77",
)
DARK = ("#0077bb", "#d95f0e", "#00806f", "#aa4499", "#bb2222", "#332288", "#77771f")  # under white
GREY, INK, FAINT = "#b8bcc4", "#22262e", "#dfe2e7"


def commonest(values: pd.Series) -> tuple[Array, list[object]]:
    """The kinds that get a colour, in order, and each value's place among them or -1."""
    kinds = list(values.value_counts(sort=False).nlargest(len(PALETTE)).loc[lambda n: n > 0].index)
    kinds.sort(
        key=lambda kind: (
            isinstance(kind, str),
            kind if isinstance(kind, int | float) else str(kind),
        )
    )
    return np.asarray(
        pd.Index(kinds, dtype=object, tupleize_cols=False).get_indexer(values.astype(object))
    ), kinds
