"""The penalty's constant: twice the peak of the noise's spectrum, which is its operator norm."""

import numpy as np
import scipy
from scipy import fft, special

from factorscreen.arrays import Floats

_POOLED_ORDINATES = 256
_LEAST_BAND = 5
_FIRST_PILOT_RANK = 32


def penalty(constant: float, count: int, tau: int) -> float:
    """What one more component costs."""
    return constant * (count + tau + 4)


def penalty_constant(data: Floats, energies: Floats, vectors: Floats, least: float) -> float:
    """C, at least `least`, from the residuals of the unstructured fit that C itself selects.

    `energies` and `vectors` are those of `data`. The search starts at a high rank and goes down,
    because signal left in the residuals would inflate C and so never be selected.
    """
    count, length = data.shape
    most = min(vectors.shape[1], count - 1)
    pilot = min(_FIRST_PILOT_RANK, most)
    while True:
        latent = vectors[:, :pilot].T @ data
        residuals = vectors[:, :pilot] @ latent
        power = pooled_power(np.subtract(data, residuals, out=residuals), length)
        rank = pilot
        while True:
            constant = max(2 * _peak(power, count - rank, length) / (1 - rank / length), least)
            selected = int((energies > penalty(constant, count, length)).sum())
            if selected >= rank:
                break
            power += pooled_power(latent[selected:rank], length)
            rank = selected
        if rank < pilot or pilot == most:
            return constant
        pilot = min(4 * pilot, most)


def pooled_power(rows: Floats, size: int) -> Floats:
    """The sum of the rows' squared Fourier transforms, taken a few rows at a time."""
    power = np.zeros(2 * (size // 2 + 1))
    batch = max(1, 200_000 // size)
    for start in range(0, len(rows), batch):
        parts = fft.rfft(rows[start : start + batch], size).view(float)
        power += np.einsum("ij,ij->j", parts, parts)
    return power[::2] + power[1::2]


def _peak(power: Floats, count: int, length: int) -> float:
    """The top of the running median, which passes over the lines of any signal that is left."""
    band = min(max(_POOLED_ORDINATES // count, _LEAST_BAND), max(length // 16, _LEAST_BAND))
    medians = scipy.ndimage.median_filter(power, min(band | 1, len(power)), mode="mirror")
    # A sum of `count` ordinates has a gamma distribution, whose median lies under its mean.
    return float(medians.max() / (length * special.gammaincinv(count, 0.5)))
