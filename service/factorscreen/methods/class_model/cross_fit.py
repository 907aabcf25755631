"""Fit the calibrated rule, with limits from cross-validation grouped by subject."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from factorscreen.arrays import Bools, Floats, Ints, Progress, ignore_progress
from factorscreen.errors import Refusal
from factorscreen.methods.class_model.calibration import Calibration, HeldOut, calibrate
from factorscreen.methods.class_model.cohort import FOLDS, Cohort
from factorscreen.methods.class_model.factor_model import Guard
from factorscreen.methods.class_model.moments import NO_FOLD, ROUNDING
from factorscreen.methods.class_model.profile import Measures, Profile
from factorscreen.methods.class_model.rule_options import RuleOptions
from factorscreen.methods.class_model.spectrum import choose_factors
from factorscreen.methods.class_model.training import Training
from factorscreen.methods.extraction import Extraction

# The nonconformity score is the largest of weight × z − margin. `benchmarks.studies.terms` shows
# what each constant buys. Distances have weights, which tame the heavy tails that artefacts give.
POPULATION_WEIGHT = 0.4
PATTERN_WEIGHT, LONE_PATTERN_WEIGHT = 0.55, 0.8
SIGN_MARGINS = {"weak": 0.0, "slow": 0.5, "small": 0.5, "wide": 0.5}
RATIO_MARGIN = -0.6
TAUGHT_MARGIN = 2.0
"""For a sign that a taught class wholly covers, and which needs no false alarms of its own."""
SMALL_COHORT_MARGINS = {1: 3.0, 3: 0.0}
"""For the distances beside a taught class, by how many cohort subjects the rate allows past the
limits. Where that is one, a single artefact would set every limit."""


@dataclass(frozen=True)
class CrossFit:
    profile: Profile
    calibrations: tuple[Calibration, ...]
    held_out: list[Floats]
    """Curve × statistic, as strangers: for the reference, then for each alternative."""
    extraction: Extraction


def cross_fit(
    reference: Training,
    others: Sequence[Training],
    options: RuleOptions,
    progress: Progress = ignore_progress,
) -> CrossFit:
    def attempt(**settled: object) -> CrossFit:
        return _cross_fit(reference, others, options.model_copy(update=settled), progress)

    if options.factors:
        return attempt()
    most = choose_factors(reference.moments.standardised()[1], reference.moments.count)
    for factors in range(most, 0, -1):
        with suppress(Refusal):  # the extraction cannot give so many
            return attempt(factors=factors)
    # Time points that share no common factor still have a first principal component.
    return attempt(factors=1, extraction="principal_components")


def _cross_fit(
    reference: Training, others: Sequence[Training], options: RuleOptions, progress: Progress
) -> CrossFit:
    profile, classes = reference.profile(NO_FOLD, options, others), [reference, *others]
    allowed = options.false_alarm_rate * (reference.cohort.subject_count + 1)
    weights, margins = _weights_and_margins(profile, len(others), allowed)
    subjects = reference.cohort.subjects
    held_out = [np.empty((len(each.folds), len(weights))) for each in classes]
    trials = list(reference.sittings.trials()) if options.personal == "history" else []
    returning = [np.empty((len(rows), len(weights))) for rows, _ in trials]
    constant = profile.curves.rms == 0
    for fold in range(FOLDS):
        part = _on_scale_of(profile, reference.profile(fold, options, others, profile.curves))
        constant |= part.curves.rms == 0
        measures = [_measure(part, each, fold) for each in classes]
        for each, statistics, own in zip(classes, held_out, measures, strict=True):
            statistics[each.rows(fold)] = part.statistics(own)
        places = np.cumsum(reference.folds == fold) - 1
        for (rows, earlier), statistics in zip(trials, returning, strict=True):
            inside = np.flatnonzero(reference.folds[rows] == fold)
            statistics[inside] = _with_history(
                part, measures[0], places[rows[inside]], places[earlier[inside]]
            )
        progress((fold + 1) / FOLDS)
    lengths = [HeldOut(0, held_out[0], subjects)] + [
        HeldOut(earlier.shape[1], statistics, subjects[rows])
        for (rows, earlier), statistics in zip(trials, returning, strict=True)
    ]
    return CrossFit(
        _guarded(profile, reference.cohort, constant),
        calibrate(lengths, weights, margins, options.false_alarm_rate),
        held_out,
        options.extraction,
    )


def _measure(profile: Profile, training: Training, fold: int) -> Measures:
    rows = training.rows(fold)
    return profile.measure(training.cohort.curves[rows], training.cohort.features[rows])


def _with_history(profile: Profile, measures: Measures, rows: Ints, earlier: Ints) -> Floats:
    assert profile.traits
    counts = np.full(len(rows), earlier.shape[1])
    expected = profile.traits.expect(measures.coordinates[earlier], counts)
    bare = measures._replace(curves=measures.curves[:, :0])  # the statistics need no copy of them
    return profile.statistics(bare.take(rows), expected)


def _on_scale_of(whole: Profile, fold: Profile) -> Profile:
    """A fold's separations differ from the whole cohort's, and would shift all its ratios."""
    if not (whole.traits and fold.traits):
        return fold
    return replace(fold, traits=replace(fold.traits, separations=whole.traits.separations))


def _weights_and_margins(profile: Profile, ratios: int, allowed: float) -> tuple[Floats, Floats]:
    distances = [POPULATION_WEIGHT] * 2 + [PATTERN_WEIGHT if profile.signs else LONE_PATTERN_WEIGHT]
    signs = np.array([SIGN_MARGINS[sign] for sign in profile.signs])
    if profile.traits:
        signs += TAUGHT_MARGIN * profile.traits.taught_shares
    small = np.interp(allowed, list(SMALL_COHORT_MARGINS), list(SMALL_COHORT_MARGINS.values()))
    directions = np.append(signs, [RATIO_MARGIN] * ratios)
    return np.append(distances, np.ones_like(directions)), np.append(
        [small if ratios else 0] * 3, directions
    )


def _guarded(profile: Profile, cohort: Cohort, constant: Bools) -> Profile:
    """Guard the points that are `constant` in a fold, if each is so in all the cohort."""
    curves = cohort.curves[:, constant]
    rounding = ROUNDING * np.abs(curves[0]) + ROUNDING * profile.curves.rms.max()
    if not constant.any() or (np.ptp(curves, axis=0) > rounding).any():
        return profile
    return replace(profile, curves=replace(profile.curves, guard=Guard(20.0, ROUNDING)))
