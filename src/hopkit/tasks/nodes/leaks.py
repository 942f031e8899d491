"""Which attributes a node predictor may use, and which nodes they bring."""

from typing import Any

import numpy as np
import pandas as pd

from hopkit.arrays import Array
from hopkit.graph.attributes import attribute_rows, named_attributes
from hopkit.graph.graph import Graph
from hopkit.graph.graph_set import label_text
from hopkit.graph.ids import as_index, locate

FEWEST_TO_TELL = 20  # known nodes, for a column under another name to match by more than chance
RARE = 0.25  # as often filled on the other nodes as on the known ones


def usable_attributes(
    graph: Graph, joined: Graph, attributes: Any, known: Array, answers: pd.DataFrame
) -> tuple[Graph, Any, list[Any]]:
    """The graph with any nodes that only have attributes; the attributes; and those left out.

    A column that repeats the answers would also hold those of the nodes held out for testing. One
    that is filled mostly on the known nodes would raise the score and not help the predictions.
    """
    if attributes is None:
        return joined, None, []
    given = named_attributes(graph, attributes)
    rows, ids, ignored = attribute_rows(joined, given), as_index(given.index), []
    if isinstance(given, pd.DataFrame):
        table = given.reset_index(drop=True).reindex(rows)
        is_filled, n_others = table.notna(), len(table) - len(known)
        on_known, in_all = is_filled.iloc[known].sum(), is_filled.sum()
        is_private = (in_all - on_known < RARE * on_known / len(known) * n_others) & (
            n_others >= FEWEST_TO_TELL
        )
        restates = [_restates(column, answers) for _, column in table.iloc[known].items()]
        is_ignored = is_private.to_numpy(np.bool_) | np.array(restates, np.bool_)
        ignored = list(given.columns[is_ignored])
        given = None if ignored and is_ignored.all() else given.loc[:, ~is_ignored]
    strangers = ids[locate(joined.ids, ids) < 0]
    # A table that is mostly about others, such as all customers, adds none of them.
    is_joining = 0 < 2 * len(strangers) <= len(ids)
    return joined.with_nodes(strangers) if is_joining else joined, given, ignored


def _restates(column: pd.Series, answers: pd.DataFrame) -> bool:
    if column.name in answers.columns and isinstance(column.name, str):
        return True
    column, answers = column.dropna(), answers[column.notna().to_numpy()]
    if len(column) < FEWEST_TO_TELL:
        return False
    texts, values = list(map(label_text, column.iloc[:FEWEST_TO_TELL])), answers.to_numpy().T
    return any(
        texts == list(map(label_text, own[:FEWEST_TO_TELL]))
        and len(np.unique(codes := pd.factorize(own)[0])) > 1
        and np.array_equal(codes, pd.factorize(column.map(label_text))[0])
        for own in values
    )
