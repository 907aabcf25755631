"""Singular values and left vectors through the smaller Gram matrix, where that is accurate."""

from typing import cast

import numpy as np

from factorscreen.arrays import Floats

# A Gram matrix gives an eigenvalue to ε·λ₁. Below this share of λ₁, that is too coarse.
_LEAST_SHARE = 1e-8


def energies(matrix: Floats, needed: int) -> Floats:
    """All the squared singular values, falling; the first `needed` are good to 1e-8 at least."""
    values = np.linalg.eigvalsh(_gram(matrix))[::-1].astype(np.float64, copy=False)
    if values[needed - 1] > _LEAST_SHARE * values[0]:
        return values
    return np.linalg.svd(narrowed(matrix), compute_uv=False) ** 2


def left_vectors(
    matrix: Floats, needed: int, least_share: float = _LEAST_SHARE
) -> tuple[Floats, Floats]:
    """`energies`, and the first `needed` left singular vectors as columns."""
    values, vectors = np.linalg.eigh(_gram(matrix))
    values, vectors = values[::-1], np.ascontiguousarray(vectors[:, ::-1][:, :needed])
    if values[needed - 1] <= least_share * values[0]:
        vectors, values, _ = np.linalg.svd(narrowed(matrix), full_matrices=False)
        return values**2, vectors[:, :needed]
    if len(vectors) != len(matrix):
        vectors = matrix @ (vectors / np.sqrt(values[:needed]))
    return values, vectors


def _gram(matrix: Floats) -> Floats:
    return matrix @ matrix.T if len(matrix) <= matrix.shape[1] else matrix.T @ matrix


def narrowed(matrix: Floats) -> Floats:
    """A matrix with the same singular values and left vectors, and no more columns than rows."""
    if matrix.shape[1] <= len(matrix):
        return matrix
    return cast(Floats, np.linalg.qr(matrix.T, mode="r")).T  # the stubs know only the pair Q, R
