"""Array helpers that every layer uses."""

import math
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt

Array: TypeAlias = npt.NDArray[Any]

CACHE_LINE = 64


def frozen(array: npt.ArrayLike, dtype: npt.DTypeLike | None = None) -> Array:
    """A contiguous read-only view. Numba compiles anew for each mix of read-only arguments."""
    view = np.ascontiguousarray(array, dtype).view()
    view.flags.writeable = False
    return view


def aligned_zeros(shape: int | tuple[int, ...], dtype: npt.DTypeLike) -> Array:
    """Zeros that start on a cache line, so that no vector load straddles two."""
    size = math.prod(shape if isinstance(shape, tuple) else (shape,)) * np.dtype(dtype).itemsize
    raw = np.zeros(size + CACHE_LINE, np.uint8)
    skip = -raw.ctypes.data % CACHE_LINE
    return raw[skip : skip + size].view(dtype).reshape(shape)


def offsets(counts: Array) -> Array:
    """Where each run starts, given the runs' lengths; the last entry is the total."""
    starts = np.zeros(len(counts) + 1, np.int64)
    np.cumsum(counts, out=starts[1:])
    return starts


def distinct(numbers: npt.ArrayLike) -> Array:
    """As `np.unique`, whose hash table is many times slower on integers than sorting."""
    ordered = np.sort(numbers, axis=None)
    return np.asarray(ordered[np.append(True, ordered[1:] != ordered[:-1])[: len(ordered)]])


def is_among(keys: Array, others: Array) -> Array:
    """As `np.isin`, which is slow on integers that lie far apart."""
    return is_in_sorted(keys, np.sort(others))


def is_in_sorted(keys: Array, ordered: Array) -> Array:
    if not len(ordered):
        return np.zeros(len(keys), np.bool_)
    return np.asarray(ordered[np.minimum(ordered.searchsorted(keys), len(ordered) - 1)] == keys)


def stable_order(counts: Array) -> Array:
    """A stable `argsort`. NumPy sorts keys of up to 16 bits by radix, in linear time."""
    return np.argsort(counts.astype(np.min_scalar_type(counts.max(initial=0))), kind="stable")
