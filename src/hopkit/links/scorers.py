"""What a measure of pairs gives, and the two simplest kinds."""

from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np

from hopkit.arrays import Array, frozen
from hopkit.engine.compiler import loop
from hopkit.engine.limits import require_time
from hopkit.engine.process import serial_blas
from hopkit.graph.pairs import Pairs
from hopkit.links.best import Heaps, Ranking, Request, collect, heap_start, offer
from hopkit.primitives.vectors import at_least, load, zeros

_SOURCES_AT_ONCE, _TARGETS_AT_ONCE = 512, 512  # their scores stay in the cache
_RUN = 16


class Scorer(Protocol):
    def at(self, pairs: Pairs) -> Array:
        """A value, or a row of values, for each pair."""


@runtime_checkable
class Ranker(Scorer, Protocol):
    def best(self, request: Request) -> Ranking:
        """The best unlinked pairs, exactly."""


@dataclass(frozen=True)
class Product:
    """A value of the source times a value of the target. Neither is negative."""

    of_source: Array
    of_target: Array

    def at(self, pairs: Pairs) -> Array:
        return np.asarray(self.of_source[pairs.sources] * self.of_target[pairs.targets], np.float64)

    def best(self, request: Request) -> Ranking:
        order = np.argsort(-self.of_target, kind="stable")
        order = frozen(order[request.allowed[order]], np.uint32)
        values = frozen(self.of_source, np.float64), frozen(self.of_target, np.float64)
        cost = 100 * min(request.k, len(order))
        return collect(_offer_products, len(request.sources), request, *values, order, cost=cost)


@dataclass(frozen=True)
class Dot:
    """The dot product of two nodes' vectors."""

    vectors: Array

    def at(self, pairs: Pairs) -> Array:
        return np.asarray(np.einsum("ij,ij->i", *(self.vectors[end] for end in pairs)))

    def best(self, request: Request) -> Ranking:
        n, width = self.vectors.shape
        cost = n * (0.2 + width / 100)
        require_time(cost * len(request.sources), "ranking by vectors", "ask for fewer sources")

        def offer_blocks(start: int, stop: int, request: Request, heaps: Heaps) -> None:
            for first in range(start, stop, _SOURCES_AT_ONCE):
                own = self.vectors[request.sources[first : min(first + _SOURCES_AT_ONCE, stop)]]
                for target in range(0, n, _TARGETS_AT_ONCE):
                    others = self.vectors[target : target + _TARGETS_AT_ONCE]
                    _offer_rows(first, target, request, own @ others.T, heaps)

        with serial_blas():
            return collect(
                offer_blocks,
                len(request.sources),
                request,
                floor=-np.inf,
                cost=cost,
                cheapest=cost * _SOURCES_AT_ONCE,
                label="Comparing",
            )


@loop
def _offer_products(
    start: int,
    stop: int,
    request: Request,
    of_source: Array,
    of_target: Array,
    order: Array,
    heaps: Heaps,
) -> None:
    for place in range(start, stop):
        source, first = request.sources[place], heap_start(request, place)
        for target in order:  # by falling value and rising number, so the first to fail ends it
            score, key = of_source[source] * of_target[target], np.int64(source) << 32 | target
            if (score, -key) < (heaps.scores[first], -heaps.keys[first]):
                break
            offer(request, heaps, first, source, target, score)


@loop
def _offer_rows(
    start: int, first_target: int, request: Request, scores: Array, heaps: Heaps
) -> None:
    width, zero = scores.shape[1], zeros(scores, _RUN)
    for at in range(len(scores)):
        source, first = request.sources[start + at], heap_start(request, start + at)
        for run in range(0, width, _RUN):
            bar = zero + heaps.scores[first]
            if run + _RUN > width or at_least(load(scores, at * width + run, zero), bar):
                for target in range(run, min(run + _RUN, width)):
                    offer(request, heaps, first, source, first_target + target, scores[at, target])
