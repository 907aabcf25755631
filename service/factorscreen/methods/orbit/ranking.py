"""From ranking points to the kick-starter of each time."""

import numpy as np

from factorscreen.arrays import Floats, Ints

TIE = -1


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
