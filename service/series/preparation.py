"""The one preparation that a model's cohort and every new curve pass through."""

from dataclasses import dataclass
from functools import cached_property
from typing import get_args

import numpy as np

from service.errors import Refusal
from service.series.grid import choose_grid, recorded_clocks, thinned, typical_step
from service.series.interpolation import prepare_generic
from service.series.kernels import Floats, Ints, plain
from service.series.limits import MAX_MAGNITUDE, check_size
from service.series.pupil.pipeline import Pipeline
from service.series.pupil.planning import PupilPlan, check_pupil_grid, plan_pupil
from service.series.series_set import SeriesSet, Signal

BLOCK_SAMPLES = 80_000  # worked on at a time, so that the steps find them in the CPU's cache
SHORTEST_ROW = 150  # a short recording still takes as many cells as the model has
PLANNING_SERIES = 2_000


@dataclass(frozen=True)
class Prepared:
    """One row a series. Of a row with faults, only `faults` and `bridged` have a meaning."""

    curves: Floats
    """The values at the model's times, variable after variable."""
    faults: Ints
    """A mask of `Fault`; 0 where the series can be judged."""
    parameters: Floats
    """The light-reflex `PARAMETERS`, as the mean over the eyes. NaN where one does not exist."""
    features: Floats
    """Finite, steady forms of the parameters, in which a class model can take a distance."""
    bridged: Floats
    """The share of the model's times that was filled in."""


@dataclass(frozen=True)
class Preparation:
    signal: Signal
    smooth: bool
    """Whether pupil curves are low-passed. Generic series never are."""
    times: Floats
    """The model's grid; for pupils, in seconds from the flash."""
    pupil: PupilPlan | None = None

    def __post_init__(self) -> None:
        if self.signal not in get_args(Signal):
            raise _invalid(f"its signal is not one of {', '.join(get_args(Signal))}")
        if (self.pupil is None) != (self.signal == "generic"):
            raise _invalid("`pupil` must be given for a pupil signal, and only for one")
        times = self.times
        if times.ndim != 1 or len(times) < 2 or not (np.abs(times) <= 2 * MAX_MAGNITUDE).all():
            raise _invalid("its times are not a list of two or more finite numbers")
        if not (np.diff(times) > 0).all():
            raise _invalid("its times do not increase")
        if self.pupil is not None:
            try:
                check_pupil_grid(times)
            except Refusal as refusal:
                raise _invalid("its times are not seconds around a flash") from refusal

    @property
    def measures_size(self) -> bool:
        """Whether the features begin with the pupil's size."""
        return self._pipeline is not None and self._pipeline.first_feature == 0

    def apply(self, series: SeriesSet) -> Prepared:
        """Prepare each series by itself. One that cannot be judged gets faults, not an error."""
        count, length, width = series.values.shape
        check_size(count, len(self.times), width)
        size = BLOCK_SAMPLES // (max(length, len(self.times), SHORTEST_ROW) * max(width, 1)) or 1
        if count <= size:
            return _by_series(count, width, *self._traces(series, slice(None)))
        whole: list[np.ndarray] = []
        for first in range(0, count, size):
            parts = self._traces(series, slice(first, first + size))
            whole = whole or [np.empty((count * width, *p.shape[1:]), p.dtype) for p in parts]
            for array, part in zip(whole, parts, strict=True):
                array[first * width : (first + size) * width] = part
        return _by_series(count, width, *whole)

    def _traces(self, series: SeriesSet, rows: slice) -> tuple[np.ndarray, ...]:
        """The fields of `Prepared`, with a row for each variable of each series in `rows`."""
        values, clock = plain(series.values[rows]), series.clock
        clock = plain(clock[rows] if len(clock) > 1 else clock)
        # The kernels check no bounds.
        lengths = np.minimum(series.lengths[rows], min(values.shape[1], clock.shape[1]))
        block = values, clock, plain(lengths, np.int64), plain(series.onsets[rows])
        if self._pipeline is not None:
            return self._pipeline.run(*block, None if series.valid is None else series.valid[rows])
        curves, faults, bridged = prepare_generic(*block, plain(self.times))
        nothing = np.empty((len(curves), 0))
        return curves, faults, nothing, nothing, bridged

    @cached_property
    def _pipeline(self) -> Pipeline | None:
        if self.pupil is None:
            return None
        return Pipeline(self.pupil, plain(self.times), self.smooth, self.signal)


def plan_preparation(cohort: SeriesSet, signal: Signal, smooth: bool = True) -> Preparation:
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
    clocks = recorded_clocks(cohort)
    step = typical_step(clocks)
    if signal == "generic":
        return Preparation(signal, smooth, thinned(choose_grid(clocks, step)))
    return Preparation(signal, smooth, *plan_pupil(cohort, signal, clocks, step))


def warm_up() -> None:
    """Compile every kernel, or load it from the cache, so that no request waits for that."""
    times = np.linspace(0, 1, 51)
    series = SeriesSet.of(5 - times[None], times)
    for smooth in (True, False):
        plan_preparation(series, "pupil_mm", smooth).apply(series)
    plan_preparation(series, "generic").apply(series)


def _by_series(count: int, width: int, *traces: np.ndarray) -> Prepared:
    """Join the rows of a series' variables into one."""
    if width == 1:
        return Prepared(*traces)
    curves, faults, parameters, features, bridged = (
        array.reshape(count, width, *array.shape[1:]) for array in traces
    )
    return Prepared(
        curves.reshape(count, width * curves.shape[2]),
        np.bitwise_or.reduce(faults, axis=1),
        parameters.mean(axis=1),
        features.mean(axis=1),
        bridged.mean(axis=1),
    )


def _invalid(problem: str) -> Refusal:
    return Refusal(
        "invalid_model", f"The model's preparation is unusable: {problem}. Export the model again."
    )
