"""Ids are names: numbering them, and finding them again."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hopkit.arrays import Array, frozen
from hopkit.engine.compiler import loop
from hopkit.engine.runner import run
from hopkit.errors import HopkitError

SIDES = ("source", "target")
MAX_NODES = 2**31 - 1


def as_index(ids: Any) -> pd.Index:
    """Ids as an Index. Text is held as objects: Arrow-backed text breaks scikit-learn's splits."""
    if isinstance(ids, pd.MultiIndex):
        return ids
    if isinstance(ids, pd.DataFrame | np.ndarray) and ids.ndim == 2:
        rows = np.asarray(ids, object)
        ids = rows[:, 0].tolist() if rows.shape[1] == 1 else list(map(tuple, rows))
    elif isinstance(ids, str | bytes) or not isinstance(ids, Iterable):
        ids = [ids]
    elif not isinstance(ids, pd.Index | pd.Series | np.ndarray):
        ids = list(ids)
    # Left to itself, pandas would read the list [1, 2.5] as floats, and tuples as levels.
    if isinstance(ids, list) and pd.api.types.infer_dtype(ids, skipna=False) != "integer":
        return pd.Index(np.fromiter(ids, object, len(ids)), dtype=object, name="node")
    index = pd.Index(ids, tupleize_cols=False).rename("node")
    if isinstance(index, pd.CategoricalIndex):
        return as_index(index.tolist())
    if index.dtype.kind in "iu" and not index.hasnans and (index.empty or int(index.max()) < 2**63):
        return index.astype(np.int64)
    return index if index.dtype.kind in "fM" else index.astype(object)


def two_sided(sources: pd.Index, targets: pd.Index) -> pd.MultiIndex:
    """The ids of a bipartite graph."""
    sides = np.repeat([0, 1], [len(sources), len(targets)])
    names, [codes] = intern([sources.append(targets).to_numpy()])
    levels = [pd.Index(SIDES, dtype=object), names]
    return pd.MultiIndex(levels, [sides, codes], names=["side", "id"], verify_integrity=False)


def intern(columns: Sequence[Any]) -> tuple[pd.Index, list[Array]]:
    """The sorted distinct ids in some columns, and each column as positions among them.

    The columns are all Arrow text, or all NumPy arrays; none holds a missing value.
    """
    if isinstance(columns[0], pa.ChunkedArray):
        return _intern_text(columns)
    if all(column.dtype == np.int64 and len(column) for column in columns):
        lowest = min(int(column.min()) for column in columns)
        width = max(int(column.max()) for column in columns) - lowest + 1
        if width <= 4 * sum(map(len, columns)):
            return _intern_close_integers(columns, lowest, width)
    if len({column.dtype for column in columns}) > 1:
        columns = [column.astype(object) for column in columns]
    try:
        codes, names = pd.factorize(np.concatenate(columns))
    except TypeError as error:
        raise HopkitError(f"ids must be numbers, text or tuples: {error}") from error
    try:
        order = np.argsort(names)
    except TypeError:  # numbers beside text, say
        order = np.argsort([f"{type(name).__name__} {name}" for name in names])
    names = names[order]
    ids = as_index(names.tolist() if names.dtype == object else names)
    return ids, _split(_inverse(order)[codes], columns)


def _intern_text(columns: Sequence[pa.ChunkedArray]) -> tuple[pd.Index, list[Array]]:
    chunks = [chunk.cast(pa.large_string()) for column in columns for chunk in column.chunks]
    encoded = pa.chunked_array(chunks, pa.large_string()).dictionary_encode().combine_chunks()
    order = pc.sort_indices(encoded.dictionary).to_numpy()
    names = encoded.dictionary.take(order).to_numpy(zero_copy_only=False)
    ids = pd.Index(names, dtype=object, name="node")
    return ids, _split(_inverse(order)[encoded.indices.to_numpy()], columns)


def _intern_close_integers(
    columns: Sequence[Array], lowest: int, width: int
) -> tuple[pd.Index, list[Array]]:
    present = np.zeros(width, np.bool_)
    for column in columns:
        run(_mark_ids, len(column), frozen(column), lowest, present, cost=1)
    found = np.flatnonzero(present)
    table = np.empty(width, np.uint32)
    table[found] = np.arange(len(found), dtype=np.uint32)
    codes = [np.empty(len(column), np.uint32) for column in columns]
    for column, out in zip(columns, codes, strict=True):
        run(_look_up_ids, len(column), frozen(column), lowest, table, out, cost=1)
    return pd.Index(found + lowest, name="node"), codes


