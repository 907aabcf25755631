"""A regularised correlation matrix, kept as a few axes and one variance for all other directions."""

from functools import lru_cache

import numpy as np

from service.methods.arrays import Floats
from service.methods.extraction.eigen import ritz_pairs

SPARE_AXES = 13
"""Axes kept beyond the factors. Later ones lie under the ridge, which hides their differences."""
LEAST_RIDGE = 1e-6
"""For curves without any noise, whose eigenvalues after the factors are zero."""
AUTOMATIC_SHARE = 0.95
MOST_AUTOMATIC_FACTORS = 3


def leading_axes(correlation: Floats, factors: int) -> tuple[Floats, Floats]:
    """Leading eigenvalues and vectors, by a fixed number of power steps from a fixed start.

    A start taken from the whole cohort would tell a fold about its held-out curves.
    """
    basis = _start(len(correlation), factors + SPARE_AXES)
    for _ in range(2):
        basis = np.linalg.qr(correlation @ basis)[0]
    values, vectors, _ = ritz_pairs(basis, correlation @ basis, basis.shape[1])
    return np.maximum(values, 0), vectors


def ridge_after(values: Floats, factors: int) -> float:
    """λ_{p+1}, the variance that is added in every direction."""
    return max(float(values[min(factors, len(values) - 1)]), LEAST_RIDGE)


def choose_factors(values: Floats, total: float, most: int) -> int:
    enough = int(np.searchsorted(values.cumsum(), AUTOMATIC_SHARE * total)) + 1
    return max(min(enough, MOST_AUTOMATIC_FACTORS, most), 1)


@lru_cache(maxsize=8)
def _start(points: int, width: int) -> Floats:
    return np.random.default_rng(0).standard_normal((points, min(width, points)))
