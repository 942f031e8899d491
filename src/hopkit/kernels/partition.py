"""Refining a partition of the nodes until it is stable, in O(m log n) time.

Each cell in turn splits the others by their edges to it. When one that has had its turn is split,
its largest piece needs none (Hopcroft, 1971). Two graphs can be refined in step, which fails at the
first difference between them.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from hopkit.arrays import Array
from hopkit.engine.compiler import inline, loop
from hopkit.graph.csr import CSR
from hopkit.primitives.access import row, span
from hopkit.primitives.random import STEP, mix

N_WAITING, N_SPLITS = 0, 1


class Wiring(NamedTuple):
    """A set of graphs as refinement sees it. Labels are hashes; edges may have none."""

    node_labels: Array
    outgoing: CSR
    out_labels: Array
    incoming: CSR  # with no rows if the graphs are undirected
    in_labels: Array


class Partition(NamedTuple):
    """A cell is a run of places in `order`, and is known by its first."""

    order: Array  # nodes, with a row for each graph
    n_touched: Array  # by graph and cell
    cells: Array  # by node
    places: Array
    marks: Array
    is_touched: Array
    ends: Array  # by cell
    is_waiting: Array
    waiting: Array  # lists
    touched: Array
    touched_cells: Array
    runs: Array
    splits: Array  # a new cell, and the one that it left
    counters: Array

    @classmethod
    def empty(cls, n_nodes: int, largest: int, n_graphs: int) -> "Partition":
        """Room for `n_graphs` at once, from a set with `n_nodes` in all."""
        numbers = partial(np.zeros, dtype=np.int32)
        return cls(
            order=numbers((n_graphs, largest)),
            n_touched=numbers((n_graphs, largest)),
            cells=numbers(n_nodes),
            places=numbers(n_nodes),
            marks=np.zeros(n_nodes, np.int64),
            is_touched=np.zeros(n_nodes, np.bool_),
            ends=numbers(largest),
            is_waiting=np.zeros(largest, np.bool_),
            waiting=numbers(largest),
            touched=numbers(n_graphs * largest),
            touched_cells=numbers(largest),
            runs=numbers((largest, 2)),
            splits=numbers((largest, 2)),
            counters=np.zeros(2, np.int64),
        )


@loop
def refine_anew(wiring: Wiring, part: Partition, firsts: tuple[int, int], n: int) -> bool:
    """Refine from the labels the graphs of n nodes that start at `firsts`. False if they differ."""
    for graph in range(len(part.order)):
        for place in range(n):
            node = firsts[graph] + place
            part.order[graph, place], part.places[node], part.cells[node] = node, place, 0
            part.marks[node] = wiring.node_labels[node]
    part.counters[N_WAITING] = part.counters[N_SPLITS] = 0
    if n == 0:
        return True
    part.ends[0] = n
    _enqueue(part, 0)
    return refine(wiring, part, _split(part, 0, 0))


@loop
def refine(wiring: Wiring, part: Partition, agrees: bool) -> bool:
    """Give each waiting cell its turn. Once the graphs disagree, it only clears up."""
    while part.counters[N_WAITING]:
        part.counters[N_WAITING] -= 1
        splitter = part.waiting[part.counters[N_WAITING]]
        part.is_waiting[splitter] = False
        if not agrees:
            continue
        n_touched = n_cells = 0
        size, last = part.ends[splitter] - splitter, len(part.order) - 1
        for graph in range(last + 1):
            first = n_touched
            for node in span(part.order[graph], splitter, size):
                n_touched = _mark(part, wiring.outgoing, wiring.out_labels, node, 1, n_touched)
                if len(wiring.incoming.indptr):
                    n_touched = _mark(part, wiring.incoming, wiring.in_labels, node, 2, n_touched)
            for node in span(part.touched, first, n_touched - first):  # to the end of its cell
                cell, part.is_touched[node] = part.cells[node], False
                if part.n_touched[0, cell] == 0 and part.n_touched[last, cell] == 0:
                    part.touched_cells[n_cells] = cell
                    n_cells += 1
                part.n_touched[graph, cell] += 1
                move(part, graph, node, part.ends[cell] - part.n_touched[graph, cell])
        for cell in span(part.touched_cells, 0, n_cells):
            count = part.n_touched[0, cell]
            agrees = agrees and count == part.n_touched[last, cell]
            part.n_touched[0, cell] = part.n_touched[last, cell] = 0
            agrees = agrees and _split(part, cell, part.ends[cell] - count)
    return agrees


@inline
def _mark(part: Partition, csr: CSR, labels: Array, node: int, side: int, n_touched: int) -> int:
    for at, other in enumerate(row(csr.indptr, csr.indices, node)):
        if not part.is_touched[other]:
            part.touched[n_touched], part.is_touched[other], part.marks[other] = other, True, 0
            n_touched += 1
        part.marks[other] += mix(
            side * STEP + (labels[csr.indptr[node] + at] if len(labels) else 0)
        )
    return n_touched


@inline
def move(part: Partition, graph: int, node: int, place: int) -> None:
    old, other = part.places[node], part.order[graph, place]
    part.order[graph, old], part.places[other] = other, old
    part.order[graph, place], part.places[node] = node, place


@loop
def _split(part: Partition, cell: int, start: int) -> bool:
    """Sort a cell from `start` on into pieces of one mark, as quicksort would."""
    first_split, end, n_runs = part.counters[N_SPLITS], part.ends[cell], 1
    part.runs[0, 0], part.runs[0, 1], part.ends[cell] = start, end, start
    while n_runs:
        n_runs -= 1
        low, high = part.runs[n_runs, 0], part.runs[n_runs, 1]
        pivot = part.marks[part.order[0, (low + high) // 2]]
        below, above = _around(part, 0, low, high, pivot)
        if len(part.order) == 2 and (below, above) != _around(part, 1, low, high, pivot):
            part.ends[cell] = end  # as `undo` would leave it
            return False
        add_cell(part, cell, below, above)
        part.runs[n_runs, 1] = below
        n_runs += low < below
        part.runs[n_runs, 0], part.runs[n_runs, 1] = above, high
        n_runs += above < high
    largest = cell
    for at in range(first_split, part.counters[N_SPLITS]):
        piece = part.splits[at, 0]
        is_larger = part.ends[piece] - piece > part.ends[largest] - largest
        if is_larger and not part.is_waiting[cell]:
            largest = piece
    for at in range(first_split, part.counters[N_SPLITS]):
        if part.splits[at, 0] != largest:
            _enqueue(part, part.splits[at, 0])
    if largest != cell:
        _enqueue(part, cell)
    return True


@inline
def _around(part: Partition, graph: int, low: int, high: int, pivot: int) -> tuple[int, int]:
    """Put smaller marks first and larger ones last. Returns the run of equal ones."""
    at = low
    while at < high:
        node = part.order[graph, at]
        if part.marks[node] > pivot:
            high -= 1
            move(part, graph, node, high)
            continue
        if part.marks[node] < pivot:
            move(part, graph, node, low)
            low += 1
        at += 1
    return low, high


@inline
def add_cell(part: Partition, parent: int, start: int, end: int) -> None:
    part.ends[start] = end
    if start != parent:
        _assign(part, start, end, start)
        at = part.counters[N_SPLITS]
        part.splits[at, 0], part.splits[at, 1], part.counters[N_SPLITS] = start, parent, at + 1


@inline
def single_out(part: Partition, first: int, second: int) -> None:
    """Give a node of each graph, both in one cell, a cell of their own."""
    cell = part.cells[first]
    place = part.ends[cell] - 1
    move(part, 0, first, place)
    move(part, 1, second, place)
    part.ends[cell] = place
    add_cell(part, cell, place, place + 1)
    _enqueue(part, place)


@inline
def undo(part: Partition, n_splits: int) -> None:
    """Merge cells again until only that many splits remain."""
    for at in range(part.counters[N_SPLITS] - 1, n_splits - 1, -1):
        cell, parent = part.splits[at, 0], part.splits[at, 1]
        _assign(part, cell, part.ends[cell], parent)
        part.ends[parent] = max(part.ends[parent], part.ends[cell])
    part.counters[N_SPLITS] = n_splits


@inline
def _assign(part: Partition, start: int, end: int, cell: int) -> None:
    for graph in range(len(part.order)):
        for place in range(start, end):
            part.cells[part.order[graph, place]] = cell


@inline
def _enqueue(part: Partition, cell: int) -> None:
    part.waiting[part.counters[N_WAITING]], part.is_waiting[cell] = cell, True
    part.counters[N_WAITING] += 1
