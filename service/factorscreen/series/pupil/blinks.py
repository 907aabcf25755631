"""Removal of what the eyelid and the tracker add: spikes, unflagged blinks and blinks' edges.

Sizes are in mm and speeds in mm/s; other units are scaled to them.
"""

import numpy as np

from factorscreen.arrays import Floats, Ints
from factorscreen.series.kernels import kernel, subkernel
from factorscreen.series.pupil.traces import Traces

SHORTEST_BLINK = 0.075  # a shorter loss is the tracker's, and has no edges to remove
PADDING, LONGEST_PADDING = 0.05, 0.15
LID_SPEED = 2.5  # an edge that still moves faster than this is the lid's

# A wall is a change over WALL_SECONDS that no pupil makes: its speed, plus a margin for noise.
WALL_SECONDS = 0.05
FASTEST_DILATION, FASTEST_DRIFT, FASTEST_CONSTRICTION = 3.0, 4.0, 20.0
WALL_MARGIN, WALL_NOISES = 0.05, 5.0
WALLS_APART = 0.4  # seconds within which a blink's two walls are looked for
LEAST_PARTNER = 0.4  # of the first wall's height
LONE_WALL = 0.6  # a higher one with no partner is a lid that stays down, or a tracker's jump
SPIKE_MARGIN, SPIKE_NOISES = 0.03, 5.0
BRISK_CONSTRICTION = 8.0


def remove_blinks(
    traces: Traces, millimetre: float, reflex_end: float, span: tuple[float, float], despike: bool
) -> tuple[Floats, Floats]:
    """Clean `traces` in place. Gives each one's noise in mm, and its longest blink within `span`.

    From the flash until `reflex_end`, a steep fall may be the pupil's own.
    """
    noises, longest = np.zeros(len(traces.counts)), np.zeros(len(traces.counts))
    _clean(*traces, millimetre, reflex_end, span, despike, noises, longest)
    return noises, longest


@kernel
def _clean(
    times: Floats,
    values: Floats,
    counts: Ints,
    steps: Floats,
    millimetre: float,
    reflex_end: float,
    span: tuple[float, float],
    despike: bool,
    noises: Floats,
    longest: Floats,
) -> None:
    for row in range(len(counts)):
        t, v, count, step = times[row], values[row], counts[row], steps[row]
        if count < 3:
            continue
        noise, spiky = _noise(v, count, SPIKE_MARGIN * millimetre)
        noises[row] = noise / millimetre
        scale = (millimetre, noise, step)
        count, flagged = _pad_gaps(t, v, count, scale, span)
        if despike and spiky:
            count = _drop_spikes(t, v, count, millimetre, noise)
        counts[row], unflagged = _drop_dips(t, v, count, scale, span, reflex_end)
        longest[row] = max(flagged, unflagged)


@subkernel
def _noise(v: Floats, count: int, margin: float) -> tuple[float, bool]:
    """The noise's deviation, from second differences less the outliers; and whether any were."""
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
        limit = 2 * (margin + SPIKE_NOISES * noise)
    return noise, used < count - 2


@subkernel
def _drop_spikes(t: Floats, v: Floats, count: int, millimetre: float, noise: float) -> int:
    """Remove lone samples that stand well above or below both their neighbours."""
    height = SPIKE_MARGIN * millimetre + SPIKE_NOISES * noise
    kept = 1
    for i in range(1, count):
        before, after = kept - 1, min(i + 1, count - 1)
        stands_out = max(min(v[before], v[after]) - v[i], v[i] - max(v[before], v[after])) > height
        # Where the neighbours disagree too, this is a blink, which must go as a whole.
        reach = BRISK_CONSTRICTION * millimetre * (t[after] - t[before]) + height
        if not (stands_out and abs(v[after] - v[before]) < reach):
            t[kept], v[kept] = t[i], v[i]
            kept += 1
    return kept


@subkernel
def _pad_gaps(
    t: Floats, v: Floats, count: int, scale: tuple[float, float, float], span: tuple[float, float]
) -> tuple[int, float]:
    """Remove the edges of the blinks that the device marked. Gives the count and the longest."""
    blink = scale[2] + SHORTEST_BLINK
    gaps, longest = 0, 0.0
    for i in range(count - 1):
        gaps += t[i + 1] - t[i] > blink
    if not gaps:
        return count, longest
    for i in range(count - 1):
        if t[i + 1] - t[i] > blink:
            longest = max(longest, _blank(t, v, count, i, i + 1, scale, span))
    return _close_up(t, v, count), longest


