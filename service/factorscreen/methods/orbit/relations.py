"""Who leads whom, from the slope and the turn of each pair's orbit through three points.

Let a variable step by u and then by v. The orbit of x and y has the slope u_y/u_x and turns by the
sign of u_x·v_y − u_y·v_x = u_x·u_y·(v_y/u_y − v_x/u_x). So all eight cells of the paper's table
say one thing: the variable with the smaller v/u leads, a variable with u = 0 follows, and the
relation is inverse where the two set off in opposite directions. One angle for each variable and
time, arctan(v/u), therefore settles every pair by comparisons alone.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from factorscreen.arrays import Floats, Ints, Progress, ignore_progress
from factorscreen.methods.centring import EPSILON

Code = Literal["X", "-X", "YY", "-YY", "-"]
CODES: dict[int, Code] = {1: "X", -1: "-X", 2: "YY", -2: "-YY", 0: "-"}
"""The paper's names: x leads, x leads inversely, y leads, y leads inversely, undecided."""

# Values computed elsewhere, or printed to 15 digits, carry more than their last bit of error.
_STEP_ROUNDING = 1e-11
# Counts are kept in 16 bits, which bounds a block's times; there are far fewer variables.
_MOST_COUNTED = 2**14
_BLOCK_CELLS, _LEAST_BLOCK = 2**16, 256
TIE = -1


@dataclass(frozen=True)
class Relations:
    """Its times are those of the values without the first and the last."""

    points: Floats
    """Time × variable: one for each pair that the variable leads, a half for each undecided."""
    leads: Floats
    """Variable × variable: the share of times at which the row leads the column."""
    codes: NDArray[np.int8] | None
    """Pair × time, as keys of `CODES`; the pairs (x, y) are in the order of `np.triu_indices`."""


@dataclass(frozen=True)
class _Turns:
    """Variable × time."""

    low: Floats
    high: Floats
    """The bounds that rounding leaves on arctan(v/u)."""
    direction: NDArray[np.int8]


def relate(
    values: Floats,
    rounding: Floats | None = None,
    *,
    keep_codes: bool = True,
    progress: Progress = ignore_progress,
) -> Relations:
    """Relate all pairs of time × variable `values`, each good to within its `rounding`."""
    length, width = len(values) - 2, values.shape[1]
    margins, leads = np.zeros((width, length), np.int16), np.zeros((width, width))
    codes = np.empty((width * (width - 1) // 2, length), np.int8) if keep_codes else None
    block = min(max(_BLOCK_CELLS // width, _LEAST_BLOCK), _MOST_COUNTED)
    for start in range(0, length, block):
        times, points = slice(start, start + block), slice(start, start + block + 2)
        some = values[points].T.copy()
        errors = EPSILON * np.abs(some) if rounding is None else rounding[points].T.copy()
        turns = _turns(some, errors)
        _tally(turns, margins[:, times], leads, None if codes is None else codes[:, times])
        progress(min(times.stop / length, 1))
    return Relations((margins.T.copy() + (width - 1)) / 2, leads / length, codes)


def _turns(values: Floats, rounding: Floats) -> _Turns:
    steps = np.diff(values)
    first, second = steps[:, :-1], steps[:, 1:]
    travel = np.abs(first) + np.abs(second)
    error = rounding[:, 1:-1] + np.maximum(rounding[:, :-2], rounding[:, 2:])
    error += _STEP_ROUNDING * travel
    rests = np.abs(first) <= error
    with np.errstate(all="ignore"):
        angle, slack = np.arctan(second / first), 2 * error / travel
    angle[rests] = np.pi / 2
    # A constant variable makes a straight orbit with every other.
    slack[travel <= 2 * error] = np.pi
    direction = np.sign(np.where(rests, second, first)).astype(np.int8)
    return _Turns(angle - slack, angle + slack, direction)


def _tally(
    turns: _Turns, margins: NDArray[np.int16], leads: Floats, codes: NDArray[np.int8] | None
) -> None:
    """Add one block of times to the wins less losses, the leads and the codes."""
    low, high, direction = turns.low, turns.high, turns.direction
    # The angles −π/2 and π/2 are the same line, so bounds may also overlap by wrapping around.
    wrapped = high - np.pi
    seam = (wrapped.max(axis=0) >= low.min(axis=0)).any()
    pair = 0
    for x in range(len(low) - 1):
        y = slice(x + 1, None)
        ahead, behind = low[y] > high[x], high[y] < low[x]
        if seam:
            ahead &= wrapped[y] < low[x]
            behind &= low[y] > wrapped[x]
        wins, losses = ahead.view(np.int8), behind.view(np.int8)
        margin = (wins - losses).astype(np.int16)
        margins[x] += margin.sum(axis=0, dtype=np.int16)
        margins[y] -= margin
        won = wins.sum(axis=1, dtype=np.int16)
        leads[x, y] += won
        leads[y, x] += won - margin.sum(axis=1, dtype=np.int16)
        if codes is not None:
            wins += losses + losses
            wins *= direction[y]
            np.multiply(wins, direction[x], out=codes[pair : pair + len(wins)])
            pair += len(wins)


def moving_average(points: Floats, window: int) -> Floats:
    """The centred mean over an odd `window` of times; near an end, over the part that exists."""
    # Points are halves, so these sums are exact and a tie stays a tie.
    sums = np.zeros((len(points) + 1, points.shape[1]))
    np.cumsum(points, axis=0, out=sums[1:])
    times = np.arange(len(points))
    first = np.maximum(times - window // 2, 0)
    stop = np.minimum(times + window // 2 + 1, len(points))
    return (sums[stop] - sums[first]) / (stop - first)[:, None]


def kick_starters(points: Floats) -> Ints:
    """The column with most points at each time, or `TIE`."""
    best = points == points.max(axis=1, keepdims=True)
    return np.where(best.sum(axis=1) == 1, best.argmax(axis=1), TIE)
