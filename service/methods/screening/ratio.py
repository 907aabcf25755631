"""The log likelihood ratio of an alternative class against the reference."""

from dataclasses import dataclass

import numpy as np

from service.methods.arrays import Floats
from service.methods.screening.moments import Moments, reciprocal, standardise
from service.methods.screening.spectrum import leading_axes, ridge_after
from service.methods.screening.stored import require_shapes


@dataclass(frozen=True)
class Ratio:
    """Linear, because both classes are given their pooled covariance."""

    midpoint: Floats
    """Halfway between the classes' means: time points first, then features."""
    weights: Floats

    def __post_init__(self) -> None:
        shape = (self.midpoint.size,)
        require_shapes(midpoint=(self.midpoint, shape), weights=(self.weights, shape))

    def measure(self, table: Floats) -> Floats:
        """`table` holds curves and features side by side."""
        return (table - self.midpoint) @ self.weights


def fit_ratio(reference: Moments, other: Moments, factors: int) -> Ratio:
    rms, correlation = standardise(
        reference.scatter() + other.scatter(),
        reference.count + other.count - 2,
        reference.noise + other.noise,
    )
    inverse = reciprocal(rms)
    ridge = ridge_after(leading_axes(correlation, factors)[0], factors)
    correlation[np.diag_indices_from(correlation)] += ridge
    weights = np.linalg.solve(correlation, (other.means - reference.means) * inverse) * inverse
    return Ratio((reference.means + other.means) / 2, weights)
