"""Many graphs in one set of arrays."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from hopkit.arrays import Array, frozen, offsets
from hopkit.display import as_html, listed
from hopkit.graph.csr import CSR
from hopkit.graph.graph import Graph

LABEL = "label"


@dataclass(frozen=True, eq=False, repr=False)
class GraphSet:
    """An immutable sequence of graphs. Make one with `read_graphs` or `from_graphs`.

    It is indexed like an array: a number gives a `Graph`, and a slice, mask or list a `GraphSet`.
    The node and edge attributes named "label" are the labels that kernels use.

    Attributes:
        whole: All the graphs side by side, with positions as ids.
        bounds: Where each graph's nodes start in it, and then their total.
        ids: The graphs' names.
        node_ids: Each node's name within its graph.
    """

    whole: Graph
    bounds: Array
    ids: pd.Index
    node_ids: pd.Index

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @property
    def shape(self) -> tuple[int]:
        return (len(self),)

    @property
    def directed(self) -> bool:
        return self.whole.directed

    @property
    def n_nodes(self) -> Array:
        """For each graph."""
        return np.diff(self.bounds)

    @property
    def n_edges(self) -> Array:
        return np.diff(self._edge_bounds)

    @cached_property
    def _edge_bounds(self) -> Array:
        return np.asarray(self.whole.endpoints()[0].searchsorted(self.bounds))

    def owners(self) -> Array:
        """The number of each node's graph."""
        return np.repeat(np.arange(len(self), dtype=np.uint32), self.n_nodes)

    def totals(self, by_node: Array) -> Array:
        """The sum of a value, or of a row of values, over each graph's nodes."""
        sums = np.zeros((len(self), *by_node.shape[1:]), by_node.dtype)
        if (has_nodes := self.n_nodes > 0).any():
            sums[has_nodes] = np.add.reduceat(by_node, self.bounds[:-1][has_nodes])
        return sums

    @cached_property
    def node_labels(self) -> "Labelling":
        return Labelling.of(self.whole._node_table, self.whole.n_nodes)

    @cached_property
    def edge_labels(self) -> "Labelling":
        """By slot of the rows of `whole`."""
        by_edge = Labelling.of(self.whole._edge_table, 0)
        return (
            replace(by_edge, codes=self.whole.by_slot(by_edge.codes)) if by_edge.exists else by_edge
        )

    def __getitem__(self, which: Any) -> Any:
        which = which[0] if isinstance(which, tuple) else which  # scikit-learn adds an ellipsis
        chosen = np.asarray(np.arange(len(self))[which])
        if chosen.ndim == 0:
            one = self._taken(chosen.reshape(1))
            return replace(one.whole, ids=one.node_ids)
        return self._taken(chosen)

    def __iter__(self) -> Iterator[Graph]:
        return (self[at] for at in range(len(self)))

    def _taken(self, chosen: Array) -> "GraphSet":
        whole, csr = self.whole, self.whole.csr
        nodes, bounds = _runs(self.bounds, chosen)
        slots, slot_bounds = _runs(csr.indptr[self.bounds], chosen)
        shifts = np.repeat(bounds[:-1] - self.bounds[chosen], np.diff(slot_bounds))
        rows = CSR(
            frozen(offsets(csr.indptr[nodes + 1] - csr.indptr[nodes])),
            frozen(csr.indices[slots] + shifts, np.uint32),
            frozen(csr.values[slots]) if csr.weighted else csr.values,
        )
        node_table, edge_table = whole._node_table, whole._edge_table
        if node_table is not None:
            node_table = node_table.iloc[nodes].reset_index(drop=True)
        if edge_table is not None:
            edge_table = edge_table.iloc[_runs(self._edge_bounds, chosen)[0]].reset_index(drop=True)
        part = Graph(
            pd.RangeIndex(len(nodes), name="node"), rows, whole.directed, 0, node_table, edge_table
        )
        return GraphSet(part, frozen(bounds), self.ids[chosen], self.node_ids[nodes])

    def __repr__(self) -> str:
        sizes = f"{self.whole.n_nodes:,} nodes, {self.whole.n_edges:,} edges"
        return f"<GraphSet: {len(self):,} graphs, {sizes}, {self.whole.kind}>"

    def _repr_html_(self) -> str:
        kinds = {"node labels": self.node_labels, "edge labels": self.edge_labels}
        facts = {name: listed(own.names if own.exists else []) for name, own in kinds.items()}
        sizes = pd.DataFrame({"nodes": self.n_nodes, "edges": self.n_edges}, self.ids)
        return as_html(repr(self)[1:-1], facts, sizes)


def _runs(bounds: Array, chosen: Array) -> tuple[Array, Array]:
    """The items of some runs, one run after another, and the new bounds."""
    sizes = bounds[chosen + 1] - bounds[chosen]
    new = offsets(sizes)
    return np.arange(new[-1]) + np.repeat(bounds[chosen] - new[:-1], sizes), new


@dataclass(frozen=True)
class Labelling:
    """Labels as text, so that 6 and "6" are one. Without any, everything has the label ""."""

    codes: Array
    names: list[str]
    exists: bool

    @classmethod
    def of(cls, table: pd.DataFrame | None, size: int) -> "Labelling":
        if table is None or LABEL not in table:
            return cls(np.zeros(size, np.int32), [""], False)
        try:
            codes, values = pd.factorize(table[LABEL], use_na_sentinel=False)
        except TypeError:  # lists
            codes, values = pd.factorize(table[LABEL].map(label_text))
        return cls(codes.astype(np.int32), list(map(label_text, values)), True)

    def name_hashes(self) -> Array:
        """64 bits that depend on a label's text alone, and are 0 for no label."""
        digests = (
            hashlib.blake2b(x.encode(), digest_size=8).digest() if x else bytes(8)
            for x in self.names
        )
        return np.frombuffer(b"".join(digests), "<i8")

    def hashes(self) -> Array:
        return frozen(self.name_hashes()[self.codes])

    def name_at(self, at: int) -> str:
        return self.names[self.codes[at]] if self.exists else ""


def label_text(label: Any) -> str:
    """The same for equal values, whether Python's or NumPy's, so that saving changes none."""
    if isinstance(label, np.ndarray | np.number | np.bool_):
        label = label.tolist()
    if isinstance(label, list | tuple):
        return f"({', '.join(map(label_text, label))})"
    if isinstance(label, set | frozenset):
        return label_text(sorted(map(label_text, label)))
    if pd.isna(label):
        return ""
    # A missing label turns a column of integers to floats.
    return str(int(label)) if isinstance(label, int | float) and label % 1 == 0 else str(label)
