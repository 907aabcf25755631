"""Learn the calibrated rule, and score every curve with what was learned without its subject."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from factorscreen.arrays import Bools, Floats, Progress, ignore_progress
from factorscreen.errors import Refusal
from factorscreen.methods.class_model.calibration import Calibration, calibrate
from factorscreen.methods.class_model.cohort import FOLDS, Cohort
from factorscreen.methods.class_model.factor_model import FactorModel
from factorscreen.methods.class_model.moments import ROUNDING
from factorscreen.methods.class_model.profile import DISTANCES, Profile
from factorscreen.methods.class_model.ratio import Ratio, fit_ratio
from factorscreen.methods.class_model.settings import FitSettings
from factorscreen.methods.class_model.spectrum import choose_factors
from factorscreen.methods.class_model.training import NO_FOLD, Training

DISTANCE_WEIGHTS = np.array([0.55, 0.55, 1.0])
"""Of the `DISTANCES`. χ²_pattern detects most, so it takes most of the false alarms."""
GUARD_HANDICAPS = {1: 3.3, 5: 1.5}
"""Beside ratios the distances only guard against gross curves. Their handicap, by the number of
subjects that the rate allows past the limits: where that is one, an artefact would set them all."""


@dataclass(frozen=True)
class CrossFit:
    profile: Profile
    ratios: list[Ratio]
    calibration: Calibration
    held_out: list[Floats]
    """Curve × statistic: for the reference, then for each alternative."""


def cross_fit(
    reference: Training,
    others: Sequence[Training],
    settings: FitSettings,
    progress: Progress = ignore_progress,
) -> CrossFit:
    if settings.factors:
        return _cross_fit(reference, others, settings, settings.factors, progress)
    most = choose_factors(reference.moments.standardised()[1], reference.moments.count)
    for factors in range(most, 1, -1):
        try:
            return _cross_fit(reference, others, settings, factors, progress)
        except Refusal:
            continue  # The extraction cannot give so many.
    return _cross_fit(reference, others, settings, 1, progress)


def _cross_fit(
    reference: Training,
    others: Sequence[Training],
    settings: FitSettings,
    factors: int,
    progress: Progress,
) -> CrossFit:
    def learn(fold: int, whole: FactorModel | None = None) -> tuple[Profile, list[Ratio]]:
        points = reference.cohort.curves.shape[1]
        ratios = [
            fit_ratio(reference.table_moments(fold), other.table_moments(fold), points, factors)
            for other in others
        ]
        return reference.profile(fold, factors, settings.extraction, whole), ratios

    profile, ratios = learn(NO_FOLD)
    classes, distances = [reference, *others], len(DISTANCES)
    held_out = [np.empty((len(each.folds), distances + len(ratios))) for each in classes]
    constant = profile.curves.rms == 0
    for fold in range(FOLDS):
        fold_profile, fold_ratios = learn(fold, profile.curves)
        constant |= fold_profile.curves.rms == 0
        for each, statistics in zip(classes, held_out, strict=True):
            rows, cohort = each.rows(fold), each.cohort
            measured = fold_profile.measure(cohort.curves[rows], cohort.features[rows])
            statistics[rows, :distances] = measured[0]
            # A fold's separation differs from the whole cohort's, and would shift all its ratios.
            for column, (whole, part) in enumerate(
                zip(ratios, fold_ratios, strict=True), distances
            ):
                statistics[rows, column] = whole.log_ratio(part.position(each.table[rows]))
        progress((fold + 1) / FOLDS)
    calibration = _calibrate(held_out[0], reference.cohort, settings.false_alarm_rate)
    return CrossFit(_guarded(profile, reference.cohort, constant), ratios, calibration, held_out)


def _guarded(profile: Profile, cohort: Cohort, constant: Bools) -> Profile:
    """Guard the points that were `constant` in any fold, unless members too depart from them."""
    curves = cohort.curves[:, constant]
    rounding = ROUNDING * np.abs(curves[0]) + ROUNDING * profile.curves.rms.max()
    if not constant.any() or (np.ptp(curves, axis=0) > rounding).any():
        return profile
    return replace(profile, curves=replace(profile.curves, guards_constants=True))


def _calibrate(held_out: Floats, cohort: Cohort, rate: float) -> Calibration:
    weights, handicaps = np.ones(held_out.shape[1]), np.zeros(held_out.shape[1])
    weights[: len(DISTANCES)] = DISTANCE_WEIGHTS
    if len(weights) > len(DISTANCES):
        allowed = rate * (cohort.subject_count + 1)
        handicap = np.interp(allowed, list(GUARD_HANDICAPS), list(GUARD_HANDICAPS.values()))
        handicaps[: len(DISTANCES)] = handicap
    return calibrate(held_out, weights, handicaps, cohort.subjects, rate)
