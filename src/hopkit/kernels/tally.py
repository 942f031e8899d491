"""Counting patterns that a loop finds one by one, in a hash table for each graph in turn."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hopkit.arrays import Array, offsets
from hopkit.engine.compiler import inline
from hopkit.engine.limits import require_memory, require_time
from hopkit.engine.runner import Output, run
from hopkit.kernels.counts import Counts, count_matrix, first_places

SMALLEST_TABLE = 1024
_FIRST, _END, _MASK = 0, 1, 2
_CHEAPER = "use WeisfeilerLehmanKernel"


class Tally(NamedTuple):
    keys: Array  # the entries of all graphs so far
    counts: Array
    examples: Array  # three numbers for each entry
    table: Array  # an entry's number + 1; an earlier graph's entry counts as empty
    state: Array  # the graph's first entry, the end of its entries, the table's size - 1


def tallied(
    task: Callable[..., None],
    most: Array,
    costs: Array,
    describe_example: Callable[..., str],
    *arguments: Any,
    scratch: Callable[[], tuple[Any, ...]] = tuple,
) -> Counts:
    """Run ``task(start, stop, *arguments, sizes, tally, *scratch())``, which calls `add`.

    Args:
        most: For each graph, a bound on its number of distinct patterns.
        costs: For each graph, nanoseconds.
    """
    require_time(costs.sum(), "counting these patterns", _CHEAPER)
    require_memory(48 * most.max(initial=0), "the largest graph's patterns", _CHEAPER)
    sizes = np.zeros(len(most), np.int64)

    def count(start: int, stop: int, *space: Any) -> list[Array]:
        room, largest = int(most[start:stop].sum()), int(most[start:stop].max(initial=0))
        entries = np.empty(room, np.int64), np.empty(room), np.empty((room, 3), np.uint32)
        table = np.zeros(SMALLEST_TABLE + 8 * largest, np.uint32)
        state = np.array([0, 0, SMALLEST_TABLE - 1])
        task(start, stop, *arguments, sizes, Tally(*entries, table, state), *space)
        return [array[: state[_END]].copy() for array in entries]

    cost = offsets(costs.astype(np.int64))
    parts = run(
        count,
        len(most),
        cost=cost,
        scratch=scratch,
        label="Counting patterns",
        outputs=[Output(sizes)],
    )
    hashes, data, examples = map(np.concatenate, zip(*parts, strict=True))
    codes, keys = pd.factorize(hashes)
    examples = examples[first_places(codes, len(keys))]
    matrix = count_matrix(data, codes.astype(np.int32), offsets(sizes), len(keys))
    return Counts(matrix, keys, lambda column: describe_example(*examples[column].tolist()))


@inline
def add(tally: Tally, key: int, count: int, example: tuple[Any, Any, Any]) -> None:
    first, end, mask = tally.state[_FIRST], tally.state[_END], tally.state[_MASK]
    place = key & mask
    while tally.table[np.uint64(place)] > first:
        entry = np.uint32(tally.table[np.uint64(place)] - 1)
        if tally.keys[entry] == key:
            tally.counts[entry] += count
            return
        place = (place + 1) & mask
    tally.table[place], tally.keys[end], tally.counts[end] = end + 1, key, count
    tally.examples[end, 0], tally.examples[end, 1], tally.examples[end, 2] = example
    tally.state[_END] = end + 1
    if 4 * (end - first) > mask:
        _grow(tally)


@inline
def _grow(tally: Tally) -> None:
    mask = tally.state[_MASK] = 2 * tally.state[_MASK] + 1
    for place in range(mask + 1):
        tally.table[place] = 0
    for entry in range(tally.state[_FIRST], tally.state[_END]):
        place = tally.keys[entry] & mask
        while tally.table[place]:
            place = (place + 1) & mask
        tally.table[place] = entry + 1


@inline
def finish_graph(tally: Tally) -> int:
    """Go on to the next graph, and return how many patterns this one had."""
    size: int = tally.state[_END] - tally.state[_FIRST]
    tally.state[_FIRST] = tally.state[_END]
    return size
