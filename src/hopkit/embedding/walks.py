"""Random walks: uniform, weighted, directed, and with node2vec's second-order bias."""

import math
from collections.abc import Hashable, Iterator
from numbers import Real
from typing import Any

import numpy as np

from hopkit.arrays import Array, frozen
from hopkit.embedding.second_order import Bias, find_open_nodes, second_order_walks
from hopkit.embedding.steps import Terrain, first_order_walks, walker_space
from hopkit.engine.limits import require_memory
from hopkit.engine.progress import progress_bar
from hopkit.engine.runner import Output, run
from hopkit.errors import HopkitError, check_count, check_positive
from hopkit.graph.accepting import takes_graphs
from hopkit.graph.csr import CSR, NO_VALUES
from hopkit.graph.graph import Graph
from hopkit.primitives.alias import alias_tables
from hopkit.primitives.edge_filter import edge_filter
from hopkit.primitives.random import seed_from

STEPS_PER_BATCH = 1 << 22
_NOTHING = frozen([], np.int64)


@takes_graphs
def random_walks(
    graph: Graph,
    n_walks: int = 10,
    length: int = 80,
    p: float = 1.0,
    q: float = 1.0,
    *,
    plus: bool = False,
    gamma: float = 0.0,
    weight: Hashable | None = "weight",
    random_state: int | None = 0,
) -> Array:
    """Walk from every node, following edges with a chance proportional to their weight.

    After the first step, a walk that came from t multiplies the weight of the edge to x by 1/p
    if x is t, by 1 if t has an edge to x, and by 1/q otherwise (Grover and Leskovec, KDD 2016).
    An edge of weight 0 counts as absent. Memory is linear in the edges for any p and q.

    Args:
        n_walks: Walks from each node.
        length: Nodes in a walk, its start included.
        plus: Use node2vec+ (Liu et al., 2023), for which a weak edge from t makes x only partly
            near. Without weights it is the same.
        gamma: For node2vec+, an edge is weak below a node's mean weight plus this many standard
            deviations.
        weight: The edge attribute to follow, or None to treat all edges alike.

    Returns:
        int32 positions in ``graph.ids``, with -1 after a dead end. Row ``r * n_nodes + v`` is
        the r-th walk from node v.

    >>> import hopkit as hk
    >>> path = hk.from_scipy([[0, 1, 0], [0, 0, 1], [0, 0, 0]], directed=True)
    >>> random_walks(path, n_walks=1, length=3).tolist()
    [[0, 1, 2], [1, 2, -1], [2, -1, -1]]
    """
    corpus = Corpus(graph, n_walks, length, p, q, plus, gamma, weight, random_state)
    require_memory(
        len(corpus) * (4 * corpus.length + 8),
        f"a table of {len(corpus):,} walks",
        "take fewer or shorter ones, or stream them with `hopkit walks` or Node2Vec",
    )
    return corpus.walks(np.arange(len(corpus)), label="Walking")


def _bars(csr: CSR, gamma: float) -> Array:
    if not (isinstance(gamma, Real) and math.isfinite(gamma)):
        raise HopkitError(f"gamma must be a number, not {gamma!r}")
    degrees = np.maximum(csr.degrees(), 1)
    means = csr.row_sums() / degrees
    squares = csr._replace(values=frozen((csr.values - means[csr.owners()]) ** 2)).row_sums()
    # Rounding must not make an edge weak that equals the mean.
    return frozen(np.maximum(means + gamma * np.sqrt(squares / degrees), 0) * (1 - 1e-9))


class Corpus:
    """The walks of `random_walks`, made on demand by their row numbers and never stored."""

    def __init__(
        self,
        graph: Graph,
        n_walks: int,
        length: int,
        p: float,
        q: float,
        plus: bool = False,
        gamma: float = 0.0,
        weight: Hashable | None = "weight",
        random_state: int | None = 0,
    ) -> None:
        self.n_nodes = graph.n_nodes
        self.n_walks = check_count("n_walks", n_walks)
        self.length = check_count("length", length)
        p, q = check_positive("p", p), check_positive("q", q)
        self._seed = seed_from(random_state, "walks")
        self._bias = None
        if (p, q) != (1, 1) and length > 2:
            self._bias = Bias.of(p, q)

        csr = graph.adjacency(weight).without_zeros()
        tests_edges = self._bias is not None and q != 1
        bars = _bars(csr, gamma) if plus and tests_edges and csr.weighted else NO_VALUES
        tests_edges &= not len(bars)
        is_open = np.zeros(self.n_nodes if self._bias else 0, np.uint8)
        if tests_edges and not graph.directed:
            run(find_open_nodes, self.n_nodes, csr.indptr, csr.indices, is_open, cost=20)
        self._terrain = Terrain(
            *csr,
            totals=frozen(csr.row_sums()) if csr.weighted and self._bias else NO_VALUES,
            aliases=alias_tables(*csr) if csr.weighted else _NOTHING,
            words=edge_filter(csr.indptr, csr.indices) if tests_edges else _NOTHING,
            is_open=is_open,
            bars=bars,
            directed=graph.directed,
        )
        self._cost = 5.0 * length
        if self._bias:
            self._cost *= 2 * min(max(q, 1 / q), 200)  # a step is drawn directly if trials fail

    @property
    def inputs(self) -> list[Any]:
        """All that decides the walks."""
        return [self.n_walks, self.length, self._seed, self._bias, *self._terrain]

    def __len__(self) -> int:
        return self.n_nodes * self.n_walks

    def batches(self, n_first: int, label: str | None = None) -> Iterator[Array]:
        """The first walks in order, a few million steps at a time. There is at least one batch."""
        size = max(1, STEPS_PER_BATCH // self.length)
        with progress_bar(label) as report:
            for first in range(0, max(n_first, 1), size):
                report(first / max(n_first, 1))
                yield self.walks(np.arange(first, min(first + size, n_first)))

    def walks(self, numbers: Array, label: str | None = None) -> Array:
        require_memory(
            4 * len(numbers) * self.length, f"a walk of {self.length:,} nodes", "take shorter ones"
        )
        out, length = np.empty(len(numbers) * self.length, np.int32), self.length
        shared = self._seed, frozen(numbers, np.int64), length, out
        task = second_order_walks if self._bias else first_order_walks
        arguments = (self._terrain, self._bias) if self._bias else (self._terrain,)
        run(
            task,
            len(numbers),
            *arguments,
            *shared,
            cost=self._cost,
            scratch=walker_space,
            label=label,
            outputs=[Output(out, lambda start, stop: slice(start * length, stop * length))],
        )
        return out.reshape(-1, length)
