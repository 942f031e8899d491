"""The decorators that turn Python into machine code.

Compiled code allocates nothing: its caller hands it every array. That lets us switch off Numba's
reference counting, which otherwise costs an atomic operation for each array passed to a helper.
"""

import inspect
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba

from hopkit.engine.cache import LoopCache, source_digest

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def loop(function: Function) -> Function:
    """Compile a serial function of arrays and numbers on first use, and cache it on disk."""
    return _cached(function)


def summing_loop(function: Function) -> Function:
    """A loop whose float sums may be regrouped into vector lanes, the same way on every run."""
    return _cached(function, fastmath={"reassoc", "nsz", "contract"})


def _cached(function: Function, **options: Any) -> Function:
    compiled = numba.njit(**_OPTIONS, **options)(_noted(function))
    compiled._cache = LoopCache(function)
    return cast(Function, compiled)


def inline(function: Function) -> Function:
    """A helper that is compiled into each loop that calls it. Python must not call it."""
    options = {**_OPTIONS, "forceinline": True, "no_cpython_wrapper": True}
    return cast(Function, numba.njit(**options)(_noted(function)))


def instruction(typer: Callable[..., Any]) -> Callable[..., Any]:
    """An LLVM intrinsic: `typer` maps argument types to a signature and a code generator."""
    return cast(Callable[..., Any], numba.extending.intrinsic(prefer_literal=True)(_noted(typer)))


def _noted(function: Function) -> Function:
    # Read the file at import: were it edited before the first call, old code would get a new stamp.
    with suppress(OSError):  # typed at a prompt
        source_digest(inspect.getfile(function))
    return function
