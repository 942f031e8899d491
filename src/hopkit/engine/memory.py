"""Refusing a job that cannot fit, before it starts."""

from contextlib import suppress
from pathlib import Path

import psutil

from hopkit.errors import HopkitError

ALWAYS_FITS = 64 << 20  # asking the system would cost a small job more than the job
CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def available_memory() -> int:
    available: int = psutil.virtual_memory().available
    with suppress(OSError, ValueError):  # no container, or the limit is "max"
        return min(available, int(CONTAINER_LIMIT.read_text()))
    return available


def require_memory(n_bytes: float, job: str, cheaper: str) -> None:
    if n_bytes > ALWAYS_FITS and n_bytes > (available := available_memory()):
        raise HopkitError(
            f"{job} needs about {n_bytes / 1e9:,.1f} GB of memory and {available / 1e9:,.1f} GB "
            f"is free; {cheaper}"
        )
