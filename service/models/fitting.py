"""Fit a screener and write its report. Nothing here touches the database."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from service.datasets.summary import subjects_in
from service.methods.arrays import Floats, Progress, ignore_progress
from service.methods.screening import FitReport, fit_class_model, published_rejections
from service.models.cohorts import Cohorts, gather
from service.models.options import FitOptions
from service.models.report import CohortCurve, ExcludedCurve, HeldOut, Report
from service.models.screener import Screener
from service.series.series_set import SeriesSet, Signal

MOST_QUANTILES = 1000
MOST_NAMED = 1000
MOST_PLOTTED = 2000


@dataclass(frozen=True)
class Fitted:
    screener: Screener
    report: Report
    subjects: list[str]


def fit_screener(
    series: SeriesSet,
    signal: Signal,
    options: FitOptions,
    protocol: str | None = None,
    progress: Progress = ignore_progress,
) -> Fitted:
    cohorts = gather(series, signal, options)
    progress(0.1)
    fit = fit_class_model(
        cohorts.reference,
        options.settings,
        cohorts.alternatives,
        lambda share: progress(0.1 + 0.7 * share),
    )
    parameters = cohorts.measured.prepared.parameters[cohorts.rows(options.labels)]
    screener = Screener(
        preparation=cohorts.preparation,
        model=fit.model,
        variables=tuple(cohorts.series.variables),
        protocol=protocol,
        baseline_label=options.baseline_label,
        parameter_quantiles=tuple(_quantiles(column) for column in parameters.T),
    )
    return Fitted(screener, _report(cohorts, fit.report), subjects_in(cohorts.series))


def _quantiles(values: Floats) -> Floats:
    known = np.sort(values[~np.isnan(values)])
    count = min(len(known), MOST_QUANTILES)
    return known[((np.arange(count) + 0.5) * len(known) / max(count, 1)).astype(int)]


def _report(cohorts: Cohorts, fit: FitReport) -> Report:
    def named(row: int) -> dict[str, Any]:
        return {
            "number": cohorts.dataset_rows[row] + 1,
            "series_id": cohorts.series.ids[row],
            "subject": cohorts.series.subjects[row],
        }

    options, times = cohorts.options, cohorts.preparation.times
    suspects = cohorts.rows(options.labels)[np.asarray(fit.suspects, int)]
    candidates = cohorts.candidates
    excluded = candidates[~cohorts.measured.judged[candidates]]
    plotted = slice(None, None, math.ceil(fit.curves / MOST_PLOTTED))
    published = published_rejections(cohorts.unsmoothed().reference, options.settings, fit.factors)
    return Report.model_validate(
        vars(fit)
        | {
            "published_rule_rejects": published,
            "suspects": [CohortCurve(**named(row)) for row in suspects[:MOST_NAMED]],
            "excluded": [
                ExcludedCurve(**named(row), reasons=cohorts.measured.reasons(row))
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
