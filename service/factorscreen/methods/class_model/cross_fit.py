"""Fit the calibrated rule, with limits from cross-validation grouped by subject."""

from collections.abc import Sequence
from contextlib import suppress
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
from factorscreen.methods.class_model.rule_options import RuleOptions
from factorscreen.methods.class_model.spectrum import choose_factors
from factorscreen.methods.class_model.training import NO_FOLD, Training
from factorscreen.methods.extraction import Extraction

DISTANCE_WEIGHTS = np.array([0.55, 0.55, 1.0])
"""Each distance's weight in the nonconformity score. χ²_pattern detects most, so it weighs most."""
DISTANCE_MARGINS = {1: 3.3, 5: 1.5}
"""Standard deviations added to the distances' limits in a model with alternative classes, which
leaves the false alarms to the likelihood ratios. The key is how many cohort subjects the rate
allows past the limits: where that is one, a single artefact would otherwise set every limit."""


@dataclass(frozen=True)
class CrossFit:
    profile: Profile
    ratios: list[Ratio]
    calibration: Calibration
    held_out: list[Floats]
    """Curve × statistic: for the reference, then for each alternative."""
    extraction: Extraction


def cross_fit(
    reference: Training,
    others: Sequence[Training],
    options: RuleOptions,
    progress: Progress = ignore_progress,
) -> CrossFit:
    if options.factors:
        return _cross_fit(reference, others, options, options.factors, progress)
    most = choose_factors(reference.moments.standardised()[1], reference.moments.count)
    for factors in range(most, 0, -1):
        with suppress(Refusal):  # the extraction cannot give so many
            return _cross_fit(reference, others, options, factors, progress)
    # Time points that share no common factor still have a first principal component.
    options = options.model_copy(update={"extraction": "principal_components"})
    return _cross_fit(reference, others, options, 1, progress)


def _cross_fit(
    reference: Training,
    others: Sequence[Training],
    options: RuleOptions,
    factors: int,
    progress: Progress,
) -> CrossFit:
    def learn(fold: int, whole: FactorModel | None = None) -> tuple[Profile, list[Ratio]]:
        points = reference.cohort.curves.shape[1]
        ratios = [
            fit_ratio(reference.table_moments(fold), other.table_moments(fold), points, factors)
            for other in others
        ]
        return reference.profile(fold, factors, options.extraction, whole), ratios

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
    calibration = _calibrate(held_out[0], reference.cohort, options.false_alarm_rate)
    return CrossFit(
        _guarded(profile, reference.cohort, constant),
        ratios,
        calibration,
        held_out,
        options.extraction,
    )


def _guarded(profile: Profile, cohort: Cohort, constant: Bools) -> Profile:
    """Set `guards_constants` if each point that is `constant` in a fold is so in all the cohort."""
    curves = cohort.curves[:, constant]
    rounding = ROUNDING * np.abs(curves[0]) + ROUNDING * profile.curves.rms.max()
    if not constant.any() or (np.ptp(curves, axis=0) > rounding).any():
        return profile
    return replace(profile, curves=replace(profile.curves, guards_constants=True))


def _calibrate(held_out: Floats, cohort: Cohort, rate: float) -> Calibration:
    weights, margins = np.ones(held_out.shape[1]), np.zeros(held_out.shape[1])
    weights[: len(DISTANCES)] = DISTANCE_WEIGHTS
    if len(weights) > len(DISTANCES):
        allowed = rate * (cohort.subject_count + 1)
        margin = np.interp(allowed, list(DISTANCE_MARGINS), list(DISTANCE_MARGINS.values()))
        margins[: len(DISTANCES)] = margin
    return calibrate(held_out, weights, margins, cohort.subjects, rate)
