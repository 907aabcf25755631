"""The log likelihood ratio of an alternative class against the reference."""

import math
from dataclasses import dataclass

import numpy as np

from factorscreen.arrays import Floats
from factorscreen.errors import require
from factorscreen.methods.class_model.moments import Moments, reciprocal, standardise
from factorscreen.methods.class_model.shape_checks import require_shapes
from factorscreen.methods.class_model.spectrum import LEAST_RIDGE, leading_axes, ridge_after

LEAST_FACTORS = 5
"""The ridge is the eigenvalue after the reference's factors, or after this many."""
LEAST_KEPT = 0.02
FEATURE_WEIGHT = 0.5
"""The features' total weight, as a share of the time points' total weight."""


@dataclass(frozen=True)
class Ratio:
    """A linear discriminant: both classes are taken as normal, with their pooled covariance."""

    origin: Floats
    """The reference's means: time points first, then features."""
    direction: Floats
    """Scaled so that the reference's positions along it have a standard deviation of 1."""
    slope: float
    separation: float
    """The Mahalanobis distance between the two classes' means."""

    def __post_init__(self) -> None:
        shape = (self.origin.size,)
        require_shapes(origin=(self.origin, shape), direction=(self.direction, shape))
        require(self.slope >= 0 and self.separation >= 0, "a ratio has a negative scale")

    def position(self, table: Floats) -> Floats:
        """The discriminant score of each row (curve, then features), in standard deviations."""
        return (table - self.origin) @ self.direction

    def log_ratio(self, positions: Floats) -> Floats:
        return self.slope * positions - self.separation * self.separation / 2


def fit_ratio(reference: Moments, other: Moments, points: int, factors: int) -> Ratio:
    """From moments of curves and features side by side; the first `points` are the curve."""
    scatter = reference.scatter()
    freedom = reference.count + other.count - 2
    rms, pooled = standardise(scatter + other.scatter(), freedom, reference.noise + other.noise)
    emphasis = np.ones(len(rms))
    emphasis[points:] = np.sqrt(max(FEATURE_WEIGHT * points / max(len(rms) - points, 1), 1))
    pooled *= np.outer(emphasis, emphasis)
    scales = emphasis * reciprocal(rms)
    difference = (other.means - reference.means) * scales
    error = 1 / max(reference.count, 1) + 1 / max(other.count, 1)
    weights = _discriminant(pooled, difference, error, max(factors, LEAST_FACTORS))
    separation = math.sqrt(max(float(weights @ difference), 0))
    weights *= scales
    variance = float(weights @ scatter @ weights) / max(reference.count - 1, 1)
    slope = math.sqrt(max(variance, LEAST_RIDGE * separation**2))
    return Ratio(reference.means, weights / (slope or 1), slope, separation)


def _discriminant(pooled: Floats, difference: Floats, error: float, factors: int) -> Floats:
    """Fisher's (pooled + ridge)⁻¹ · difference, less the part that sampling error explains."""
    values, axes = leading_axes(pooled, factors)
    # Small classes give noisy eigenvectors, and need a larger ridge.
    ridge = max(ridge_after(values, factors), error * values[1:].sum())
    along = difference @ axes
    rest = difference - axes @ along
    squares = np.append(along * along, rest @ rest)
    noise = error * np.append(values, max(pooled.trace() - values.sum(), 0))
    # Breiman's non-negative garrote: along each axis, and for all other directions together.
    kept = np.maximum(1 - noise * reciprocal(squares), LEAST_KEPT)
    return axes @ (kept[:-1] * along / (values + ridge)) + kept[-1] * rest / ridge
