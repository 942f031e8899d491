"""A NetworkX graph, as hopkit graphs on the positions of its nodes."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from hopkit.arrays import Array, frozen, offsets
from hopkit.graph.csr import CSR
from hopkit.graph.graph import Graph, first_bad_weight


class Converted:
    __networkx_backend__ = "hopkit"

    def __init__(self, original: Any) -> None:
        self.original, self.nodes = original, list(original)
        self.places = {node: at for at, node in enumerate(self.nodes)}
        self._rows = [original._adj[node] for node in self.nodes]

    def is_directed(self) -> bool:
        return bool(self.original.is_directed())

    def is_multigraph(self) -> bool:
        return False

    @cached_property
    def _sorted(self) -> tuple[Graph, Array]:
        """The graph without weights, and for each slot its place in NetworkX's order."""
        indptr = offsets(np.fromiter(map(len, self._rows), np.int64, len(self._rows)))
        indices = np.fromiter(
            map(self.places.__getitem__, chain.from_iterable(self._rows)), np.uint32, indptr[-1]
        )
        # Turning the rows around twice sorts them.
        csr = (
            CSR(frozen(indptr), frozen(indices), frozen(np.arange(len(indices), dtype=np.float64)))
            .transposed()
            .transposed()
        )
        graph = Graph(
            pd.RangeIndex(len(self.nodes), name="node"), csr.unweighted(), self.is_directed()
        )
        return graph, csr.values.astype(np.int64)

    def graph(self, weight: Hashable | None = None) -> Graph:
        """Weights are read anew each time: NetworkX does not notice when one is changed."""
        plain, order = self._sorted
        if weight is None:
            return plain
        given = [data.get(weight, 1) for row in self._rows for data in row.values()]
        values = (
            np.array(given)
            if {*map(type, given)} <= {int, float, np.float64, np.int64, np.float32}
            else None
        )
        if values is None or values.dtype == object or first_bad_weight(values) is not None:
            raise NotImplementedError("weights must be finite numbers that are not negative")
        if (values == 1).all():
            return plain
        return replace(plain, csr=plain.csr._replace(values=frozen(values[order], np.float64)))

    def by_node(self, values: Any, wanted: Iterable[Any] | None = None) -> dict[Any, Any]:
        plain = np.asarray(values).tolist()
        if wanted is None:
            return dict(zip(self.nodes, plain, strict=True))
        return {node: plain[self.places[node]] for node in wanted}

    def by_place(self, values: Any) -> dict[int, Any] | None:
        return values and {
            self.places[node]: x for node, x in values.items() if node in self.places
        }

    def groups(self, labels: pd.Series) -> list[set[Any]]:
        """In the order of their first nodes."""
        groups: dict[int, set[Any]] = {}
        for node, label in zip(self.nodes, labels.tolist(), strict=True):
            groups.setdefault(label, set()).add(node)
        return list(groups.values())
