"""Settings of the whole process that a job changes for a while, perhaps on several threads."""

import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import lru_cache, partial
from typing import Any

from threadpoolctl import OpenBLASController, ThreadpoolController


class _Shared:
    """The first caller enters a context, and the last one leaves it."""

    def __init__(self, make: Callable[[], AbstractContextManager[Any]]) -> None:
        self._make, self._lock, self._stack, self._count = make, threading.Lock(), ExitStack(), 0

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            if self._count == 0:
                self._stack.enter_context(self._make())
            self._count += 1
        try:
            yield
        finally:
            with self._lock:
                self._count -= 1
                if self._count == 0:
                    self._stack.close()


@lru_cache(1)
def _libraries(n_modules: int) -> ThreadpoolController:
    """Finding them takes milliseconds, and only an import can bring a new one."""
    return ThreadpoolController()


def _one_thread(kind: str) -> Any:
    return _libraries(len(sys.modules)).select(user_api=kind).limit(limits=1)


def serial_openmp() -> Any:
    """Its sums vary with its thread count. This limit is the calling thread's own."""
    return _one_thread("openmp")


@contextmanager
def _limited_blas() -> Iterator[None]:
    # threadpoolctl obeys only the first thread to set a limit, and another may have to lift it.
    let_go = partial(OpenBLASController.clear_controlling_thread, force=True)
    let_go()
    limit = _one_thread("blas")
    try:
        yield
    finally:
        let_go()
        limit.restore_original_limits()
        let_go()


serial_blas = _Shared(_limited_blas)  # its sums vary likewise
own_warning_filters = _Shared(warnings.catch_warnings)  # those added within are undone
