"""Choose a model's time grid from its cohort's clocks (each series' sample times)."""

import math

import numpy as np

from factorscreen.arrays import Floats
from factorscreen.errors import Refusal
from factorscreen.series.series_set import SeriesSet

MOST_POINTS = 2_000
NEARLY_ALL = 0.9

Span = tuple[float, float]


def typical_step(clocks: Floats) -> float:
    """The usual time between samples. `clocks` has a row a series, padded with NaN."""
    steps = np.diff(_once_if_shared(clocks), axis=1)
    forward = steps[steps > 0]
    if not forward.size or forward.size < (steps <= 0).sum():
        raise Refusal(
            "unusable_times",
            "The series have fewer than two samples, or their times do not increase. Send each "
            "series as samples in the order of time.",
        )
    # The median ignores dropped rows; the mean of the steps near it removes jitter and rounding.
    median = np.quantile(forward, 0.5, method="lower")
    return float(forward[forward < 1.75 * median].mean())


def recorded_clocks(cohort: SeriesSet) -> Floats:
    """Each series' times from its onset, and NaN where it has ended or not yet begun."""
    recorded = np.arange(cohort.values.shape[1]) < cohort.lengths[:, None]
    known = recorded & ~np.isnan(cohort.values).all(axis=2)
    if (known != recorded).any():
        begun = np.logical_or.accumulate(known, axis=1)
        within = begun & np.logical_or.accumulate(known[:, ::-1], axis=1)[:, ::-1]
        # Nulls at the ends of a few series are gaps; at the ends of many, they pad a ragged table.
        if within.any() and (within != recorded).any(axis=1).mean() > 0.25:
            recorded = within
    return np.where(recorded, cohort.clock - cohort.onsets[:, None], np.nan)


def choose_grid(clocks: Floats, step: float, wanted: Span | None) -> Floats:
    """The clock that the series share, or else a regular one, over the span nearly all cover.

    A `wanted` span takes its place, as far as half of the series reach.
    """
    clocks = _once_if_shared(clocks)
    clocks = clocks[np.isfinite(clocks).sum(axis=1) >= 2]
    starts, ends = np.nanmin(clocks, axis=1), np.nanmax(clocks, axis=1)
    span = float(np.median(ends - starts))
    start, end = _latest_usual(starts, span, step), -_latest_usual(-ends, span, step)
    rounding = 1e-4 * step
    if wanted:
        first, last = wanted
        start = first if np.median(starts) <= first + rounding else start
        end = last if np.median(ends) >= last - rounding else end
    grid = _shared_clock(clocks, rounding)
    if grid is None:
        grid = regular_grid(start, end, step) if start < end else np.empty(0)
    grid = grid[(grid >= start - rounding) & (grid <= end + rounding)]
    if len(grid) < 2:
        raise Refusal(
            "no_common_times",
            f"The series have no stretch of time in common{' in `time_range`' if wanted else ''}. "
            "Give their times from a common origin, or give each its `onset`.",
        )
    return grid


def regular_grid(start: float, end: float, step: float) -> Floats:
    """Multiples of a round number near `step`, from `start` to `end`."""
    step = float(f"{max(step, (end - start) / (MOST_POINTS - 1)):.3g}")
    first, last = math.ceil(start / step - 1e-6), math.floor(end / step + 1e-6)
    return np.unique((float(first) + np.arange(max(last - first + 1, 0))) * step)


def thinned(grid: Floats) -> Floats:
    """Every k-th time of a grid with more than `MOST_POINTS`."""
    return grid[:: math.ceil(len(grid) / MOST_POINTS)].copy()


def without_stray_times(clock: Floats, onsets: Floats, span: Span, main_run: float) -> Floats:
    """The clock, with NaN for what lies past a step backwards outside `span`."""
    backwards = (clock[:, 1:] <= clock[:, :-1]).any(axis=1)
    if not backwards.any():
        return clock
    clock = np.broadcast_to(clock, (len(onsets), clock.shape[1])).copy()
    for row in np.flatnonzero(np.broadcast_to(backwards, len(onsets))):
        times = clock[row] - onsets[row]
        steps_back = times[1:] <= times[:-1]
        runs = np.append(0, np.cumsum(steps_back))
        inside = np.bincount(runs, (times >= span[0]) & (times <= span[1]))
        best = runs == inside.argmax()
        # Either time at a step backwards may be the wrong one.
        sure = times[best & ~np.append(steps_back, False) & ~np.append(False, steps_back)]
        covers = (sure <= span[0]).any() and (sure >= span[1]).any()
        # Many samples in other runs are a second recording, and nothing says which is meant.
        if covers and inside.max() >= main_run * inside.sum():
            clock[row, ~best] = np.nan
    return clock


def _once_if_shared(clocks: Floats) -> Floats:
    return clocks[:1] if (clocks == clocks[:1]).all() else clocks


def _latest_usual(starts: Floats, span: float, step: float) -> float:
    """The latest start, ignoring outliers and any well past the 98th percentile."""
    starts = starts[starts <= np.quantile(starts, 0.75, method="lower") + 0.15 * span]
    return float(starts[starts <= np.quantile(starts, 0.98, method="lower") + 0.99 * step].max())


def _shared_clock(clocks: Floats, rounding: float) -> Floats | None:
    """The times on which nearly all series agree, as far as each goes."""
    present = np.isfinite(clocks).sum(axis=0)
    used = present > 0
    clocks, present = clocks[:, used], present[used]
    middle = np.take_along_axis(np.sort(clocks, axis=0), present[None] // 2, axis=0)[0]
    agree = ~(np.abs(clocks - middle) > rounding).any(axis=1)
    if agree.mean() < NEARLY_ALL:
        return None
    return np.unique(middle[np.isfinite(clocks[agree]).any(axis=0)])
