"""The .hopkit file: a JSON header, then raw arrays on 64-byte boundaries. See docs/formats.md."""

import io
import json
import math
import mmap
import os
import shutil
import struct
import tempfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from hopkit.arrays import CACHE_LINE, Array, frozen
from hopkit.errors import HopkitError
from hopkit.store.atomic import PathLike, atomic_write

MAGIC = b"\x89hopkit\n"
FORMAT_VERSION = 1
SMALLEST_MAPPED, LARGEST_CHECKED_AT_ONCE = 1 << 20, 1 << 25  # bytes
_PREFIX = struct.Struct("<8sIIQ")  # magic, format version, the header's checksum and length


class Spool(io.RawIOBase):
    """An array that is gathered in a temporary file, piece by piece."""

    def __init__(self, folder: Path, dtype: Any = np.uint8) -> None:
        self._file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115 (`close` closes it)
        self.dtype, self.nbytes, self.crc32 = np.dtype(dtype).newbyteorder("<"), 0, 0

    @property
    def shape(self) -> tuple[int]:
        return (self.nbytes // self.dtype.itemsize,)

    def writable(self) -> bool:
        return True

    def write(self, piece: Any) -> int:
        data = memoryview(
            frozen(piece, self.dtype).data if isinstance(piece, np.ndarray) else piece
        )
        self.nbytes, self.crc32 = self.nbytes + data.nbytes, zlib.crc32(data, self.crc32)
        return self._file.write(data)

    def opened(self) -> Any:
        self._file.seek(0)
        return self._file

    def close(self) -> None:
        with suppress(OSError):  # on a full disk; nothing in it is wanted now
            self._file.close()


def write_container(
    path: PathLike, kind: str, facts: dict[str, Any], arrays: Mapping[str, Array | Spool]
) -> None:
    """Save numeric arrays, and the JSON facts that give them meaning."""
    arrays = {
        name: x if isinstance(x, Spool) else frozen(x, x.dtype.newbyteorder("<"))
        for name, x in arrays.items()
    }
    entries, offset = {}, 0
    for name, array in arrays.items():
        entries[name] = {
            "dtype": array.dtype.str,
            "shape": array.shape,
            "offset": offset,
            "crc32": array.crc32 if isinstance(array, Spool) else zlib.crc32(array.data),
        }
        offset = _aligned(offset + array.nbytes)
    header = json.dumps({"kind": kind, "facts": facts, "arrays": entries}).encode()
    with atomic_write(path) as file:
        opening = _PREFIX.pack(MAGIC, FORMAT_VERSION, zlib.crc32(header), len(header)) + header
        file.write(opening + bytes(-len(opening) % CACHE_LINE))
        for array in arrays.values():
            if isinstance(array, Spool):
                shutil.copyfileobj(array.opened(), file, 1 << 22)
            else:
                file.write(array.data)
            file.write(bytes(-array.nbytes % CACHE_LINE))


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


class Stored(Mapping[str, Array]):
    """A file's read-only arrays. Each one's checksum is checked when it is first asked for."""

    def __init__(self, path: PathLike, content: Any, start: int, entries: dict[str, Any]) -> None:
        self.path, self.entries, self._content, self._start = path, entries, content, start
        self._checked: set[str] = set()
        for name in entries:  # a short file is noticed at once
            self._view(name)

    def _view(self, name: str) -> Array:
        entry = self.entries[name]
        if (
            np.dtype(entry["dtype"]).kind not in "biuf"
            or min(entry["offset"], *entry["shape"], 0) < 0
            or entry["offset"] % CACHE_LINE
        ):
            raise ValueError("no such array")
        array: Array = np.frombuffer(
            self._content, entry["dtype"], math.prod(entry["shape"]), self._start + entry["offset"]
        )
        return frozen(array.reshape(entry["shape"]))

    def __getitem__(self, name: str) -> Array:
        array = self._view(name)
        if name not in self._checked:
            # Reading past the end of a file that has shrunk would kill the process.
            is_whole = not isinstance(self._content, mmap.mmap) or self._content.size() >= len(
                self._content
            )
            if not is_whole or zlib.crc32(array.data) != self.entries[name]["crc32"]:
                raise HopkitError(f"{self.path} is damaged or cut short")
            self._checked.add(name)
        return array

    def __iter__(self) -> Iterator[str]:
        return iter(self.entries)

    def __len__(self) -> int:
        return len(self.entries)


def read_container(path: PathLike, kind: str) -> tuple[dict[str, Any], Stored]:
    """The facts and arrays of a file. A large graph's stay on disk, where processes share them."""
    content: Any
    try:
        with Path(path).expanduser().open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            is_mapped = size > SMALLEST_MAPPED and kind != "model"
            content = (
                mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
                if is_mapped
                else np.fromfile(file, np.uint8).data
            )
    except OSError as error:
        raise HopkitError(f"cannot read {path}: {error.strerror}") from error
    if bytes(content[: len(MAGIC)]) != MAGIC:
        raise HopkitError(f"{path} is not a file saved by hopkit")
    try:
        _, version, checksum, length = _PREFIX.unpack_from(content)
        if version > FORMAT_VERSION:
            raise HopkitError(
                f"{path} has format version {version} and this hopkit reads up to "
                f"{FORMAT_VERSION}; upgrade hopkit"
            )
        if (
            length > size
            or zlib.crc32(text := bytes(content[_PREFIX.size : _PREFIX.size + length])) != checksum
        ):
            raise ValueError("checksum mismatch")
        if (header := json.loads(text))["kind"] != kind:
            raise HopkitError(f"{path} holds a {header['kind']}, not a {kind}")
        stored = Stored(path, content, _aligned(_PREFIX.size + length), header["arrays"])
        if size <= LARGEST_CHECKED_AT_ONCE or not is_mapped:
            list(stored.values())
        return header["facts"], stored
    except HopkitError:
        raise
    except (struct.error, AttributeError, KeyError, OverflowError, TypeError, ValueError) as error:
        raise HopkitError(f"{path} is damaged or cut short") from error


def _aligned(offset: int) -> int:
    return offset + -offset % CACHE_LINE
