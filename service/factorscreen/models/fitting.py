"""Fit a `Screener` and build its report. Nothing here touches the database."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from factorscreen.arrays import Bools, Floats, Progress, ignore_progress
from factorscreen.methods.class_model import (
    ClassModel,
    FitReport,
    fit_class_model,
    published_rejections,
    what_history_needs,
)
from factorscreen.models.cohorts import Cohorts
from factorscreen.models.report import CohortCurve, ExcludedCurve, HeldOut, Report
from factorscreen.models.screener import Screener
from factorscreen.series.pupil.parameters import PARAMETERS

MOST_QUANTILES = 1000
MOST_NAMED = 1000
MOST_PLOTTED = 2000
NOTABLE_SHARE = 0.05  # of the curves, or of the model's span


def fit_screener(cohorts: Cohorts, progress: Progress = ignore_progress) -> tuple[Screener, Report]:
    options, data = cohorts.options, cohorts.data
    progress(0.1)
    fit = fit_class_model(
        cohorts.reference,
        options,
        cohorts.alternatives,
        lambda share: progress(0.1 + 0.7 * share),
    )
    parameters = cohorts.measured.prepared.parameters[cohorts.rows(options.labels)]
    ranked_by = PARAMETERS if cohorts.preparation.pupil else ()
    screener = Screener(
        preparation=cohorts.preparation,
        model=fit.model,
        variables=tuple(cohorts.series.variables),
        protocol=data.protocol or data.device,
        device=data.device,
        baseline_label=options.baseline_label,
        parameter_quantiles=tuple(map(_quantiles, parameters.T[: len(ranked_by)])),
        ranked_by=ranked_by,
        cohort_times=_shared_clock(cohorts),
    )
    return screener, _report(cohorts, fit.model, fit.report)


def _shared_clock(cohorts: Cohorts) -> Floats | None:
    """The raw times that the whole cohort shares, kept for curves that are sent without times."""
    series = cohorts.series
    if series.times is None:
        return None
    clock = series.times_of(int(series.lengths.argmax()))
    agree = (series.times[:, : len(clock)] == clock) | np.isnan(series.times[:, : len(clock)])
    if not agree.all() or np.isnan(clock).any() or np.array_equal(clock, cohorts.preparation.times):
        return None
    return clock.copy()


def _quantiles(values: Floats) -> Floats:
    known = np.sort(values[~np.isnan(values)])
    count = min(len(known), MOST_QUANTILES)
    return known[((np.arange(count) + 0.5) * len(known) / max(count, 1)).astype(int)]


def _report(cohorts: Cohorts, model: ClassModel, fit: FitReport) -> Report:
    def named(row: int) -> dict[str, Any]:
        return {
            "number": cohorts.dataset_rows[row] + 1,
            "series_id": cohorts.series.ids[row],
            "subject": cohorts.series.subjects[row],
        }

    options, times = cohorts.options, cohorts.preparation.times
    suspects = cohorts.rows(options.labels)[np.asarray(fit.suspects, int)]
    excluded = cohorts.excluded
    plotted = slice(None, None, math.ceil(fit.curves / MOST_PLOTTED))
    published = published_rejections(cohorts.unsmoothed_reference(), options, fit.factors)
    wanted = (
        model.calibrations
        and cohorts.preparation.pupil
        and not (options.personal or options.baseline_label)
    )
    lacking = wanted and options.promise == "new_subjects" and not model.remembers
    advice = what_history_needs(fit.returning_subjects) if lacking else None
    # Repeated pupil tests suggest that their owner expects a history.
    unexpected = advice and fit.curves > fit.subjects
    return Report.model_validate(
        vars(fit)
        | {
            "warnings": [
                *_cohort_warnings(cohorts),
                *fit.warnings,
                *([advice] if unexpected else []),
            ],
            "personal": "history" if model.remembers else "off",
            "history_advice": advice,
            "signs": model.profile.signs,
            "published_rule_rejects": published,
            "suspects": [CohortCurve(**named(row)) for row in suspects[:MOST_NAMED]],
            "excluded": [
                ExcludedCurve(**named(row), reasons=cohorts.reasons(row))
                for row in excluded[:MOST_NAMED]
            ],
            "excluded_count": len(excluded),
            "left_out_times": np.unique(times[np.asarray(fit.left_out_points, int) % len(times)]),
            "held_out": HeldOut(
                chi2_u=fit.held_out_chi2_u[plotted].tolist(),
                chi2_f=fit.held_out_chi2_f[plotted].tolist(),
            ),
        }
    )


def _cohort_warnings(cohorts: Cohorts) -> Iterator[str]:
    if len(cohorts.excluded) > NOTABLE_SHARE * len(cohorts.candidates) or cohorts.duplicates.any():
        yield cohorts.describe_excluded()
    rows, times = cohorts.rows(cohorts.options.labels), cohorts.preparation.times
    if (longer := int(_cut_short(cohorts)[rows].sum())) > NOTABLE_SHARE * len(rows):
        yield (
            f"The curves differ in length, and the model has only the times that nearly all cover: "
            f"{times[0]:g} to {times[-1]:g}. {longer} of {len(rows)} curves were cut short, and "
            "nothing outside those times is judged. `time_range` chooses a span, as far as half "
            "of the curves reach."
        )


def _cut_short(cohorts: Cohorts) -> Bools:
    """The rows with samples well outside the model's times, but inside any `time_range`."""
    series, times = cohorts.series, cohorts.preparation.times
    first, last = cohorts.options.time_range or (-np.inf, np.inf)
    slack = max(NOTABLE_SHARE * (times[-1] - times[0]), 2 * np.diff(times).mean())
    clocks = series.clock - series.onsets[:, None] if series.onsets.any() else series.clock
    outside = (clocks < times[0] - slack) | (clocks > times[-1] + slack)
    outside &= (clocks >= first) & (clocks <= last)
    columns = outside.any(axis=0)
    return (outside[:, columns] & ~np.isnan(series.values[:, columns, 0])).any(axis=1)
