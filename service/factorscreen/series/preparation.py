"""Preparation: the preprocessing that a model applies to its cohort and every new curve alike."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from factorscreen.arrays import Floats
from factorscreen.errors import Refusal, require
from factorscreen.limits import MAX_MAGNITUDE, check_size
from factorscreen.series.grid import (
    Span,
    choose_grid,
    recorded_clocks,
    thinned,
    typical_step,
    without_stray_times,
)
from factorscreen.series.interpolation import prepare_generic
from factorscreen.series.kernels import plain
from factorscreen.series.prepared import Prepared, Recordings
from factorscreen.series.pupil.pipeline import Pipeline
from factorscreen.series.pupil.planning import PupilPlan, holds_a_reflex, plan_pupil
from factorscreen.series.series_set import SeriesSet, Signal
from factorscreen.series.tuning import Tuning

BLOCK_SAMPLES = 80_000  # worked on at a time, so that the steps find them in the CPU's cache
SHORTEST_ROW = 150  # a short recording still takes as many bins as the model has
PLANNING_SERIES = 2_000


@dataclass(frozen=True)
class Preparation:
    signal: Signal
    smooth: bool
    """Whether pupil curves are low-passed. Generic series never are."""
    times: Floats
    """The model's grid; for pupils, in seconds from the flash."""
    pupil: PupilPlan | None
    tuning: Tuning

    def __post_init__(self) -> None:
        times, pupil = self.times, self.pupil
        require((pupil is None) == (self.signal == "generic"), "its plan does not suit its signal")
        require(self.tuning.is_sound, "a constant of its preparation is out of range")
        finite = times.ndim == 1 and (np.abs(times) <= 2 * MAX_MAGNITUDE).all()
        require(finite and len(times) > 1 and (np.diff(times) > 0).all(), "its times do not rise")
        if pupil:
            require(holds_a_reflex(times), "its times are not seconds around a flash")
            rebasing = pupil.rebasing
            require(not rebasing or rebasing.weights.shape == times.shape, "its weights do not fit")

    @property
    def measures_size(self) -> bool:
        """Whether the features begin with the pupil's size."""
        return self.pupil is not None and self.pupil.measures_size

    def apply(self, series: SeriesSet, keep_unsmoothed: bool = False) -> Prepared:
        """Prepare each series by itself. One that cannot be judged gets faults, not an error."""
        count, length, width = series.values.shape
        check_size(count, len(self.times), width)
        size = BLOCK_SAMPLES // (max(length, len(self.times), SHORTEST_ROW) * max(width, 1)) or 1
        if count <= size:
            return _by_series(count, width, *self._traces(series, slice(None), keep_unsmoothed))
        whole: list[np.ndarray] = []
        for first in range(0, count, size):
            parts = self._traces(series, slice(first, first + size), keep_unsmoothed)
            whole = whole or [np.empty((count * width, *p.shape[1:]), p.dtype) for p in parts]
            for array, part in zip(whole, parts, strict=True):
                array[first * width : (first + size) * width] = part
        return _by_series(count, width, *whole)

    def _traces(self, series: SeriesSet, rows: slice, keep_unsmoothed: bool) -> Prepared:
        """A row for each variable of each series in `rows`."""
        values, clock, onsets = series.values[rows], series.clock, plain(series.onsets[rows])
        if series.valid is not None:
            values = np.where(series.valid[rows, :, None], values, np.nan)
        clock = without_stray_times(
            clock[rows] if len(clock) > 1 else clock, onsets, self._needed, self.tuning.main_run
        )
        # The kernels check no bounds.
        lengths = np.minimum(series.lengths[rows], min(values.shape[1], clock.shape[1]))
        block = Recordings(plain(values), plain(clock), plain(lengths, np.int64), onsets)
        if self._pipeline is not None:
            return self._pipeline.run(block, keep_unsmoothed)
        return prepare_generic(block, plain(self.times), self.tuning)

    @cached_property
    def _needed(self) -> Span:
        """The times that a recording must cover."""
        return self._pipeline.needed if self._pipeline else (self.times[0], self.times[-1])

    @cached_property
    def _pipeline(self) -> Pipeline | None:
        if self.pupil is None:
            return None
        return Pipeline(self.pupil, plain(self.times), self.smooth, self.tuning)


def plan_preparation(
    cohort: SeriesSet, signal: Signal, smooth: bool = True, span: Span | None = None
) -> Preparation:
    """The preparation that suits `cohort`, or a refusal if it cannot be of this signal."""
    if signal != "generic" and cohort.times is None:
        raise Refusal(
            "times_required",
            f"A {signal} cohort needs times, to find the flash and to tell blinks. Send `times` in "
            "seconds, or use the signal `generic`.",
        )
    if len(cohort) > PLANNING_SERIES:
        # At random, since a stride could fall in step with the order of the series.
        rows = np.random.default_rng(0).choice(len(cohort), PLANNING_SERIES, replace=False)
        cohort = cohort.take(rows)
    if signal == "generic":
        cohort = replace(cohort, values=cohort.trusted_values)
    clocks = recorded_clocks(cohort)
    step = typical_step(clocks)
    if signal == "generic":
        return Preparation(signal, smooth, thinned(choose_grid(clocks, step, span)), None, Tuning())
    return Preparation(signal, smooth, *plan_pupil(cohort, signal, clocks, step, span), Tuning())


def warm_up() -> None:
    """Compile every kernel, or load it from the cache, so that no request waits for that."""
    times = np.linspace(0, 1, 51)
    series = SeriesSet.of(5 - times[None], times)
    for smooth in (True, False):
        plan_preparation(series, "pupil_mm", smooth).apply(series)
    percent = SeriesSet.of(-30 * times[None], times)
    plan_preparation(percent, "pupil_percent").apply(percent)
    plan_preparation(series, "generic").apply(series)


def _by_series(count: int, width: int, *traces: np.ndarray) -> Prepared:
    """Join the rows of a series' variables into one."""
    if width == 1:
        return Prepared(*traces)
    curves, faults, parameters, features, bridged, unsmoothed = (
        array.reshape(count, width, *array.shape[1:]) for array in traces
    )
    return Prepared(
        curves.reshape(count, width * curves.shape[2]),
        np.bitwise_or.reduce(faults, axis=1),
        parameters.mean(axis=1),
        features.mean(axis=1),
        bridged.mean(axis=1),
        unsmoothed.reshape(count, width * unsmoothed.shape[2]),
    )
