"""Pairs of nodes, by position."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hopkit.arrays import Array, frozen, offsets
from hopkit.engine.compiler import loop
from hopkit.engine.runner import run
from hopkit.errors import HopkitError
from hopkit.graph.columns import edge_roles
from hopkit.graph.csr import CSR
from hopkit.graph.frames import as_frame
from hopkit.graph.graph import Graph
from hopkit.graph.ids import SIDES, as_index, locate, some_of
from hopkit.graph.keys import edge_keys
from hopkit.primitives.access import row
from hopkit.primitives.search import find


class Pairs(NamedTuple):
    sources: Array  # uint32
    targets: Array

    @classmethod
    def of(cls, sources: Any, targets: Any) -> "Pairs":
        return cls(frozen(sources, np.uint32), frozen(targets, np.uint32))

    @classmethod
    def from_keys(cls, keys: Array) -> "Pairs":
        return cls.of(keys >> 32, keys.astype(np.uint32))

    @classmethod
    def joined(cls, *parts: "Pairs") -> "Pairs":
        return cls.of(*map(np.concatenate, zip(*parts, strict=True)))

    @property
    def size(self) -> int:
        return len(self.sources)

    def keys(self) -> Array:
        return edge_keys(*self, directed=True)

    def take(self, which: Array | slice) -> "Pairs":
        return Pairs.of(self.sources[which], self.targets[which])

    def flipped(self, where: Array | bool = True) -> "Pairs":
        return Pairs.of(np.where(where, *self[::-1]), np.where(where, *self))

    def by_source(self, n_nodes: int) -> tuple[Array, Array]:
        """Rows for each source node, and the numbers of the pairs in them."""
        indptr = offsets(np.bincount(self.sources, minlength=n_nodes))
        numbers = np.empty(self.size, np.uint32)
        _group(self.sources, indptr[:-1].copy(), numbers)
        return frozen(indptr), frozen(numbers)


def pair_columns(pairs: Any) -> pd.DataFrame:
    """Two columns of ids, from a table or from a sequence of pairs."""
    if isinstance(pairs, pd.MultiIndex):
        pairs = pairs.to_frame(index=False)
    if not isinstance(pairs := as_frame(pairs), pd.DataFrame):
        rows = pairs if isinstance(pairs, np.ndarray) else list(pairs)
        try:
            pairs = pd.DataFrame(rows, columns=list(SIDES))
        except ValueError as error:
            raise HopkitError("pairs must be two columns of ids, or a list of pairs") from error
    roles = edge_roles(list(pairs.columns), weight=False, time=False)
    return pairs.iloc[:, [roles.source, roles.target]].set_axis(SIDES, axis=1)


def as_pairs(graph: Graph, pairs: Any) -> Pairs:
    """A user's pairs as positions. An unknown id, or a node paired with itself, is an error."""
    table = pair_columns(pairs)
    found = Pairs.of(*(side_positions(graph, side, table[side]) for side in SIDES))
    if (same := found.sources == found.targets).any():
        raise HopkitError(f"node {some_of(graph.ids[found.sources[same]])} is paired with itself")
    return found


def side_positions(graph: Graph, side: str, ids: Any) -> Array:
    """The positions of plain ids, which on a bipartite graph belong to the given side."""
    wanted, own = as_index(ids), side_range(graph, side)
    known = graph.ids.get_level_values(-1)[own.start : own.stop] if graph.bipartite else graph.ids
    positions = locate(known, wanted)
    if (positions < 0).any():
        kind = side if graph.bipartite else "node"
        raise HopkitError(f"there is no {kind} {some_of(wanted[positions < 0].unique())}")
    return positions + own.start


def side_range(graph: Graph, side: str) -> range:
    """The positions that a source or a target may have."""
    if not graph.bipartite:
        return range(graph.n_nodes)
    middle = int((graph.ids.codes[0] == 0).sum())
    return range(middle) if side == SIDES[0] else range(middle, graph.n_nodes)


def edge_values(csr: CSR, pairs: Pairs) -> Array:
    """The value of the edge between each pair, or 0 if there is none."""
    values = np.empty(pairs.size)
    run(_look_up, pairs.size, csr, *pairs, values, cost=20)
    return values


@loop
def _group(sources: Array, cursors: Array, numbers: Array) -> None:
    for number, source in enumerate(sources):
        numbers[np.uint64(cursors[source])] = number
        cursors[source] += 1


@loop
def _look_up(start: int, stop: int, csr: CSR, sources: Array, targets: Array, out: Array) -> None:
    for at in range(start, stop):
        place = find(row(csr.indptr, csr.indices, sources[at]), targets[at])
        out[at] = place >= 0
        if place >= 0 and len(csr.values):
            out[at] = csr.values[csr.indptr[sources[at]] + place]
