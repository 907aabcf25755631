"""All that is learned about one class, from its cohort or from the cohort less a fold."""

from dataclasses import dataclass

import numpy as np

from factorscreen.arrays import Floats
from factorscreen.methods.class_model.factor_model import FactorModel
from factorscreen.methods.class_model.feature_model import FeatureModel
from factorscreen.methods.class_model.gross import surcharge

DISTANCES = ("chi2_u", "chi2_f", "chi2_pattern")
KNEE = 10.0


@dataclass(frozen=True)
class Profile:
    curves: FactorModel
    features: FeatureModel | None

    def measure(self, curves: Floats, features: Floats) -> tuple[Floats, Floats]:
        """The `DISTANCES`, a column each, and the common factors."""
        distances, factors = self.curves.measure(curves)
        if self.features:
            # Artefacts distort a curve more than its features, so the curve's part levels off.
            damped = KNEE * np.log1p(distances[:, 2] / KNEE)
            distances[:, 2] = damped + self.features.measure(features)
        else:
            # Without features, only the factors can tell of a grossly wrong size.
            distances[:, 2] += surcharge(factors).sum(axis=1)
        return distances, factors
