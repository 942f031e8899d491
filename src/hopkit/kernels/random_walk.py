"""The random-walk kernel.

Without labels, the pairs of walks of one length are a product of two counts, so each graph needs
only its number of walks of each length. With labels, each pair of graphs is walked in step.
"""

import math
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from scipy import sparse

from hopkit.arrays import Array, frozen, offsets
from hopkit.engine.compiler import inline, loop
from hopkit.engine.limits import require_memory, require_time
from hopkit.engine.runner import Output, run
from hopkit.errors import HopkitError, check_count, check_positive
from hopkit.graph.csr import CSR
from hopkit.graph.graph_set import GraphSet
from hopkit.kernels.base import Kernel, inverse_roots
from hopkit.kernels.gram import gram
from hopkit.nodes.perron import spectral_radius
from hopkit.nodes.products import times
from hopkit.primitives.access import row, span

SHARE_OF_LIMIT = 0.25  # the default leaves room for new graphs with twice the eigenvalue
FADED = 1e-15
LONGEST = 20_000

Side = tuple[CSR, Array, Array]  # rows, bounds and node labels


@dataclass(eq=False, repr=False)
class RandomWalkKernel(Kernel):
    """Counts pairs of walks of equal length, one in each graph, each as decay ** length.

    It is the sum of all entries of (I - decay * A x B) ** -1 (Gartner et al., 2003).

    Args:
        decay: The full sum needs it below 1 / lambda ** 2, for the largest eigenvalue lambda of any
            graph in `fit` or `transform`. By default it is a quarter of that limit at `fit`, or 1
            with `n_steps`.
        n_steps: Count only walks of up to this many steps.
        node_labels: Count only pairs of walks whose labels agree. This has no feature map, and
            costs the product of two graphs' sizes for each pair and step.
    """

    decay: float | None = None
    _: KW_ONLY
    n_steps: int | None = None
    node_labels: bool = False
    normalize: bool = False

    def feature_map(self, X: Any) -> sparse.csr_array:
        """For each graph and length, its walks times the root of decay ** length."""
        graphs = self._checked(X)
        if self.node_labels:
            raise HopkitError("the labelled random-walk kernel has no feature map")
        self._check_converges(graphs)
        rows = self._walks(graphs, self._length)
        return sparse.csr_array(
            rows * inverse_roots((rows**2).sum(axis=1))[:, None] if self.normalize else rows
        )

    def get_feature_names_out(self, input_features: object = None) -> Array:
        return np.array([f"walks of length {length}" for length in range(self._length + 1)], object)

    def _learn(self, graphs: GraphSet) -> None:
        if self.n_steps is not None and check_count("n_steps", self.n_steps, least=0) > LONGEST:
            raise HopkitError(f"n_steps must be at most {LONGEST:,}")
        self.decay_ = 1.0 if self.decay is None else check_positive("decay", self.decay)
        if self.decay is None and self.n_steps is None:
            self.decay_ = SHARE_OF_LIMIT / max(_radius(graphs), 1) ** 2
        self._length = self._steps_for(graphs)

    def _check_converges(self, graphs: GraphSet) -> None:
        most = graphs.whole.csr.degrees().max(initial=0)
        if (
            self.n_steps is None
            and self.decay_ * most**2 >= 1
            and self.decay_ * (radius := _radius(graphs)) ** 2 >= 1 - 1e-6
        ):
            raise HopkitError(
                f"decay must be below {radius**-2:.6g} for these graphs, or the sum of walks "
                f"diverges; lower it from {self.decay_:g}, or give n_steps"
            )

    def _steps_for(self, graphs: GraphSet) -> int:
        """After how many steps no graph's own sum changes any more."""
        if self.n_steps is not None:
            return self.n_steps
        self._check_converges(graphs)
        csr, walks = graphs.whole.adjacency(None), np.ones(graphs.whole.n_nodes)
        for length in range(LONGEST):
            walks = math.sqrt(self.decay_) * times(csr, walks)
            if walks.max(initial=0) ** 2 < FADED:
                return length
        raise HopkitError(
            f"the sum of walks is too near to diverging; lower decay from {self.decay_:g}"
        )

    def _walks(self, graphs: GraphSet, length: int) -> Array:
        csr, walks, columns = graphs.whole.adjacency(None), np.ones(graphs.whole.n_nodes), []
        for _ in range(length + 1):
            columns.append(graphs.totals(walks))
            walks = math.sqrt(self.decay_) * times(csr, walks)
        return np.transpose(columns)

    def _products(self, graphs: GraphSet) -> tuple[Array, Array, Array]:
        is_own = graphs is self.graphs_
        length = self._length if is_own else max(self._length, self._steps_for(graphs))
        if self.node_labels:
            result = _in_step(graphs, self.graphs_, self.decay_, length)
        else:
            with np.errstate(over="ignore"):
                right = self._walks(self.graphs_, length)
                left = right if is_own else self._walks(graphs, length)
                rows = sparse.csr_array(left)
                result = (
                    gram(rows, rows if is_own else sparse.csr_array(right)),
                    (left**2).sum(axis=1),
                    (right**2).sum(axis=1),
                )
        if not all(np.isfinite(own).all() for own in result[1:]):
            raise HopkitError(
                "the number of walks is too large for a float; lower n_steps or decay"
            )
        return result


