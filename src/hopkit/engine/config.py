"""Settings that change how work is run, and never its result."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from numbers import Integral, Real
from typing import Any

from hopkit.errors import HopkitError

_n_jobs: ContextVar[int] = ContextVar("n_jobs", default=-1)
_progress: ContextVar[bool | None] = ContextVar("progress", default=None)
_time_limit: ContextVar[float] = ContextVar("time_limit", default=1800.0)
_executor: ContextVar[Any] = ContextVar("executor", default=False)


@contextmanager
def config_context(
    *,
    n_jobs: int | None = None,
    progress: bool | None = None,
    time_limit: float | None = None,
    executor: Any = None,
) -> Iterator[None]:
    """Change how the calls inside a ``with`` block run. None keeps a setting as it is.

    Args:
        n_jobs: Threads to use. -1, the default, is every core this process may use; -2 leaves
            one free.
        progress: Show progress bars and compile notices on stderr. By default they appear when
            stderr is a terminal.
        time_limit: An exact measure that is estimated to take more seconds than this is refused
            before it starts. The default is half an hour.
        executor: A `dask.distributed.Client`, on whose workers the long jobs run. False for none.
    """
    if executor not in (None, False) and not hasattr(executor, "nthreads"):
        raise HopkitError(f"executor must be a dask.distributed Client, not {executor!r}")
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise HopkitError(f"n_jobs must be a number of threads, or -1 for all, not {n_jobs!r}")
    if time_limit is not None and not (isinstance(time_limit, Real) and time_limit > 0):
        raise HopkitError(f"time_limit must be a number of seconds, not {time_limit!r}")
    given: dict[ContextVar[Any], Any] = {
        _n_jobs: n_jobs,
        _progress: progress,
        _time_limit: time_limit,
        _executor: executor,
    }
    tokens = [setting.set(value) for setting, value in given.items() if value is not None]
    try:
        yield
    finally:
        for token in tokens:
            token.var.reset(token)


def time_limit() -> float:
    return _time_limit.get()


def n_threads() -> int:
    n_jobs = _n_jobs.get()
    if n_jobs > 0:
        return n_jobs
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return max(1, cores + 1 + n_jobs)


def executor() -> Any:
    return _executor.get()


def all_threads() -> int:
    """Those of the cluster, if there is one."""
    return max(1, sum(client.nthreads().values())) if (client := executor()) else n_threads()


def shows_progress() -> bool:
    wanted = _progress.get()
    return sys.stderr is not None and sys.stderr.isatty() if wanted is None else wanted
