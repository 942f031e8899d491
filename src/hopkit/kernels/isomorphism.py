"""Exact isomorphism, by refining two graphs in step and trying each match for a tied node.

Labels and directions must agree too. Weights and other attributes are ignored.
"""

import time
from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hopkit.arrays import Array, frozen
from hopkit.engine.compiler import inline, loop
from hopkit.engine.config import time_limit
from hopkit.errors import HopkitError
from hopkit.graph.build_set import as_graph_set, from_graphs
from hopkit.graph.graph_set import GraphSet
from hopkit.kernels.partition import (
    N_SPLITS,
    Partition,
    Wiring,
    refine,
    refine_anew,
    single_out,
    undo,
)
from hopkit.kernels.refinement import Refiner
from hopkit.nodes.components import component_size
from hopkit.nodes.cores import core_number
from hopkit.primitives.access import row, span

DIFFERENT, SAME, UNDECIDED = 0, 1, 2
FAILURES_AT_ONCE = 256  # then Python hears Ctrl-C, and looks at the clock


def find_isomorphism(first: Any, second: Any) -> dict[Any, Any] | None:
    """A mapping from the ids of one graph to those of the other that keeps all edges, or None.

    It keeps directions and the node and edge attributes named "label" too.

    >>> import networkx as nx
    >>> find_isomorphism(nx.DiGraph([("a", "b")]), nx.DiGraph([(2, 1)]))
    {'a': 2, 'b': 1}
    """
    pair = from_graphs([first, second])
    matcher = _Matcher(pair)
    if not matcher.match(0, 1):
        return None
    nodes, images = matcher.part.order
    names = pair.node_ids[: len(nodes)], pair.node_ids[images[matcher.part.places[: len(nodes)]]]
    return dict(zip(*(x.tolist() for x in names), strict=True))


def find_duplicates(graphs: Any) -> list[list[int]]:
    """The positions of each group of two or more isomorphic graphs in a set.

    >>> import networkx as nx
    >>> find_duplicates([nx.path_graph(3), nx.cycle_graph(3), nx.star_graph(2)])
    [[0, 2]]
    """
    graphs = as_graph_set(graphs)
    hashes = graphs.totals(Refiner(graphs).after(4))
    suspects = np.flatnonzero(pd.Index(hashes).duplicated(keep=False))
    matcher, groups = _Matcher(graphs[suspects]), defaultdict[int, list[list[int]]](list)
    for at, key in enumerate(hashes[suspects].tolist()):
        same = next((group for group in groups[key] if matcher.match(group[0], at)), None)
        if same is None:
            groups[key].append([at])
        else:
            same.append(at)
    return sorted(suspects[x].tolist() for alike in groups.values() for x in alike if len(x) > 1)


class Search(NamedTuple):
    """Where a search stands, so that it can pause."""

    in_core: Array  # by node: whether it lies on or between cycles
    is_listed: Array
    group: Array  # the tied nodes that are being matched; they hang together
    # For each choice: its turn in the group, the splits before it, its first and last candidates.
    choices: Array
    counters: Array  # the nodes looked at, the size of the group, the turn, the open choices


class _Matcher:
    def __init__(self, graphs: GraphSet) -> None:
        n, largest = graphs.whole.n_nodes, int(graphs.n_nodes.max(initial=0))
        wiring, plain = Refiner(graphs).wiring(), graphs.whole.plain()
        # Refinement cannot see the size of a component, and the search would take long to.
        labels = frozen(wiring.node_labels + component_size(plain).to_numpy())
        self._bounds, self._wiring = graphs.bounds.tolist(), wiring._replace(node_labels=labels)
        self.part = Partition.empty(n, largest, 2)
        self._search = Search(
            frozen(core_number(plain).to_numpy() > 1),
            np.zeros(n, np.bool_),
            np.empty(largest, np.int32),
            np.empty((largest + 1, 4), np.int64),
            np.zeros(4, np.int64),
        )
        self._deadline = time.monotonic() + time_limit()

    def match(self, first: int, second: int) -> bool:
        """If two graphs are isomorphic, nodes at one place of `part.order` then correspond."""
        bounds = self._bounds
        firsts, n = (bounds[first], bounds[second]), bounds[first + 1] - bounds[first]
        if n != bounds[second + 1] - bounds[second]:
            return False
        arguments = self._wiring, self.part, self._search, firsts, n
        answer = _match(*arguments, True)
        while answer == UNDECIDED:
            if time.monotonic() > self._deadline:
                raise HopkitError("the search for an isomorphism ran past the time limit")
            answer = _match(*arguments, False)
        return answer == SAME


