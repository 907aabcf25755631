"""The curves of one class, and their division into folds by subject."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from factorscreen.arrays import Floats, Ints
from factorscreen.methods.class_model.rule_options import Promise
from factorscreen.methods.class_model.traits import SIGNS, Logarithm, Sign, table_of

FOLDS = 10
NO_SITTING = -1


@dataclass(frozen=True)
class Cohort:
    curves: Floats
    """Curve × time point, finite."""
    subjects: Ints
    """A code for each curve's subject. The same person has the same code in every class."""
    features: Floats
    """Curve × feature (a scalar such as the pupil's size), finite. There may be none."""
    sittings: Ints
    """A code that rises with each new day of a subject, or `NO_SITTING` where that is unknown."""
    variables: int
    """How many variables lie end to end in a curve."""
    logarithm: Logarithm | None
    effects: Floats
    """Effect × column of `table_of`: the mean change for one unit of each of `EFFECTS`."""

    @cached_property
    def subject_count(self) -> int:
        return len(roster(self.subjects))

    def table(self, rows: Ints) -> Floats:
        """Those rows of `table_of`. A large cohort's is never held whole."""
        return table_of(self.curves[rows], self.features[rows], self.logarithm)

    @property
    def possible_signs(self) -> list[Sign]:
        return [sign for sign, (effect, _) in SIGNS.items() if self.effects[effect].any()]


def with_cv_groups(cohorts: Sequence[Cohort], promise: Promise) -> list[Cohort]:
    """The cohorts as cross-validation groups them: for `same_subjects`, each curve is a subject."""
    if promise == "new_subjects":
        return list(cohorts)
    ends = np.cumsum([len(cohort.curves) for cohort in cohorts])
    return [
        replace(cohort, subjects=np.arange(end - len(cohort.curves), end))
        for cohort, end in zip(cohorts, ends, strict=True)
    ]


def roster(subjects: Ints) -> Ints:
    """The distinct codes, rising. With counts NumPy sorts, ten times as fast as it hashes."""
    return np.unique(subjects, return_counts=True)[0]


def subject_weights(subjects: Ints) -> Floats:
    """A weight for each curve, such that every subject's weights add up to one."""
    _, places, counts = np.unique(subjects, return_inverse=True, return_counts=True)
    return 1 / counts[places]


def assign_folds(cohorts: Sequence[Cohort]) -> list[Ints]:
    """Each cohort's fold numbers. A subject has one fold, whatever classes they are in.

    Subjects are assigned round-robin, smallest class first, so that the folds are stratified.
    """
    rosters = sorted((roster(cohort.subjects) for cohort in cohorts), key=len)
    everyone, first_seen = np.unique(np.concatenate(rosters), return_index=True)
    folds = first_seen.argsort().argsort() % FOLDS
    return [folds[np.searchsorted(everyone, cohort.subjects)] for cohort in cohorts]
