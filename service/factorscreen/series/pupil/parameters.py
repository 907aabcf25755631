"""The light-reflex parameters that a medic reads, and the features that a class model takes.

Sizes are in the signal's unit and times in seconds. Velocities are positive both ways.
"""

from typing import NamedTuple

import numpy as np

from factorscreen.arrays import Floats, Ints
from factorscreen.series.kernels import kernel, subkernel
from factorscreen.series.tuning import Packed, Tuning

PARAMETERS: tuple[str, ...] = (
    "baseline",
    "minimum",
    "amplitude",
    "latency",
    "mean_constriction_velocity",
    "max_constriction_velocity",
    "dilation_velocity",
    "t75",
)
# Models of format 1 hold their cohort's two mean velocities as chords, and rank a curve by those.
MEASURES = (*PARAMETERS, "constriction_chord", "dilation_chord")
FEATURES: tuple[str, ...] = (
    "log_baseline",
    "log_relative_amplitude",
    "quarter_time",
    "log_constriction_time",
    "recovered_share",
)


class Reflex(NamedTuple):
    """The model's constants that the kernels need to measure a reflex."""

    origin: float
    width: float
    """The start and the width of the bins."""
    constriction_end: float
    millimetre: float
    closed: float
    packed: Packed


@kernel
def measure_parameters(
    bins: Floats, smooth: Floats, sharp: Floats, spans: Ints, reflex: Reflex, parameters: Floats
) -> None:
    """Fill in `MEASURES` for each row. Levels are read from `smooth`, and speeds from `sharp`."""
    origin, width, _, millimetre, _, packed = reflex
    tuning = packed[0]
    for row in range(len(bins)):
        first, stop, level, out = spans[row, 0], spans[row, 1], smooth[row], parameters[row]
        if not stop:
            continue
        baseline, flash, lowest = _landmarks(bins[row], level, first, stop, reflex)
        minimum = level[lowest]
        amplitude = baseline - minimum
        out[0], out[1], out[2] = baseline, minimum, amplitude
        if amplitude < tuning.least_response * millimetre or lowest < flash + 3:
            continue
        turn = float(lowest)
        if lowest + 1 < stop:
            turn += _vertex(level[lowest - 1], minimum, level[lowest + 1])
        quarter, most = _quartile_places(level, flash, lowest, baseline)
        onset = _onset(
            sharp[row],
            max(int(2 * quarter - most) - 2, flash + 1),
            min(int(quarter) + 1, lowest),
            tuning,
        )
        out[3] = origin + (onset + 0.5) * width
        out[4] = _mean_speed(sharp[row], lowest, flash - 1, minimum, amplitude) / width
        out[8] = amplitude / (max(turn - onset, 1.0) * width)
        out[5] = _steepest_fall(sharp[row], int(onset), lowest) / width
        later = min(lowest + int(tuning.dilation_seconds / width + 0.5), stop - 1)
        if (later - lowest) * width >= tuning.shortest_dilation:
            end = _quick_phase_end(level, lowest, later, stop, tuning)
            out[6] = _mean_speed(level, lowest, end + 1, minimum, level[end] - minimum) / width
            out[9] = (level[later] - minimum) / ((later - turn) * width)
        out[7] = (_crossing(level, lowest, stop, minimum + 0.75 * amplitude) - turn) * width


@kernel
def measure_features(
    bins: Floats, smooth: Floats, spans: Ints, reflex: Reflex, features: Floats
) -> None:
    """Fill in `FEATURES` for each row: levels and crossing times, which noise moves little."""
    origin, width, constriction_end, millimetre, closed, packed = reflex
    tuning = packed[0]
    least = tuning.least_response * millimetre
    for row in range(len(bins)):
        first, stop, level, out = spans[row, 0], spans[row, 1], smooth[row], features[row]
        if not stop:
            continue
        baseline, flash, lowest = _landmarks(bins[row], level, first, stop, reflex)
        size = max(baseline - closed, least)
        amplitude = max(baseline - level[lowest], 0.0)
        quarter, most = _quartile_places(level, flash, lowest, baseline)
        start = min(int((constriction_end + tuning.recovery_from - origin) / width), stop - 1)
        end = min(int((constriction_end + tuning.recovery_to - origin) / width), stop)
        out[0] = np.log(size / millimetre)
        out[1] = np.log((amplitude + least) / size)
        out[2] = origin + (quarter + 0.5) * width
        out[3] = np.log((most - quarter + 1) * width)
        out[4] = (_mean(level, start, end) - level[lowest]) / (amplitude + least)


