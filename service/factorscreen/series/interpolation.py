"""Linear interpolation of series onto a grid, with nothing cleaned, smoothed or extrapolated."""

import numpy as np

from factorscreen.arrays import Bools, Floats, Ints
from factorscreen.series.faults import Fault
from factorscreen.series.kernels import kernel, subkernel
from factorscreen.series.prepared import Prepared, Recordings
from factorscreen.series.tuning import Packed, Tuning

NEARBY = 0.75  # of a step: a time of the grid with no sample this near was not measured
ROUNDING = 1e-6  # of a step: times as close as this are the same time

_BACKWARDS, _SHORT, _EDGE, _LONG, _LOST = range(5)
_FAULTS = np.array(
    [Fault.TIMES_BACKWARDS, Fault.TOO_SHORT, Fault.GAP_AT_EDGE, Fault.LONG_GAP, Fault.TOO_MUCH_LOST]
)


def prepare_generic(recordings: Recordings, grid: Floats, tuning: Tuning) -> Prepared:
    """A row for each variable of each series."""
    count, length, width = recordings.values.shape
    nothing = np.empty((count * width, 0))
    if _are_complete_on(recordings, grid):
        curves, zeros = recordings.values.mT.reshape(-1, length).copy(), np.zeros(count * width)
        return Prepared(curves, zeros.astype(np.int64), nothing, nothing, zeros, nothing)
    times, kept = np.empty((2, count * width, length))
    counts = np.zeros(count * width, np.int64)
    found = np.zeros((count * width, len(_FAULTS)), np.bool_)
    bridged, steps = np.zeros(count * width), np.diff(grid)
    rounding = ROUNDING * float(steps.min())
    _drop_nulls(recordings, grid, rounding, times, kept, counts, found, tuning.packed)
    _share_unmeasured(times, counts, grid, steps, bridged)
    curves = interpolate(times, kept, counts, grid, rounding)
    return Prepared(curves, found @ _FAULTS, nothing, nothing, bridged, nothing)


def _are_complete_on(recordings: Recordings, grid: Floats) -> bool:
    """The usual case, in which there is nothing to interpolate."""
    values, clock, lengths, onsets = recordings
    on_grid = np.array_equal(clock, grid[None]) and not onsets.any()
    return bool(on_grid and (lengths == len(grid)).all() and not np.isnan(values.sum()))


def interpolate(
    times: Floats, values: Floats, counts: Ints, grid: Floats, rounding: float
) -> Floats:
    """The first `counts` samples of each row at `grid`. A sample on the grid is copied exactly."""
    curves = np.zeros((len(counts), len(grid)))
    _interpolate(times, values, counts, grid, rounding, curves)
    return curves


@kernel
def _interpolate(
    times: Floats, values: Floats, counts: Ints, grid: Floats, rounding: float, curves: Floats
) -> None:
    for row in range(len(counts)):
        t, v, i = times[row], values[row], 0
        for j in range(len(grid) if counts[row] else 0):
            while i < counts[row] - 1 and t[i] < grid[j] - rounding:
                i += 1
            if i == 0 or t[i] <= grid[j] + rounding:
                curves[row, j] = v[i]
            else:
                curves[row, j] = v[i] - (v[i] - v[i - 1]) * ((t[i] - grid[j]) / (t[i] - t[i - 1]))


@kernel
def _drop_nulls(
    recordings: Recordings,
    grid: Floats,
    rounding: float,
    times: Floats,
    kept: Floats,
    counts: Ints,
    found: Bools,
    packed: Packed,
) -> None:
    tuning = packed[0]
    values, clock, lengths, onsets = recordings
    width = values.shape[2]
    start, end = grid[0] + rounding, grid[-1] - rounding
    for trace in range(len(counts)):
        row = trace // width
        t, count, nulls, lost = times[trace], 0, 0, 0.0
        first, last = np.inf, -np.inf
        for i in range(lengths[row]):
            time = clock[row if len(clock) > 1 else 0, i] - onsets[row]
            value = values[row, i, trace % width]
            found[trace, _BACKWARDS] |= time <= last
            if not np.isnan(time):
                first, last = min(first, time), time
            if np.isnan(time) or np.isnan(value):
                nulls += 1
                continue
            if nulls and count:
                missing = _share_missing(t[count - 1], time, nulls, grid[0], grid[-1])
                lost += missing
                whole = (time - t[count - 1]) * nulls / (nulls + 1) / (end - start)
                found[trace, _LONG] |= (
                    missing > 0 and nulls > 2 and whole > tuning.longest_generic_gap
                )
            t[count], kept[trace, count] = time, value
            count, nulls = count + 1, 0
        if found[trace, _BACKWARDS]:
            continue
        counts[trace] = count
        if first > start or last < end:
            found[trace, _SHORT] = True
        elif count:
            found[trace, _EDGE] = t[0] > start or t[count - 1] < end
        found[trace, _LOST] = lost > tuning.most_lost or (count == 0 and lengths[row] > 0)


@kernel
def _share_unmeasured(
    times: Floats, counts: Ints, grid: Floats, steps: Floats, shares: Floats
) -> None:
    for row in range(len(counts)):
        t, i, far = times[row], 0, 0
        for j in range(len(grid)):
            reach = NEARBY * min(steps[max(j - 1, 0)], steps[min(j, len(steps) - 1)])
            while i < counts[row] and t[i] < grid[j] - reach:
                i += 1
            far += i == counts[row] or t[i] > grid[j] + reach
        shares[row] = far / len(grid)


@subkernel
def _share_missing(before: float, after: float, nulls: int, start: float, end: float) -> float:
    """The share of `start` to `end` that the nulls between two samples stand for."""
    overlap = max(min(after, end) - max(before, start), 0.0)
    return overlap * nulls / (nulls + 1) / (end - start)
