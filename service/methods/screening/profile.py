"""All that is learned about one class, from its cohort or from the cohort less a fold."""

from dataclasses import dataclass

from service.methods.arrays import Floats
from service.methods.screening.factor_model import FactorModel
from service.methods.screening.feature_model import FeatureModel

DISTANCES = ("chi2_u", "chi2_f", "chi2_pattern")


@dataclass(frozen=True)
class Profile:
    curves: FactorModel
    features: FeatureModel | None

    def measure(self, curves: Floats, features: Floats) -> tuple[Floats, Floats]:
        """The `DISTANCES`, a column each, and the common factors."""
        distances, factors = self.curves.measure(curves)
        if self.features:
            distances[:, 2] += self.features.measure(features)
        return distances, factors
