"""What the preparation of pupillograms learns from a cohort: grid, unit and constriction."""

from dataclasses import dataclass

import numpy as np

from factorscreen.arrays import Floats
from factorscreen.errors import Refusal, require
from factorscreen.series.grid import MOST_POINTS, Span, choose_grid, regular_grid
from factorscreen.series.pupil.rebasing import Rebasing, baseline_window, conventional_level
from factorscreen.series.pupil.units import Unit, choose_unit
from factorscreen.series.series_set import SeriesSet, Signal
from factorscreen.series.tuning import Tuning

LONGEST_STEP = 0.21  # seconds: 5 Hz
SHORTEST_STEP = 1 / 130  # a denser grid adds no information after the low-pass
COARSE_STEP = 0.02
LATEST_START, EARLIEST_END, LONGEST_SPAN = 0.15, 0.5, 120.0
CONSTRICTED = 0.95  # of the cohort's amplitude
LATEST_MINIMUM = 2.5
LEVEL_TOLERANCE = 0.05  # of the amplitude; the real sizes of even one person's pupil vary more
USUAL_CONSTRICTION_END = 0.8


@dataclass(frozen=True)
class PupilPlan:
    unit: Unit
    constriction_end: float
    """Seconds from the flash until the cohort's typical pupil has all but finished constricting."""
    rebasing: Rebasing | None
    """For curves that are relative to a baseline."""
    measures_size: bool
    """Whether the features begin with the pupil's size."""

    def __post_init__(self) -> None:
        require(
            0 < self.constriction_end <= LATEST_MINIMUM, "its constriction does not end in time"
        )


def plan_pupil(
    cohort: SeriesSet, signal: Signal, clocks: Floats, step: float, span: Span | None
) -> tuple[Floats, PupilPlan]:
    """The grid and the plan for a cohort whose `clocks` count from the flash."""
    if step > LONGEST_STEP:
        raise Refusal(
            "wrong_time_unit",
            f"The cohort's samples are {step:.3g} apart, which cannot be seconds of a light "
            "reflex. Send `times` and `onset` in seconds (divide milliseconds by 1000).",
        )
    grid = choose_grid(clocks, step, span)
    _check_grid(grid)
    if step < SHORTEST_STEP or len(grid) > MOST_POINTS:
        grid = regular_grid(grid[0], grid[-1], COARSE_STEP)
    modelled = (clocks > grid[0] - step / 2) & (clocks < grid[-1] + step / 2)
    values = np.where(modelled[..., None], cohort.trusted_values, np.nan)
    unit = choose_unit(values.transpose(0, 2, 1).reshape(-1, values.shape[1]), signal)
    constriction_end, amplitude = _constriction(clocks, values[..., 0], unit)
    baselines = _baselines(clocks, values[..., 0], grid)
    level = conventional_level(signal, unit, baselines, LEVEL_TOLERANCE * amplitude)
    window = baseline_window(grid, Tuning())
    rebasing = None if level is None else Rebasing(window / window.sum(), level)
    return grid, PupilPlan(unit, constriction_end, rebasing, measures_size=level is None)


def holds_a_reflex(grid: Floats) -> bool:
    start, end = grid[0], grid[-1]
    return start <= LATEST_START and EARLIEST_END <= end <= start + LONGEST_SPAN


def _check_grid(grid: Floats) -> None:
    covered = f"The times to model run from {grid[0]:.6g} to {grid[-1]:.6g} s from the flash"
    if grid[0] > LATEST_START or grid[-1] < EARLIEST_END:
        raise Refusal(
            "flash_outside_recording",
            f"{covered}, and must cover 0 to {EARLIEST_END} s at least. Send times in seconds and "
            "the flash's time on that clock as `onset`, and widen any `time_range`.",
        )
    if not holds_a_reflex(grid):
        raise Refusal(
            "recording_too_long",
            f"{covered}, and the limit is {LONGEST_SPAN:g} s. Send one series for each flash, "
            "or give a `time_range`.",
        )


def _baselines(clocks: Floats, values: Floats, grid: Floats) -> Floats:
    """The mean before the reflex of each curve that has samples there."""
    window = grid[baseline_window(grid, Tuning())]
    inside = (clocks >= window[0]) & (clocks <= window[-1]) & ~np.isnan(values)
    known = inside.any(axis=1)
    return np.mean(values[known], axis=1, where=inside[known])


def _constriction(clocks: Floats, values: Floats, unit: Unit) -> tuple[float, float]:
    """The constriction's end and amplitude, from the cohort's median curve in bins of 50 ms."""
    width = 0.05
    inside = (clocks >= 0) & (clocks < LATEST_MINIMUM) & (values > unit.least)
    bins, values = (clocks[inside] / width).astype(np.uint8), values[inside]
    sizes = np.bincount(bins, minlength=1)
    filled = np.flatnonzero(sizes > sizes.max() / 4)
    by_bin = np.split(values[bins.argsort(kind="stable")], sizes.cumsum())
    curve = np.array([np.median(by_bin[place], overwrite_input=True) for place in filled])
    if not len(curve) or (fall := curve[0] - curve).max() < 0.1 * unit.millimetre:
        return USUAL_CONSTRICTION_END, 0.0
    end = float(filled[np.argmax(fall >= CONSTRICTED * fall.max())] + 0.5) * width
    return round(end, 3), float(fall.max())
