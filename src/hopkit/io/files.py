"""A file's bytes and its format."""

import codecs
import lzma
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa

from hopkit.engine.limits import require_memory
from hopkit.errors import HopkitError
from hopkit.io.layout import line_number
from hopkit.io.spreadsheets import sheet_as_text
from hopkit.store.atomic import PathLike

COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd", ".xz": "xz"}
_SUFFIXES = {
    "parquet": ".parquet .pq",
    "hopkit": ".hopkit",
    "xlsx": ".xlsx .xlsm",
    "graphml": ".graphml",
    "gexf": ".gexf",
    "gml": ".gml",
    "json": ".json .cyjs",
    "pajek": ".net .paj",
    "mtx": ".mtx .mm",
    "metis": ".graph .metis",
    "dimacs": ".dimacs .col .clq",
    "adjlist": ".adjlist .adj",
    "sif": ".sif",
}
TABLE_FORMATS = ("text", "parquet", "xlsx")
FORMATS = ["text", *_SUFFIXES, "konect", "matrix"]
_REMEDIES = {
    ".zip": "unzip it",
    ".lgl": "save it from igraph as GraphML",
    ".xls": "save it as .xlsx",
    ".ods": "save it as .xlsx",
    ".rar": "unpack it",
    ".7z": "unpack it",
}
BYTES_PER_BYTE = 4  # the least memory that reading a byte of a table takes
WORKBOOK = b"PK\x03\x04"
_PIECE = 1 << 26


def file_format(path: PathLike) -> str:
    """By the suffix, past any of compression. A folder holds Parquet parts."""
    if (file := Path(path).expanduser()).is_dir():
        return "parquet"
    suffix = (file.with_suffix("") if file.suffix.lower() in COMPRESSIONS else file).suffix.lower()
    if suffix in _REMEDIES:
        raise HopkitError(f"cannot read {path}; {_REMEDIES[suffix]}")
    return next((name for name, own in _SUFFIXES.items() if suffix in own.split()), "text")


def opened(path: PathLike) -> Any:
    file = Path(path).expanduser()
    compression = COMPRESSIONS.get(file.suffix.lower())
    if compression in (None, "xz"):
        return lzma.open(file) if compression else file.open("rb")
    return pa.input_stream(file.open("rb"), compression)


@contextmanager
def reading(path: PathLike, encoding: str | None = None) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, lzma.LZMAError) as error:
        raise HopkitError(
            f"cannot read {path}: {getattr(error, 'strerror', None) or error}"
        ) from error
    except UnicodeError as error:
        raise HopkitError(f"{path} {_not_in(encoding)}") from error
    except LookupError as error:
        raise HopkitError(f"unknown encoding {encoding!r}") from error


def _not_in(encoding: str | None) -> str:
    return (
        f"is not {encoding or 'UTF-8'} text; name its encoding with --encoding (encoding=), such "
        "as "
        "cp1252 or utf-16"
    )


def read_bytes(path: PathLike) -> bytes:
    file, pieces, size = Path(path).expanduser(), [], 0
    job = f"reading {path}", "for a table of edges, `hopkit convert` makes a .hopkit file in less"
    with reading(path):
        if file.suffix.lower() not in COMPRESSIONS:
            require_memory(BYTES_PER_BYTE * file.stat().st_size, *job)
            return file.read_bytes()
        with opened(file) as content:
            while piece := content.read(min(_PIECE, max(size, 1 << 20))):
                pieces.append(piece)
                size += len(piece)
                require_memory(BYTES_PER_BYTE * size, *job)
    return b"".join(pieces)


def read_utf8(path: PathLike, encoding: str | None, sheet: str = "nodes") -> bytes:
    """A workbook gives the sheet of that name, or else its first, as text."""
    return as_utf8(read_bytes(path), path, encoding, sheet)


def as_utf8(text: bytes, path: PathLike, encoding: str | None, sheet: str) -> bytes:
    if text.startswith(WORKBOOK):
        return sheet_as_text(text, str(path), sheet)
    with reading(path, encoding):
        try:
            if encoding or not text.isascii():
                text = text.decode(encoding or "utf-8").encode()
        except UnicodeDecodeError as error:
            raise HopkitError(
                f"{path}, line {line_number(text, error.start)} {_not_in(encoding)}"
            ) from error
    return text.removeprefix(codecs.BOM_UTF8)
