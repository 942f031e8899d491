"""The one way to run work on several threads.

Work is a range of items. It is cut into chunks by estimated cost alone, never by the number of
threads, and results come back in chunk order, so any thread count gives the same bytes. The
calling thread works too, and sees Ctrl-C each time it finishes a chunk.
"""

import contextvars
import itertools
import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numba.extending import is_jitted

from hopkit.arrays import Array
from hopkit.engine.config import config_context, n_threads
from hopkit.engine.progress import progress_bar

Item = TypeVar("Item")
Result = TypeVar("Result")

# Costs are rough nanoseconds.
CHEAPEST_CHUNK = 1e5  # less would not repay handing it to a thread
DEAREST_CHUNK = 5e7  # an estimate ten times too low still stops within a second of Ctrl-C
USUAL_CHUNKS = 64
ROW_COST = 4


class ByRow(NamedTuple):
    """A cost of `scale` for each slot of a graph's rows, and a few times that for each row."""

    indptr: Array
    scale: float = 1.0


Cost: TypeAlias = float | Array | ByRow


def run(
    task: Callable[..., Result],
    n_items: int,
    *arguments: Any,
    cost: Cost,
    scratch: Callable[[], tuple[Any, ...]] = tuple,
    cheapest: float = 0,
    label: str | None = None,
) -> list[Result]:
    """Call ``task(start, stop, *arguments, *scratch())`` on every chunk of ``range(n_items)``.

    Args:
        cost: Nanoseconds for one item, or their running total from 0, or `ByRow`.
        scratch: Makes the working arrays of one thread, which it reuses from chunk to chunk.
        cheapest: The least that a chunk should cost, for a task with much overhead.
        label: Text for the progress bar; without it there is none.
    """
    bounds = cut(n_items, cost, cheapest)
    n_chunks = len(bounds) - 1
    if n_chunks == 1:
        return [task(0, n_items, *arguments, *scratch())]
    results: list[Any] = [None] * n_chunks
    tickets = itertools.count()
    stopped = threading.Event()
    own_scratch = scratch()
    if is_jitted(task):
        task(0, 0, *arguments, *own_scratch)  # compile on this thread, where Ctrl-C is heard

    with progress_bar(label) as report:

        def work(is_caller: bool) -> None:
            space = own_scratch if is_caller else scratch()
            while not stopped.is_set() and (chunk := next(tickets)) < n_chunks:
                results[chunk] = task(bounds[chunk], bounds[chunk + 1], *arguments, *space)
                if is_caller:
                    report(chunk / n_chunks)

        together(work, min(n_threads(), n_chunks), stopped.set)
    return results


def run_tally(
    task: Callable[..., None],
    n_items: int,
    *arguments: Any,
    shape: tuple[int, ...],
    scratch: Callable[[], tuple[Any, ...]] = tuple,
    **options: Any,
) -> Array:
    """As `run`, with an int64 array to add to before the scratch. Returns the threads' total."""
    tallies = []

    def with_tally() -> tuple[Any, ...]:
        tallies.append(tally := np.zeros(shape, np.int64))
        return tally, *scratch()

    run(task, n_items, *arguments, scratch=with_tally, **options)
    for tally in tallies[1:]:
        tallies[0] += tally
    return tallies[0]


def run_sum(
    task: Callable[..., None],
    n_items: int,
    *arguments: Any,
    shape: tuple[int, ...],
    scratch: Callable[[], tuple[Any, ...]] = tuple,
    **options: Any,
) -> Array:
    """As `run_tally`, for floats. Their sum depends on its order, so chunks are added in theirs."""
    total, waiting, lock, next_start = np.zeros(shape), {}, threading.Lock(), 0

    def add_chunk(start: int, stop: int, *space: Any) -> None:
        nonlocal total, next_start
        part = np.zeros(shape)
        task(start, stop, *arguments, part, *space)
        with lock:
            waiting[start] = stop, part
            while next_start in waiting:
                next_start, part = waiting.pop(next_start)
                total += part

    run(add_chunk, n_items, scratch=scratch, **options)
    return total


def each(
    task: Callable[[Item], Result], items: Sequence[Item], label: str | None = None
) -> list[Result]:
    """Call `task` on items that each deserve a thread, such as folds."""
    chunks = run(
        lambda start, stop: [task(item) for item in items[start:stop]],
        len(items),
        cost=DEAREST_CHUNK * USUAL_CHUNKS,
        label=label,
    )
    return list(itertools.chain.from_iterable(chunks))


def cut(n_items: int, cost: Cost, cheapest: float = 0) -> list[int]:
    """The first item of each chunk, then `n_items`."""
    total = float(_spent_before(n_items, cost))
    target = min(max(total / USUAL_CHUNKS, CHEAPEST_CHUNK, cheapest), DEAREST_CHUNK)
    n_chunks = min(int(total / target), n_items)
    if n_chunks <= 1:
        return [0, n_items]
    if not isinstance(cost, ByRow | np.ndarray):
        return [n_items * chunk // n_chunks for chunk in range(n_chunks + 1)]
    # Rows are cut anew in every iteration of a solver, so only a sample of them is looked at.
    stride = max(1, n_items // (32 * n_chunks)) if isinstance(cost, ByRow) else 1
    levels = np.arange(n_chunks) * (total / n_chunks)
    cuts = _spent_before(np.arange(0, n_items, stride), cost).searchsorted(levels) * stride
    return sorted({*np.minimum(cuts, n_items).tolist(), n_items})


def _spent_before(items: Any, cost: Cost) -> Any:
    if isinstance(cost, ByRow):
        return (cost.indptr[items] + ROW_COST * items) * cost.scale
    return cost[items] if isinstance(cost, np.ndarray) else cost * items


def together(work: Callable[[bool], None], n_workers: int, stop: Callable[[], None]) -> None:
    """Run ``work(True)`` here and ``work(False)`` on other threads; call `stop` if one fails.

    The caller's share must be able to finish the job alone, since the pool may be busy.
    """

    def guarded(is_caller: bool) -> None:
        try:
            with config_context(n_jobs=1, progress=False):  # work inside work stays on its thread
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
