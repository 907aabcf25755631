"""The distance of a curve's side measurements from the cohort's."""

from dataclasses import dataclass

import numpy as np

from service.methods.arrays import Floats
from service.methods.screening.moments import Moments, reciprocal
from service.methods.screening.stored import require_shapes

RIDGE = 0.2
WEIGHT = 2.0
"""Beside the curve's own part of χ²_pattern."""


@dataclass(frozen=True)
class FeatureModel:
    means: Floats
    whitening: Floats

    def __post_init__(self) -> None:
        count = self.means.size
        require_shapes(
            feature_means=(self.means, (count,)), whitening=(self.whitening, (count, count))
        )

    def measure(self, features: Floats) -> Floats:
        white = (features - self.means) @ self.whitening
        return np.vecdot(white, white)


def fit_feature_model(features: Floats) -> FeatureModel:
    moments = Moments.of(features, np.arange(len(features)))
    rms, correlation = moments.standardised()
    values, vectors = np.linalg.eigh(correlation)
    whitening = reciprocal(rms)[:, None] * vectors * np.sqrt(WEIGHT / (values + RIDGE))
    return FeatureModel(moments.means, np.ascontiguousarray(whitening))
