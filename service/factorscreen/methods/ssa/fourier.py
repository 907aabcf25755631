"""A real FFT for convolutions, in which the order of the frequencies does not matter."""

from functools import lru_cache
from math import isqrt

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from factorscreen.arrays import Floats

Spectrum = NDArray[np.complex128]

_LEAST_FOLDED_LENGTH = 8192


class Fourier:
    """Bailey's four-step FFT: fold the series into a matrix and transform both of its axes.

    The many short transforms fit the cache and are vectorised, which one long transform is not.
    A spectrum has two axes, and is good only for products with others of the same `Fourier`.
    """

    def __init__(self, least_length: int) -> None:
        length = fft.next_fast_len(least_length, real=True)
        most_rows = isqrt(length) if length >= _LEAST_FOLDED_LENGTH else 1
        self._rows = next(rows for rows in range(most_rows, 0, -1) if length % rows == 0)
        self._columns = length // self._rows
        if self._rows > 1:
            turns = np.outer(np.arange(self._rows // 2 + 1), np.arange(self._columns)) / length
            self._twiddles = np.exp(-2j * np.pi * turns)
            self._untwiddles = self._twiddles.conj()

    def forward(self, series: Floats) -> Spectrum:
        """Transform the last axis, padded with zeros."""
        if self._rows == 1:
            return fft.rfft(series, self._columns)[..., None, :]
        *batch, length = series.shape
        padded = np.empty((*batch, self._rows * self._columns))
        padded[..., :length] = series
        padded[..., length:] = 0
        spectrum = fft.rfft(padded.reshape(*batch, self._rows, self._columns), axis=-2)
        spectrum *= self._twiddles
        return fft.fft(spectrum, overwrite_x=True)

    def inverse(self, spectrum: Spectrum, length: int) -> Floats:
        """The first `length` samples of the series. `spectrum` is overwritten."""
        if self._rows == 1:
            return fft.irfft(spectrum[..., 0, :], self._columns)[..., :length]
        spectrum = fft.ifft(spectrum, overwrite_x=True)
        spectrum *= self._untwiddles
        folded = fft.irfft(spectrum, self._rows, axis=-2)
        return folded.reshape(*folded.shape[:-2], -1)[..., :length]


@lru_cache(maxsize=4)
def fourier_for(least_length: int) -> Fourier:
    return Fourier(least_length)
