"""The Gaussian low-pass of pupil curves, and interpolation from bins to the model's times."""

import numpy as np

from factorscreen.arrays import Floats, Ints
from factorscreen.series.kernels import kernel
from factorscreen.series.tuning import Tuning

Weights = tuple[float, ...]
"""Half of a symmetric filter, from its edge to its centre. The loop over a tuple is unrolled."""


def gaussian(seconds: float, tuning: Tuning) -> Weights:
    reach = round(tuning.filter_reach / tuning.bin_seconds)
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) * tuning.bin_seconds / seconds) ** 2)
    return tuple((weights / weights.sum())[: reach + 1].tolist())


def low_pass(bins: Floats, spans: Ints, weights: Weights) -> Floats:
    """Each row smoothed within its span, which is mirrored at the ends."""
    smooth = np.empty_like(bins)
    _convolve(bins, spans, weights, np.empty(bins.shape[1] + 2 * len(weights)), smooth)
    return smooth


def at_places(bins: Floats, spans: Ints, lower: np.ndarray, shares: Floats) -> Floats:
    """Each row at `shares` of the way from the bins `lower` to the next; 0 for an empty span."""
    curves = np.empty((len(bins), len(lower)))
    _pick(bins, spans, lower, shares, curves)
    return curves


@kernel
def _convolve(bins: Floats, spans: Ints, weights: Weights, padded: Floats, smooth: Floats) -> None:
    reach = len(weights) - 1
    for row in range(len(bins)):
        source = bins[row, spans[row, 0] : spans[row, 1]]
        out, count = smooth[row, spans[row, 0] :], len(source)
        if count < reach:
            continue
        for j in range(count):
            padded[reach + j] = source[j]
        for j in range(reach):
            padded[reach - 1 - j], padded[reach + count + j] = source[j], source[count - 1 - j]
        for j in range(count):
            total = weights[reach] * padded[j + reach]
            for k in range(reach):
                total += weights[k] * (padded[j + k] + padded[j + 2 * reach - k])
            out[j] = total


@kernel
def _pick(bins: Floats, spans: Ints, lower: np.ndarray, shares: Floats, curves: Floats) -> None:
    for row in range(len(bins)):
        here, following, out = bins[row], bins[row, 1:], curves[row]
        if spans[row, 1]:
            for j in range(len(lower)):
                out[j] = here[lower[j]] + shares[j] * (following[lower[j]] - here[lower[j]])
        else:
            for j in range(len(lower)):
                out[j] = 0.0
