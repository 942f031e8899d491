"""FastRP."""

from collections.abc import Hashable, Sequence
from dataclasses import KW_ONLY, dataclass

import numpy as np

from hopkit.arrays import Array
from hopkit.embedding.base import Factorization
from hopkit.embedding.blocks import (
    add_unit_rows,
    empty_block,
    inverse,
    multiply,
    random_block,
    scaled,
)
from hopkit.errors import HopkitError
from hopkit.graph.csr import CSR

SPARSITY = 3


@dataclass(eq=False, repr=False)
class FastRP(Factorization):
    """A sparse random projection of the first steps of a walk (Chen et al., CIKM 2019).

    It takes one product for each step, and wants more dimensions than the other methods.

    Args:
        step_weights: What the rows after 1, 2, ... steps count for, each scaled to length 1.
        degree_power: A node's random vector is multiplied by this power of its degree.
    """

    n_components: int = 128
    _: KW_ONLY
    step_weights: Sequence[float] = (0.0, 1.0, 1.0, 1.0)
    degree_power: float = -0.5
    weight: Hashable | None = "weight"
    random_state: int | None = 0

    def _block(self, csr: CSR, seed: int) -> Array:
        shares = np.asarray(self.step_weights, np.float64)
        if shares.ndim != 1 or not shares.any() or not np.isfinite(shares).all():
            raise HopkitError(f"step_weights must be numbers, not all 0: {self.step_weights!r}")
        if not abs(self.degree_power) <= 3:
            raise HopkitError(f"degree_power must lie from -3 to 3, not {self.degree_power!r}")
        strengths = csr.row_sums()
        steps, spare = scaled(csr, inverse(strengths)), None
        sizes = np.where(strengths > 0, strengths / strengths.mean(), 1) ** self.degree_power
        block = random_block(csr.n_nodes, self.n_components, seed, SPARSITY)
        total = empty_block(*block.shape)
        for step, share in enumerate(shares):
            rows = steps if step else scaled(csr, inverse(strengths), sizes)
            block, spare = multiply(rows, block, spare), block
            if share:
                add_unit_rows(block, share, total)
        return total
