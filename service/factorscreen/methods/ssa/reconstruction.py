"""Reconstruction by diagonal averaging, w-correlations, and automatic grouping."""

from collections.abc import Sequence

import numpy as np
import scipy
from scipy import fft

from factorscreen.arrays import Floats
from factorscreen.methods.ssa.decomposition import Decomposition
from factorscreen.methods.ssa.fourier import fourier_for
from factorscreen.methods.ssa.trajectory import Triples, diagonal_counts

Group = Sequence[int]
"""Components, counted from 0."""

_INSEPARABLE = 0.5
_FLAT = 1e-3
_BATCH_CELLS = 50_000


def elementary_series(decomposition: Decomposition) -> Floats:
    """Component × channel × time: the diagonal averages of each σ u vᵀ, by convolving u and v."""
    triples, length, channels = decomposition.triples, decomposition.length, decomposition.channels
    fourier = fourier_for(length)
    shares = 1 / diagonal_counts(length, decomposition.window)
    series = np.empty((len(triples), channels, length))
    batch = max(1, _BATCH_CELLS // (channels * length))
    for start in range(0, len(triples), batch):
        some = triples[start : start + batch]
        spectra = fourier.forward(some.right.reshape(len(some), channels, -1))
        spectra *= fourier.forward((some.values[:, None] * some.left)[:, None])
        np.multiply(fourier.inverse(spectra, length), shares, out=series[start : start + batch])
    if np.ptp(triples.left[0]) < _FLAT * abs(triples.left[0, 0]):
        series[0] = _level_series(triples[:1], channels, shares)
    return series


def _level_series(triple: Triples, channels: int, shares: Floats) -> Floats:
    """A nearly constant component, whose constant is kept out of the FFT and its rounding."""
    fourier = fourier_for(len(shares))
    left, right = triple.left[0], triple.right.reshape(channels, -1)
    spectra = fourier.forward(left - left[0]) * fourier.forward(right)
    spectra += fourier.forward(np.full_like(left, left[0])) * fourier.forward(right - right[:, :1])
    return triple.values * (left[0] * right[:, :1] + fourier.inverse(spectra, len(shares)) * shares)


def grouped_series(elementary: Floats, groups: Sequence[Group]) -> Floats:
    """Group × channel × time."""
    series = np.zeros((len(groups), *elementary.shape[1:]))
    for total, group in zip(series, groups, strict=True):
        for component in group:
            total += elementary[component]
    return series


def w_correlation(decomposition: Decomposition, elementary: Floats) -> Floats:
    """Signed correlations of the elementary series, each sample weighed by its count in H."""
    weighted = elementary * np.sqrt(diagonal_counts(decomposition.length, decomposition.window))
    weighted /= decomposition.triples.values[:, None, None]
    rows = weighted.reshape(len(weighted), -1)
    products = rows @ rows.T
    norms = np.sqrt(np.diag(products))
    correlation = products / np.outer(norms, norms)
    np.fill_diagonal(correlation, 1)
    return correlation


def dominant_frequencies(decomposition: Decomposition) -> Floats:
    """Where each eigenvector's spectrum peaks, in cycles a sample."""
    size = 2 * fft.next_fast_len(2 * decomposition.window, real=True)
    frequencies = np.empty(len(decomposition.triples))
    for component, vector in enumerate(decomposition.triples.left):
        heights = np.abs(fft.rfft(vector, size))
        peak = int(heights.argmax())
        frequencies[component] = peak / size
        if 0 < peak < size // 2:  # A parabola through the top three places it between the bins.
            before, top, after = heights[peak - 1 : peak + 2]
            if bend := before - 2 * top + after:
                frequencies[component] += (before - after) / (2 * bend * size)
    return frequencies


def automatic_groups(correlation: Floats, frequencies: Floats, window: int) -> list[list[int]]:
    """Join components that are strongly w-correlated, and all that are slower than the window."""
    slow = frequencies < 1 / window
    linked = (np.abs(correlation) > _INSEPARABLE) | np.outer(slow, slow)
    count, labels = scipy.sparse.csgraph.connected_components(linked, directed=False)
    return sorted(np.flatnonzero(labels == label).tolist() for label in range(count))
