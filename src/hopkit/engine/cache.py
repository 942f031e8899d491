"""A disk cache for compiled loops that cannot go stale.

Numba stamps a cached function with its own file alone, so it keeps running the old code of a
helper, or the old value of a constant, that lives in another. Our stamp covers those too.
"""

import hashlib
import inspect
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import numba
import numpy as np
from numba.core import caching
from numba.core.caching import FunctionCache, IndexDataCacheFile, NullCache

from hopkit.engine.progress import notify


class _ReadOnlyLocator(caching.InTreeCacheLocator):  # type: ignore[misc]
    def ensure_cache_path(self) -> None:
        """Numba's own would refuse a folder that it cannot write to."""


class _InstalledEntries(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (_ReadOnlyLocator,)


class _InstalledCache(FunctionCache):  # type: ignore[misc]
    """What lies beside the source, for a user who may only read it, as in a container's image."""

    _impl_class = _InstalledEntries


def has_writable_cache() -> bool:
    with suppress(RuntimeError):
        return bool(FunctionCache(stamp))
    return False


class LoopCache(NullCache):  # type: ignore[misc]
    """Numba's cache under our stamp. With nowhere to write, a loop is compiled in each process."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def load_overload(self, signature: Any, context: Any) -> Any:
        # A folder that the user has named is the only one looked in.
        for kind in [FunctionCache] + [_InstalledCache] * (not numba.config.CACHE_DIR):
            with suppress(Exception):  # whatever is wrong with an entry, compiling is the remedy
                if compiled := self._on_disk(signature, kind).load_overload(signature, context):
                    return compiled
        notify(f"Compiling {self._function.__name__.strip('_')} for first use...")
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError, RuntimeError):  # Numba's way of saying "no writable folder"
            entry = self._on_disk(signature, FunctionCache)
            entry.flush()
            entry.save_overload(signature, compiled)

    def _on_disk(self, signature: Any, kind: Any) -> Any:
        # An entry to each variant: processes that share an index can swap each other's code.
        machine = numba.core.registry.cpu_target.target_context.codegen().magic_tuple()
        variant = _digest(f"{tuple(signature)} {machine} {numba.config.BOUNDSCHECK}".encode())
        module = sys.modules[self._function.__module__]
        name = f"{module.__name__}.{self._function.__name__}.{sys.implementation.cache_tag}"
        entry = kind(self._function)
        entry._cache_file = IndexDataCacheFile(
            entry.cache_path, f"{name}.{variant[:12]}", stamp(module)
        )
        return entry


def stamp(module: ModuleType) -> list[str]:
    """Digests of a module and of all that it takes, at any remove, from its own package."""
    found, pending = {module}, [module]
    while pending:
        new = _imported_by(pending.pop()) - found
        found |= new
        pending += new
    return sorted(map(_module_digest, found))


@cache
def _imported_by(module: ModuleType) -> set[ModuleType]:
    packages = {"hopkit", module.__name__.partition(".")[0]}
    found = set()
    for value in list(vars(module).values()):
        origin = value if inspect.ismodule(value) else None
        if callable(value):
            origin = sys.modules.get(getattr(value, "__module__", ""))
        if origin and (
            origin.__name__.partition(".")[0] in packages or numba.extending.is_jitted(value)
        ):
            found.add(origin)
    return found


@cache
def _module_digest(module: ModuleType) -> str:
    # A constant is frozen into the compiled code, and does not say which file it came from.
    # Lower-case names are left out: they hold state, which changes from run to run.
    named = {name: value for name, value in vars(module).items() if name.isupper()}
    constants = [
        (name, value.tolist() if isinstance(value, np.ndarray) else value)
        for name, value in named.items()
        if isinstance(value, int | float | np.number | np.ndarray)
        or (isinstance(value, tuple) and all(isinstance(item, int | float) for item in value))
    ]
    return source_digest(inspect.getfile(module)) + _digest(repr(constants).encode())


@cache
def source_digest(path: str) -> str:
    """The digest of a file as it was when first asked for."""
    return _digest(Path(path).read_bytes())


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
