"""A NetworkX graph, as hopkit graphs on the positions of its nodes."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from hopkit.arrays import Array, frozen
from hopkit.graph.graph import Graph, first_bad_weight
from hopkit.graph.interop import rows_of_networkx


class Converted:
    __networkx_backend__ = "hopkit"

    def __init__(self, original: Any) -> None:
        self.original, self.nodes = original, list(original)
        self.places = {node: at for at, node in enumerate(self.nodes)}

    def is_directed(self) -> bool:
        return bool(self.original.is_directed())

    def is_multigraph(self) -> bool:
        return False

    @cached_property
    def _sorted(self) -> tuple[Graph, Array, list[Any]]:
        """The graph without weights, each slot's place in NetworkX's order, and NetworkX's rows."""
        rows, csr = rows_of_networkx(self.original, self.places)
        # Turning the rows around twice sorts them.
        csr = csr._replace(values=frozen(np.arange(len(csr.indices), dtype=np.float64)))
        csr = csr.transposed().transposed()
        graph = Graph(
            pd.RangeIndex(len(self.nodes), name="node"), csr.unweighted(), self.is_directed()
        )
        return graph, csr.values.astype(np.int64), rows

    def graph(self, weight: Hashable | None = None) -> Graph:
        """Weights are read anew each time: NetworkX does not notice when one is changed."""
        plain, order, rows = self._sorted
        if weight is None:
            return plain
        given = [data.get(weight, 1) for row in rows for data in row.values()]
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
