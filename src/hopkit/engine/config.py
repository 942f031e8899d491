"""Settings that change how work is run, and never its result."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from numbers import Integral

from hopkit.errors import HopkitError

_n_jobs: ContextVar[int] = ContextVar("n_jobs", default=-1)
_progress: ContextVar[bool | None] = ContextVar("progress", default=None)


@contextmanager
def config_context(*, n_jobs: int | None = None, progress: bool | None = None) -> Iterator[None]:
    """Change how the calls inside a ``with`` block run. None keeps a setting as it is.

    Args:
        n_jobs: Threads to use. -1, the default, is every core this process may use; -2 leaves
            one free.
        progress: Show progress bars and compile notices on stderr. By default they appear when
            stderr is a terminal.
    """
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise HopkitError(f"n_jobs must be a number of threads, or -1 for all, not {n_jobs!r}")
    jobs_before = _n_jobs.set(_n_jobs.get() if n_jobs is None else n_jobs)
    progress_before = _progress.set(_progress.get() if progress is None else progress)
    try:
        yield
    finally:
        _n_jobs.reset(jobs_before)
        _progress.reset(progress_before)


def n_threads() -> int:
    n_jobs = _n_jobs.get()
    if n_jobs > 0:
        return n_jobs
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return max(1, cores + 1 + n_jobs)


def shows_progress() -> bool:
    wanted = _progress.get()
    return sys.stderr is not None and sys.stderr.isatty() if wanted is None else wanted
