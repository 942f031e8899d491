"""Which attributes a node predictor may use, and which nodes they bring."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from hopkit.arrays import Array
from hopkit.graph.attributes import SparseAttributes, attribute_rows, named_attributes
from hopkit.graph.graph import Graph
from hopkit.graph.graph_set import label_text
from hopkit.graph.ids import as_index, locate

FEWEST_TO_TELL = 20  # known nodes, for a column under another name to match by more than chance
RARE = 0.25  # as often filled on the other nodes as on the known ones


class Usable(NamedTuple):
    graph: Graph  # with any nodes that only have attributes
    attributes: Any
    ignored: list[Any]
    telling: list[Any]  # kept, though each value goes with one class and each class with one value


def usable_attributes(
    graph: Graph, joined: Graph, attributes: Any, known: Array, answers: pd.DataFrame
) -> Usable:
    """Leave out the columns that could give the answers away.

    A column that repeats the answers would also hold those of the nodes held out for testing. One
    that is filled mostly on the known nodes would raise the score and not help the predictions.
    """
    if attributes is None:
        return Usable(joined, None, [], [])
    given = named_attributes(graph, attributes)
    rows, ids, names = attribute_rows(joined, given), as_index(given.index), given.columns
    if isinstance(given, pd.DataFrame):
        table = given.reset_index(drop=True).reindex(rows)
        is_ignored, is_telling = _dense_leaks(table, known, answers)
        kept = given.loc[:, ~is_ignored]
    else:
        matrix = sparse.csr_array(given.matrix)
        is_ignored = _sparse_leaks(matrix, names, rows, known, answers)
        is_telling = np.zeros(len(names), np.bool_)
        kept = SparseAttributes(given.index, matrix[:, ~is_ignored], names[~is_ignored])
    strangers = ids[locate(joined.ids, ids) < 0]
    # A table that is mostly about others, such as all customers, adds none of them.
    is_joining = 0 < 2 * len(strangers) <= len(ids)
    return Usable(
        joined.with_nodes(strangers) if is_joining else joined,
        None if len(names) and is_ignored.all() else kept,
        list(names[is_ignored]),
        list(names[is_telling & ~is_ignored]),
    )


def _is_private(on_known: Array, in_all: Array, n_known: int, n_nodes: int) -> Array:
    n_others = n_nodes - n_known
    is_rare = in_all - on_known < RARE * on_known / n_known * n_others
    return np.asarray(is_rare & (n_others >= FEWEST_TO_TELL))


def _dense_leaks(table: pd.DataFrame, known: Array, answers: pd.DataFrame) -> tuple[Array, Array]:
    is_filled, is_other = table.notna().to_numpy(), ~np.isin(np.arange(len(table)), known)
    is_ignored = _is_private(is_filled[known].sum(0), is_filled.sum(0), len(known), len(table))
    is_ignored |= np.array([isinstance(x, str) and x in answers for x in table], np.bool_)
    is_telling = np.zeros(table.shape[1], np.bool_)
    for at, (_, column) in enumerate(table.iloc[known].items()):
        is_copy, is_telling[at] = _matches(column, answers)
        # A recoded copy has a placeholder where the label is unknown.
        if is_telling[at] and is_other.sum() >= FEWEST_TO_TELL:
            is_copy |= table.iloc[is_other, at].map(label_text).nunique() == 1
        is_ignored[at] |= is_copy
    return is_ignored, is_telling


def _matches(column: pd.Series, answers: pd.DataFrame) -> tuple[bool, bool]:
    """Whether a column is an answer as it is written, and whether it is one in another code."""
    column, answers = column.dropna(), answers[column.notna().to_numpy()]
    if len(column) < FEWEST_TO_TELL:
        return False, False
    texts = list(map(label_text, column.iloc[:FEWEST_TO_TELL]))
    opening, is_recoded = pd.factorize(np.array(texts))[0], False
    for own in answers.to_numpy().T:
        if not np.array_equal(opening, pd.factorize(own[:FEWEST_TO_TELL])[0]):
            continue
        codes = pd.factorize(own)[0]
        is_copy = texts == list(map(label_text, own[:FEWEST_TO_TELL]))
        may_match = codes.any() and (is_copy or 2 * codes.max() < len(codes))
        if may_match and np.array_equal(codes, pd.factorize(column.map(label_text))[0]):
            if is_copy:
                return True, True
            is_recoded = True
    return False, is_recoded


def _sparse_leaks(
    matrix: Any, names: pd.Index, rows: Array, known: Array, answers: pd.DataFrame
) -> Array:
    """Also a column that is named as a class and marks just that class's nodes."""

    def n_holders(own: Array) -> Array:
        return np.bincount(matrix[own[own >= 0]].indices, minlength=len(names))

    on_known = n_holders(rows[known])
    is_ignored = _is_private(on_known, n_holders(rows), len(known), len(rows))
    is_ignored &= on_known >= FEWEST_TO_TELL  # a rare word may fall so by chance
    if isinstance(names, pd.RangeIndex):
        return is_ignored
    is_several = answers.shape[1] > 1 and (answers.dtypes == np.bool_).all()
    labels = None if is_several else answers.iloc[:, 0].map(label_text)
    texts, titles = names.map(label_text), answers.columns.map(label_text)
    if labels is not None:
        is_ignored |= texts.isin([x for x in answers if isinstance(x, str)])
    has_row = rows[known] >= 0
    by_column = sparse.csc_array(matrix[rows[known][has_row]])
    for at in np.flatnonzero(texts.isin(titles if labels is None else labels)):
        name = texts[at]
        members = answers.iloc[:, titles.get_loc(name)] if labels is None else labels == name
        holders = by_column.indices[by_column.indptr[at] : by_column.indptr[at + 1]]
        is_ignored[at] |= np.array_equal(holders, np.flatnonzero(members.to_numpy()[has_row]))
    return is_ignored
