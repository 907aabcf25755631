"""One class's training data: estimates without its outliers and without a given fold."""

from functools import cached_property

import numpy as np

from factorscreen.arrays import Floats, Ints
from factorscreen.methods.class_model.cohort import Cohort
from factorscreen.methods.class_model.factor_model import FactorModel, fit_factor_model
from factorscreen.methods.class_model.feature_model import fit_feature_model
from factorscreen.methods.class_model.moments import Moments
from factorscreen.methods.class_model.outliers import find_outliers
from factorscreen.methods.class_model.profile import Profile
from factorscreen.methods.extraction import Extraction

NO_FOLD = -1


class Training:
    def __init__(self, cohort: Cohort, folds: Ints) -> None:
        self.cohort = cohort
        self.folds = folds
        self.trusted = ~(find_outliers(cohort.curves) | find_outliers(cohort.features))
        self.moments = Moments.of(cohort.curves, np.flatnonzero(self.trusted))

    def rows(self, fold: int) -> Ints:
        return np.flatnonzero(self.folds == fold)

    def profile(
        self, fold: int, factors: int, extraction: Extraction, whole: FactorModel | None
    ) -> Profile:
        moments = self.moments.without(self.cohort.curves, self._trusted_rows(fold))
        features = self.cohort.features[self.trusted & (self.folds != fold)]
        return Profile(
            fit_factor_model(moments, factors, extraction, whole),
            fit_feature_model(features, self.cohort.sized) if features.shape[1] else None,
        )

    def table_moments(self, fold: int) -> Moments:
        return self._table_moments.without(self.table, self._trusted_rows(fold))

    @cached_property
    def table(self) -> Floats:
        """Curves and features side by side."""
        return np.hstack([self.cohort.curves, self.cohort.features])

    @cached_property
    def _table_moments(self) -> Moments:
        return Moments.of(self.table, np.flatnonzero(self.trusted))

    def _trusted_rows(self, fold: int) -> Ints:
        return np.flatnonzero(self.trusted & (self.folds == fold))
