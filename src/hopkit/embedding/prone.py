"""ProNE."""

from collections.abc import Hashable
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from hopkit.arrays import Array, frozen
from hopkit.embedding.base import Factorization
from hopkit.embedding.blocks import inverse, multiply, polynomial, scaled, to_unit_rows, with_loops
from hopkit.embedding.decompose import left_factor, randomized_factor
from hopkit.errors import HopkitError, check_count
from hopkit.graph.csr import CSR

NOISE_POWER = 0.75


@dataclass(eq=False, repr=False)
class ProNE(Factorization):
    """A sparse factorisation, then a spectral filter (Zhang et al., IJCAI 2019).

    It factorises, on the edges alone, the log of a step's chance over its target's share of the
    noise. It is the quickest method that keeps communities well. Its rows have length 1.

    Args:
        n_iter: Power steps of the randomised SVD.
        mu, theta: The centre of the Gaussian filter among the Laplacian's eigenvalues, from 0 to 2,
            and its sharpness, up to 2.
    """

    n_components: int = 128
    _: KW_ONLY
    n_iter: int = 5
    mu: float = 0.2
    theta: float = 0.5
    weight: Hashable | None = "weight"
    random_state: int | None = 0

    def _block(self, csr: CSR, seed: int) -> Array:
        if not (0 <= self.mu <= 2 and 0 < self.theta <= 2):
            raise HopkitError(f"mu and theta must lie from 0 to 2, not {self.mu} and {self.theta}")
        n_iter = check_count("n_iter", self.n_iter, least=0)
        steps = scaled(csr, inverse(csr.row_sums()))
        noise = np.bincount(steps.indices, steps.values, csr.n_nodes) ** NOISE_POWER
        logs = csr._replace(values=frozen(np.log(steps.values * noise.sum() / noise[csr.indices])))
        products = partial(multiply, logs), partial(multiply, logs.transposed())
        block = randomized_factor(*products, csr.n_nodes, self.n_components, n_iter, seed)

        def gain(eigenvalue: Any) -> Any:
            return 1 - np.exp(-self.theta * ((1 - eigenvalue - self.mu) ** 2 / 2 - 1))

        series = Chebyshev.interpolate(gain, 20).trim(1e-6).convert(kind=Polynomial)
        looped = with_loops(csr)
        steps = scaled(looped, inverse(looped.row_sums()))
        block = polynomial(steps, series.coef.real.tolist(), to_unit_rows(block))
        block = multiply(looped, block, scale=1 / looped.values.mean())
        return to_unit_rows(left_factor(block, self.n_components))
