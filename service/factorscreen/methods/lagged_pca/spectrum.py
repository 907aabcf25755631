"""The eigendecomposition of a non-symmetric matrix, with complex pairs made real."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from factorscreen.arrays import Floats, column_signs

Roots = NDArray[np.complex128]

# Of a correlation matrix, whose entries are about 1, a part this small is rounding error.
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Spectrum:
    roots: Roots
    """The eigenvalues as they are, by falling real part."""
    vectors: Floats
    """Unit columns. A complex pair has the long and the short axis of its ellipse."""

    @property
    def eigenvalues(self) -> Floats:
        return _variances(self.roots)

    @property
    def explained(self) -> Floats:
        return self.eigenvalues / (self.eigenvalues.sum() or 1)


def decompose(matrix: Floats, rank: int) -> Spectrum:
    """The right eigenvectors, without the null ones that data of this `rank` leave."""
    symmetric = np.allclose(matrix, matrix.T, rtol=0, atol=_ROUNDING)
    found, vectors = np.linalg.eigh(matrix) if symmetric else np.linalg.eig(matrix)
    roots, real = found.astype(np.complex128), vectors.real.copy()
    # LAPACK lists a conjugate pair side by side, the positive imaginary part first.
    for first in np.flatnonzero(roots.imag > 0):
        plane = np.column_stack([vectors[:, first].real, vectors[:, first].imag])
        real[:, first : first + 2] = np.linalg.svd(plane, full_matrices=False).U
    order = _leading(roots, rank)
    roots, real = roots[order], real[:, order]
    for part in (roots.real, roots.imag):
        part[np.abs(part) < _ROUNDING] = 0
    return Spectrum(roots, real * column_signs(real))


def eigenvalues_of(matrix: Floats, rank: int) -> Floats:
    """`decompose(matrix, rank).eigenvalues`, without the cost of the vectors."""
    roots = np.linalg.eigvals(matrix).astype(np.complex128)
    return _variances(roots[_leading(roots, rank)])


def _leading(roots: Roots, rank: int) -> NDArray[np.intp]:
    kept = np.argsort(-np.abs(roots), kind="stable")[:rank]
    return kept[np.argsort(-roots.real[kept], kind="stable")]


def _variances(roots: Roots) -> Floats:
    """The paper's rule: a negative eigenvalue counts as zero."""
    return np.maximum(roots.real, 0)
