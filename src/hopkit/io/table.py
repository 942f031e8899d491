"""A table from a file, whether text or Parquet, with its header told from its data."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hopkit.arrays import Array
from hopkit.errors import HopkitError
from hopkit.graph.columns import folded, is_row_number
from hopkit.graph.frames import id_columns
from hopkit.io.cells import MISSING, exact_integers, id_cells, typed
from hopkit.io.files import TABLE_FORMATS, file_format
from hopkit.io.layout import NUMBER, SAMPLE_ROWS
from hopkit.io.text import TextRows
from hopkit.store.atomic import PathLike

TOTALS = {"total", "totals", "grand total"}


@dataclass(frozen=True)
class Table:
    name: str  # the file's, for messages
    names: list[str]
    columns: list[Any]  # Arrow chunked arrays
    where: Callable[[int], str]  # opens a message about a row
    separator: str | None = None  # None if the columns came with types

    def __len__(self) -> int:
        return len(self.columns[0])

    def without_total(
        self, at: int, is_node: Callable[[str], bool] = lambda cell: False
    ) -> "Table":
        """A spreadsheet's last row may add up the others."""
        last = str(self.columns[at][-1].as_py()) if len(self) else ""
        if last.casefold() not in TOTALS or is_node(last):
            return self
        return replace(self, columns=[column[:-1] for column in self.columns])

    def values(self, at: int, *, quantity: bool = False) -> pd.Series:
        if self.separator is None:
            return self.columns[at].to_pandas()
        return typed(self.columns[at], self.separator, quantity=quantity)

    def is_numeric(self, at: int) -> bool:
        """Whether most of a column is numbers."""
        values = self.values(at, quantity=True)
        return bool(2 * pd.to_numeric(values, errors="coerce").count() > values.count())

    def numbers(self, at: int) -> Array:
        """With NaN for an empty cell. Other text is an error."""
        given = self.values(at, quantity=True)
        numbers = pd.to_numeric(given, errors="coerce")
        if (is_bad := numbers.isna() & given.notna() & ~given.isin(MISSING.to_pylist())).any():
            row = int(is_bad.argmax())
            raise HopkitError(f"{self.where(row)}{given.iloc[row]!r} is not a number")
        return np.asarray(numbers)

    def ids(self, *positions: int) -> list[Any]:
        """Some columns of ids, in the form that `intern` takes."""
        if self.separator is None:
            return id_columns([self.values(at) for at in positions], self.where)
        columns = id_cells([self.columns[at] for at in positions])
        for column in columns:
            if isinstance(column, pa.ChunkedArray) and (row := pc.index(column, "").as_py()) >= 0:
                raise HopkitError(f"{self.where(row)}an id is missing")
        if len(self) and len(columns) == 2 and isinstance(columns[0], pa.ChunkedArray):
            self._check_ends(*columns)
        return columns

    def _check_ends(self, sources: Any, targets: Any) -> None:
        """Refuse two accidents that would quietly make a wrong graph out of numbered nodes."""
        first = sources[0].as_py(), targets[0].as_py()
        is_units = first[0] == first[1] or all(re.fullmatch(r"[(\[].*[)\]]", x) for x in first)
        if is_units and len(self) > 1 and not any(map(NUMBER.fullmatch, first)):
            below = id_cells([sources[1:], targets[1:]])
            if not isinstance(below[0], pa.ChunkedArray):
                raise HopkitError(f"{self.where(0)}{first[0]!r} looks like a unit, not a node")
        for plain, pointed in ((sources, targets), (targets, sources)):
            if (
                pointed[0].as_py().endswith(".0")
                and exact_integers(plain) is not None
                and pc.all(pc.match_substring_regex(pointed, r"^-?\d+\.0$")).as_py()
            ):
                raise HopkitError(
                    f"{self.where(0)}one column writes ids as {pointed[0]} and the other as "
                    f"{plain[0]}, which would be different nodes; write both in one way"
                )


def is_parquet(path: PathLike) -> bool:
    """Whether a file that must hold a table holds Parquet, rather than text or a workbook."""
    if (kind := file_format(path)) not in TABLE_FORMATS:
        raise HopkitError(
            f"{path} must be a table in text, Parquet or xlsx, and is named as {kind}"
        )
    return kind == "parquet"


def read_parquet(path: PathLike) -> Table:
    with _parquet(path) as parts:
        return _from_parquet(parts.to_table(), path, 0)


def parquet_parts(path: PathLike, n_rows: int) -> Iterator[Table]:
    import pyarrow.parquet

    n_before = 0
    with _parquet(path) as parts:
        for file in parts.files:  # a dataset's own batches would be read far ahead
            for batch in pyarrow.parquet.ParquetFile(
                file, buffer_size=1 << 20, pre_buffer=False
            ).iter_batches(n_rows):
                yield _from_parquet(
                    pa.table(batch).select(parts.schema.names).cast(parts.schema), path, n_before
                )
                n_before += len(batch)


