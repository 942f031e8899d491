"""Tables as bytes, in Arrow's IPC format, which is stable and runs no code when read."""

import json
from collections.abc import Iterator
from contextlib import ExitStack
from datetime import date, datetime, time
from decimal import Decimal
from operator import methodcaller
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from hopkit.arrays import Array
from hopkit.errors import HopkitError

_CONTAINERS: dict[str, Any] = {"tuple": tuple, "list": list, "set": set, "frozenset": frozenset}
_AS_TEXT: dict[str, tuple[Any, Any, Any]] = {  # the type, and the ways to text and back
    "datetime": (datetime, methodcaller("isoformat"), datetime.fromisoformat),
    "date": (date, date.isoformat, date.fromisoformat),
    "time": (time, time.isoformat, time.fromisoformat),
    "decimal": (Decimal, str, Decimal),
    "bytes": (bytes, bytes.hex, bytes.fromhex),
}


def pack_table(table: pd.DataFrame, compressed: bool = False) -> Array:
    """The columns of a table, without its index."""
    with TableWriter(sink := pa.BufferOutputStream(), compressed) as writer:
        writer.write(table)
    return np.frombuffer(sink.getvalue(), np.uint8)


class TableWriter(ExitStack):
    """Writes one table from parts that have the same columns."""

    def __init__(self, sink: Any, compressed: bool) -> None:
        super().__init__()
        self._sink, self._writer = sink, None
        self._options = pa.ipc.IpcWriteOptions(compression="zstd" if compressed else None)

    def write(self, part: pd.DataFrame) -> None:
        table = _as_arrow(part)
        writer = self._writer or self.enter_context(
            pa.ipc.new_file(self._sink, table.schema, options=self._options)
        )
        writer.write_table(table)
        self._writer = writer


def _as_arrow(table: pd.DataFrame) -> Any:
    columns, fields = [], []
    for name, column in table.items():
        if not _is_plain(column.dtype):
            column = pd.Series(column.tolist(), dtype=object)
        # Arrow would turn a mix such as 1 and 2.5, or a tuple, into something else.
        mixed = column.dtype == object and pd.api.types.infer_dtype(column, False) != "string"
        values = [json.dumps(_tagged(value)) for value in column] if mixed else column
        columns.append(pa.array(values, pa.large_string() if column.dtype == object else None))
        marks = {"values": "json" if mixed else "plain", "dtype": str(column.dtype)}
        fields.append(pa.field(json.dumps(_tagged(name)), columns[-1].type, metadata=marks))
    return pa.table(columns, schema=pa.schema(fields))


def _is_plain(dtype: Any) -> bool:
    """Whether Arrow's type and the dtype's name are enough to bring a column back."""
    if isinstance(dtype, pd.CategoricalDtype):
        return dtype.categories.inferred_type in ("string", "integer")
    return dtype.kind in "biufmM" or pd.api.types.is_string_dtype(dtype)


def unpack_table(content: Array) -> pd.DataFrame:
    return _from_arrow(pa.ipc.open_file(pa.py_buffer(content)).read_all())


def table_parts(file: Any) -> Iterator[pd.DataFrame]:
    reader = pa.ipc.open_file(file)
    return (_from_arrow(reader.get_batch(at)) for at in range(reader.num_record_batches))


def column_names(content: Array) -> list[Any]:
    return [_untagged(json.loads(x)) for x in pa.ipc.open_file(pa.py_buffer(content)).schema.names]


def _from_arrow(table: Any) -> pd.DataFrame:
    table.validate(full=True)
    columns = {}
    for field, column in zip(table.schema, table.columns, strict=True):
        dtype = field.metadata[b"dtype"].decode()
        if field.metadata[b"values"] == b"json":
            values = pd.Series([_untagged(json.loads(x)) for x in column.to_pylist()], dtype=object)
        else:
            exact = pa.types.is_integer(column.type) and column.null_count
            values = column.to_pandas(integer_object_nulls=bool(exact)).astype(dtype)
        columns[_untagged(json.loads(field.name))] = values
    return pd.DataFrame(columns, copy=False)


def _tagged(value: Any) -> Any:
    if isinstance(value, np.number | np.bool_ | np.ndarray):
        value = value.tolist()
    if value is pd.NA or value is pd.NaT:
        return None
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, dict):
        return {"dict": [_tagged(pair) for pair in value.items()]}
    for tag, kind in _CONTAINERS.items():
        if isinstance(value, kind):
            return {tag: [_tagged(item) for item in value]}
    for tag, (kind, to_text, _) in _AS_TEXT.items():
        if isinstance(value, kind):
            return {tag: to_text(value)}
    raise HopkitError(
        f"cannot save {value!r}: ids and attributes must be numbers, text, dates or "
        "collections of them"
    )


def _untagged(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    [(tag, content)] = value.items()
    if tag in _AS_TEXT:
        return _AS_TEXT[tag][2](content)
    return (dict if tag == "dict" else _CONTAINERS[tag])(map(_untagged, content))