def _radius(graphs: GraphSet) -> float:
    whole = graphs.whole
    return whole.memo("radius", lambda: spectral_radius(whole.incoming(None), not whole.directed))


def _in_step(
    left: GraphSet, right: GraphSet, decay: float, length: int
) -> tuple[Array, Array, Array]:
    def values(first: GraphSet, second: GraphSet, rows: Array, columns: Array) -> Array:
        sides = [
            (x.whole.adjacency(None), x.bounds, x.node_labels.hashes()) for x in (first, second)
        ]
        work = [x.n_nodes + np.diff(x.whole.csr.indptr[x.bounds]) for x in (first, second)]
        cost = offsets((work[0][rows] * second.n_nodes[columns] + work[1][columns]) * (length + 1))
        require_time(cost[-1], "the labelled random-walk kernel", "use WeisfeilerLehmanKernel")
        size = int(first.n_nodes.max(initial=0)) * int(second.n_nodes.max(initial=0))
        out = np.empty(len(rows))
        require_memory(16 * size, "walking the two largest graphs", "use WeisfeilerLehmanKernel")
        pairs = frozen(rows, np.int64), frozen(columns, np.int64)
        run(
            _walk_pairs,
            len(out),
            *sides,
            *pairs,
            decay,
            length,
            out,
            cost=cost,
            scratch=lambda: tuple(np.empty((2, size))),
            label="Walking pairs",
            outputs=[Output(out)],
        )
        return out

    matrix = np.empty((len(left), len(right)))
    require_memory(40 * matrix.size, "walking all pairs", "use WeisfeilerLehmanKernel")
    rows, columns = (
        np.triu_indices(len(left)) if left is right else np.indices(matrix.shape).reshape(2, -1)
    )
    matrix[rows, columns] = values(left, right, rows, columns)
    if left is right:
        matrix[columns, rows] = matrix[rows, columns]
    first, second = (values(x, x, np.arange(len(x)), np.arange(len(x))) for x in (left, right))
    return matrix, first, second


@loop
def _walk_pairs(
    start: int,
    stop: int,
    left: Side,
    right: Side,
    rows: Array,
    columns: Array,
    decay: float,
    length: int,
    out: Array,
    walks: Array,
    half: Array,
) -> None:
    for pair in range(start, stop):
        out[pair] = _walk_pair(left, rows[pair], right, columns[pair], decay, length, walks, half)


@inline
def _walk_pair(
    left: Side,
    first: int,
    right: Side,
    second: int,
    decay: float,
    length: int,
    walks: Array,
    half: Array,
) -> float:
    """`walks` holds, for each pair of nodes, the matching pairs of walks that start there."""
    (own, own_bounds, own_labels), (other, other_bounds, other_labels) = left, right
    base, other_base = own_bounds[first], other_bounds[second]
    n, width, total = own_bounds[first + 1] - base, other_bounds[second + 1] - other_base, 0.0
    for step in range(length + 1):
        for u in range(n * (step > 0)):
            sums = span(half, u * width, width)
            for v in range(width):
                sums[v] = 0
            for onward in row(own.indptr, own.indices, base + u):
                theirs = span(walks, (onward - base) * width, width)
                for v in range(width):
                    sums[v] += theirs[v]
        for u in range(n):
            for v in range(width):
                value = 0.0
                if own_labels[base + u] == other_labels[other_base + v]:
                    for onward in row(other.indptr, other.indices, other_base + v):
                        value += decay * half[u * width + onward - other_base]
                    value = value if step else 1.0
                walks[u * width + v] = value
                total += value
    return total
