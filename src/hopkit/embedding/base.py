"""What all embeddings that keep a vector for each node do alike."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from hopkit.arrays import Array
from hopkit.display import Described
from hopkit.embedding.blocks import require_blocks
from hopkit.embedding.new_nodes import extend_embedding
from hopkit.errors import HopkitError, check_count
from hopkit.graph.accepting import is_one_graph, takes_graphs
from hopkit.graph.columns import usual_ends
from hopkit.graph.csr import CSR
from hopkit.graph.frames import as_frame
from hopkit.graph.graph import Graph
from hopkit.graph.ids import as_index, positions_in
from hopkit.primitives.random import seed_from
from hopkit.store.models import Saveable


class Embedding(Described, Saveable, BaseEstimator):  # type: ignore[misc]
    @takes_graphs
    def fit_transform(self, graph: Graph, y: object = None, **options: Any) -> pd.DataFrame:
        return self.fit(graph, **options).embedding_

    def transform(self, nodes: Any) -> pd.DataFrame:
        """The vectors of some ids of `fit`, or of a graph's nodes; see `extend_embedding`."""
        check_is_fitted(self, "embedding_")
        is_edges = isinstance(nodes := as_frame(nodes), pd.DataFrame) and usual_ends(list(nodes))
        if is_edges or is_one_graph(nodes):
            return extend_embedding(self.embedding_, nodes, weight=self.weight)
        return self.embedding_.iloc[positions_in(self.embedding_.index, as_index(nodes))]

    def _facts(self) -> dict[str, Any]:
        return {
            "vectors": "{:,} of {:,} numbers".format(*self.embedding_.shape),
            "untrained": f"{(~self.trained_).sum():,}",
        }

    def _details(self) -> Any:
        return self.embedding_

    def _keep(self, graph: Graph, vectors: Array, is_trained: Array) -> Self:
        self.embedding_ = pd.DataFrame(vectors, graph.ids.view(), copy=False)
        self.trained_ = pd.Series(is_trained, graph.ids.view(), name="trained")
        return self


class Factorization(Embedding):
    """It uses weights, and ignores directions and self-loops. A node without edges gets zeros."""

    @takes_graphs
    def fit(self, graph: Graph, y: object = None) -> Self:
        n_components = check_count("n_components", self.n_components)
        if graph.n_nodes == 0:
            raise HopkitError("a graph with no nodes has nothing to embed")
        csr = graph.undirected_rows(self.weight).without_loops()
        require_blocks(5, graph.n_nodes, n_components)
        has_edges = csr.degrees() > 0
        if not has_edges.any():
            return self._keep(graph, np.zeros((graph.n_nodes, n_components), np.float32), has_edges)
        block = self._block(csr, seed_from(self.random_state, "factorisation"))
        block[~has_edges] = 0
        return self._keep(graph, np.ascontiguousarray(block[:, :n_components]), has_edges)

    def _block(self, csr: CSR, seed: int) -> Array:
        raise NotImplementedError
