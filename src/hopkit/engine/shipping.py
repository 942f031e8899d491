"""A job as bytes for a worker. Large arrays go apart, under their digests, so each is sent once."""

import hashlib
import io
import pickle
from collections.abc import Mapping
from importlib import import_module
from typing import Any

import cloudpickle
import numpy as np
from numba.extending import is_jitted

from hopkit.arrays import Array

LARGE = 1 << 14  # bytes


def pack(value: Any, named: Mapping[str, Array], found: dict[str, Array] | None = None) -> bytes:
    """The `named` arrays are left out, and so are any large ones, which are added to `found`."""
    names = {id(array): name for name, array in named.items()}

    class Packer(cloudpickle.Pickler):  # type: ignore[misc]
        def persistent_id(self, part: Any) -> str | None:
            is_large = type(part) is np.ndarray and part.nbytes >= LARGE and part.flags.c_contiguous
            if (
                found is not None
                and is_large
                and part.dtype.kind in "biuf"
                and id(part) not in names
            ):
                facts = f"{part.dtype.str} {part.shape} {part.flags.writeable}"
                names[id(part)] = name = f"{hashlib.sha256(part.data).hexdigest()} {facts}"
                found[name] = part
                kept.append(part)  # so that its id stays its own
            return names.get(id(part))

        def reducer_override(self, part: Any) -> Any:
            if is_jitted(part):  # by name, or the worker would compile it anew
                return _imported, (part.__module__, part.__name__)
            return super().reducer_override(part)

    kept: list[Array] = []
    Packer(content := io.BytesIO(), protocol=5).dump(value)
    return content.getvalue()


def unpack(content: bytes, named: Mapping[str, Array]) -> Any:
    class Unpacker(pickle.Unpickler):
        def persistent_load(self, name: str) -> Array:
            return named[name]

    return Unpacker(io.BytesIO(content)).load()


def _imported(module: str, name: str) -> Any:
    return getattr(import_module(module), name)
