"""The first step: align each eye's samples (a trace) on the flash, and drop impossible values."""

from typing import NamedTuple

import numpy as np

from factorscreen.arrays import Bools, Floats, Ints
from factorscreen.series.faults import Fault
from factorscreen.series.kernels import kernel, plain, subkernel
from factorscreen.series.prepared import Recordings
from factorscreen.series.pupil.units import Unit
from factorscreen.series.tuning import Packed, Tuning

_SOUND, _BACKWARDS, _SHORT, _TIME_UNIT, _RATE, _VALUE_UNIT, _EMPTY = range(7)
_FAULTS = np.array(
    [
        0,
        Fault.TIMES_BACKWARDS,
        Fault.TOO_SHORT,
        Fault.WRONG_TIME_UNIT,
        Fault.RATE_TOO_LOW,
        Fault.WRONG_VALUE_UNIT,
        Fault.TOO_MUCH_LOST,
    ]
)


class Traces(NamedTuple):
    """A row for each variable of each series. Later steps remove samples in place."""

    times: Floats
    values: Floats
    counts: Ints
    """How many samples of each row are in use; 0 for a row with a fault."""
    steps: Floats
    """The usual time between the device's samples."""


def read_traces(
    recordings: Recordings,
    unit: Unit,
    window: tuple[float, float],
    needed: tuple[float, float],
    longest_step: float,
    tuning: Tuning,
) -> tuple[Traces, Ints, Bools]:
    """The samples within `window` of recordings that must cover the times `needed`.

    Also gives the faults seen so far, and which traces go on outside the window.
    """
    count, length, width = recordings.values.shape
    rows = count * width
    traces = Traces(
        np.empty((rows, length)), np.empty((rows, length)), np.zeros(rows, np.int64), np.ones(rows)
    )
    outcomes, cropped = np.zeros(rows, np.int64), np.zeros(rows, np.bool_)
    bounds = (unit.least, unit.greatest, unit.least_mean, unit.greatest_minimum)
    limits = tuple(map(float, (*window, *needed, longest_step, *bounds)))
    by_variable = plain(recordings.values.transpose(0, 2, 1))
    _read(recordings._replace(values=by_variable), limits, traces, outcomes, cropped, tuning.packed)
    return traces, _FAULTS[outcomes], cropped


@kernel
def _read(
    recordings: Recordings,
    limits: tuple[float, ...],
    traces: Traces,
    outcomes: Ints,
    cropped: Bools,
    packed: Packed,
) -> None:
    tuning = packed[0]
    first, last, start, end, longest_step, least, greatest, least_mean, greatest_minimum = limits
    sent, clock, lengths, onsets = recordings
    times, values, counts, steps = traces
    width = sent.shape[1]
    for trace in range(len(counts)):
        row = trace // width
        t, v = times[trace], values[trace]
        own_clock = clock[row if len(clock) > 1 else 0]
        _align(own_clock, sent[row, trace % width], lengths[row], onsets[row], t, v)
        count, cropped[trace] = _crop(t, v, lengths[row], first, last)
        step = _usual_step(t, count, tuning) if count > 1 else 0.0
        if step < 0:
            outcomes[trace] = _BACKWARDS
        elif step > tuning.not_seconds:
            outcomes[trace] = _TIME_UNIT
        elif count < 2 or t[0] > start or t[count - 1] < end:
            outcomes[trace] = _SHORT
        elif step > longest_step:
            outcomes[trace] = _RATE
        else:
            count, impossible = _keep_possible(t, v, count, least, greatest)
            if impossible > count or _off_level(v, count, least_mean, greatest_minimum):
                outcomes[trace] = _VALUE_UNIT
            elif count < 2:
                outcomes[trace] = _EMPTY
            else:
                counts[trace], steps[trace] = count, step


@subkernel
def _align(clock: Floats, sent: Floats, length: int, onset: float, t: Floats, v: Floats) -> None:
    """Copy the samples, with their times counted from the flash."""
    for i in range(length):
        t[i], v[i] = clock[i] - onset, sent[i]


@subkernel
def _crop(t: Floats, v: Floats, length: int, first: float, last: float) -> tuple[int, bool]:
    """Keep the samples from `first` to `last`. Gives their count, and if any others had a time."""
    count = outside = 0
    for i in range(length):
        count += (t[i] >= first) & (t[i] <= last)
        outside += (t[i] < first) | (t[i] > last)
    if count < length:
        kept = 0
        for i in range(length):
            t[kept], v[kept] = t[i], v[i]
            kept += first <= t[i] <= last
    return count, outside > 0


@subkernel
def _usual_step(t: Floats, count: int, tuning: Tuning) -> float:
    """The mean sampling interval, gaps excluded; -1 if a time does not increase."""
    step, used = (t[count - 1] - t[0]) / (count - 1), count - 1
    for _ in range(4):
        total, usual, backwards = 0.0, 0, 0
        gap = max(tuning.gap_steps * step, tuning.gap_seconds)
        for i in range(count - 1):
            interval = t[i + 1] - t[i]
            backwards += interval <= 0
            usual += interval <= gap
            total += interval if interval <= gap else 0.0
        if backwards:
            return -1.0
        if usual == used:
            break
        step, used = total / usual, usual
    return step


@subkernel
def _keep_possible(
    t: Floats, v: Floats, count: int, least: float, greatest: float
) -> tuple[int, int]:
    """How many samples are kept, and how many dropped ones were neither null nor a blink code."""
    kept = impossible = 0
    for i in range(count):
        kept += (v[i] >= least) & (v[i] <= greatest)
    if kept == count:
        return count, 0
    kept = 0
    for i in range(count):
        if least <= v[i] <= greatest:
            t[kept], v[kept] = t[i], v[i]
            kept += 1
        elif not (np.isnan(v[i]) or v[i] == 0 or v[i] == -1 or v[i] == 0.5):
            impossible += 1
    return kept, impossible


@subkernel
def _off_level(v: Floats, count: int, least_mean: float, greatest_minimum: float) -> bool:
    total, low = 0.0, 0
    for i in range(count):
        total += v[i]
        low += v[i] <= greatest_minimum
    return count > 0 and (total < least_mean * count or low == 0)
