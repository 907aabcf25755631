"""The trajectory matrix as an operator, and its singular triples."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from factorscreen.arrays import Bools, Floats, Ints
from factorscreen.methods.ssa.fourier import Spectrum, fourier_for


@dataclass(frozen=True)
class Triples:
    """Singular triples of a trajectory matrix, one a row, the largest first."""

    values: Floats
    left: Floats
    """Component × lag."""
    right: Floats
    """Component × (channel, position): the channels lie side by side, as in the matrix."""

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, which: slice | Ints | Bools) -> Self:
        return type(self)(self.values[which], self.left[which], self.right[which])

    def merged(self, other: Self, count: int) -> Self:
        """The `count` largest of both."""
        if not len(self):
            return other[:count]
        both = type(self)(
            np.concatenate([self.values, other.values]),
            np.concatenate([self.left, other.left]),
            np.concatenate([self.right, other.right]),
        )
        return both[np.argsort(-both.values, kind="stable")[:count]]


def diagonal_counts(length: int, window: int) -> Floats:
    """How often each sample appears in the trajectory matrix."""
    place = np.arange(1.0, length + 1)
    return np.minimum(np.minimum(place, place[::-1]), min(window, length - window + 1))


class Trajectory:
    """H[lag, (channel, position)] = series[channel, lag + position]. Products go by FFT."""

    def __init__(self, series: Floats, window: int) -> None:
        self.series = series
        self.window = window
        self.channels, self.length = series.shape
        self.positions = self.length - window + 1
        self.columns = self.channels * self.positions
        self.fourier = fourier_for(self.length)
        self._spectra = self.fourier.forward(series)

    def times(self, right: Floats) -> Floats:
        """H · right."""
        return self.fourier.inverse(self.spectrum_times(right), self.window)

    def spectrum_times(self, right: Floats) -> Spectrum:
        """The spectrum of a series that begins with H · right."""
        products = self._correlated(self.fourier.forward(right.reshape(self.channels, -1)))
        return products.sum(axis=0) if self.channels > 1 else products[0]

    def transposed_times(self, left: Floats) -> Floats:
        """Hᵀ · left."""
        return self.correlate(self.fourier.forward(left), self.positions)

    def correlate(self, spectrum: Spectrum, count: int) -> Floats:
        """A vector's products with each channel's first `count` stretches of its length.

        The vector comes as its `spectrum`, which is overwritten.
        """
        return self.fourier.inverse(self._correlated(spectrum[None]), count).reshape(-1)

    def _correlated(self, spectra: Spectrum) -> Spectrum:
        np.conjugate(spectra, out=spectra)
        in_place = len(spectra) == self.channels
        return np.multiply(spectra, self._spectra, out=spectra if in_place else None)

    def matrix(self) -> Floats:
        return np.hstack(list(sliding_window_view(self.series, self.positions, axis=1)))

    def gram(self) -> Floats:
        """H Hᵀ. A step down a diagonal gains one product at the end and loses one at the start."""
        gained, lost = self.series[:, self.positions :], self.series[:, : self.window - 1]
        gram = np.empty((self.window, self.window))
        gram[0] = gram[:, 0] = self.times(self.series[:, : self.positions])
        gram[1:, 1:] = gained.T @ gained - lost.T @ lost
        for lag in range(1, self.window):
            gram[lag, 1:] += gram[lag - 1, :-1]
        return gram

    def triples_of(self, left: Floats, known: Triples) -> Triples:
        """Complete left singular vectors that are orthogonal to the `known` ones."""
        right = np.empty((len(left), self.columns))
        for row, vector in enumerate(left):
            right[row] = self.transposed_times(vector)
        if len(known):
            right -= right @ known.right.T @ known.right
        values = np.sqrt(np.vecdot(right, right))
        right /= values[:, None]
        return Triples(values, left, right)

    def no_triples(self) -> Triples:
        return Triples(np.empty(0), np.empty((0, self.window)), np.empty((0, self.columns)))


class ShortGram:
    """H Hᵀ as an operator, by FFTs of twice the window in place of the whole length.

    Were the series a ring, it would have window − 1 more stretches, W, across the seam, and its
    Gram matrix would be a Toeplitz T. So H Hᵀ = T − W Wᵀ.
    """

    def __init__(self, trajectory: Trajectory) -> None:
        series, window = trajectory.series, trajectory.window
        ring = np.hstack([series, series[:, : window - 1]])
        self._seam = Trajectory(ring[:, trajectory.positions :], window)
        lags = Trajectory(ring, window).times(series)
        circulant = np.zeros(self._seam.fourier.length)
        circulant[:window], circulant[:-window:-1] = lags, lags[1:]
        self._toeplitz = self._seam.fourier.forward(circulant)

    def times(self, left: Floats) -> Floats:
        seam = self._seam
        spectrum = seam.fourier.forward(left)
        product = spectrum * self._toeplitz
        product -= seam.spectrum_times(seam.correlate(spectrum, seam.positions))
        return seam.fourier.inverse(product, seam.window)
