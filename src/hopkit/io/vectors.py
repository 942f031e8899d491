"""Reading node vectors, as hopkit, gensim and other tools write them."""

import re
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from hopkit.errors import HopkitError
from hopkit.graph.columns import folded
from hopkit.graph.ids import as_index, some_of
from hopkit.io.files import WORKBOOK, file_format, opened, read_utf8
from hopkit.io.nodes import plain_ids
from hopkit.io.table import Table, read_parquet, text_table
from hopkit.io.text import TextRows
from hopkit.store.atomic import PathLike
from hopkit.store.container import is_container, kind_of
from hopkit.store.models import load

_OWN_SUFFIXES = {".emb", ".emd", ".vec", ".w2v", ".npz"}
_COUNTS = re.compile(rb"\s*(\d+) (\d+)[ \t\r]*\n(?=([^\n]*))")
_OWN_HEADER = re.compile(rb"(side[,\t])?node[,\t]([^,\t\r\n]*)")


def read_embedding(path: PathLike, *, encoding: str | None = None) -> pd.DataFrame:
    """Read float32 vectors indexed by id: whatever `write_embedding` writes, or a saved embedding.

    word2vec text may lack its first line of counts, as GloVe's does.
    """
    if is_container(path):
        if not hasattr(model := load(path), "embedding_"):
            raise HopkitError(f"{path} holds a {type(model).__name__}, not an embedding")
        return model.embedding_
    if ".npz" in Path(str(path).lower()).suffixes:
        try:
            with np.load(Path(path).expanduser()) as arrays:
                ids, values = as_index(arrays["ids"].tolist()), arrays["vectors"]
            return _checked(pd.DataFrame(values, ids, dtype=np.float32), path)
        except (OSError, KeyError, ValueError, EOFError, zipfile.BadZipFile) as error:
            raise HopkitError(
                f"cannot read the arrays ids and vectors of {path}: {error}"
            ) from error
    table = read_parquet(path) if file_format(path) == "parquet" else _text(path, encoding)
    first = 2 if folded(table.names[0]) == "side" else 1
    ids = plain_ids(table, first - 1)
    if first == 2:
        ids = as_index(list(zip(table.values(0), ids, strict=True)))
    values = np.empty((len(table.names) - first, len(table)), np.float32)
    for at, row in enumerate(values, first):
        column = table.columns[at]
        is_parsed = pa.types.is_floating(column.type)
        row[:] = (
            column if is_parsed else pd.to_numeric(table.values(at, quantity=True), errors="coerce")
        )
    return _checked(pd.DataFrame(values.T, ids, copy=False), path)


def holds_vectors(path: Path) -> bool:
    """Whether a file is plainly an embedding, and so no list of edges."""
    if not path.is_file():
        return False
    if is_container(path):
        return kind_of(path) == "model"
    if _OWN_SUFFIXES & {*Path(path.name.lower()).suffixes}:
        return True
    if file_format(path) == "parquet":
        table = read_parquet(path)
        at = 1 + (table.names[0] == "side")
        is_float = at < len(table.names) and pa.types.is_floating(table.columns[at].type)
        return is_float and table.names[at - 1] == "node"
    with opened(path) as file:
        opening = file.read(1 << 20)
    if opening.startswith(WORKBOOK):
        opening = read_utf8(path, None).replace(b'"', b"")
    if (header := _OWN_HEADER.match(opening)) is None:
        return _counts(opening, least=2) is not None
    # No id has a fraction, and all but the first numbers of SIGN do.
    second = rb'(?m)^(?:"[^"]*"|[^,\t\n]*)[,\t]-?\d*\.\d+\b'
    second = rb"(?m)^\w+[,\t]" + second.removeprefix(b"(?m)^") if header[1] else second
    is_numbered = header[2] == b"0" and re.search(rb"\n.*[,\t]-?\d", opening) is not None
    return is_numbered or header[2].endswith(b"_hop_0") or bool(re.search(second, opening))


def _counts(text: bytes, least: int = 1) -> re.Match[bytes] | None:
    """The first line, if the second has a name and as many numbers as it says."""
    found = _COUNTS.match(text)
    return found if found and len(found[3].split()) == int(found[2]) + 1 > least else None


def _text(path: PathLike, encoding: str | None) -> Table:
    text = read_utf8(path, encoding)
    if (counts := _counts(text)) is None:
        rows = TextRows(text, str(path), lambda row: row[0] in ("side", "node"))
        first = rows.layout.first_row
        is_header = first[1:3] == ["0", "1"] or not re.match(r"[-+.\d]", first[-1])
        return text_table(rows, is_header or first[0] in ("side", "node"))
    # Here a quote or a hash sign is a word like any other.
    names = [str(at) for at in range(int(counts[2]) + 1)]
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(
                re.sub(rb" +(?=\r?\n|\Z)", b"", text)
                if counts[3].endswith((b" ", b" \r"))
                else text
            ),
            pyarrow.csv.ReadOptions(
                column_names=names, skip_rows=text.count(b"\n", 0, counts.end())
            ),
            pyarrow.csv.ParseOptions(delimiter=" ", quote_char=False),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.float32()) | {"0": pa.string()}
            ),
        )
    except pa.ArrowInvalid as error:
        raise HopkitError(f"{path} is not word2vec text: {str(error)[:150]}") from error
    if len(table) != int(counts[1]):
        raise HopkitError(f"{path} promises {int(counts[1]):,} vectors and has {len(table):,}")
    return Table(str(path), names, table.columns, lambda row: f"{path}, line {row + 2}: ", " ")


def _checked(vectors: pd.DataFrame, path: PathLike) -> pd.DataFrame:
    ids = vectors.index
    if vectors.empty:
        raise HopkitError(f"{path} has no vectors")
    if not ids.is_unique:
        raise HopkitError(f"{path} has several vectors for {some_of(ids[ids.duplicated()])}")
    if (is_bad := ~np.isfinite(vectors.to_numpy()).all(axis=1)).any():
        raise HopkitError(f"{path}: the vector of {some_of(ids[is_bad])} is not all numbers")
    if all(isinstance(x, str) and x.startswith(("source:", "target:")) for x in ids):
        return vectors.set_axis(as_index([tuple(x.split(":", 1)) for x in ids]))
    return vectors
