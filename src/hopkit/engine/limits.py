"""Refusing a job that cannot fit or would take too long, before it starts."""

from contextlib import suppress
from pathlib import Path

import psutil

from hopkit.engine.config import all_threads, n_threads, time_limit
from hopkit.errors import HopkitError

ALWAYS_FITS = 64 << 20  # asking the system would cost a small job more than the job
CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def available_memory() -> int:
    available: int = psutil.virtual_memory().available
    with suppress(AttributeError):  # only Linux tells a process's cap
        if (cap := (process := psutil.Process()).rlimit(psutil.RLIMIT_AS)[0]) >= 0:
            available = min(available, max(0, cap - process.memory_info().vms))
    with suppress(OSError, ValueError):  # no container, or the limit is "max"
        return min(available, int(CONTAINER_LIMIT.read_text()))
    return available


def require_memory(n_bytes: float, job: str, cheaper: str) -> None:
    if n_bytes > ALWAYS_FITS and n_bytes > (available := available_memory()):
        raise HopkitError(
            f"{job} needs about {n_bytes / 1e9:,.1f} GB of memory and {available / 1e9:,.1f} GB "
            f"is free; {cheaper}"
        )


def require_time(nanoseconds: float, job: str, cheaper: str) -> None:
    """Refuse a job whose rough cost on one thread is past the time limit on all of them."""
    seconds = nanoseconds / 1e9 / n_threads()
    if seconds > time_limit() and (seconds := nanoseconds / 1e9 / all_threads()) > time_limit():
        raise HopkitError(
            f"{job} would take about {_in_words(seconds)}, and the limit is "
            f"{_in_words(time_limit())}; {cheaper}, or raise the limit with --time-limit SECONDS "
            "(config_context(time_limit=))"
        )


def _in_words(seconds: float) -> str:
    for unit, size in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:,.0f} {unit}"
    return f"{seconds:.3g} seconds"
