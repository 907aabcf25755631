"""A class's factor model and feature model together, which give a curve's three distances."""

from dataclasses import dataclass

import numpy as np

from factorscreen.arrays import Floats
from factorscreen.methods.class_model.factor_model import FactorModel
from factorscreen.methods.class_model.feature_model import FeatureModel

DISTANCES = ("chi2_u", "chi2_f", "chi2_pattern")


@dataclass(frozen=True)
class Profile:
    curves: FactorModel
    features: FeatureModel | None

    def measure(self, curves: Floats, features: Floats) -> tuple[Floats, Floats]:
        """The `DISTANCES`, a column each, and the factor scores."""
        distances, factors = self.curves.measure(curves)
        scoring = self.curves.scoring
        if self.features:
            # Artefacts distort a curve more than its features, so the curve's part is damped.
            damped = scoring.damping * np.log1p(distances[:, 2] / scoring.damping)
            distances[:, 2] = damped + self.features.measure(features, scoring)
        else:
            # Without features, only the factors can reveal an extreme size.
            distances[:, 2] += scoring.tail_penalty(factors).sum(axis=1)
        return distances, factors
