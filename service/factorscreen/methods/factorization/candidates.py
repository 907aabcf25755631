"""Which τ to fit: all of them where that is affordable, else those that a cheap score favours."""

import numpy as np
from scipy import fft

from factorscreen.arrays import Floats, Ints
from factorscreen.methods.factorization.noise import pooled_power
from factorscreen.methods.factorization.structures import Structure

WORK = 2e9
_SHORTLIST = 6


def affordable_taus(structure: Structure, allowed: range, count: int, length: int) -> list[int]:
    """The smallest τ, as many as can be fitted in `WORK` operations."""
    taus = np.array(allowed, dtype=float)
    sides = np.minimum(count, taus)
    folding = 20 * count * length if structure == "periodic" else 0
    costs = count * taus * sides + 4 * sides**3 + folding + 1e6
    return [int(tau) for tau in taus[costs.cumsum() <= WORK]]


def promising_periods(deviations: Floats, cost_of_phase: float) -> list[int]:
    """A periodic fit leaves about T times the mean semivariogram at the period's multiples."""
    length = deviations.shape[1]
    size = fft.next_fast_len(2 * length, real=True)
    products = fft.irfft(pooled_power(deviations, size), size)[:length]
    squares = np.einsum("ij,ij->j", deviations, deviations)
    halves = (squares.cumsum()[::-1] + squares[::-1].cumsum()[::-1]) / 2 - products
    periods = np.arange(1, length // 2 + 1)
    repeats = (length - 1) // periods
    pairs = repeats * length - periods * repeats * (repeats + 1) // 2
    sums = np.array([halves[period::period].sum() for period in periods.tolist()])
    return _best(periods, length * sums / pairs + cost_of_phase * periods)


def promising_smoothness(latent_coordinates: Floats, count: int, constant: float) -> list[int]:
    """The criterion at every τ and rank, with the weights held at those of the plain SVD."""
    taus = np.arange(1, latent_coordinates.shape[1] + 1, 2)
    gains = (latent_coordinates**2).cumsum(axis=1)[:, ::2] - constant * (count + taus + 4)
    return _best(taus, -gains.cumsum(axis=0).max(axis=0))


def _best(taus: Ints, scores: Floats) -> list[int]:
    return taus[np.argsort(scores, kind="stable")[:_SHORTLIST]].tolist()