@loop
def _match(
    wiring: Wiring, part: Partition, search: Search, firsts: tuple[int, int], n: int, is_new: bool
) -> int:
    """Match one connected group of tied nodes after another.

    A matched group is never taken back, as the rest is isomorphic if the whole is. Within a group
    the trees come last, where no choice can fail.
    """
    counters, choices = search.counters, search.choices
    looked_at, size, turn, depth = counters[0], counters[1], counters[2], counters[3]
    if is_new:
        if not refine_anew(wiring, part, firsts, n):
            return DIFFERENT
        for node in range(firsts[0], firsts[0] + n):
            search.is_listed[node] = False
        looked_at = size = turn = depth = 0
    n_failures, has_failed = 0, not is_new
    while n_failures < FAILURES_AT_ONCE:
        if has_failed:
            turn = choices[depth, 0]
            node = search.group[turn % size]
            undo(part, choices[depth, 1])
            image = choices[depth, 3] = _next_image(part, node, choices[depth], firsts[1] + n)
            if image < 0:
                depth -= 1
                if depth < 0:
                    return DIFFERENT
                continue
        elif turn == 2 * size:
            if looked_at == n:
                return SAME
            size, turn, depth = _gather(wiring, part, search, firsts[0] + looked_at), 0, 0
            looked_at += 1
            continue
        else:
            node = search.group[turn % size]
            if not _is_tied(part, node) or (turn < size and not search.in_core[node]):
                turn += 1
                continue
            image = part.order[1, part.cells[node]]
            choices[depth, 0], choices[depth, 1] = turn, part.counters[N_SPLITS]
            choices[depth, 2], choices[depth, 3] = image, firsts[1] - 1
        single_out(part, node, image)
        has_failed = not refine(wiring, part, True)
        n_failures += has_failed
        # If nothing else split, the cell's nodes are twins, and no other choice would do better.
        depth += not has_failed and part.counters[N_SPLITS] > choices[depth, 1] + 1
    counters[0], counters[1], counters[2], counters[3] = looked_at, size, turn, depth
    return UNDECIDED


@inline
def _is_tied(part: Partition, node: int) -> bool:
    return bool(part.ends[part.cells[node]] - part.cells[node] > 1)


@inline
def _next_image(part: Partition, node: int, choice: Array, end: int) -> int:
    """Candidates after the first are taken in rising order. -1 if none is left."""
    cell, best = part.cells[node], -1
    size = part.ends[cell] - cell
    for image in range(choice[3] + 1, min(choice[3] + 1 + size, end)):  # quick in a large cell
        if part.cells[image] == cell and image != choice[2]:
            return image
    for image in span(part.order[1], cell, size):
        if image != choice[2] and image > choice[3] and (best < 0 or image < best):
            best = image
    return best


@inline
def _gather(wiring: Wiring, part: Partition, search: Search, start: int) -> int:
    """List the tied nodes that a path of tied nodes leads to, and return how many."""
    size, done = _listed(part, search, start, 0), 0
    while done < size:
        for csr in (wiring.outgoing, wiring.incoming):
            if len(csr.indptr):
                for other in row(csr.indptr, csr.indices, search.group[done]):
                    size = _listed(part, search, other, size)
        done += 1
    return size


@inline
def _listed(part: Partition, search: Search, node: int, size: int) -> int:
    if search.is_listed[node] or not _is_tied(part, node):
        return size
    search.is_listed[node], search.group[size] = True, node
    return size + 1
