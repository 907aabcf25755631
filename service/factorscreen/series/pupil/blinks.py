"""Remove what the eyelid and the tracker add: spikes, unflagged blinks, and the edges of blinks.

The scheme follows Kret and Sjak-Shie (2019). In each loop `t` and `v` are one trace's times and
values, of which the first `count` are in use.
"""

from typing import NamedTuple

import numpy as np

from factorscreen.arrays import Floats
from factorscreen.series.kernels import kernel, subkernel
from factorscreen.series.pupil.traces import Traces
from factorscreen.series.tuning import Packed, Tuning


def remove_blinks(
    traces: Traces,
    millimetre: float,
    reflex_end: float,
    span: tuple[float, float],
    despike: bool,
    tuning: Tuning,
) -> tuple[Floats, Floats]:
    """Clean `traces` in place. Gives each one's noise in mm, and its longest blink within `span`.

    From the flash until `reflex_end`, a steep fall may be the pupil's own.
    """
    noises, longest = np.zeros(len(traces.counts)), np.zeros(len(traces.counts))
    _clean(traces, millimetre, reflex_end, span, despike, noises, longest, tuning.packed)
    return noises, longest


class _Scale(NamedTuple):
    """The scales that convert the constants of `tuning` to one trace's own units and samples."""

    millimetre: float
    noise: float
    step: float
    tuning: Tuning


@kernel
def _clean(
    traces: Traces,
    millimetre: float,
    reflex_end: float,
    span: tuple[float, float],
    despike: bool,
    noises: Floats,
    longest: Floats,
    packed: Packed,
) -> None:
    tuning = packed[0]
    times, values, counts, steps = traces
    for row in range(len(counts)):
        t, v, count, step = times[row], values[row], counts[row], steps[row]
        if count < 3:
            continue
        noise, spiky = _noise(v, count, tuning.spike_margin * millimetre, tuning)
        noises[row] = noise / millimetre
        scale = _Scale(millimetre, noise, step, tuning)
        count, flagged = _pad_gaps(t, v, count, scale, span)
        if despike and spiky:
            count = _drop_spikes(t, v, count, scale)
        counts[row], unflagged = _drop_dips(t, v, count, scale, span, reflex_end)
        longest[row] = max(flagged, unflagged)


@subkernel
def _noise(v: Floats, count: int, margin: float, tuning: Tuning) -> tuple[float, bool]:
    """The noise's standard deviation, from trimmed second differences; and if any were trimmed."""
    limit, used, noise = np.inf, -1, 0.0
    for _ in range(6):
        total, usual = 0.0, 0
        for i in range(count - 2):
            bend = abs(v[i] - 2 * v[i + 1] + v[i + 2])
            usual += bend <= limit
            total += bend if bend <= limit else 0.0
        if usual == used:
            break
        noise, used = total / usual / np.sqrt(12 / np.pi), usual
        limit = 2 * (margin + tuning.spike_noises * noise)
    return noise, used < count - 2


@subkernel
def _drop_spikes(t: Floats, v: Floats, count: int, scale: _Scale) -> int:
    """Remove lone samples that stand well above or below both their neighbours."""
    millimetre, noise, _, tuning = scale
    height = tuning.spike_margin * millimetre + tuning.spike_noises * noise
    kept = 1
    for i in range(1, count):
        before, after = kept - 1, min(i + 1, count - 1)
        stands_out = max(min(v[before], v[after]) - v[i], v[i] - max(v[before], v[after])) > height
        # Where the neighbours disagree too, this is a blink, which must go as a whole.
        reach = tuning.brisk_constriction * millimetre * (t[after] - t[before]) + height
        if not (stands_out and abs(v[after] - v[before]) < reach):
            t[kept], v[kept] = t[i], v[i]
            kept += 1
    return kept


@subkernel
def _pad_gaps(
    t: Floats, v: Floats, count: int, scale: _Scale, span: tuple[float, float]
) -> tuple[int, float]:
    """Remove the edges of the blinks that the device marked. Gives the count and the longest."""
    blink = scale.step + scale.tuning.shortest_blink
    gaps, longest = 0, 0.0
    for i in range(count - 1):
        gaps += t[i + 1] - t[i] > blink
    if not gaps:
        return count, longest
    for i in range(count - 1):
        if t[i + 1] - t[i] > blink:
            longest = max(longest, _blank(t, v, count, i, i + 1, scale, span))
    return _drop_blanks(t, v, count), longest


