"""Writing results, to a file in the format of its suffix or to stdout as text."""

import csv
import gzip
import io
import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, count
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from hopkit.arrays import Array
from hopkit.engine.runner import run
from hopkit.errors import HopkitError
from hopkit.graph.ids import as_words, some_of
from hopkit.io.formulas import escape
from hopkit.io.spreadsheets import write_workbook
from hopkit.store.atomic import PathLike, atomic_write

DELIMITERS = {".csv": ",", ".tsv": "\t"}
WORD2VEC_SUFFIXES = (".txt", ".emb", ".vec", ".w2v")
TABLE_SUFFIXES = (*DELIMITERS, ".parquet", ".xlsx")
EMBEDDING_SUFFIXES = (*TABLE_SUFFIXES, ".npz", *WORD2VEC_SUFFIXES)
WALK_SUFFIXES = (".txt", *TABLE_SUFFIXES)
REPORT_SUFFIXES = (".html", ".htm")
CELLS_AT_ONCE = 1 << 22


def output_suffix(path: PathLike | None, allowed: Collection[str]) -> str:
    """The suffix that decides the format, past any .gz. Without one, it is the first allowed."""
    name = Path(path or "").name.lower()
    suffix = Path(name.removesuffix(".gz")).suffix or next(iter(allowed))
    if suffix not in allowed or (
        name.endswith(".gz") and suffix in (".parquet", ".npz", ".xlsx", ".hopkit")
    ):
        raise HopkitError(f"cannot write {path}: the name must end in {', '.join(allowed)}")
    return suffix


def write_table(table: pd.DataFrame, path: PathLike | None) -> None:
    """Write a result with its index, which is usually of ids, as the first columns."""
    write_tables([table], path)


def write_tables(parts: Iterable[pd.DataFrame], path: PathLike | None) -> None:
    """As `write_table` for a result that comes in parts, of which only one is held at a time."""
    _write_parts(map(with_ids, parts), path, output_suffix(path, TABLE_SUFFIXES))


def write_rows(table: pd.DataFrame, path: PathLike | None) -> None:
    """Write a result without its index."""
    write_table(table.set_index(table.columns[0]), path)


def write_embedding(vectors: pd.DataFrame, path: PathLike | None) -> None:
    """Write vectors indexed by id, in the format that the suffix names.

    .csv, .tsv and .parquet give a table; .npz gives the arrays "ids" and "vectors"; .txt, .emb,
    .vec and .w2v give word2vec text, which cannot hold a name with a blank. Text formats may add
    .gz.
    """
    suffix = output_suffix(path, EMBEDDING_SUFFIXES)
    if suffix in TABLE_SUFFIXES:
        write_table(vectors if vectors.index.nlevels > 1 else vectors.rename_axis("node"), path)
    elif suffix == ".npz":
        _write_npz(vectors, "vectors", path)
    else:
        words = _words(vectors.index)
        table = with_ids(vectors.reset_index(drop=True)).drop_columns("node")
        with opened(path) as file:
            file.write(f"{len(vectors)} {vectors.shape[1]}\n".encode())
            for first, part in _slices(table):
                lines = pc.split_pattern(pa.array([b"".join(_as_csv(part, " "))[:-1]]), "\n")
                numbers = lines.flatten().cast(pa.string())
                own = words[first : first + len(part)]
                file.write(joined_lines(pc.binary_join_element_wise(own, numbers, " ")))


def write_matrix(matrix: pd.DataFrame, path: PathLike | None) -> None:
    """Write a table of numbers, or in .npz the arrays "ids" and "matrix"."""
    if output_suffix(path, (*TABLE_SUFFIXES, ".npz")) == ".npz":
        _write_npz(matrix, "matrix", path)
    else:
        write_table(matrix, path)


def _write_npz(table: pd.DataFrame, name: str, path: PathLike | None) -> None:
    ids = table.index
    names = ids.to_numpy() if ids.dtype.kind == "i" else np.array(_names(ids).to_pylist(), str)
    with opened(path) as file:
        np.savez(file, ids=names, **{name: table.to_numpy()})


def check_names(ids: pd.Index, path: PathLike | None) -> None:
    """Raise now what `write_embedding` would raise about these ids."""
    if output_suffix(path, EMBEDDING_SUFFIXES) in WORD2VEC_SUFFIXES:
        _words(ids)


def write_walks(batches: Iterable[Array], ids: pd.Index, path: PathLike | None) -> None:
    """Write walks as lines of ids, as word2vec reads them, or as a table with a column a step."""
    suffix = output_suffix(path, WALK_SUFFIXES)
    if suffix in TABLE_SUFFIXES:
        names = pa.array(ids.to_numpy()) if ids.dtype.kind == "i" else _names(ids)
        parts = (
            pa.table(
                {
                    f"step_{at}": names.take(pa.array(step, mask=step < 0))
                    for at, step in enumerate(walks.T)
                }
            )
            for walks in batches
        )
        _write_parts(parts, path, suffix)
        return
    words = _words(ids).cast(pa.large_string())
    with opened(path) as file:
        for walks in batches:

            def as_lines(start: int, stop: int, walks: Array = walks) -> Any:
                taken = walks[start:stop] >= 0
                ends = np.concatenate([[0], taken.sum(axis=1).cumsum()])
                lists = pa.LargeListArray.from_arrays(ends, words.take(walks[start:stop][taken]))
                return joined_lines(pc.binary_join(lists, pa.scalar(" ", pa.large_string())))

            file.writelines(run(as_lines, len(walks), cost=5.0 * walks.shape[1]))


