"""Encoders that average node attributes over neighbourhoods, and so apply to any graph."""

from collections.abc import Hashable
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from hopkit.arrays import Array
from hopkit.display import Described, listed
from hopkit.embedding.attributes import Coding
from hopkit.embedding.blocks import multiply, normalised, require_blocks, with_loops
from hopkit.errors import HopkitError, check_count
from hopkit.graph.accepting import takes_graphs
from hopkit.graph.csr import CSR
from hopkit.graph.graph import Graph
from hopkit.primitives.random import seed_from
from hopkit.store.models import Saveable

MOST_HOPS = 1000


def smoother(graph: Graph, weight: Hashable | None = "weight") -> CSR:
    return normalised(with_loops(graph.undirected_rows(weight)))


@dataclass(eq=False, repr=False)
class SGC(Described, Saveable, BaseEstimator):  # type: ignore[misc]
    """The attributes times a power of the normalised adjacency matrix with self-loops.

    It is a graph convolution without weights (Wu et al., ICML 2019). `fit` learns only how the
    attributes are coded, so `transform` takes any graph with the same ones, and renaming the nodes
    only renames the rows. Directions are ignored.

    `attributes` is a DataFrame indexed by id, or a dense or sparse matrix in the order of
    `graph.ids`; by default `graph.nodes`. A missing number counts as the mean, and each category
    that two nodes share gets a 0/1 column.

    Args:
        n_components: If given, columns are standardised, or weighted by TF-IDF if they are counts
            of words, and reduced to at most this many by SVD.

    >>> import hopkit as hk
    >>> pair = hk.from_scipy([[0, 1], [1, 0]])
    >>> SGC(1).fit_transform(pair, attributes=pd.DataFrame({"age": [20, 40]}))["age"].tolist()
    [30.0, 30.0]
    """

    n_hops: int = 2
    _: KW_ONLY
    n_components: int | None = None
    weight: Hashable | None = "weight"
    random_state: int | None = 0

    @takes_graphs
    def fit(self, graph: Graph, y: object = None, *, attributes: Any = None) -> Self:
        self.coding_ = Coding.of(graph, attributes := _given(graph, attributes))
        self.weighted_ = graph.adjacency(self.weight).weighted
        if self.n_components is not None:
            width = check_count("n_components", self.n_components)
            seed = seed_from(self.random_state, "attributes")
            self.coding_ = self.coding_.reduced(
                self.coding_.matrix(graph, attributes)[0], width, seed
            )
        return self

    @takes_graphs
    def transform(self, graph: Graph, attributes: Any = None) -> pd.DataFrame:
        check_is_fitted(self, "coding_")
        if check_count("n_hops", self.n_hops, least=0) > MOST_HOPS:
            raise HopkitError(f"n_hops must be at most {MOST_HOPS:,}")
        matrix, names = self.coding_.matrix(graph, _given(graph, attributes))[0], self.coding_.names
        require_blocks(2 + 2 * len(self._kept()), graph.n_nodes, len(names))
        block, csr = self.coding_.block(matrix), smoother(graph, self.weight)
        kept: list[Array] = []
        spare = None
        for hops in range(self.n_hops + 1):
            if hops:
                block, spare = multiply(csr, block, spare), None if kept else block
            kept += [block[:, : len(names)]] * (hops in self._kept())
        values = np.hstack(kept) if len(kept) > 1 else kept[0]
        if len(kept) > 1:
            names = [f"{name}_hop_{hops}" for hops in self._kept() for name in names]
        return pd.DataFrame(values, graph.ids.view(), names, copy=False)

    @takes_graphs
    def fit_transform(
        self, graph: Graph, y: object = None, *, attributes: Any = None
    ) -> pd.DataFrame:
        return self.fit(graph, attributes=attributes).transform(graph, attributes)

    def _facts(self) -> dict[str, Any]:
        return {"columns": listed(self.coding_.names)}

    def _kept(self) -> range:
        return range(self.n_hops, self.n_hops + 1)


class SIGN(SGC):
    """As `SGC`, with the attributes after 0 to `n_hops` hops side by side (Frasca et al., 2020)."""

    def _kept(self) -> range:
        return range(self.n_hops + 1)


def _given(graph: Graph, attributes: Any) -> Any:
    if attributes is None and graph.nodes.shape[1] == 0:
        raise HopkitError(
            "the graph's nodes have no attributes; pass some with --attributes (attributes=)"
        )
    return graph.nodes if attributes is None else attributes
