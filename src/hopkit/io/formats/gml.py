"""GML: keys, each with a number, a quoted text or a list of more keys in brackets."""

import html
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hopkit.arrays import Array, frozen
from hopkit.engine.compiler import inline, loop
from hopkit.errors import HopkitError
from hopkit.io.formats.listing import DEEPEST, Listing
from hopkit.io.layout import line_number

DEEPEST_KEPT = 5  # levels of a node's or edge's inner lists that give columns
MOST_KEYS = 10_000
_BLANK, _LF, _QUOTE, _HASH, _OPEN, _CLOSE = b' \n"#[]'


def read_gml(text: bytes) -> Listing:
    items = _Items(text)
    if len(graphs := items.named(-1, "graph", True)) != 1:
        raise HopkitError("it must hold one graph")
    nodes, edges = (items.table(items.named(graphs[0], key, True)) for key in ("node", "edge"))
    flags = items.values(items.named(graphs[0], "directed", False))
    listing = Listing.of_tables(nodes, edges, "id", "1" in flags.to_pylist())
    return listing.named_by("label" if "label" in nodes else "name")


class _Items:
    """Every key with its value, and the number of the item whose list holds it."""

    def __init__(self, text: bytes) -> None:
        letters = frozen(np.frombuffer(text, np.uint8))
        spans, parents = np.empty(2 * len(text) + 4, np.int64), np.empty(len(text) + 1, np.int64)
        n, depth, stop = _scan(letters, spans, parents)
        if depth > DEEPEST:
            raise HopkitError(f"its brackets are nested past the limit of {DEEPEST}")
        if stop < len(text):
            word = text[stop : stop + 40].decode(errors="replace").partition("\n")[0]
            raise HopkitError(f"line {line_number(text, stop)}: {word!r} is out of place in GML")
        if depth or not n:
            raise HopkitError("it is cut short")
        # Every other piece is the gap between a key and a value.
        pieces = pa.LargeStringArray.from_buffers(
            4 * n - 1, pa.py_buffer(spans), pa.py_buffer(text)
        )
        keys = pieces.take(4 * np.arange(n)).dictionary_encode()
        self.keys, self.codes = keys.dictionary.to_pylist(), keys.indices.to_numpy()
        self.pieces, self.parents = pieces, parents[:n]
        self.is_list = letters[spans[2 : 4 * n : 4]] == _OPEN

    def values(self, items: Array) -> Any:
        return self.pieces.take(4 * items + 2)

    def named(self, parent: int, key: str, is_list: bool) -> Array:
        is_key = np.array([own.lower() == key for own in self.keys])[self.codes]
        return np.flatnonzero(is_key & (self.parents == parent) & (self.is_list == is_list))

    def table(self, records: Array) -> pd.DataFrame:
        """A row for each of some lists. An inner list gives columns such as graphics_x."""
        columns = {}
        for name, items, rows in self._fields(records, np.arange(len(records)), "", 0):
            column = _typed(self.values(items)).set_axis(rows)
            columns[name] = column if column.index.is_unique else column.groupby(level=0).agg(list)
        return pd.DataFrame(columns, range(len(records)))

    def _fields(
        self, lists: Array, rows: Array, prefix: str, depth: int
    ) -> Iterator[tuple[str, Array, Array]]:
        owners = np.full(len(self.parents) + 1, -1)
        owners[lists] = rows
        inside = np.flatnonzero((owners := owners[self.parents]) >= 0)
        kinds = pd.Series(inside).groupby(2 * self.codes[inside] + self.is_list[inside], sort=False)
        if kinds.ngroups > MOST_KEYS:
            raise HopkitError(f"its nodes or edges have over {MOST_KEYS:,} different keys")
        for kind, places in kinds.indices.items():
            name, items = prefix + self.keys[kind // 2], inside[places]
            if kind % 2 == 0:
                yield name, items, owners[items]
            elif depth < DEEPEST_KEPT:
                yield from self._fields(items, owners[items], f"{name}_", depth + 1)


def _typed(texts: Any) -> pd.Series:
    for kind in (pa.int64(), pa.float64()):
        with suppress(pa.ArrowInvalid):
            texts[:100].cast(kind)  # fail early
            numbers = texts.cast(kind).to_pandas()
            if kind == pa.int64() or numbers.abs().max() < 2**53:
                return numbers
    if (
        pc.all(pc.starts_with(texts, '"')).as_py()
        and not pc.any(pc.match_substring(texts, "&")).as_py()
    ):
        return pc.utf8_slice_codeunits(texts, 1, -1).to_pandas()
    return pd.Series(list(map(_value, texts.to_pylist())), dtype=object).infer_objects()


def _value(text: str) -> Any:
    if text[0] == '"':
        return html.unescape(text[1:-1])
    for kind in (int, float):
        with suppress(ValueError):
            return kind(text)
    return text


@loop
def _scan(text: Array, spans: Array, parents: Array) -> tuple[int, int, int]:
    """Note where each key and value starts and ends. Returns the items, depth and place reached."""
    at, n_words, parent, depth = 0, 0, -1, 0
    while at < len(text) and depth <= DEEPEST:
        first, end, is_value = text[at], at + 1, n_words % 2 == 1
        if first == _HASH:
            while end < len(text) and text[end] != _LF:
                end += 1
        elif first == _CLOSE:
            if is_value or depth == 0:
                break
            parent, depth = parents[parent], depth - 1
        elif first > _BLANK:
            if not is_value and not (ord("a") <= first | 32 <= ord("z") or first == ord("_")):
                break
            if first == _QUOTE:
                while end < len(text) and text[end] != _QUOTE:
                    end += 1
                if (end := end + 1) > len(text):
                    break
            elif first != _OPEN:
                while end < len(text) and _is_in_word(text[end]):
                    end += 1
            spans[2 * n_words], spans[2 * n_words + 1] = at, end
            parents[n_words // 2] = parent
            if first == _OPEN:
                parent, depth = n_words // 2, depth + 1
            n_words += 1
        at = end
    return n_words // 2, depth + n_words % 2, at


@inline
def _is_in_word(byte: int) -> bool:
    return (byte > _BLANK) & (byte != _OPEN) & (byte != _CLOSE) & (byte != _QUOTE)
