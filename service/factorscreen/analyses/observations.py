"""Series as the table of observations × variables that PCA and factor analysis take."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from factorscreen.analyses import new_data
from factorscreen.analyses.findings import Findings
from factorscreen.analyses.kind import Selection
from factorscreen.analyses.shapes import common_times, complete_values, series_names
from factorscreen.arrays import Bools, Floats
from factorscreen.errors import Refusal
from factorscreen.methods.centring import refuse_constants
from factorscreen.methods.factor.correlation import as_correlation
from factorscreen.schema import IntVector, Vector, axes
from factorscreen.series.inputs import DataLike
from factorscreen.series.series_set import SeriesSet

_FIRST_ROWS = 100


class ObservationFindings(Findings):
    variables: list[str]
    """The variables' names; for a cohort of curves, the times written out."""
    times: Vector | None = axes("variable", default=None)
    """For a cohort of curves, the time that each variable is; otherwise null."""
    series: list[str] | None = None
    """The series' ids, or their places from 1. In a cohort each is one observation."""
    labels: list[str | None] | None = None
    """Each series' label."""
    observation_series: IntVector | None = axes("observation", default=None)
    """The place in `series`, from 1, of the series that each observation comes from."""
    observation_times: Vector | None = axes("observation", default=None)
    """Each observation's time; null for a cohort of curves."""
    chosen_variables: list[str] | None = None
    """The option `variables`, by which new data are matched; null where all were used."""

    def _new_rows(self, new: DataLike, fields: dict[str, Any]) -> Floats:
        """New data as observation × variable, in the order of `variables`."""
        if self.times is not None:
            return new_data.new_curves(new, fields, self.times, self.chosen_variables)
        series = None if fields else new_data.in_table_order(new, self.variables)
        series = series or new_data.new_series(new, fields, len(self.variables))
        chosen = self.chosen_variables is not None
        return stacked_rows(new_data.with_fitted_variables(series, self.variables, chosen))


@dataclass(frozen=True)
class Observations:
    """A curve of one variable is one row. A series of several gives a row for each time."""

    series: SeriesSet
    rows: Floats
    variables: list[str]
    times: Floats | None

    @classmethod
    def of(cls, series: SeriesSet) -> "Observations":
        if len(series.variables) == 1:
            times = common_times(series)
            rows = complete_values(series)[:, : len(times), 0]
            made = cls(series, rows, [f"{time:.15g}" for time in times.tolist()], times)
        else:
            made = cls(series, stacked_rows(series), list(series.variables), None)
        if len(made.rows) < 2:
            raise Refusal(
                "too_few_observations",
                "There is only one observation. Send two or more curves, or a series of several "
                "variables at two or more times; one curve alone suits `ssa`.",
            )
        return made

    def as_matrix(self) -> tuple[Floats, list[str]] | None:
        """The correlations and their names, if the rows are a correlation or covariance matrix."""
        rows, names, ids = self.rows, self.variables, self.series.ids
        if self.times is not None:
            names = series_names(self.series)
        elif len(ids) == len(rows) and all(name in ids for name in names):
            # Where the rows have names too, a choice of variables is a matrix of its own.
            rows = rows[[ids.index(name) for name in names]]
        correlation = as_correlation(rows)
        return None if correlation is None else (correlation, names)

    def refuse_matrix(self, remedy: str) -> None:
        # Two observations of two variables can be symmetric by chance.
        if len(self.rows) > 2 and self.as_matrix():
            raise Refusal(
                "matrix_as_observations",
                "The data are a correlation or covariance matrix, whose rows are not "
                f"observations. {remedy}",
            )

    def constant(self) -> Bools:
        """Which variables never change."""
        # The first rows clear most variables, which saves a pass over a long table.
        same = (self.rows[:_FIRST_ROWS] == self.rows[0]).all(axis=0)
        return (self.rows == self.rows[0]).all(axis=0) if same.any() else same

    def refuse_constants(self, alternative: str = "") -> None:
        field = "variables" if self.times is None else "time_range"
        remedy = f"Leave it out with `{field}`{alternative}."
        refuse_constants(self.constant(), self.variables, remedy)

    def described(self, options: Selection) -> dict[str, Any]:
        """The fields of `ObservationFindings`."""
        return row_names(self.series, stacked=self.times is None) | {
            "variables": self.variables,
            "times": self.times,
            "chosen_variables": options.variables,
        }


def row_names(series: SeriesSet, stacked: bool) -> dict[str, Any]:
    """The fields that name observations: each a curve, or if `stacked` one time of a series."""
    inside, places = _sampled(series), np.arange(1, len(series) + 1)
    clock = np.broadcast_to(series.clock, inside.shape)
    return {
        "series": series_names(series),
        "labels": list(series.labels),
        "observation_series": places.repeat(series.lengths) if stacked else places,
        "observation_times": clock[inside] if stacked else None,
        "date_unit": series.date_unit,
    }


def stacked_rows(series: SeriesSet) -> Floats:
    values, inside = complete_values(series), _sampled(series)
    return values.reshape(inside.size, -1) if inside.all() else values[inside]


def _sampled(series: SeriesSet) -> Bools:
    """Series × time: false in the padding after a short series."""
    return np.arange(series.values.shape[1]) < series.lengths[:, None]
