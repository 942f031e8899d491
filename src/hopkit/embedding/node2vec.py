"""DeepWalk and node2vec as scikit-learn estimators."""

from collections.abc import Hashable
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from hopkit.embedding.skipgram import train
from hopkit.embedding.walks import Corpus
from hopkit.graph.graph import Graph
from hopkit.graph.ids import as_index, positions_in
from hopkit.store.models import Saveable


@dataclass(eq=False, repr=False)
class DeepWalk(Saveable, BaseEstimator):  # type: ignore[misc]
    """Node vectors whose dot products tell which nodes meet on random walks.

    For each node u on a walk, each v near it, and K negatives n drawn by visits to the power 3/4,
    training lowers -log s(u.v) - sum(log s(-u.n)), where s is the logistic function (Perozzi et
    al., KDD 2014, with the negative sampling of Mikolov et al., 2013). The result is the same on
    any number of threads.

    Args:
        n_components: Dimensions of a vector.
        n_walks, length, weight: As in `random_walks`.
        window: How many steps apart a pair may be. Closer pairs count more, as in word2vec.
        negatives: K.
        epochs: Passes over the walks.
        learning_rate: The first step size; it falls evenly to nearly zero.
        n_tables: 2 gives each node one vector as a centre and one as a context; 1 uses the same.
        vectors: Which is returned: "centre", "context" or their "mean".

    Attributes:
        embedding_: A float32 DataFrame indexed by id.
        trained_: Whether each node was on a walk with at least one step. Others get zeros.
        loss_: For each epoch, the mean loss of a pair with its negatives.

    >>> import hopkit as hk
    >>> DeepWalk(n_components=4).fit_transform(hk.from_scipy([[0, 1], [1, 0]])).shape
    (2, 4)
    """

    n_components: int = 128
    _: KW_ONLY
    n_walks: int = 10
    length: int = 80
    window: int = 10
    negatives: int = 5
    epochs: int = 1
    learning_rate: float = 0.06
    n_tables: int = 2
    vectors: str = "mean"
    weight: Hashable | None = "weight"
    random_state: int | None = 0

    def fit(self, graph: Graph, y: object = None) -> Self:
        options = {"p": 1.0, "q": 1.0, **self.get_params()}
        walking = {name: options.pop(name) for name in ("n_walks", "length", "p", "q", "weight")}
        result = train(Corpus(graph, **walking, random_state=self.random_state), **options)
        self.embedding_ = pd.DataFrame(result.vectors, graph.ids.view(), copy=False)
        self.trained_ = pd.Series(result.is_trained, graph.ids.view(), name="trained")
        self.loss_ = result.losses
        return self

    def fit_transform(self, graph: Graph, y: object = None) -> pd.DataFrame:
        return self.fit(graph).embedding_

    def transform(self, nodes: Any) -> pd.DataFrame:
        """The vectors of some ids, or of a graph's nodes, all of which were there in `fit`."""
        check_is_fitted(self, "embedding_")
        wanted = nodes.ids if isinstance(nodes, Graph) else as_index(nodes)
        return self.embedding_.iloc[positions_in(self.embedding_.index, wanted)]


@dataclass(eq=False, repr=False, kw_only=True)
class Node2Vec(DeepWalk):
    """`DeepWalk` on the biased walks of Grover and Leskovec (KDD 2016).

    Args:
        p: Above 1, walks seldom step straight back.
        q: Above 1, walks stay near where they came from; below 1, they move outward.
    """

    p: float = 1.0
    q: float = 1.0