@contextmanager
def _parquet(path: PathLike) -> Iterator[Any]:
    """One file, or the files of a folder in the order of their names."""
    import pyarrow.dataset

    if any(Path(path).expanduser().glob("*_graph_indicator.txt*")):
        raise HopkitError(
            f"{path} holds a set of graphs, for predict-graphs, kernel or read_graphs"
        )
    try:
        parts = pyarrow.dataset.dataset(Path(path).expanduser())
        if not parts.files:
            raise HopkitError(f"cannot read {path}: it is a folder without Parquet files")
        schemas = [part.physical_schema for part in parts.get_fragments()]
        for file, schema in zip(parts.files, schemas, strict=True):
            if {*schema.names} != {*schemas[0].names}:
                raise HopkitError(f"{file} has other columns than {parts.files[0]}")
        yield (
            parts.replace_schema(pa.unify_schemas(schemas, promote_options="permissive"))
            if len(schemas) > 1
            else parts
        )
    except FileNotFoundError as error:
        raise HopkitError(f"cannot read {path}: No such file or directory") from error
    except (OSError, pa.ArrowException) as error:
        raise HopkitError(f"cannot read {path} as Parquet: {str(error).splitlines()[0]}") from error


def _from_parquet(table: Any, path: PathLike, n_before: int) -> Table:
    # pandas keeps its index last, or for a range only in the metadata. It belongs in front.
    for index in reversed((table.schema.pandas_metadata or {}).get("index_columns", [])):
        if isinstance(index, str):
            name, values = "" if index.startswith("__index_level_") else index, table[index]
            table = table.drop_columns(index).add_column(0, name, values)
        elif index["name"]:
            values = pa.array(index["start"] + index["step"] * (n_before + np.arange(len(table))))
            table = table.add_column(0, str(index["name"]), values)
    if not table.num_columns:
        raise HopkitError(f"{path} is empty")
    return Table(
        str(path),
        table.column_names,
        table.columns,
        lambda at: f"{path}, row {n_before + at + 1}: ",
    )


def text_table(rows: TextRows, header: bool) -> Table:
    first = rows.layout.first_row
    names = [f"column_{at}" for at in range(len(first))]
    if header:
        names = [column[0].as_py() for column in rows.columns]
        names[0] = names[0][1:] if names[0].startswith(("#", "%")) and names[0][1:] else names[0]
    columns = [column[int(header) :] for column in rows.columns]
    while len(columns) > 1 and not first[len(columns) - 1] and _is_blank(columns[-1]):
        del columns[-1], names[-1]  # a separator at the end of each line
    return Table(
        rows.name,
        names,
        columns,
        lambda row: f"{rows.name}, line {rows.line_of(row + header)}: ",
        rows.layout.separator,
    )


def _is_blank(column: Any) -> bool:
    return not pc.max(pc.binary_length(column)).as_py()


def starts_with_header(
    rows: TextRows, id_positions: Sequence[int], is_known_id: Callable[[str], bool]
) -> bool | None:
    """Whether a first row without usual names is a header; None if nothing decides."""
    first = rows.layout.first_row
    if len(first) > len(id_positions) and is_row_number(first[0]) and all(first[1:]):
        return True
    if all(_is_text_above_numbers(rows, at) for at in id_positions):
        return True
    if any(NUMBER.fullmatch(first[at]) or is_known_id(first[at]) for at in id_positions):
        return False
    others = [at for at in range(len(first)) if at not in id_positions]
    if any(NUMBER.fullmatch(first[at]) for at in others):
        return False
    if any(_is_text_above_numbers(rows, at) or folded(first[at]) == "weight" for at in others):
        return True
    return None


def undecided_header(rows: TextRows, remedy: str) -> HopkitError:
    return HopkitError(
        f"{rows.name}, line {rows.layout.first_line}: cannot tell whether "
        f"{', '.join(rows.layout.first_row)[:60]!r} is a header or data; {remedy}"
    )


def _is_text_above_numbers(rows: TextRows, at: int) -> bool:
    first, *below = rows.columns[at][:SAMPLE_ROWS].to_pylist()
    absent = MISSING.to_pylist()
    below = [cell for cell in below if cell not in absent]
    is_text = not NUMBER.fullmatch(first) and first not in absent
    return is_text and bool(below) and all(map(NUMBER.fullmatch, below))


def occurs_below(rows: TextRows, positions: Sequence[int], cell: str) -> bool:
    return any(pc.index(rows.columns[at][1:], cell).as_py() >= 0 for at in positions)
