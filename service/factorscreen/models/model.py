"""A class model as the library gives it: fit one, screen with it, save it and load it."""

from __future__ import annotations

import codecs
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

from pydantic import ValidationError

from factorscreen.arrays import Floats, Progress, ignore_progress
from factorscreen.deferred import pl
from factorscreen.errors import Refusal
from factorscreen.methods.class_model.rates import promised_rate
from factorscreen.methods.class_model.recalibration import at_rate
from factorscreen.models.assessment import assess, pool_visits
from factorscreen.models.baselines import check_baselines
from factorscreen.models.cohorts import gather, rows_labelled
from factorscreen.models.curves import Curves, curves_for, series_for
from factorscreen.models.evaluation import evaluate_holdout
from factorscreen.models.fitting import fit_screener
from factorscreen.models.histories import Recall, recall_nothing
from factorscreen.models.leaving_out import divide, excluded_numbers
from factorscreen.models.model_file import ModelFile, checked_screener, spelt_out
from factorscreen.models.options import FitOptions, RateChange
from factorscreen.models.passed_history import recall_from
from factorscreen.models.report import Report
from factorscreen.models.screened import Screened
from factorscreen.models.screener import Screener
from factorscreen.series.data import Data
from factorscreen.series.inputs import DataLike, as_data
from factorscreen.series.series_set import SeriesSet
from factorscreen.tabular import Tabular
from factorscreen.validation import validated, with_options

_OF_THE_NEW_CURVES = (
    "ids",
    "subject",
    "subjects",
    "series_labels",
    "valid",
    "visit",
    "visits",
    "recorded_at",
    "eye",
    "eyes",
)


@dataclass(frozen=True, repr=False, eq=False)
class Model(Tabular):
    screener: Screener
    """Everything that a decision depends on: the preparation and the class model."""
    options: FitOptions
    report: Report
    subjects: list[str] | None = None
    """The subjects that it was fitted on. A model file does not store them."""
    name: str = "model"
    version: int = 1

    @property
    def times(self) -> Floats:
        return self.screener.preparation.times

    @property
    def means(self) -> Floats:
        return self.screener.model.means

    @property
    def rms(self) -> Floats:
        return self.screener.model.rms

    @property
    def loadings(self) -> Floats:
        return self.screener.model.loadings

    @property
    def limits(self) -> dict[str, float]:
        return dict(self.screener.model.limits)

    def screen(
        self, data: DataLike, *, history: DataLike = None, baselines: DataLike = None, **fields: Any
    ) -> Screened:
        """Judge each curve of `data`. Curves without `times` are at the cohort's.

        `fields` are those of `read`. `history` holds the same people's accepted earlier curves;
        without `recorded_at`, oldest first. A model with a `baseline_label` needs `baselines`
        instead, and where some of those have that label, only they are used. Curves of either that
        name nobody are the one subject's of `data`, or else match its curves in order.
        """
        screener, series = self.screener, self._series(data, **fields)
        shared = {name: fields[name] for name in fields if name not in _OF_THE_NEW_CURVES}
        enrolled, own = None, series
        recall: Recall = recall_nothing
        if baselines is not None:
            enrolled, label = (
                _of_the_same(series, self._series(baselines, **shared)),
                screener.baseline_label,
            )
            if label and label in enrolled.labels:
                enrolled = enrolled.take(rows_labelled(enrolled, [label]))
            check_baselines(screener, enrolled)
        if history is not None:
            earlier = self._series(history, **shared)
            if not any(series.subjects) and not any(earlier.subjects):
                alone = len(series) == 1 or (
                    None not in series.visits and len(set(series.visits)) == 1
                )
                people = [str(0 if alone else row) for row in range(len(series))]
                own = replace(series, subjects=people)
            recall = recall_from(screener, _of_the_same(own, earlier), own)
        pooled = pool_visits(screener, own, screener.measure(series, enrolled))
        return Screened(series, assess(screener, own, pooled, recall))

    def at_rate(self, false_alarm_rate: float) -> Self:
        """The same model with the limits for another rate. It needs no cohort and no refit."""
        change = validated(RateChange, {"false_alarm_rate": false_alarm_rate})
        model = at_rate(self.screener.model, change.false_alarm_rate)
        alternatives = [
            one.model_copy(update={"sensitivity": None}) for one in self.report.alternatives
        ]
        promise = promised_rate(change.false_alarm_rate, model.calibrations[0].subjects)
        measured = {"false_alarm_rate": promise, "holdout": None, "alternatives": alternatives}
        return replace(
            self,
            screener=replace(self.screener, model=model),
            options=self.options.model_copy(update=dict(change)),
            report=self.report.model_copy(update=measured),
        )

    def save(self, file: str | PathLike[str]) -> None:
        """Write it in the format that a server exports and imports."""
        Path(file).write_bytes(self.to_file().model_dump_json().encode())

    def to_file(self) -> ModelFile:
        return ModelFile(
            format="factorscreen-model",
            format_version=self.screener.format_version,
            name=self.name,
            version=self.version,
            options=self.options,
            report=self.report.without_names(),
            screener=spelt_out(self.screener),
        )

    @classmethod
    def from_file(cls, file: ModelFile) -> Self:
        report = file.report.without_names()
        return cls(checked_screener(file), file.options, report, None, file.name, file.version)

    def to_polars(self) -> pl.DataFrame:
        """A row for each time of each variable: the class's mean, rms and loadings."""
        variables = self.screener.variables
        return pl.DataFrame(
            {
                "variable": [variable for variable in variables for _ in self.times],
                "time": self.times.tolist() * len(variables),
                "mean": self.means,
                "rms": self.rms,
                **{f"loading_{k}": column for k, column in enumerate(self.loadings.T, 1)},
            }
        )

    def _summary(self) -> list[str]:
        report, rate = self.report, self.report.false_alarm_rate
        return [
            f"A {self.screener.preparation.signal} class model of {report.curves:,} curves from "
            f"{report.subjects:,} subjects, with {report.factors} factors.",
            f"Expect {rate.estimate:.1%} false alarms ({rate.low:.1%} to {rate.high:.1%}).",
            *(
                ["It judges a person against their own history."]
                if self.screener.model.remembers
                else []
            ),
            *(f"Warning: {warning}" for warning in report.warnings),
        ]

    def _series(self, data: DataLike, **fields: Any) -> SeriesSet:
        if isinstance(data, Curves):  # a JSON request
            return curves_for(self.screener, [data])
        signal = self.screener.preparation.signal
        return series_for(self.screener, as_data(data, "wide", signal, **fields))


