"""The leading eigenpairs of a symmetric matrix that changes a little from step to step."""

import numpy as np
from scipy.linalg import eigh
from scipy.linalg.lapack import dgeqrf, dorgqr

from factorscreen.arrays import Floats

SPARE_VECTORS = 3
"""Extra vectors in the subspace, so that a small eigengap does not slow convergence."""


def leading_eigenpairs(matrix: Floats, count: int) -> tuple[Floats, Floats]:
    """The `count` largest eigenvalues, falling, and their vectors as columns."""
    size = len(matrix)
    values, vectors = eigh(matrix, subset_by_index=(max(size - count, 0), size - 1))
    return values[::-1], vectors[:, ::-1]


def orthonormal(vectors: Floats) -> Floats:
    """The Q of a QR factorisation. At these sizes NumPy's wrapper costs as much as the work."""
    reflectors, scales = dgeqrf(vectors[:, : len(vectors)])[:2]
    return dorgqr(reflectors, scales, overwrite_a=True)[0]


def ritz_pairs(basis: Floats, image: Floats, count: int) -> tuple[Floats, Floats, Floats]:
    """Rayleigh–Ritz: the `count` leading eigenpairs in an orthonormal basis, and their images.

    `image` is the matrix times the basis.
    """
    values, rotation = np.linalg.eigh(basis.T @ image)
    rotation = rotation[:, : -count - 1 : -1]
    return values[: -count - 1 : -1], basis @ rotation, image @ rotation
