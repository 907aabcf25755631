"""The Mahalanobis distance of a curve's features, such as its latency, from the cohort's."""

from dataclasses import dataclass

import numpy as np

from factorscreen.arrays import Floats
from factorscreen.methods.class_model.moments import Moments, reciprocal
from factorscreen.methods.class_model.scoring import Scoring
from factorscreen.methods.class_model.shape_checks import require_shapes

RIDGE = 0.2
WEIGHT = 2.0
"""The weight of the features' distance in χ²_pattern, relative to the curve's."""


@dataclass(frozen=True)
class FeatureModel:
    means: Floats
    whitening: Floats
    size_scale: float
    """1 / the standard deviation of the first feature, if that is the curve's size; else 0."""

    def __post_init__(self) -> None:
        count = self.means.size
        require_shapes(
            feature_means=(self.means, (count,)), whitening=(self.whitening, (count, count))
        )

    def measure(self, features: Floats, scoring: Scoring) -> Floats:
        deviations = features - self.means
        white = deviations @ self.whitening
        return np.vecdot(white, white) + scoring.tail_penalty(deviations[:, 0] * self.size_scale)


def fit_feature_model(features: Floats, sized: bool) -> FeatureModel:
    moments = Moments.of(features, np.arange(len(features)))
    rms, correlation = moments.standardised()
    values, vectors = np.linalg.eigh(correlation)
    scales = reciprocal(rms)
    whitening = scales[:, None] * vectors * np.sqrt(WEIGHT / (values + RIDGE))
    return FeatureModel(moments.means, np.ascontiguousarray(whitening), float(scales[0] * sized))