@subkernel
def _landmarks(
    bins: Floats, level: Floats, first: int, stop: int, reflex: Reflex
) -> tuple[float, int, int]:
    """The baseline, the first bin after the flash, and the bin of the minimum."""
    origin, width, constriction_end, _, _, packed = reflex
    tuning = packed[0]
    flash = max(int(-origin / width + 0.5), first)
    start = max(flash - int(tuning.baseline_seconds / width + 0.5), first)
    baseline = _mean(bins, start, max(flash, start + int(tuning.shortest_baseline / width + 0.5)))
    lowest, minimum = flash, level[flash]
    for j in range(
        flash, min(int((constriction_end + tuning.late_minimum - origin) / width), stop)
    ):
        if level[j] < minimum:
            lowest, minimum = j, level[j]
    return baseline, flash, lowest


@subkernel
def _quartile_places(
    level: Floats, flash: int, lowest: int, baseline: float
) -> tuple[float, float]:
    """Where a quarter and three quarters of the constriction are done.

    Found by walking back from the minimum, so that earlier unrest is not taken for the response.
    """
    amplitude = max(baseline - level[lowest], 0.0)
    quarter = _crossing(level, lowest, flash - 1, baseline - 0.25 * amplitude)
    most = _crossing(level, lowest, flash - 1, baseline - 0.75 * amplitude)
    return np.fmax(quarter, float(flash)), np.fmax(most, float(flash))


@subkernel
def _onset(v: Floats, first: int, stop: int, tuning: Tuning) -> float:
    """The fractional bin at which the constriction's acceleration nears its peak."""
    onset, sharpest = first, 0.0
    for j in range(first, stop):
        if _bend(v, j) < sharpest:
            onset, sharpest = j, _bend(v, j)
    # Smoothing turns a sudden start into a peak that lags it, so take the peak's rising edge.
    shoulder = tuning.onset_share * sharpest
    while onset > first and _bend(v, onset - 1) <= shoulder:
        onset -= 1
    if onset == first:
        return float(onset)
    here, before = _bend(v, onset), _bend(v, onset - 1)
    return onset - (here - shoulder) / (here - before)


@subkernel
def _mean_speed(v: Floats, lowest: int, stop: int, minimum: float, height: float) -> float:
    """The change per bin between 10% and 90% of a slope that rises from `lowest` towards `stop`."""
    low = _crossing(v, lowest, stop, minimum + 0.1 * height)
    high = _crossing(v, lowest, stop, minimum + 0.9 * height)
    return 0.8 * height / abs(high - low) if high != low else np.nan


@subkernel
def _quick_phase_end(v: Floats, lowest: int, later: int, stop: int, tuning: Tuning) -> int:
    """The bin at which the dilation, fastest before `later`, has slowed to its slow phase."""
    end = lowest
    for j in range(lowest, later):
        if v[j + 1] - v[j] > v[end + 1] - v[end]:
            end = j
    slow = tuning.quick_phase_end * (v[end + 1] - v[end])
    while end < stop - 1 and v[end + 1] - v[end] > slow:
        end += 1
    return end


@subkernel
def _steepest_fall(v: Floats, first: int, stop: int) -> float:
    steepest = 0.0
    for j in range(first, stop):
        steepest = max(steepest, v[j] - v[j + 1])
    return steepest


@subkernel
def _bend(v: Floats, j: int) -> float:
    return v[j - 1] - 2 * v[j] + v[j + 1]


@subkernel
def _vertex(before: float, least: float, after: float) -> float:
    """Parabolic interpolation: the offset of the minimum from the middle of three points."""
    if min(before, after) <= least:
        return 0.0
    return (before - after) / (2 * ((before - least) + (after - least)))


@subkernel
def _crossing(v: Floats, start: int, stop: int, target: float) -> float:
    """Where `v` first rises to `target` on the way from `start` to `stop`; NaN if it does not."""
    if v[start] >= target:
        return float(start)
    direction = 1 if stop > start else -1
    for j in range(start + direction, stop, direction):
        if v[j] >= target:
            return j - direction * (v[j] - target) / (v[j] - v[j - direction])
    return np.nan


@subkernel
def _mean(v: Floats, start: int, stop: int) -> float:
    total = 0.0
    for value in v[start:stop]:
        total += value
    return total / (stop - start)