@subkernel
def _drop_dips(
    t: Floats,
    v: Floats,
    count: int,
    scale: tuple[float, float, float],
    span: tuple[float, float],
    reflex_end: float,
) -> tuple[int, float]:
    """Remove what lies between a wall and its opposite. Gives the count and the longest blink."""
    millimetre, noise, step = scale
    lag = max(int(min(WALL_SECONDS / step + 0.6, count)), 1)
    margin = WALL_MARGIN * millimetre + WALL_NOISES * noise
    later_t, later_v = t[lag:], v[lag:]
    walls, longest = 0, 0.0
    for i in range(count - lag):
        walls += _is_wall(t[i], later_t[i], later_v[i] - v[i], millimetre, margin, reflex_end)
    if not walls:
        return count, longest
    resume = 0
    for i in range(count - lag):
        change = later_v[i] - v[i]
        if i >= resume and _is_wall(t[i], later_t[i], change, millimetre, margin, reflex_end):
            before, after = _dip_at(t, v, count, i, lag, LONE_WALL * millimetre + margin)
            if after > before + 1:
                longest = max(longest, _blank(t, v, count, before, after, scale, span))
            resume = i + lag
    return _close_up(t, v, count), longest


@subkernel
def _is_wall(
    start: float, end: float, change: float, millimetre: float, margin: float, reflex_end: float
) -> bool:
    fall = FASTEST_CONSTRICTION if (end > 0) & (start < reflex_end) else FASTEST_DRIFT
    reach = (end - start) * millimetre
    return (change > FASTEST_DILATION * reach + margin) | (change < -fall * reach - margin)


@subkernel
def _dip_at(
    t: Floats, v: Floats, count: int, wall: int, lag: int, lone_height: float
) -> tuple[int, int]:
    """The samples just outside the dip (or bump) that has a wall from `wall` to `wall + lag`."""
    sign = 1.0 if v[wall + lag] > v[wall] else -1.0
    height = sign * (v[wall + lag] - v[wall])
    for i in range(wall + 1, count - lag):
        if not sign * (v[i + lag] - v[i]) > height:
            break
        wall, height = i, sign * (v[i + lag] - v[i])
    first = last = wall
    while first > 0 and t[wall] - t[first] < WALLS_APART:
        first -= 1
    while last < count - lag - 1 and t[last] - t[wall] < WALLS_APART:
        last += 1
    # Before a fall comes no partner: a rise that steep would have been met first.
    partner, best = -1, 0.0
    for i in range(first if sign > 0 else wall, last + 1):
        opposite = sign * (v[i] - v[i + lag]) * min(1.0, 2 * WALL_SECONDS / (t[i + lag] - t[i]))
        # Nearer is better, or the constriction could pass for the other wall of a shallow blink.
        merit = opposite / (WALLS_APART + abs(t[i] - t[wall]))
        if opposite > LEAST_PARTNER * height and merit > best:
            partner, best = i, merit
    if partner >= 0:
        opening, closing = min(wall, partner), max(wall, partner)
        return _halfway(v, opening, lag) - 1, _halfway(v, closing, lag)
    if height < lone_height:
        return wall, wall
    middle = _halfway(v, wall, lag)
    return (first - 1, middle) if sign > 0 else (middle - 1, last + lag + 1)


@subkernel
def _halfway(v: Floats, wall: int, lag: int) -> int:
    """The first sample past the middle of a wall's height."""
    i = wall + 1
    while i < wall + lag and abs(v[i] - v[wall]) < abs(v[i] - v[wall + lag]):
        i += 1
    return i


@subkernel
def _blank(
    t: Floats,
    v: Floats,
    count: int,
    before: int,
    after: int,
    scale: tuple[float, float, float],
    span: tuple[float, float],
) -> float:
    """Blank a blink between two samples, with its edges. Gives its length if it touches `span`."""
    millimetre, noise, step = scale
    start = t[before] + step if before >= 0 else t[0]
    end = t[after] - step if after < count else t[count - 1]
    for i in range(before + 1, after):
        v[i] = np.nan
    lag = max(int(min(0.03 / step, count)), 1)
    steep = LID_SPEED * millimetre * lag * step + 2 * noise
    for i, outwards, edge in ((before, -1, start), (after, 1, end)):
        while 0 <= i < count and abs(t[i] - edge) <= LONGEST_PADDING:
            outer = min(max(i + outwards * lag, 0), count - 1)
            if abs(t[i] - edge) > PADDING and not v[outer] - v[i] > steep:
                break
            v[i] = np.nan
            i += outwards
    return end - start if end > span[0] and start < span[1] else 0.0


@subkernel
def _close_up(t: Floats, v: Floats, count: int) -> int:
    kept = 0
    for i in range(count):
        t[kept], v[kept] = t[i], v[i]
        kept += not np.isnan(v[i])
    return kept
