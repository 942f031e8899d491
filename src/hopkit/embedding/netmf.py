"""NetMF, in memory that is linear in the nodes."""

from collections.abc import Hashable, Iterator
from dataclasses import KW_ONLY, dataclass

import numpy as np

from hopkit.arrays import Array
from hopkit.embedding.base import Factorization
from hopkit.embedding.blocks import empty_block, inverse, normalised, require_blocks
from hopkit.embedding.decompose import randomized_factor, top_eigenpairs
from hopkit.engine.process import serial_blas
from hopkit.engine.runner import run
from hopkit.engine.sums import run_sum
from hopkit.errors import check_count
from hopkit.graph.csr import CSR

# The matrix depends little on the last digits of the eigenvectors.
TOLERANCE, MOST_PRODUCTS = 3e-3, 150
POWER_STEPS = 1
ROWS_AT_ONCE = 128


@dataclass(eq=False, repr=False)
class NetMF(Factorization):
    """Factorises the matrix that DeepWalk's dot products tend to (Qiu et al., WSDM 2018).

    That is log(max(1, M)), where M is the mean of the first `window` powers of the transition
    matrix, with each column over its share of the degrees and over `negatives`. As in the paper, M
    comes from the leading eigenvectors. Its rows are made anew for each product, and never stored.

    Args:
        rank: How many eigenvectors.
        n_columns: On a graph with more nodes, a random sample of this many columns is factorised.
    """

    n_components: int = 128
    _: KW_ONLY
    window: int = 10
    negatives: int = 1
    rank: int = 256
    n_columns: int = 4096
    weight: Hashable | None = "weight"
    random_state: int | None = 0

    def _block(self, csr: CSR, seed: int) -> Array:
        for name in ("window", "negatives", "rank", "n_columns"):
            check_count(name, getattr(self, name))
        n, strengths = csr.n_nodes, csr.row_sums()
        require_blocks(5, n, min(self.rank, n))
        values, rows, _ = top_eigenpairs(
            normalised(csr), min(self.rank, n), TOLERANCE, MOST_PRODUCTS, seed
        )
        gains = np.maximum(np.polyval([1] * self.window + [0], values), 0) / self.window
        rows[:, : len(gains)] *= np.sqrt(gains * strengths.sum() / self.negatives)
        rows *= np.sqrt(inverse(strengths))[:, None]
        linked = np.flatnonzero(strengths)
        columns = rows[np.sort(np.random.default_rng(seed).permutation(linked)[: self.n_columns])]
        cost = columns.size / 20

        def pieces(start: int, stop: int) -> Iterator[tuple[slice, Array]]:
            for first in range(start, stop, ROWS_AT_ONCE):
                some = slice(first, min(first + ROWS_AT_ONCE, stop))
                entries = rows[some] @ columns.T
                yield some, np.log(np.maximum(entries, 1, out=entries), out=entries)

        def forward(block: Array, out: Array | None) -> Array:
            result = empty_block(n, block.shape[1]) if out is None else out

            def fill(start: int, stop: int) -> None:
                for some, entries in pieces(start, stop):
                    np.matmul(entries, block, out=result[some])

            run(fill, n, cost=cost, cheapest=1e7)
            return result

        def backward(block: Array, _: Array | None) -> Array:
            def add(start: int, stop: int, total: Array) -> None:
                for some, entries in pieces(start, stop):
                    total += entries.T @ block[some]

            shape = len(columns), block.shape[1]
            return run_sum(add, n, shape=shape, cost=cost, cheapest=3e7).astype(np.float32)

        with serial_blas():
            block = randomized_factor(forward, backward, n, self.n_components, POWER_STEPS, seed)
        block *= (len(linked) / len(columns)) ** 0.25
        return block
