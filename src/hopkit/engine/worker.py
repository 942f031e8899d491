"""What runs in a Dask worker: it holds arrays between jobs, and runs chunks on them."""

import threading
from collections import OrderedDict
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from hopkit.arrays import Array
from hopkit.engine.config import config_context
from hopkit.engine.process import serial_blas
from hopkit.engine.shipping import pack, unpack

SPARE_BYTES = 1 << 30  # of earlier jobs' arrays, past those of the latest

_arrays: OrderedDict[str, Array] = OrderedDict()  # from the least recently used
_jobs: dict[str, "_Job"] = {}


class _Job(threading.local):
    """Each thread unpacks its own, with its own outputs and scratch space."""

    def __init__(self, content: bytes, arrays: dict[str, Array], outputs: Sequence[Any]) -> None:
        self.content, self.arrays, self.outputs = content, arrays, outputs
        self.parts: Any = None

    def run(self, bounds: list[int]) -> bytes:
        if self.parts is None:
            # Pages that no chunk writes take no memory.
            blank = {f"output {at}": np.zeros(*own) for at, own in enumerate(self.outputs)}
            task, arguments, scratch, outputs, time_limit = unpack(
                self.content, self.arrays | blank
            )
            self.parts = task, (*arguments, *scratch()), outputs, time_limit
        task, arguments, outputs, time_limit = self.parts
        places = [output.where(bounds[0], bounds[-1]) for output in outputs]
        for output, place in zip(outputs, places, strict=True):
            output.array[place] = output.blank
        with config_context(n_jobs=1, progress=False, time_limit=time_limit), serial_blas():
            results = [task(*ends, *arguments) for ends in pairwise(bounds)]
        pieces = [output.array[place] for output, place in zip(outputs, places, strict=True)]
        return pack((results, pieces), self.arrays)


def lacking(names: list[str]) -> list[str]:
    """Also drop the arrays that have gone unused for longest."""
    for name in {*names} & {*_arrays}:
        _arrays.move_to_end(name)
    spare = [name for name in _arrays if name not in names]
    while sum(_arrays[name].nbytes for name in spare) > SPARE_BYTES:
        del _arrays[spare.pop(0)]
    return [name for name in names if name not in _arrays]


def hold(name: str, array: Array, is_writeable: bool) -> None:
    # Numba compiles anew for another flag.
    _arrays[name] = array = np.require(
        array, requirements=["A", "W"] if is_writeable else ["A"]
    ).view()
    array.flags.writeable = is_writeable


def open_job(job: str, content: bytes, names: list[str], outputs: Sequence[Any]) -> None:
    if job not in _jobs and all(name in _arrays for name in names):
        _jobs[job] = _Job(content, {name: _arrays[name] for name in names}, outputs)


def close_job(job: str) -> None:
    _jobs.pop(job, None)


def run_chunks(job: str, bounds: list[int]) -> bytes | None:
    """None if this worker has joined since the job was sent."""
    return _jobs[job].run(bounds) if job in _jobs else None
