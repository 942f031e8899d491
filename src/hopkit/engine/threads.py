"""The pool of threads."""

import contextvars
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache

from hopkit.engine.config import config_context


def together(work: Callable[[bool], None], n_workers: int, stop: Callable[[], None]) -> None:
    """Run ``work(True)`` here and ``work(False)`` on other threads; call `stop` if one fails.

    The caller's share must be able to finish the job alone, since the pool may be busy.
    """

    def guarded(is_caller: bool) -> None:
        try:
            # Work inside work stays on its thread.
            with config_context(n_jobs=1, progress=False, executor=False):
                work(is_caller)
        except BaseException:
            stop()
            raise

    helpers = []
    try:
        for _ in range(n_workers - 1):
            helpers.append(_pool().submit(contextvars.copy_context().run, guarded, False))
        guarded(True)
    except BaseException:
        stop()
        raise
    finally:
        started = [helper for helper in helpers if not helper.cancel()]
        if started:
            wait(started)
    for helper in started:
        helper.result()


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(1024, thread_name_prefix="hopkit")  # threads start when needed


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)  # a child inherits no threads