def _inverse(order: Array) -> Array:
    places = np.empty(len(order), np.uint32)
    places[order] = np.arange(len(order), dtype=np.uint32)
    return places


def _split(codes: Array, columns: Sequence[Any]) -> list[Array]:
    return np.split(codes, np.cumsum([len(column) for column in columns[:-1]], dtype=np.int64))


def as_text(ids: pd.Index) -> pd.Index:
    if isinstance(ids, pd.MultiIndex):
        return as_index([tuple(map(str, pair)) for pair in ids])
    return as_index([tuple(map(str, x)) if isinstance(x, tuple) else str(x) for x in ids])


def as_words(ids: pd.Index) -> pd.Index:
    """The ids of a bipartite graph as side:id, and others as they are."""
    if len(ids) and isinstance(ids[0], tuple) and ids[0][0] in SIDES:
        return as_index([f"{side}:{name}" for side, name in ids])
    return ids


def locate(known: pd.Index, wanted: pd.Index) -> Array:
    """The position of each wanted id, or -1. The id 7 and the text "7" find each other."""
    positions = np.full(len(wanted), -1, np.int64)
    with suppress(TypeError, ValueError):  # ids of another shape match nothing
        positions[:] = known.get_indexer(wanted)
    missing = positions < 0
    if missing.any() and not known.dtype == wanted.dtype == np.int64:
        texts = as_text(known)
        if texts.is_unique:
            positions[missing] = texts.get_indexer(as_text(wanted[missing]))
    return positions


def positions_in(known: pd.Index, wanted: pd.Index) -> Array:
    """As `locate`, but an unknown id is an error that names it."""
    positions = locate(known, wanted)
    if (positions < 0).any():
        is_bipartite = isinstance(known, pd.MultiIndex)
        hint = "; ids of a bipartite graph are (side, id) pairs" * is_bipartite
        raise HopkitError(f"there is no node {some_of(wanted[positions < 0])}{hint}")
    return positions


def check_most_match(known: pd.Index, wanted: pd.Index, opening: str = "") -> None:
    strangers = wanted[locate(known, wanted) < 0]
    if 2 * len(strangers) > len(wanted):
        raise HopkitError(
            f"{opening}{len(strangers):,} of {len(wanted):,} ids match no node "
            f"({some_of(strangers)}); the graph's ids are {some_of(known)}"
        )


def union(known: pd.Index, new: pd.Index) -> pd.Index:
    """The known ids and some new ones, all as text if only some are. Sorted ids stay sorted."""
    if isinstance(known, pd.MultiIndex):
        pairs = [*known, *new]
        if strays := [x for x in new if not (isinstance(x, tuple) and x[0] in SIDES)]:
            raise HopkitError(
                f"a node of a bipartite graph is a pair such as ('source', {strays[0]!r})"
            )
        names = _one_kind(as_index([name for _, name in pairs]))
        on_source = np.array([side == SIDES[0] for side, _ in pairs])
        return two_sided(*(intern([names[at].to_numpy()])[0] for at in (on_source, ~on_source)))
    joined = as_index([*known, *new])
    if known.inferred_type in ("integer", "string"):
        joined = _one_kind(joined)
    return intern([joined.to_numpy()])[0] if known.is_monotonic_increasing else joined.unique()


def _one_kind(ids: pd.Index) -> pd.Index:
    return as_text(ids) if {type(name) for name in ids} == {int, str} else ids


def some_of(ids: pd.Index, most: int = 3) -> str:
    """A few ids for a message."""
    shown = ", ".join(repr(name) for name in ids[:most].tolist())
    return f"{shown} and {len(ids) - most:,} more" if len(ids) > most else shown


@loop
def _mark_ids(start: int, stop: int, column: Array, lowest: int, present: Array) -> None:
    for at in range(start, stop):
        if not present[column[at] - lowest]:  # a needless write would take the line from a thread
            present[column[at] - lowest] = True


@loop
def _look_up_ids(
    start: int, stop: int, column: Array, lowest: int, table: Array, codes: Array
) -> None:
    for at in range(start, stop):
        codes[at] = table[column[at] - lowest]