def _of_the_same(series: SeriesSet, earlier: SeriesSet) -> SeriesSet:
    """Give `earlier` curves that name nobody the subjects of `series`."""
    people = list(dict.fromkeys(series.subjects))
    if not any(earlier.subjects) and len(people) == 1:
        return replace(earlier, subjects=people * len(earlier))
    if not any(earlier.subjects) and len(earlier) == len(series):
        return replace(earlier, subjects=series.subjects)
    return earlier


@with_options(FitOptions)
def fit(data: DataLike, **options: Any) -> Model:
    """Fit a class model to a cohort, in which a row is a curve.

    Other keywords describe the data, as for `read`: above all `signal`, `times` and `subjects`.
    """
    own = {name: options.pop(name) for name in FitOptions.model_fields if name in options}
    cohort = as_data(data, "wide", **options)
    cohort.check_times()
    return fit_model(cohort, validated(FitOptions, own))


def fit_model(data: Data, options: FitOptions, progress: Progress = ignore_progress) -> Model:
    fitted, held = divide(data.series, options)
    cohorts = gather(data, options, fitted)
    screener, report = fit_screener(cohorts, progress)
    # Store a cohort's only label, so that an evaluation knows which curves should be members.
    labels = options.labels or list(filter(None, data.series.labels[:1])) or None
    settled = {name: getattr(options, name) for name in FitOptions.model_fields} | {
        "labels": labels,
        "exclude": excluded_numbers(data.series, options),
    }
    holdout = evaluate_holdout(screener, data.series.take(held), labels) if len(held) else None
    report = report.model_copy(update={"dataset_series": len(data), "holdout": holdout})
    return Model(screener, FitOptions.model_validate(settled), report, cohorts.subject_names)


def load(file: str | PathLike[str]) -> Model:
    """Open a model that `Model.save` wrote, or a server exported."""
    try:
        content = ModelFile.model_validate_json(
            Path(file).read_bytes().removeprefix(codecs.BOM_UTF8)
        )
    except ValidationError as error:
        first = error.errors()[0]
        cause = f"{'.'.join(map(str, first['loc'])) or 'content'}: {first['msg']}"
        raise Refusal(
            "invalid_model", f"{file} is not a model file that this version can open ({cause})."
        ) from None
    return Model.from_file(content)
