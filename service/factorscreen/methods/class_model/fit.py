"""Fit a class model under either rule, and report on it."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType

import numpy as np

from factorscreen.arrays import Progress, ignore_progress
from factorscreen.errors import Refusal
from factorscreen.methods.class_model.checks import check_class, check_inputs
from factorscreen.methods.class_model.cohort import Cohort, as_promised, assign_folds
from factorscreen.methods.class_model.cross_fit import CrossFit, cross_fit
from factorscreen.methods.class_model.drift import factor_norms
from factorscreen.methods.class_model.model import Alternative, ClassModel, Membership
from factorscreen.methods.class_model.moments import Moments
from factorscreen.methods.class_model.profile import DISTANCES, Profile
from factorscreen.methods.class_model.published import (
    fit_published,
    hold_out_published,
    published_limits,
)
from factorscreen.methods.class_model.rates import promised_rate, roc_curve, subject_rate
from factorscreen.methods.class_model.report import AlternativeReport, FitReport, report_on
from factorscreen.methods.class_model.settings import FitSettings
from factorscreen.methods.class_model.spectrum import choose_factors
from factorscreen.methods.class_model.training import Training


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
    fitted = cross_fit(main, others, settings, progress)
    factors = fitted.profile.curves.measure(reference.curves)[1]
    model = ClassModel(
        profile=fitted.profile,
        calibration=fitted.calibration,
        published_limits=None,
        alternatives=tuple(
            Alternative(label, ratio, _membership(other, settings))
            for label, ratio, other in zip(alternatives, fitted.ratios, others, strict=True)
        ),
        feature_count=reference.features.shape[1],
        factor_norms=factor_norms(factors[main.trusted], main.cohort.subjects[main.trusted]),
    )
    report = report_on(
        model,
        reference,
        fitted.held_out[0],
        promised_rate(settings.false_alarm_rate, main.cohort.subject_count),
        np.flatnonzero(~main.trusted),
        tuple(
            _report_alternative(fitted, reference, place, label, other)
            for place, (label, other) in enumerate(alternatives.items())
        ),
    )
    return Fit(model, report)


def _membership(training: Training, settings: FitSettings) -> Membership | None:
    try:
        check_class(training.cohort, settings)
        fitted = cross_fit(training, [], settings)
    except Refusal:
        return None
    return Membership(fitted.profile, fitted.calibration)


def _report_alternative(
    fitted: CrossFit, reference: Cohort, place: int, label: str, other: Cohort
) -> AlternativeReport:
    column, held_out = len(DISTANCES) + place, fitted.held_out[place + 1]
    caught = fitted.calibration.rejects(held_out)
    return AlternativeReport(
        label=label,
        curves=len(other.curves),
        subjects=other.subject_count,
        sensitivity=subject_rate(caught, other.subjects),
        roc=roc_curve(
            fitted.held_out[0][:, column], reference.subjects, held_out[:, column], other.subjects
        ),
    )


def _fit_published(reference: Cohort, settings: FitSettings) -> Fit:
    cohort = as_promised([reference], settings.promise)[0]
    moments = Moments.of(cohort.curves, np.arange(len(cohort.curves)))
    factors = settings.factors or choose_factors(moments.standardised()[1], moments.count)
    fitted = fit_published(moments, factors, settings.extraction)
    model = ClassModel(
        profile=Profile(fitted, None),
        calibration=None,
        published_limits=published_limits(fitted, settings),
        alternatives=(),
        feature_count=cohort.features.shape[1],
        factor_norms=factor_norms(fitted.measure(cohort.curves)[1], cohort.subjects),
    )
    held_out, rate = hold_out_published(cohort, settings, factors)
    return Fit(model, report_on(model, reference, held_out, rate, np.empty(0, np.int64)))
