"""One class as the folds see it: the curves that estimates may use, less those held out."""

from functools import cached_property

import numpy as np

from service.methods.arrays import Floats, Ints
from service.methods.extraction import Extraction
from service.methods.screening.cohort import Cohort
from service.methods.screening.factor_model import FactorModel, fit_factor_model
from service.methods.screening.feature_model import fit_feature_model
from service.methods.screening.moments import Moments
from service.methods.screening.outliers import find_outliers
from service.methods.screening.profile import Profile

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
