"""All that is learned about one class, from its cohort or from the cohort less a fold."""

from dataclasses import dataclass

import numpy as np

from service.methods.arrays import Floats
from service.methods.screening.factor_model import FactorModel
from service.methods.screening.feature_model import FeatureModel


@dataclass(frozen=True)
class Profile:
    curves: FactorModel
    features: FeatureModel | None

    @property
    def names(self) -> tuple[str, ...]:
        return ("chi2_u", "chi2_f", "chi2_features") if self.features else ("chi2_u", "chi2_f")

    def measure(self, curves: Floats, features: Floats) -> tuple[Floats, Floats]:
        """The distances, a column for each of `names`, and the common factors."""
        distances, factors = self.curves.measure(curves)
        if self.features:
            distances = np.concatenate([distances, self.features.measure(features)[:, None]], 1)
        return distances, factors