@subkernel
def _drop_dips(
    t: Floats,
    v: Floats,
    count: int,
    scale: _Scale,
    span: tuple[float, float],
    reflex_end: float,
) -> tuple[int, float]:
    """Remove what lies between a jump and the jump back. Gives the count and the longest blink."""
    millimetre, noise, step, tuning = scale
    lag = max(int(min(tuning.jump_seconds / step + 0.6, count)), 1)
    lone_height = (tuning.lone_jump + tuning.jump_margin) * millimetre + tuning.jump_noises * noise
    later_t, later_v = t[lag:], v[lag:]
    jumps, longest = 0, 0.0
    for i in range(count - lag):
        jumps += _is_jump(t[i], later_t[i], later_v[i] - v[i], scale, reflex_end)
    if not jumps:
        return count, longest
    resume = 0
    for i in range(count - lag):
        change = later_v[i] - v[i]
        if i >= resume and _is_jump(t[i], later_t[i], change, scale, reflex_end):
            before, after = _dip_at(t, v, count, i, lag, lone_height, tuning)
            if after > before + 1:
                longest = max(longest, _blank(t, v, count, before, after, scale, span))
            resume = i + lag
    return _drop_blanks(t, v, count), longest


@subkernel
def _is_jump(start: float, end: float, change: float, scale: _Scale, reflex_end: float) -> bool:
    millimetre, noise, _, tuning = scale
    margin = tuning.jump_margin * millimetre + tuning.jump_noises * noise
    fall = tuning.fastest_constriction if (end > 0) & (start < reflex_end) else tuning.fastest_drift
    reach = (end - start) * millimetre
    return (change > tuning.fastest_dilation * reach + margin) | (change < -fall * reach - margin)


@subkernel
def _dip_at(
    t: Floats, v: Floats, count: int, jump: int, lag: int, lone_height: float, tuning: Tuning
) -> tuple[int, int]:
    """The samples just outside the dip (or bump) that has a jump from `jump` to `jump + lag`."""
    sign = 1.0 if v[jump + lag] > v[jump] else -1.0
    height = sign * (v[jump + lag] - v[jump])
    for i in range(jump + 1, count - lag):
        if not sign * (v[i + lag] - v[i]) > height:
            break
        jump, height = i, sign * (v[i + lag] - v[i])
    first = last = jump
    while first > 0 and t[jump] - t[first] < tuning.jumps_apart:
        first -= 1
    while last < count - lag - 1 and t[last] - t[jump] < tuning.jumps_apart:
        last += 1
    # A fall's opposite jump can only come later: an earlier rise would have been found first.
    partner, best = -1, 0.0
    for i in range(first if sign > 0 else jump, last + 1):
        opposite = (
            sign * (v[i] - v[i + lag]) * min(1.0, 2 * tuning.jump_seconds / (t[i + lag] - t[i]))
        )
        # Nearer is better, or the constriction could pass for the other jump of a shallow blink.
        merit = opposite / (tuning.jumps_apart + abs(t[i] - t[jump]))
        if opposite > tuning.least_jump_back * height and merit > best:
            partner, best = i, merit
    if partner >= 0:
        opening, closing = min(jump, partner), max(jump, partner)
        return _halfway(v, opening, lag) - 1, _halfway(v, closing, lag)
    if height < lone_height:
        return jump, jump
    middle = _halfway(v, jump, lag)
    return (first - 1, middle) if sign > 0 else (middle - 1, last + lag + 1)


@subkernel
def _halfway(v: Floats, jump: int, lag: int) -> int:
    """The first sample past the middle of a jump's height."""
    i = jump + 1
    while i < jump + lag and abs(v[i] - v[jump]) < abs(v[i] - v[jump + lag]):
        i += 1
    return i


@subkernel
def _blank(
    t: Floats,
    v: Floats,
    count: int,
    before: int,
    after: int,
    scale: _Scale,
    span: tuple[float, float],
) -> float:
    """Set a blink and its edges to NaN. Gives its duration if it overlaps `span`, and else 0."""
    millimetre, noise, step, tuning = scale
    start = t[before] + step if before >= 0 else t[0]
    end = t[after] - step if after < count else t[count - 1]
    for i in range(before + 1, after):
        v[i] = np.nan
    lag = max(int(min(tuning.lid_seconds / step, count)), 1)
    steep = tuning.lid_speed * millimetre * lag * step + tuning.lid_noises * noise
    for i, outwards, edge in ((before, -1, start), (after, 1, end)):
        while 0 <= i < count and abs(t[i] - edge) <= tuning.longest_padding:
            outer = min(max(i + outwards * lag, 0), count - 1)
            if abs(t[i] - edge) > tuning.padding and not v[outer] - v[i] > steep:
                break
            v[i] = np.nan
            i += outwards
    return end - start if end > span[0] and start < span[1] else 0.0


@subkernel
def _drop_blanks(t: Floats, v: Floats, count: int) -> int:
    kept = 0
    for i in range(count):
        t[kept], v[kept] = t[i], v[i]
        kept += not np.isnan(v[i])
    return kept
