"""Scores from the nodes that lie between two others."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from hopkit.arrays import Array, frozen, offsets
from hopkit.engine.compiler import inline, loop
from hopkit.engine.limits import require_time
from hopkit.engine.runner import Output, run
from hopkit.graph.csr import CSR, NO_VALUES
from hopkit.graph.pairs import Pairs
from hopkit.links.best import Heaps, Ranking, Request, collect, heap_start, offer
from hopkit.nodes.products import times
from hopkit.primitives.access import row


class Scale(IntEnum):
    """What a sum is divided by, given the sizes of the two neighbourhoods."""

    NONE, UNION, ROOT, SMALLER, LARGER = range(5)


@dataclass(frozen=True)
class Overlap:
    """The sum over paths u-w-v of the two edges' values times a value of w."""

    outgoing: CSR  # without self-loops
    incoming: CSR
    middles: Array  # by node; several columns give several sums in one pass
    scale: Scale = Scale.NONE

    def at(self, pairs: Pairs) -> Array:
        n, degrees = self.outgoing.n_nodes, self.incoming.degrees()
        marked = pairs
        if self.outgoing is self.incoming:  # mark the longer row once, and scan the shorter
            marked = pairs.flipped(degrees[pairs.sources] < degrees[pairs.targets])
        indptr, numbers = marked.by_source(n)
        middles = frozen(self.middles.reshape(n, 1) if self.middles.ndim == 1 else self.middles)
        sums = np.zeros((pairs.size, middles.shape[1]))
        run(
            _sum_at_pairs,
            n,
            self.outgoing,
            self.incoming,
            middles,
            indptr,
            numbers,
            marked.targets,
            sums,
            cost=indptr * int(30 + degrees[marked.targets[:1000]].sum() / 500),
            scratch=lambda: (np.zeros(n), np.zeros(n, np.bool_)),
            label="Scoring pairs",
            outputs=[Output(sums, lambda start, stop: numbers[indptr[start] : indptr[stop]])],
        )
        if self.scale:
            _rescale(int(self.scale), *self._sizes(), *pairs, sums.reshape(-1))
        return sums.reshape(-1) if self.middles.ndim == 1 else sums

    def best(self, request: Request) -> Ranking:
        rows, n = self.outgoing, self.outgoing.n_nodes
        cost = offsets(2 * times(rows.unweighted(), rows.degrees())[request.sources] + 100)
        require_time(cost[-1], "listing the best pairs", "ask for fewer sources")
        return collect(
            _offer_two_steps,
            len(request.sources),
            request,
            rows,
            frozen(self.middles),
            int(self.scale),
            *self._sizes(),
            cost=cost,
            scratch=lambda: (np.zeros(n),),
            label="Finding the best pairs",
        )

    def _sizes(self) -> tuple[Array, Array]:
        """The squared lengths of the rows, which without weights are the degrees."""
        if not self.scale:
            return NO_VALUES, NO_VALUES
        out, into = (x._replace(values=frozen(x.values**2)) for x in (self.outgoing, self.incoming))
        return frozen(out.row_sums()), frozen(into.row_sums())


@inline
def _scaled(scale: int, total: float, first: float, second: float) -> float:
    if scale == Scale.UNION:
        return total / (first + second - total)
    if scale == Scale.ROOT:
        return float(total / np.sqrt(first * second))
    return total / (min(first, second) if scale == Scale.SMALLER else max(first, second))


@loop
def _rescale(
    scale: int, out_sizes: Array, in_sizes: Array, sources: Array, targets: Array, sums: Array
) -> None:
    for at in range(len(sums)):
        if sums[at]:
            sums[at] = _scaled(scale, sums[at], out_sizes[sources[at]], in_sizes[targets[at]])


@loop
def _sum_at_pairs(
    start: int,
    stop: int,
    outgoing: CSR,
    incoming: CSR,
    middles: Array,
    indptr: Array,
    numbers: Array,
    targets: Array,
    sums: Array,
    values: Array,
    marks: Array,
) -> None:
    weighted = len(outgoing.values) > 0
    for source in range(start, stop):
        if indptr[source] == indptr[source + 1]:
            continue
        own = row(outgoing.indptr, outgoing.indices, source)
        for at, middle in enumerate(own):
            marks[middle] = True
            if weighted:
                values[middle] = outgoing.values[outgoing.indptr[source] + at]
        for number in row(indptr, numbers, source):
            target = targets[number]
            for at, middle in enumerate(row(incoming.indptr, incoming.indices, target)):
                if marks[middle]:
                    both = 1.0
                    if weighted:
                        both = values[middle] * incoming.values[incoming.indptr[target] + at]
                    for column in range(sums.shape[1]):
                        sums[number, column] += both * middles[middle, column]
        for middle in own:
            marks[middle] = False


@loop
def _offer_two_steps(
    start: int,
    stop: int,
    request: Request,
    csr: CSR,
    middles: Array,
    scale: int,
    out_sizes: Array,
    in_sizes: Array,
    heaps: Heaps,
    sums: Array,
) -> None:
    for place in range(start, stop):
        source, first = request.sources[place], heap_start(request, place)
        own = row(csr.indptr, csr.indices, source)
        for at, middle in enumerate(own):
            share = middles[middle]
            if len(csr.values):
                value = csr.values[csr.indptr[source] + at]
                onward = row(csr.indptr, csr.values, middle)
                for step, target in enumerate(row(csr.indptr, csr.indices, middle)):
                    sums[target] += value * onward[step] * share
            else:
                for target in row(csr.indptr, csr.indices, middle):
                    sums[target] += share
        # Walking the same rows again is quicker than listing the targets. A repeat finds 0.
        bar = max(heaps.scores[first], 5e-324)
        for middle in own:
            for target in row(csr.indptr, csr.indices, middle):
                score, sums[target] = sums[target], 0
                if scale:
                    score = _scaled(scale, score, out_sizes[source], in_sizes[target])
                if score >= bar:
                    offer(request, heaps, first, source, target, score)
                    bar = max(heaps.scores[first], bar)
