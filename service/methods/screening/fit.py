"""Fit a class model under either rule, and report on it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType

import numpy as np

from service.errors import Refusal
from service.methods.arrays import Floats, Progress, ignore_progress
from service.methods.extraction import most_factors
from service.methods.screening.calibration import Calibration, calibrate
from service.methods.screening.checks import check_class, check_inputs, most_factors_of
from service.methods.screening.cohort import FOLDS, Cohort, as_promised, assign_folds
from service.methods.screening.drift import factor_norms
from service.methods.screening.model import Alternative, ClassModel, Membership
from service.methods.screening.moments import Moments
from service.methods.screening.profile import Profile
from service.methods.screening.published import fit_published, hold_out_published, published_limits
from service.methods.screening.rates import promised_rate, roc_curve, subject_rate
from service.methods.screening.ratio import Ratio, fit_ratio
from service.methods.screening.report import AlternativeReport, FitReport, report_on
from service.methods.screening.settings import FitSettings
from service.methods.screening.spectrum import MOST_AUTOMATIC_FACTORS, choose_factors, leading_axes
from service.methods.screening.training import NO_FOLD, Training

RATIO_SHARE = 0.9


@dataclass(frozen=True)
class Fit:
    model: ClassModel
    report: FitReport


def fit_class_model(
    reference: Cohort,
    settings: FitSettings,
    alternatives: Mapping[str, Cohort] = MappingProxyType({}),
    progress: Progress = ignore_progress,
) -> Fit:
    check_inputs(reference, settings, alternatives)
    if settings.rule == "published":
        return _fit_published(reference, settings)
    cohorts = as_promised([reference, *alternatives.values()], settings.promise)
    main, *others = map(Training, cohorts, assign_folds(cohorts))
    profile, ratios, calibration, held_out = _cross_fit(main, others, settings, progress)
    named = zip(alternatives, ratios, others, strict=True)
    factors = profile.curves.measure(reference.curves)[1]
    model = ClassModel(
        profile,
        calibration,
        None,
        tuple(Alternative(label, ratio, _membership(o, settings)) for label, ratio, o in named),
        reference.features.shape[1],
        factor_norms(factors[main.trusted], main.cohort.subjects[main.trusted]),
    )
    reports = []
    for k, (label, other) in enumerate(alternatives.items()):
        column, subjects = calibration.distances + k, cohorts[k + 1].subjects
        caught = calibration.judge(held_out[k + 1])[0].any(axis=1)
        roc = roc_curve(
            held_out[0][:, column], cohorts[0].subjects, held_out[k + 1][:, column], subjects
        )
        reports.append(
            AlternativeReport(
                label, len(subjects), other.subject_count, subject_rate(caught, subjects), roc
            )
        )
    rate = promised_rate(settings.false_alarm_rate, main.cohort.subject_count)
    suspects = np.flatnonzero(~main.trusted)
    return Fit(model, report_on(model, reference, held_out[0], rate, suspects, tuple(reports)))


def _cross_fit(
    main: Training, others: Sequence[Training], settings: FitSettings, progress: Progress
) -> tuple[Profile, list[Ratio], Calibration, list[Floats]]:
    factors = settings.factors or _automatic_factors(main.cohort, main.moments, settings)

    def learn(fold: int) -> tuple[Profile, list[Ratio]]:
        ratios = [
            fit_ratio(main.table_moments(fold), o.table_moments(fold), factors) for o in others
        ]
        return main.profile(fold, factors, settings.extraction), ratios

    profile, ratios = learn(NO_FOLD)
    distances, classes = len(profile.names), [main, *others]
    held_out = [np.empty((len(each.folds), distances + len(ratios))) for each in classes]
    for fold in range(FOLDS):
        fold_profile, fold_ratios = learn(fold)
        for each, statistics in zip(classes, held_out, strict=True):
            rows, cohort = each.rows(fold), each.cohort
            measured = fold_profile.measure(cohort.curves[rows], cohort.features[rows])[0]
            statistics[rows] = np.column_stack(
                [measured, *(r.measure(each.table[rows]) for r in fold_ratios)]
            )
        progress((fold + 1) / FOLDS)
    shares = np.full(distances, 1 / distances)
    if ratios:
        shares = np.append(shares * (1 - RATIO_SHARE), [RATIO_SHARE / len(ratios)] * len(ratios))
    calibration = calibrate(
        held_out[0], distances, shares, main.cohort.subjects, main.folds, settings.false_alarm_rate
    )
    return profile, ratios, calibration, held_out


def _membership(training: Training, settings: FitSettings) -> Membership | None:
    try:
        check_class(training.cohort, settings)
        profile, _, calibration, _ = _cross_fit(training, [], settings, ignore_progress)
    except Refusal:
        return None
    return Membership(profile, calibration)


def _automatic_factors(cohort: Cohort, moments: Moments, settings: FitSettings) -> int:
    rms, correlation = moments.standardised()
    points = int(np.count_nonzero(rms))
    most = min(most_factors_of(cohort), most_factors(points, settings.extraction))
    return choose_factors(leading_axes(correlation, MOST_AUTOMATIC_FACTORS)[0], points, most)


def _fit_published(reference: Cohort, settings: FitSettings) -> Fit:
    cohort = as_promised([reference], settings.promise)[0]
    moments = Moments.of(cohort.curves, np.arange(len(cohort.curves)))
    factors = settings.factors or _automatic_factors(cohort, moments, settings)
    fitted = fit_published(moments, factors, settings.extraction)
    held_out = hold_out_published(cohort, settings, factors)
    if held_out is None:
        raise Refusal(
            "singular_correlation", "R is singular without a fold. Use the calibrated rule."
        )
    norms = factor_norms(fitted.measure(cohort.curves)[1], cohort.subjects)
    limits = published_limits(fitted, settings)
    model = ClassModel(Profile(fitted, None), None, limits, (), cohort.features.shape[1], norms)
    return Fit(model, report_on(model, reference, *held_out, np.empty(0, np.int64)))
