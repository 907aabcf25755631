"""The leading eigenvalues of a correlation matrix: the ridge and the count of factors they give."""

from functools import lru_cache

import numpy as np

from factorscreen.arrays import Floats
from factorscreen.methods.extraction.eigen import orthonormal, ritz_pairs

SPARE_AXES = 9
"""Eigenvectors kept beyond the factors. Later eigenvalues are small beside the ridge."""
LEAST_RIDGE = 1e-6
"""For curves without any noise, whose eigenvalues after the factors are zero."""
MOST_AUTOMATIC_FACTORS = 8
SHARE_OF_ALL, SHARE_OF_REST = 0.01, 0.1
NOISE_MARGIN = 1.2


def leading_axes(correlation: Floats, factors: int) -> tuple[Floats, Floats]:
    """Leading eigenvalues and vectors, by two steps of subspace iteration from a fixed start.

    A start taken from the whole cohort would leak the held-out curves into a fold.
    """
    basis = _start(len(correlation), factors + SPARE_AXES)
    for _ in range(2):
        basis = orthonormal(correlation @ basis)
    values, vectors, _ = ritz_pairs(basis, correlation @ basis, basis.shape[1])
    return np.maximum(values, 0), vectors


def ridge_after(values: Floats, factors: int) -> float:
    """λ_{p+1}, the variance that is added in every direction."""
    return max(float(values[min(factors, len(values) - 1)]), LEAST_RIDGE)


def choose_factors(correlation: Floats, curves: int) -> int:
    """The number of eigenvalues that exceed those of noise and explain enough of the variance.

    Each further factor spreads the false alarms over one more direction, so weak ones cost power.
    The share is of all variance, or of what the first factor, often the mere level, leaves.
    """
    points = round(correlation.trace())
    values = leading_axes(correlation, MOST_AUTOMATIC_FACTORS)[0]
    values = values[: max(min(MOST_AUTOMATIC_FACTORS, points // 3, curves // 4), 1)]
    noise = (points - values.cumsum()) / np.maximum(points - np.arange(1, len(values) + 1), 1)
    # Marchenko and Pastur's edge: the largest eigenvalue that such noise alone would give.
    edge = noise * (1 + np.sqrt(points / curves)) ** 2
    fair = max(min(SHARE_OF_ALL * points, SHARE_OF_REST * (points - values[0])), LEAST_RIDGE)
    return int(np.flatnonzero(values > np.maximum(NOISE_MARGIN * edge, fair)).max(initial=0)) + 1


@lru_cache(maxsize=8)
def _start(points: int, width: int) -> Floats:
    return np.random.default_rng(0).standard_normal((points, min(width, points)))
