"""Series as the table of observations × variables that PCA and factor analysis take."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from factorscreen.analyses.kind import Findings
from factorscreen.analyses.shapes import common_times, complete_values, series_names
from factorscreen.arrays import Bools, Floats
from factorscreen.errors import Refusal
from factorscreen.methods.centring import refuse_constants
from factorscreen.schema import IntVector, Vector, axes
from factorscreen.series.series_set import SeriesSet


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


@dataclass(frozen=True)
class Observations:
    """One-variable curves are a row each. Matrix series give a row for each time, stacked."""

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
            values = complete_values(series)
            inside = _inside(series)
            rows = values.reshape(inside.size, -1) if inside.all() else values[inside]
            made = cls(series, rows, list(series.variables), None)
        if len(rows) < 2:
            raise Refusal(
                "too_few_observations",
                "There is only one observation. Send two or more curves, or a series of several "
                "variables at two or more times; one curve alone suits `ssa`.",
            )
        return made

    def refuse_constants(self, alternative: str = "") -> None:
        field = "variables" if self.times is None else "time_range"
        constant = (self.rows == self.rows[0]).all(axis=0)
        refuse_constants(constant, self.variables, f"Leave it out with `{field}`{alternative}.")

    def described(self) -> dict[str, Any]:
        """The fields of `ObservationFindings`."""
        series, stacked = self.series, self.times is None
        inside, places = _inside(series), np.arange(1, len(series) + 1)
        clock = np.broadcast_to(series.clock, inside.shape)
        return {
            "variables": self.variables,
            "times": self.times,
            "series": series_names(series),
            "labels": list(series.labels),
            "observation_series": places.repeat(series.lengths) if stacked else places,
            "observation_times": clock[inside] if stacked else None,
        }


def _inside(series: SeriesSet) -> Bools:
    return np.arange(series.values.shape[1]) < series.lengths[:, None]
