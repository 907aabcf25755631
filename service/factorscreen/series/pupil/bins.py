"""Average each trace over equal bins of time, the same for every rate, and bridge its gaps.

A bin's mean uses every sample in it, where picking values at the bins' times would throw away
most of a fast device's samples and keep all their noise.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from factorscreen.arrays import Floats, Ints
from factorscreen.series.kernels import kernel, subkernel
from factorscreen.series.pupil.traces import Traces
from factorscreen.series.tuning import Packed, Tuning

ROUNDING = 1e-4  # of a bin

Scratch = tuple[Floats, NDArray[np.uint32], Floats]


class Binning(NamedTuple):
    """Bins from `origin` on. Those from `first` up to `stop` cover the model's times exactly."""

    origin: float
    width: float
    size: int
    first: int
    stop: int

    @classmethod
    def around(cls, start: float, end: float, tuning: Tuning) -> "Binning":
        inside = round((end - start) / tuning.bin_seconds)
        width = (end - start) / inside
        before = max(round((start + tuning.lead_seconds) / width), 0)
        after = max(round((tuning.latest_seconds - end) / width), 0)
        return cls(start - before * width, width, before + inside + after, before, before + inside)

    def place(self, time: float | Floats) -> Floats:
        """A time as a fractional bin number, whole at the bins' centres."""
        return np.asarray(time - self.origin) / self.width - 0.5


def fill_bins(
    traces: Traces, binning: Binning, noises: Floats, tuning: Tuning
) -> tuple[Floats, Ints]:
    """The bins of each trace, and the index range [first, stop) of those that it fills."""
    times, _, counts, _ = traces
    origin, width, size, _, stop = binning
    size = min(size, max(stop, _bins_reached(times, counts, origin, width, tuning.latest_seconds)))
    bins, spans = np.empty((len(counts), size)), np.zeros((len(counts), 2), np.int64)
    scratch = np.empty(times.shape[1]), np.empty(size + 2, np.uint32), np.empty(size + 1)
    _fill(traces, noises, binning, tuning.longest_bridge, scratch, bins, spans, tuning.packed)
    return bins, spans


@kernel
def scale_bins(bins: Floats, spans: Ints, gains: Floats, origin: float) -> None:
    """Multiply each row's distance from `origin` by its gain, in place."""
    for row in range(len(bins)):
        for j in range(spans[row, 0], spans[row, 1]):
            bins[row, j] = origin + gains[row] * (bins[row, j] - origin)


@kernel
def _bins_reached(times: Floats, counts: Ints, origin: float, width: float, most: float) -> int:
    latest = origin
    for row in range(len(counts)):
        if counts[row]:
            latest = max(latest, min(times[row, counts[row] - 1], most))
    return int((latest - origin) / width) + 2


@kernel
def _fill(
    traces: Traces,
    noises: Floats,
    binning: Binning,
    longest_bridge: float,
    scratch: Scratch,
    bins: Floats,
    spans: Ints,
    packed: Packed,
) -> None:
    tuning = packed[0]
    times, values, counts, _ = traces
    origin, width, _, model_first, model_stop = binning
    size = bins.shape[1]
    start, end = origin + model_first * width, origin + model_stop * width
    for row in range(len(counts)):
        if counts[row] < 2:
            continue
        low, high, gaps = _unbroken(times[row], counts[row], start, end, longest_bridge, tuning)
        t, v, out = times[row, low:high], values[row, low:high], bins[row]
        first = int(np.ceil(max((t[0] - origin) / width - ROUNDING, 0.0)))
        stop = int(min((t[-1] - origin) / width + ROUNDING, size))
        _average(t, v, origin + first * width, width, scratch, out[first:stop])
        for i in range(len(t) - 1 if gaps else 0):
            if t[i + 1] - t[i] > tuning.short_gap:
                _bridge(t, v, i, noises[row], origin, width, out, tuning)
        _extend(t, v, 0, 1, origin + model_first * width, width, out[model_first:first], tuning)
        _extend(t, v, len(t) - 1, -1, origin + stop * width, width, out[stop:model_stop], tuning)
        spans[row, 0], spans[row, 1] = min(first, model_first), max(stop, model_stop)


