"""Holding BLAS to one thread, because its sums vary with its thread count."""

import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache

from threadpoolctl import ThreadpoolController

# The limit is the whole process's, so the first caller sets it and the last one lifts it.
_lock = threading.Lock()
_limit = ExitStack()
_n_callers = 0


@lru_cache(1)
def _libraries(n_modules: int) -> ThreadpoolController:
    """Finding them takes milliseconds, and only an import can bring a new one."""
    return ThreadpoolController()


@contextmanager
def serial_blas() -> Iterator[None]:
    global _n_callers
    with _lock:
        if _n_callers == 0:
            _limit.enter_context(_libraries(len(sys.modules)).limit(limits=1, user_api="blas"))
        _n_callers += 1
    try:
        yield
    finally:
        with _lock:
            _n_callers -= 1
            if _n_callers == 0:
                _limit.close()
