"""Singular values and left vectors through the smaller Gram matrix, where that is accurate."""

import numpy as np

from service.methods.arrays import Floats

_GRAM_RANGE = 1e-8


def energies(matrix: Floats, needed: int) -> Floats:
    """All the squared singular values, falling; the first `needed` are good to 1e-8 at least."""
    values = np.linalg.eigvalsh(_gram(matrix))[::-1]
    if _resolved(values, needed):
        return values
    return np.linalg.svd(_narrowed(matrix), compute_uv=False) ** 2


def left_vectors(matrix: Floats, needed: int) -> tuple[Floats, Floats]:
    """`energies`, and the first `needed` left singular vectors as columns."""
    values, vectors = np.linalg.eigh(_gram(matrix))
    values, vectors = values[::-1], np.ascontiguousarray(vectors[:, ::-1][:, :needed])
    if not _resolved(values, needed):
        vectors, values, _ = np.linalg.svd(_narrowed(matrix), full_matrices=False)
        return values**2, vectors[:, :needed]
    if len(vectors) != len(matrix):
        vectors = matrix @ vectors / np.sqrt(values[:needed])
    return values, vectors


def _gram(matrix: Floats) -> Floats:
    return matrix @ matrix.T if len(matrix) <= matrix.shape[1] else matrix.T @ matrix


def _resolved(values: Floats, needed: int) -> bool:
    return bool(values[needed - 1] > _GRAM_RANGE * values[0])


def _narrowed(matrix: Floats) -> Floats:
    """A matrix with the same singular values and left vectors, and no more columns than rows."""
    return np.linalg.qr(matrix.T, mode="r").T if matrix.shape[1] > len(matrix) else matrix
