"""Running chunks whose results add up to one."""

import itertools
import operator
import threading
from collections.abc import Callable
from functools import partial, reduce
from typing import Any, TypeVar

import numpy as np

from hopkit.arrays import Array
from hopkit.engine.config import all_threads, executor
from hopkit.engine.runner import Cost, cut, run, run_chunks

Result = TypeVar("Result")

FEWEST_GROUPS, LARGEST_GROUP = 64, 20  # of chunks, in a sum
POOLS_PER_THREAD = 8  # on a cluster, where each is sent back


def run_pooled(
    task: Callable[..., None],
    n_items: int,
    *arguments: Any,
    fresh: Callable[[], Result],
    join: Callable[[Result, Result], Result],
    cost: Cost,
    scratch: Callable[[], tuple[Any, ...]] = tuple,
    cheapest: float = 0,
    label: str | None = None,
    spreads: bool = False,
) -> Result:
    """As `run`, with something fresh to add to before the scratch, and all those joined at the end.

    The result must not depend on how the items are shared among them.

    Args:
        spreads: It may run on a cluster.
    """
    pools: list[Result] = []

    def with_pool() -> tuple[Any, ...]:
        pools.append(pool := fresh())
        return pool, *scratch()

    def filled(start: int, stop: int, *space: Any) -> Result:
        task(start, stop, *arguments, pool := fresh(), *space)
        return pool

    def receive(_: int, pool: Result) -> None:
        pools[:] = [reduce(join, [*pools, pool])]

    if spreads and executor():
        bounds = cut(n_items, cost, cheapest)
        step = max(1, len(bounds) // (POOLS_PER_THREAD * all_threads()))
        run_chunks(filled, [*bounds[:-1:step], n_items], (), scratch, label, (), receive)
    else:
        run(task, n_items, *arguments, cost=cost, scratch=with_pool, cheapest=cheapest, label=label)
    return reduce(join, pools)


def run_tally(
    task: Callable[..., None], n_items: int, *arguments: Any, shape: tuple[int, ...], **options: Any
) -> Array:
    """As `run_pooled`, with an int64 array."""
    fresh: Callable[[], Array] = partial(np.zeros, shape, np.int64)
    return run_pooled(task, n_items, *arguments, fresh=fresh, join=operator.iadd, **options)


def run_sum(
    task: Callable[..., None],
    n_items: int,
    *arguments: Any,
    shape: tuple[int, ...],
    cost: Cost,
    scratch: Callable[[], tuple[Any, ...]] = tuple,
    cheapest: float = 0,
    label: str | None = None,
    spreads: bool = False,
) -> Array:
    """As `run_tally`, for floats. Their sum depends on its order, so chunks are added in theirs.

    They are added in groups first, so that a cluster's worker can send back a group's sum alone.
    """

    def part_of(start: int, stop: int, *space: Any) -> Array:
        task(start, stop, *arguments, part := np.zeros(shape), *space)
        return part

    def group_of(start: int, stop: int, *space: Any) -> Array:
        own = bounds[bounds.index(start) : bounds.index(stop) + 1]
        return reduce(operator.iadd, (part_of(*ends, *space) for ends in itertools.pairwise(own)))

    if len(bounds := cut(n_items, cost, cheapest)) == 2:
        return part_of(0, n_items, *scratch())
    size = max(1, min(len(bounds) // FEWEST_GROUPS, LARGEST_GROUP))
    if spreads and executor():
        ordered = _OrderedSum(shape, 1)
        run_chunks(group_of, [*bounds[:-1:size], n_items], (), scratch, label, (), ordered.add)
    else:
        ordered = _OrderedSum(shape, size)
        run_chunks(part_of, bounds, (), scratch, label, None, ordered.add)
    return ordered.total()


class _OrderedSum:
    """Adds numbered parts, which may come in any order, in theirs and in groups of a size."""

    def __init__(self, shape: tuple[int, ...], size: int) -> None:
        self._size, self._n_added, self._lock = size, 0, threading.Lock()
        self._waiting: dict[int, Array] = {}
        self._sums = [np.zeros(shape)]  # the total, and that of an unfinished group

    def add(self, number: int, part: Array) -> None:
        with self._lock:
            self._waiting[number] = part
            while self._n_added in self._waiting:
                part = self._waiting.pop(self._n_added)
                self._sums[1:] = [reduce(operator.iadd, [*self._sums[1:], part])]
                self._n_added += 1
                if self._n_added % self._size == 0:
                    self._sums = [self.total()]

    def total(self) -> Array:
        return reduce(operator.iadd, self._sums)
