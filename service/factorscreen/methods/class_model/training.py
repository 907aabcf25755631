"""One class's training data: estimates without its outliers and without a given fold."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from factorscreen.arrays import Ints
from factorscreen.methods.class_model.cohort import FOLDS, Cohort
from factorscreen.methods.class_model.factor_model import FactorModel, fit_factor_model
from factorscreen.methods.class_model.moments import NO_FOLD, FoldMoments, FoldSums, Moments
from factorscreen.methods.class_model.outliers import find_outliers
from factorscreen.methods.class_model.profile import Profile
from factorscreen.methods.class_model.prototypes import fit_prototypes
from factorscreen.methods.class_model.rule_options import RuleOptions
from factorscreen.methods.class_model.sittings import Sittings
from factorscreen.methods.class_model.trait_fit import Repeats, fit_traits


class Training:
    def __init__(self, cohort: Cohort, folds: Ints) -> None:
        self.cohort = cohort
        self.folds = folds
        self.trusted = ~(find_outliers(cohort.curves) | find_outliers(cohort.features))
        self._trusted_rows = [np.flatnonzero(self.trusted & (folds == k)) for k in range(FOLDS)]
        self._moments = FoldMoments(cohort.curves.__getitem__, self._trusted_rows)
        self.moments = self._moments.without(NO_FOLD)

    def rows(self, fold: int) -> Ints:
        return np.flatnonzero(self.folds == fold)

    def profile(
        self,
        fold: int,
        options: RuleOptions,
        others: Sequence["Training"],
        whole: FactorModel | None = None,
    ) -> Profile:
        """`options` are settled: they give the factors, the signs and whether history is on."""
        cohort, personal = self.cohort, options.personal == "history"
        moments = self._moments.without(fold)
        curves = fit_factor_model(moments, options.factors or 1, options.extraction, whole)
        prototypes = traits = None
        if not (personal or cohort.features.size):
            prototypes = fit_prototypes(cohort, np.flatnonzero(self.trusted & (self.folds != fold)))
        if others or not prototypes:
            traits = fit_traits(
                cohort,
                self.table_moments(fold),
                [other.table_moments(fold) for other in others],
                self._repeats(fold) if personal else None,
                tuple(options.signs or ()),
            )
        return Profile(curves, prototypes, traits)

    def table_moments(self, fold: int) -> Moments:
        return self._table_moments.without(fold)

    @cached_property
    def sittings(self) -> Sittings:
        return Sittings(self.cohort, self.trusted)

    def _repeats(self, fold: int) -> Repeats:
        return Repeats(
            self._within.without(fold).products, self.sittings.repeats(self.folds != fold)
        )

    @cached_property
    def _within(self) -> FoldSums:
        deviations, table, folds = self.sittings.deviations, self.cohort.table, self.folds
        width = self.cohort.curves.shape[1] + self.cohort.features.shape[1]
        return FoldSums(lambda fold: deviations(table, folds == fold), FOLDS, width)

    @cached_property
    def _table_moments(self) -> FoldMoments:
        if not (self.cohort.logarithm or self.cohort.features.size):
            return self._moments
        return FoldMoments(self.cohort.table, self._trusted_rows)
