"""The .hopkit file: a JSON header, then raw arrays on 64-byte boundaries. See docs/formats.md."""

import json
import math
import struct
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from hopkit.arrays import CACHE_LINE, Array, frozen
from hopkit.errors import HopkitError
from hopkit.store.atomic import PathLike, atomic_write

MAGIC = b"\x89hopkit\n"
FORMAT_VERSION = 1
_PREFIX = struct.Struct("<8sIIQ")  # magic, format version, the header's checksum and length


def write_container(
    path: PathLike, kind: str, facts: dict[str, Any], arrays: dict[str, Array]
) -> None:
    """Save numeric arrays, and the JSON facts that give them meaning."""
    arrays = {name: frozen(array, array.dtype.newbyteorder("<")) for name, array in arrays.items()}
    entries, offset = {}, 0
    for name, array in arrays.items():
        entries[name] = {
            "dtype": array.dtype.str,
            "shape": array.shape,
            "offset": offset,
            "crc32": zlib.crc32(array.data),
        }
        offset = _aligned(offset + array.nbytes)
    header = json.dumps({"kind": kind, "facts": facts, "arrays": entries}).encode()
    with atomic_write(path) as file:
        opening = _PREFIX.pack(MAGIC, FORMAT_VERSION, zlib.crc32(header), len(header)) + header
        for piece in (memoryview(opening), *(array.data for array in arrays.values())):
            file.write(piece)
            file.write(bytes(-piece.nbytes % CACHE_LINE))


def is_container(path: PathLike) -> bool:
    """Whether a file was saved by hopkit, whatever its name. A pipe is left unread."""
    file = Path(path).expanduser()
    with suppress(OSError):  # whoever reads it next reports that
        if file.is_file():
            with file.open("rb") as content:
                return content.read(len(MAGIC)) == MAGIC
    return False


def kind_of(path: PathLike) -> str:
    """Either "graph" or "model", from the opening of the header alone."""
    with Path(path).expanduser().open("rb") as file:
        return "model" if b'{"kind": "model"' in file.read(_PREFIX.size + 20) else "graph"


def read_container(path: PathLike, kind: str) -> tuple[dict[str, Any], dict[str, Array]]:
    """The facts and read-only arrays of a file, checked against their checksums."""
    try:
        content = np.fromfile(Path(path).expanduser(), np.uint8)
    except OSError as error:
        raise HopkitError(f"cannot read {path}: {error.strerror}") from error
    if bytes(content[: len(MAGIC)]) != MAGIC:
        raise HopkitError(f"{path} is not a file saved by hopkit")
    try:
        _, version, checksum, length = _PREFIX.unpack_from(content.data)
        if version > FORMAT_VERSION:
            raise HopkitError(
                f"{path} has format version {version} and this hopkit reads up to "
                f"{FORMAT_VERSION}; upgrade hopkit"
            )
        header = json.loads(bytes(_checked(content, _PREFIX.size, length, checksum)))
        if header["kind"] != kind:
            raise HopkitError(f"{path} holds a {header['kind']}, not a {kind}")
        body = content[_aligned(_PREFIX.size + length) :]
        return header["facts"], {name: _array(body, **at) for name, at in header["arrays"].items()}
    except HopkitError:
        raise
    except (struct.error, KeyError, TypeError, ValueError) as error:
        raise HopkitError(f"{path} is damaged or cut short") from error


def _array(body: Array, dtype: str, shape: list[int], offset: int, crc32: int) -> Array:
    length = math.prod(shape) * np.dtype(dtype).itemsize
    return frozen(_checked(body, offset, length, crc32).view(dtype).reshape(shape))


def _checked(content: Array, start: int, length: int, checksum: int) -> Array:
    piece = content[start : start + length]
    if len(piece) != length or zlib.crc32(piece.data) != checksum:
        raise ValueError("checksum mismatch")
    return piece


def _aligned(offset: int) -> int:
    return offset + -offset % CACHE_LINE
