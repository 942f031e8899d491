"""DeepWalk and node2vec as scikit-learn estimators."""

from collections.abc import Hashable
from dataclasses import KW_ONLY, dataclass
from typing import Self

import pandas as pd

from hopkit.embedding.base import Embedding
from hopkit.embedding.checkpoints import Saving
from hopkit.embedding.new_nodes import extend_embedding
from hopkit.embedding.skipgram import train
from hopkit.embedding.walks import Corpus
from hopkit.errors import HopkitError
from hopkit.graph.accepting import takes_graphs
from hopkit.graph.graph import Graph
from hopkit.store.atomic import PathLike

_WALKING = "n_walks", "length", "p", "q", "plus", "gamma", "weight"


@dataclass(eq=False, repr=False)
class DeepWalk(Embedding):
    """Node vectors whose dot products tell which nodes meet on random walks.

    For each node u on a walk, each v near it, and K negatives n drawn by visits to the power 3/4,
    training lowers -log s(u.v) - sum(log s(-u.n)), where s is the logistic function (Perozzi et
    al., KDD 2014, with the negative sampling of Mikolov et al., 2013). The result is the same on
    any number of threads.

    Args:
        n_components: Dimensions of a vector.
        n_walks, length, weight: As in `random_walks`.
        window: How many steps apart a pair may be. Closer pairs count more, as in word2vec.
        objective: "negative_sampling" is the loss above. "softmax" is -log of v's share of exp(u.n)
            over all nodes n, for up to 5,000 nodes. "hierarchical_softmax" is the DeepWalk paper's
            tree of binary choices; it has centre vectors only.
        negatives: K.
        epochs: Passes over the walks.
        learning_rate: The first step size; it falls evenly to nearly zero. By default 0.06, and
            0.025 for hierarchical softmax.
        n_tables: 2 gives each node one vector as a centre and one as a context; 1 uses the same.
        vectors: Which is returned: "centre", "context" or their "mean".
        warm_start: A second `fit`, as on a grown graph, starts from the vectors of the first.

    Attributes:
        embedding_: A float32 DataFrame indexed by id.
        trained_: Whether each node was on a walk with at least one step. Others get zeros.
        loss_: For each epoch, the mean loss of a pair.

    >>> import hopkit as hk
    >>> DeepWalk(n_components=4).fit_transform(hk.from_scipy([[0, 1], [1, 0]])).shape
    (2, 4)
    """

    n_components: int = 128
    _: KW_ONLY
    n_walks: int = 10
    length: int = 80
    window: int = 10
    objective: str = "negative_sampling"
    negatives: int = 5
    epochs: int = 1
    learning_rate: float | None = None
    n_tables: int = 2
    vectors: str = "mean"
    warm_start: bool = False
    weight: Hashable | None = "weight"
    random_state: int | None = 0

    @takes_graphs
    def fit(
        self,
        graph: Graph,
        y: object = None,
        *,
        init: pd.DataFrame | None = None,
        checkpoint: PathLike | None = None,
        checkpoint_every: float = 300,
    ) -> Self:
        """Learn a vector for each node.

        Args:
            init: First vectors for some nodes. `extend_embedding` gives the rest theirs.
            checkpoint: A file to save the state to, every so many seconds. If it exists, training
                goes on from there, and ends as if it had never stopped.
        """
        options = {"p": 1.0, "q": 1.0, "plus": False, "gamma": 0.0, **self.get_params()}
        walking = {name: options.pop(name) for name in _WALKING}
        corpus = Corpus(graph, **walking, random_state=self.random_state)
        if options.pop("warm_start") and init is None:
            init = getattr(self, "embedding_", None)
        start = (
            None if init is None else extend_embedding(init, graph, weight=self.weight).to_numpy()
        )
        if start is not None and start.shape[1] != self.n_components:
            raise HopkitError(
                f"the first vectors have {start.shape[1]} dimensions, not {self.n_components}"
            )
        saving = None if checkpoint is None else Saving(checkpoint, checkpoint_every)
        vectors, is_trained, self.loss_ = train(corpus, **options, start=start, saving=saving)
        return self._keep(graph, vectors, is_trained)


@dataclass(eq=False, repr=False, kw_only=True)
class Node2Vec(DeepWalk):
    """`DeepWalk` on the biased walks of Grover and Leskovec (KDD 2016).

    Args:
        p: Above 1, walks seldom step straight back.
        q: Above 1, walks stay near where they came from; below 1, they move outward.
        plus, gamma: node2vec+ for weighted graphs, as in `random_walks`.
    """

    p: float = 1.0
    q: float = 1.0
    plus: bool = False
    gamma: float = 0.0
