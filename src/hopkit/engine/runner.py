"""The one way to run work on several threads, or on a cluster.

Work is a range of items. It is cut into chunks by estimated cost alone, never by the number of
threads, and results come back in chunk order, so any thread count gives the same bytes. The
calling thread works too, and sees Ctrl-C each time it finishes a chunk.
"""

import itertools
import threading
from collections.abc import Callable, Sequence
from contextlib import closing
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numba.extending import is_jitted

from hopkit.arrays import Array
from hopkit.engine.config import executor, n_threads
from hopkit.engine.progress import progress_bar
from hopkit.engine.threads import together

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


class Output(NamedTuple):
    """An array that a task fills, so that a cluster's worker can send its part back."""

    array: Array
    where: Callable[[int, int], Any] = slice  # the subscript of what a range of items writes
    blank: float = 0  # what it holds before


def run(
    task: Callable[..., Result],
    n_items: int,
    *arguments: Any,
    cost: Cost,
    scratch: Callable[[], tuple[Any, ...]] = tuple,
    cheapest: float = 0,
    label: str | None = None,
    outputs: Sequence[Output] | None = None,
) -> list[Result]:
    """Call ``task(start, stop, *arguments, *scratch())`` on every chunk of ``range(n_items)``.

    Args:
        cost: Nanoseconds for one item, or their running total from 0, or `ByRow`.
        scratch: Makes the working arrays of one thread, which it reuses from chunk to chunk.
        cheapest: The least that a chunk should cost, for a task with much overhead.
        label: Text for the progress bar; without it there is none.
        outputs: All that the task writes to, which may be nothing. Only if they are given may it
            run on a cluster.
    """
    bounds = cut(n_items, cost, cheapest)
    if len(bounds) == 2:
        return [task(0, n_items, *arguments, *scratch())]
    results: list[Any] = [None] * (len(bounds) - 1)
    run_chunks(task, bounds, arguments, scratch, label, outputs, results.__setitem__)
    return results


def run_chunks(
    task: Callable[..., Result],
    bounds: list[int],
    arguments: tuple[Any, ...],
    scratch: Callable[[], tuple[Any, ...]],
    label: str | None,
    outputs: Sequence[Output] | None,
    receive: Callable[[int, Result], None],
) -> None:
    """Hand each chunk's number and result to `receive`, from any thread."""
    n_chunks = len(bounds) - 1
    if outputs is not None and n_chunks > 1 and (client := executor()):
        from hopkit.engine.cluster import on_cluster

        with (
            progress_bar(label) as report,
            closing(on_cluster(client, task, bounds, arguments, scratch, outputs)) as results,
        ):
            for n_done, (chunk, result) in enumerate(results):
                receive(chunk, result)
                report(n_done / n_chunks)
        return
    tickets = itertools.count()
    stopped = threading.Event()
    own_scratch = scratch()
    if is_jitted(task):
        task(0, 0, *arguments, *own_scratch)  # compile on this thread, where Ctrl-C is heard

    with progress_bar(label) as report:

        def work(is_caller: bool) -> None:
            space = own_scratch if is_caller else scratch()
            while not stopped.is_set() and (chunk := next(tickets)) < n_chunks:
                receive(chunk, task(bounds[chunk], bounds[chunk + 1], *arguments, *space))
                if is_caller:
                    report(chunk / n_chunks)

        together(work, min(n_threads(), n_chunks), stopped.set)


def each(
    task: Callable[[Item], Result],
    items: Sequence[Item],
    label: str | None = None,
    *,
    spreads: bool = False,
) -> list[Result]:
    """Call `task` on items that each deserve a thread, such as folds."""
    chunks = run(
        lambda start, stop: [task(item) for item in items[start:stop]],
        len(items),
        cost=DEAREST_CHUNK * USUAL_CHUNKS,
        label=label,
        outputs=() if spreads else None,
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
