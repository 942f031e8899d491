"""Holding BLAS to one thread, because its sums vary with its thread count."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from threadpoolctl import threadpool_limits

# The limit is the whole process's, so the first caller sets it and the last one lifts it.
_lock = threading.Lock()
_limit = ExitStack()
_n_callers = 0


@contextmanager
def serial_blas() -> Iterator[None]:
    global _n_callers
    with _lock:
        if _n_callers == 0:
            _limit.enter_context(threadpool_limits(1, "blas"))
        _n_callers += 1
    try:
        yield
    finally:
        with _lock:
            _n_callers -= 1
            if _n_callers == 0:
                _limit.close()