@subkernel
def _unbroken(
    t: Floats, count: int, start: float, end: float, longest: float, tuning: Tuning
) -> tuple[int, int, int]:
    """The index range around `start` to `end` with no unbridgeable gap, and the count of gaps."""
    low, high, gaps = 0, count, 0
    for i in range(count - 1):
        gaps += t[i + 1] - t[i] > tuning.short_gap
    for i in range(count - 1 if gaps else 0):
        if t[i + 1] - t[i] > longest:
            if t[i + 1] < (start + end) / 2 and t[i] < start and i + 2 < count:
                low = i + 1
            elif t[i] > (start + end) / 2 and t[i + 1] > end and i > low:
                high = min(high, i + 1)
    return low, high, gaps


@subkernel
def _average(
    t: Floats, v: Floats, start: float, width: float, scratch: Scratch, out: Floats
) -> None:
    """The mean, over each bin, of the straight lines between the samples.

    The sample at each bin edge is computed: with jitter, a search would mispredict its branches.
    """
    areas, owners, totals = scratch  # the areas are doubled, and halved at the end
    edges, rate = len(out) + 1, 1 / width
    for j in range(edges + 1):
        owners[j] = 0
    area = 0.0
    for i in range(len(t) - 1):
        areas[i] = area
        area += (t[i + 1] - t[i]) * (v[i] + v[i + 1])
        owners[np.uint32(min(max((t[i] - start) * rate + 1, 0.0), float(edges)))] = i
    owner = np.uint32(0)
    for j in range(edges):
        owner = max(owner, owners[j])
        following = owner + np.uint32(1)
        past = start + j * width - t[owner]
        share = min(max(past / (t[following] - t[owner]), 0.0), 1.0)
        totals[j] = areas[owner] + past * (2 * v[owner] + share * (v[following] - v[owner]))
    for j in range(len(out)):
        out[j] = (totals[j + 1] - totals[j]) * (rate / 2)


@subkernel
def _bridge(
    t: Floats,
    v: Floats,
    before: int,
    noise: float,
    origin: float,
    width: float,
    out: Floats,
    tuning: Tuning,
) -> None:
    """Fill a gap with a cubic Hermite curve between the lines fitted on its two sides.

    The noisier the trace, the more their slopes are shrunk towards the chord's.
    """
    t0, v0, slope0, spread0 = _flank(t, v, before, -1, tuning)
    t1, v1, slope1, spread1 = _flank(t, v, before + 1, 1, tuning)
    chord = (v1 - v0) / (t1 - t0)
    doubt = (noise / tuning.usual_bend) ** 2 + 1e-12
    bend0 = (slope0 - chord) * spread0 / (spread0 + doubt)
    bend1 = (slope1 - chord) * spread1 / (spread1 + doubt)
    first = int(min(max((t[before] - origin) / width + 0.5, 0.0), len(out)))
    stop = int(min(max((t[before + 1] - origin) / width + 0.5, 0.0), len(out)))
    for j in range(first, stop):
        past = origin + (j + 0.5) * width - t0
        share = past / (t1 - t0)
        out[j] = v0 + past * (chord + (1 - share) * (bend0 * (1 - share) - bend1 * share))


@subkernel
def _extend(
    t: Floats,
    v: Floats,
    edge: int,
    inwards: int,
    start: float,
    width: float,
    out: Floats,
    tuning: Tuning,
) -> None:
    """Extrapolate linearly where a recording falls just short of the model's times."""
    if len(out):
        centre, level, slope, _ = _flank(t, v, edge, inwards, tuning)
        for j in range(len(out)):
            out[j] = level + slope * (start + (j + 0.5) * width - centre)


@subkernel
def _flank(
    t: Floats, v: Floats, edge: int, direction: int, tuning: Tuning
) -> tuple[float, float, float, float]:
    """The least-squares line from sample `edge` on: its centre, level, slope and Σ(t − centre)²."""
    count = sum_t = sum_v = sum_tt = sum_tv = 0.0
    i = edge
    while 0 <= i < len(t) and abs(t[i] - t[edge]) <= tuning.flank:
        time = t[i] - t[edge]
        count, sum_t, sum_v = count + 1, sum_t + time, sum_v + v[i]
        sum_tt, sum_tv = sum_tt + time * time, sum_tv + time * v[i]
        i += direction
    spread = sum_tt - sum_t * sum_t / count
    slope = (sum_tv - sum_t * sum_v / count) / spread if spread > 1e-3 else 0.0
    return t[edge] + sum_t / count, sum_v / count, slope, spread if spread > 1e-3 else 0.0