@contextmanager
def opened(path: PathLike | None) -> Iterator[Any]:
    if path is None:
        sys.stdout.flush()
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    with atomic_write(path) as file:
        if Path(path).suffix.lower() == ".gz":
            with gzip.GzipFile("", "wb", 1, file, mtime=0) as packed:
                yield packed
        else:
            yield file


def _write_parts(parts: Iterable[Any], path: PathLike | None, suffix: str) -> None:
    with opened(path) as file:
        if suffix == ".parquet":
            _write_parquet(iter(parts), file)
            return
        if suffix == ".xlsx":
            write_workbook({"result": pa.concat_tables(parts)}, file)
            return
        for number, table in enumerate(parts):
            if number == 0:
                header = io.StringIO()
                writer = csv.writer(header, delimiter=DELIMITERS[suffix], lineterminator="\n")
                writer.writerow(escape(pa.array(table.column_names)).to_pylist())
                file.write(header.getvalue().encode())
            for _, part in _slices(table):
                file.writelines(_as_csv(part, DELIMITERS[suffix]))


def _write_parquet(parts: Iterator[Any], file: Any) -> None:
    import pyarrow.parquet

    first = next(parts)
    while not len(first) and (later := next(parts, None)) is not None:  # an empty one has no types
        first = later
    # Looking for repeats among floats costs most of the time, and finds none.
    repeating = [field.name for field in first.schema if not pa.types.is_floating(field.type)]
    with pyarrow.parquet.ParquetWriter(file, first.schema, use_dictionary=repeating) as writer:
        writer.write_table(first)
        for part in filter(len, parts):
            writer.write_table(part.cast(first.schema))


def _slices(table: Any) -> Iterator[tuple[int, Any]]:
    step = max(1, CELLS_AT_ONCE // max(1, table.num_columns))
    return ((first, table.slice(first, step)) for first in range(0, len(table), step))


def _as_csv(table: Any, delimiter: str) -> list[Any]:
    quoting = "none"  # Arrow quotes all text or none
    for at, column in enumerate(table.columns):
        if pa.types.is_string(column.type) or pa.types.is_large_string(column.type):
            table = table.set_column(at, table.field(at), escape(column))
            if pc.any(pc.match_substring_regex(column, r'[",;|\t\r\n]|^[#%]')).as_py():
                quoting = "needed"
    options = pyarrow.csv.WriteOptions(
        include_header=False, delimiter=delimiter, quoting_style=quoting
    )

    def encode(start: int, stop: int) -> Any:
        sink = pa.BufferOutputStream()
        pyarrow.csv.write_csv(table.slice(start, stop - start), sink, options)
        return sink.getvalue()

    return run(encode, len(table), cost=2.0 * table.num_columns)


def with_ids(table: pd.DataFrame) -> Any:
    index = table.index
    names = {"id": "node", None: "node"}
    columns = {
        names.get(name, name): index.get_level_values(at) for at, name in enumerate(index.names)
    }
    for name, column in table.items():
        columns[unused_name(str(name), columns)] = column
    return pa.table({name: as_arrow(column) for name, column in columns.items()})


def unused_name(name: str, taken: Collection[Any]) -> str:
    return next(x for x in chain([name], (f"{name}_{at}" for at in count(2))) if x not in taken)


def as_arrow(column: Any) -> Any:
    kind = pd.api.types.infer_dtype(column)
    is_wide = (
        kind == "integer" and column.dtype == object and max(map(abs, column), default=0) >= 2**63
    )
    if is_wide or kind.startswith("mixed") or kind in ("interval", "period", "unknown-array"):
        return pa.array([None if x is None or x is np.nan else str(x) for x in column], pa.string())
    values = pa.array(column)
    return values.dictionary_decode() if pa.types.is_dictionary(values.type) else values


def _names(ids: pd.Index) -> Any:
    return as_arrow(as_words(ids)).cast(pa.string())


def _words(ids: pd.Index) -> Any:
    names = _names(ids)
    broken = pc.match_substring_regex(names, r"[\s\pZ]|^$").to_numpy(zero_copy_only=False)
    if broken.any():
        raise HopkitError(
            f"this format separates fields by blanks, and would split {some_of(ids[broken])}; "
            "write .csv or .parquet instead"
        )
    return names


def joined_lines(texts: Any) -> Any:
    """The bytes of some texts, each ended by a line break."""
    ended = pa.concat_arrays([texts, pa.array([""], texts.type)]).cast(pa.large_string())
    whole = pa.LargeListArray.from_arrays([0, len(ended)], ended)
    return pc.binary_join(whole, pa.scalar("\n", pa.large_string()))[0].as_buffer()
