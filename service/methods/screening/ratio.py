"""The log likelihood ratio of an alternative class against the reference."""

from dataclasses import dataclass

import numpy as np

from service.methods.arrays import Floats
from service.methods.screening.moments import Moments, reciprocal, standardise
from service.methods.screening.spectrum import LEAST_RIDGE, leading_axes, ridge_after
from service.methods.screening.stored import require, require_shapes

RIDGE_AFTER = 3
FULL_RIDGE_SIZE = 25
"""A difference of means as sure as one mean of more curves than this needs less of the ridge."""
FEATURE_WEIGHT = 0.5
"""Against the ridge, all features together weigh this share of all time points together."""


@dataclass(frozen=True)
class Ratio:
    """Linear, because both classes are given their pooled covariance."""

    origin: Floats
    """The reference's means: time points first, then features."""
    direction: Floats
    """Scaled so that the reference's positions along it have a deviation of 1."""
    slope: float
    separation: float
    """The Mahalanobis distance between the two classes' means."""

    def __post_init__(self) -> None:
        shape = (self.origin.size,)
        require_shapes(origin=(self.origin, shape), direction=(self.direction, shape))
        require(self.slope >= 0 and self.separation >= 0, "a ratio has a negative scale")

    def position(self, table: Floats) -> Floats:
        """How far towards the alternative each row of curve and features lies, in deviations."""
        return (table - self.origin) @ self.direction

    def log_ratio(self, positions: Floats) -> Floats:
        return self.slope * positions - self.separation * self.separation / 2


def fit_ratio(reference: Moments, other: Moments, points: int) -> Ratio:
    """From moments of curves and features side by side; the first `points` are the curve."""
    total = reference.count + other.count
    scatter = reference.scatter()
    rms, pooled = standardise(scatter + other.scatter(), total - 2, reference.noise + other.noise)
    ridge = ridge_after(leading_axes(pooled, RIDGE_AFTER)[0], RIDGE_AFTER)
    ridge *= min(FULL_RIDGE_SIZE * total / max(reference.count * other.count, 1), 1)
    ridges = np.full(len(rms), ridge)
    ridges[points:] *= min((len(rms) - points) / (FEATURE_WEIGHT * points), 1)
    pooled[np.diag_indices_from(pooled)] += ridges
    inverse = reciprocal(rms)
    difference = (other.means - reference.means) * inverse
    weights = np.linalg.solve(pooled, difference)
    separation = float(np.sqrt(max(weights @ difference, 0)))
    weights *= inverse
    variance = weights @ scatter @ weights / max(reference.count - 1, 1)
    slope = float(np.sqrt(max(variance, LEAST_RIDGE * separation**2)))
    return Ratio(reference.means, weights / (slope or 1), slope, separation)
