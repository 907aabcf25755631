"""A real FFT for convolutions, in which the order of the frequencies does not matter."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from factorscreen.arrays import Floats, Ints

Spectrum = NDArray[np.complex128]

_LEAST_FOLDED_LENGTH = 8192
_MOST_ROWS = 48


class Fourier:
    """Bailey's four-step FFT: fold the series into a matrix and transform both of its axes.

    The few rows are transformed by a matrix product, which skips those that are only padding or
    are not asked for. The other transforms are vectorised, which one long transform is not.
    A spectrum has two axes, and is good only for products with others of the same `Fourier`.
    """

    def __init__(self, least_length: int) -> None:
        self._folded = least_length >= _LEAST_FOLDED_LENGTH
        if not self._folded:
            self.length = fft.next_fast_len(least_length, real=True)
            return
        self._columns = 1 << (least_length // _MOST_ROWS).bit_length()
        rows = self._rows_for(least_length)
        self.length = rows * self._columns
        # Of a real series' frequencies, the upper half mirrors the lower.
        frequencies = np.arange(rows // 2 + 1)
        mirrored = np.where(2 * frequencies % rows, 2, 1)
        waves = _waves(rows, frequencies, rows)
        self._analysis = waves.view(np.float64)
        self._synthesis = (waves * mirrored / self.length).view(np.float64)
        self._twiddles = _waves(self._columns, frequencies, self.length)
        self._untwiddles = self._twiddles.conj()

    def forward(self, series: Floats) -> Spectrum:
        """Transform the last axis, padded with zeros."""
        if not self._folded:
            return fft.rfft(series, self.length)[..., None, :]
        *batch, length = series.shape
        rows = self._rows_for(length)
        padded = np.empty((*batch, rows * self._columns))
        padded[..., :length] = series
        padded[..., length:] = 0
        folded = padded.reshape(*batch, rows, self._columns)
        spectrum = (folded.mT @ self._analysis[:rows]).view(np.complex128)
        spectrum *= self._twiddles
        return fft.fft(spectrum, axis=-2, overwrite_x=True)

    def inverse(self, spectrum: Spectrum, length: int) -> Floats:
        """The first `length` samples of the series. `spectrum` is overwritten."""
        if not self._folded:
            return fft.irfft(spectrum[..., 0, :], self.length)[..., :length]
        spectrum = fft.ifft(spectrum, axis=-2, norm="forward", overwrite_x=True)
        spectrum *= self._untwiddles
        folded = self._synthesis[: self._rows_for(length)] @ spectrum.view(np.float64).mT
        return folded.reshape(*folded.shape[:-2], -1)[..., :length]

    def _rows_for(self, length: int) -> int:
        return -(-length // self._columns)


def _waves(count: int, frequencies: Ints, period: int) -> Spectrum:
    """Sample × frequency. Whole turns are dropped first, as they would cost digits."""
    return np.exp(-2j * np.pi / period * (np.outer(np.arange(count), frequencies) % period))


@lru_cache(maxsize=4)
def fourier_for(least_length: int) -> Fourier:
    return Fourier(least_length)
