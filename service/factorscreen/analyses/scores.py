"""What a result's `transform` gives for new series, with the names of its rows."""

from __future__ import annotations

from typing import Self

import numpy as np

from factorscreen.analyses import shapes, sizes
from factorscreen.analyses.factor_schema import FactorFindings
from factorscreen.analyses.findings import Findings
from factorscreen.analyses.lagged_pca_schema import LaggedPcaFindings
from factorscreen.analyses.observations import row_names
from factorscreen.analyses.pca import PcaFindings
from factorscreen.deferred import pl
from factorscreen.schema import Cube, IntVector, Matrix, Vector, axes
from factorscreen.series.data import Data
from factorscreen.series.series_set import SeriesSet

MAX_SCORES = 10_000_000
"""They are computed while the request waits."""


class Scores(Findings):
    series: list[str]
    """The new series' ids, or their places from 1."""
    labels: list[str | None]
    """Each series' label."""

    def _overview(self) -> pl.DataFrame:
        return self.to_polars("scores")


class ObservationScores(Scores):
    observation_series: IntVector = axes("observation")
    """The place in `series`, from 1, of the series that each observation comes from."""
    observation_times: Vector | None = axes("observation")
    """Each observation's time; null for curves, of which each is one observation."""
    scores: Matrix = axes("observation", "component")
    """On the result's components or factors."""

    @classmethod
    def of(cls, fitted: PcaFindings | FactorFindings, new: SeriesSet) -> Self:
        stacked = fitted.times is None
        _check_size(int(new.lengths.sum()) if stacked else len(new), len(fitted.explained))
        return cls(scores=fitted.transform(Data(new)), **row_names(new, stacked))


class SeriesScores(Scores):
    times: Vector = axes("time")
    """The scores' times; after `resample`, sample numbers."""
    scores: Cube = axes("series", "time", "component")
    """The component time series. In the direction `columns`, `series` names the variables."""

    @classmethod
    def of(cls, fitted: LaggedPcaFindings, new: SeriesSet) -> Self:
        steps = fitted.steps
        names, labels = shapes.series_names(new), list(new.labels)
        if steps and steps.swapped:
            names, labels = list(new.variables), [None] * len(new.variables)
        resample = steps.resample if steps else None
        _check_size(len(names) * (resample or int(new.lengths.max())), len(fitted.explained))
        scores = fitted.transform(Data(new))
        times = np.arange(1.0, resample + 1) if resample else shapes.common_times(new)
        # A difference has the time of its last sample.
        times, unit = times[-scores.shape[1] :], None if resample else new.date_unit
        return cls(series=names, labels=labels, times=times, date_unit=unit, scores=scores)


SCORES: dict[str, type[ObservationScores | SeriesScores]] = {
    "pca": ObservationScores,
    "factor": ObservationScores,
    "lagged-pca": SeriesScores,
}
"""By the kinds of analysis that can score new data."""


def _check_size(rows: int, components: int) -> None:
    remedy = "Score the series in parts, with `series_ids` or `time_range`."
    sizes.check_cells(rows * components, "The scores", remedy, MAX_SCORES)
