"""Keeping the k best pairs, for each source or overall, without a table of all pairs.

A pair is better with a higher score, and on a tie with the earlier source, then target. That order
is total, so the result does not depend on which thread met which pair.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from hopkit.arrays import Array, frozen
from hopkit.engine.compiler import inline, loop
from hopkit.engine.limits import require_memory
from hopkit.engine.runner import Output, run
from hopkit.engine.sums import run_pooled
from hopkit.graph.csr import CSR
from hopkit.graph.pairs import Pairs
from hopkit.primitives.access import row, span
from hopkit.primitives.search import find


class Request(NamedTuple):
    sources: Array  # uint32, rising
    banned: CSR  # the pairs that are already linked
    allowed: Array  # by node: whether it may be a target
    mirrored: Array  # by node: a pair of two such is one pair, listed from its earlier node
    k: int
    per_node: bool

    def among(self, sources: Array) -> "Request":
        return self._replace(sources=frozen(sources, np.uint32))


class Ranking(NamedTuple):
    """Pairs with their scores, each list running from its best."""

    pairs: Pairs
    scores: Array


class Heaps(NamedTuple):
    """A row of k for each source, or one row for all. The worst of a row is at its front."""

    scores: Array
    keys: Array


def collect(
    task: Callable[..., None],
    n_items: int,
    request: Request,
    *arguments: Any,
    floor: float = 0.0,
    per_item: int = 1,
    **options: Any,
) -> Ranking:
    """Run ``task(start, stop, request, *arguments, heaps, *scratch())``, which offers pairs.

    Only scores above `floor` are kept. An item stands for `per_item` sources.
    """
    n = len(request.allowed)
    request = request._replace(k=max(1, min(request.k, n if request.per_node else n * n)))
    size = request.k * (len(request.sources) if request.per_node else 1)
    require_memory(60 * size, f"a list of {size:,} pairs", "ask for fewer")
    k = request.k

    def fresh() -> Heaps:
        return Heaps(np.full(size, floor), np.full(size, -1))

    def best_of_both(first: Heaps, second: Heaps) -> Heaps:
        scores, keys = map(np.concatenate, zip(first, second, strict=True))
        order = np.lexsort((keys, -scores))[:k]
        return Heaps(scores[order], keys[order])

    def rows(start: int, stop: int) -> slice:
        return slice(start * per_item * k, stop * per_item * k)

    if request.per_node:
        scores, keys = heaps = fresh()
        outputs = Output(scores, rows, floor), Output(keys, rows, -1)
        run(task, n_items, request, *arguments, heaps, outputs=outputs, **options)
        run(_sort_rows, len(request.sources), k, heaps, cost=20 * k)
    else:
        pooling: dict[str, Any] = {"fresh": fresh, "join": best_of_both, "spreads": True}
        heaps = run_pooled(task, n_items, request, *arguments, **pooling, **options)
        scores, keys = best_of_both(heaps, fresh())  # which sorts a lone one
    sources, targets = np.empty((2, len(keys)), np.uint32)
    count = _unpack(scores, keys, sources, targets)
    return Ranking(Pairs.of(sources[:count], targets[:count]), scores[:count])


def best_of(request: Request, pairs: Pairs, scores: Array) -> Ranking:
    """The best of some distinct scored pairs whose sources are those of the request."""
    grouped = pairs.by_source(len(request.allowed))
    arguments = *grouped, pairs.targets, frozen(scores, np.float64)
    cost = 10 + 10 * pairs.size / max(1, len(request.sources))
    return collect(
        _offer_given, len(request.sources), request, *arguments, floor=-np.inf, cost=cost
    )


@inline
def heap_start(request: Request, place: int) -> int:
    """Where the heap of the source at a place in the request begins; its worst score is there."""
    return place * request.k if request.per_node else 0


@inline
def offer(
    request: Request, heaps: Heaps, first: int, source: int, target: int, score: float
) -> None:
    key = np.int64(source) << 32 | target
    if not _is_better(score, key, heaps.scores[first], heaps.keys[first]):
        return
    is_repeat = target < source and request.mirrored[source] and request.mirrored[target]
    if target == source or is_repeat or not request.allowed[target]:
        return
    if find(row(request.banned.indptr, request.banned.indices, source), target) < 0:
        _sink(span(heaps.scores, first, request.k), span(heaps.keys, first, request.k), score, key)


@inline
def _is_better(score: float, key: Any, other_score: float, other_key: Any) -> bool:
    return (score > other_score) | ((score == other_score) & bool(key < other_key))


@inline
def _sink(scores: Array, keys: Array, score: float, key: Any) -> None:
    """Put a pair in the place of a heap's worst."""
    place, child = 0, 1
    while child < len(scores):
        other = min(child + 1, len(scores) - 1)
        child += _is_better(scores[child], keys[child], scores[other], keys[other])
        if not _is_better(score, key, scores[child], keys[child]):
            break
        scores[place], keys[place] = scores[child], keys[child]
        place, child = child, 2 * child + 1
    scores[place], keys[place] = score, key


@loop
def _sort_rows(start: int, stop: int, k: int, heaps: Heaps) -> None:
    for first in range(start * k, stop * k, k):
        for size in range(k - 1, 0, -1):
            scores, keys = span(heaps.scores, first, size), span(heaps.keys, first, size)
            worst = scores[0], keys[0]
            _sink(scores, keys, heaps.scores[first + size], heaps.keys[first + size])
            heaps.scores[first + size], heaps.keys[first + size] = worst


@loop
def _unpack(scores: Array, keys: Array, sources: Array, targets: Array) -> int:
    """Move the places that were filled to the front, and count them."""
    count = 0
    for at, key in enumerate(keys):
        place = np.uint64(count)
        scores[place], sources[place], targets[place] = scores[at], key >> 32, key
        count += key >= 0
    return count


@loop
def _offer_given(
    start: int,
    stop: int,
    request: Request,
    indptr: Array,
    numbers: Array,
    targets: Array,
    scores: Array,
    heaps: Heaps,
) -> None:
    for place in range(start, stop):
        source, first = request.sources[place], heap_start(request, place)
        for number in row(indptr, numbers, source):
            offer(request, heaps, first, source, targets[number], scores[number])
