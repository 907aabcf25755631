"""The low-pass that every curve shares, and the way from cells to the model's times."""

import numpy as np

from factorscreen.arrays import Floats, Ints
from factorscreen.series.kernels import kernel
from factorscreen.series.pupil.cells import CELL_SECONDS

REACH = 10  # cells on either side; a constant, so that the sum over them is unrolled


def gaussian(seconds: float) -> Floats:
    """The weights of a Gaussian with this deviation."""
    weights = np.exp(-0.5 * (np.arange(-REACH, REACH + 1) * CELL_SECONDS / seconds) ** 2)
    return weights / weights.sum()


def low_pass(cells: Floats, spans: Ints, weights: Floats) -> Floats:
    """Each row smoothed within its span, which is mirrored at the ends."""
    smooth = np.empty_like(cells)
    _convolve(cells, spans, weights, np.empty(cells.shape[1] + 2 * REACH), smooth)
    return smooth


def at_places(cells: Floats, spans: Ints, lower: np.ndarray, shares: Floats) -> Floats:
    """Each row at `shares` of the way from the cells `lower` to the next; 0 for an empty span."""
    curves = np.empty((len(cells), len(lower)))
    _pick(cells, spans, lower, shares, curves)
    return curves


@kernel
def _convolve(cells: Floats, spans: Ints, weights: Floats, padded: Floats, smooth: Floats) -> None:
    for row in range(len(cells)):
        source = cells[row, spans[row, 0] : spans[row, 1]]
        out, count = smooth[row, spans[row, 0] :], len(source)
        if count < REACH:
            continue
        for j in range(count):
            padded[REACH + j] = source[j]
        for j in range(REACH):
            padded[REACH - 1 - j], padded[REACH + count + j] = source[j], source[count - 1 - j]
        for j in range(count):
            total = weights[REACH] * padded[j + REACH]
            for k in range(REACH):
                total += weights[k] * (padded[j + k] + padded[j + 2 * REACH - k])
            out[j] = total


@kernel
def _pick(cells: Floats, spans: Ints, lower: np.ndarray, shares: Floats, curves: Floats) -> None:
    for row in range(len(cells)):
        here, following, out = cells[row], cells[row, 1:], curves[row]
        if spans[row, 1]:
            for j in range(len(lower)):
                out[j] = here[lower[j]] + shares[j] * (following[lower[j]] - here[lower[j]])
        else:
            for j in range(len(lower)):
                out[j] = 0.0
