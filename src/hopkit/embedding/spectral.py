"""Laplacian eigenmaps."""

from collections.abc import Hashable
from dataclasses import KW_ONLY, dataclass

import numpy as np

from hopkit.arrays import Array
from hopkit.embedding.base import Factorization
from hopkit.embedding.blocks import inverse, normalised
from hopkit.embedding.decompose import top_eigenpairs
from hopkit.errors import HopkitError, check_positive
from hopkit.graph.csr import CSR
from hopkit.graph.ordering import component_roots

MOST_PRODUCTS = 20_000


@dataclass(eq=False, repr=False)
class SpectralEmbedding(Factorization):
    """The eigenvectors of the normalised Laplacian with the smallest eigenvalues.

    They are divided by the roots of the degrees (Belkin and Niyogi, 2003) and scaled so that the
    degree-weighted mean square of a column is 1. The constant one is left out.

    Args:
        regularization: Added to each degree (Qin and Rohe, 2013), and then no vector is constant.
            By default 0 on a connected graph. On others it is the mean degree, or each small
            component would take a dimension.
        tol: The longest that ``L v - eigenvalue * v`` may be.

    Attributes:
        eigenvalues_: Rising, for the columns of `embedding_`.
    """

    n_components: int = 128
    _: KW_ONLY
    regularization: float | None = None
    tol: float = 1e-4
    weight: Hashable | None = "weight"
    random_state: int | None = 0

    def _block(self, csr: CSR, seed: int) -> Array:
        strengths, added = csr.row_sums(), self.regularization
        if added is None:
            added = float(strengths.mean()) if component_roots(csr, True).any() else 0.0
        added = added and check_positive("regularization", added)
        skipped, tolerance = int(not added), check_positive("tol", self.tol)
        values, block, residual = top_eigenpairs(
            normalised(csr, added), self.n_components + skipped, tolerance, MOST_PRODUCTS, seed
        )
        if residual > tolerance:
            raise HopkitError(f"the eigenvectors only came within {residual:.1g}; raise tol")
        self.eigenvalues_ = 1 - values[skipped:]
        block *= np.sqrt((strengths + added).sum() * inverse(strengths + added))[:, None]
        block *= np.where(block.max(axis=0) < -block.min(axis=0), -1, 1)
        return block[:, skipped:]
