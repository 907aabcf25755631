"""A Monte Carlo test of the components against AR(1) noise, which can pass for an oscillation.

Projecting noise on the data's own eigenvectors (Allen and Smith 1996) favours the data, for
which they were chosen. Here each surrogate is fitted and decomposed just as the data were, and a
component must beat a surrogate's best, so one false-alarm rate covers all the components.
"""

from dataclasses import dataclass

import numpy as np

from factorscreen.arrays import Floats, Progress, ignore_progress
from factorscreen.methods.ssa.decomposition import Decomposition, decompose
from factorscreen.methods.ssa.fourier import fourier_for
from factorscreen.methods.ssa.trajectory import Trajectory
from factorscreen.methods.svd import narrowed


@dataclass(frozen=True)
class RedNoiseTest:
    noise_autocorrelations: Floats
    """Each channel's, at lag 1."""
    noise_ratios: Floats
    """Each component's variance over what the noise would give along its eigenvector."""
    p_values: Floats


@dataclass(frozen=True)
class _RedNoise:
    levels: Floats
    deviations: Floats
    autocorrelations: Floats


def compare_with_red_noise(
    series: Floats,
    decomposition: Decomposition,
    surrogates: int,
    rng: np.random.Generator,
    progress: Progress = ignore_progress,
) -> RedNoiseTest:
    """No channel of `series` may be constant."""
    series = series / 2.0 ** np.frexp(np.abs(series).max())[1]
    noise = _fit(series)
    ratios = _ratios(series, decomposition)
    mixing = _shock_mixing(noise)
    bests = np.empty(surrogates)
    for done in range(surrogates):
        surrogate = _simulate(noise, mixing, rng)
        parts = decompose(surrogate, decomposition.window, len(ratios))
        bests[done] = _ratios(surrogate, parts).max()
        progress((done + 1) / surrogates)
    beaten_by = (bests >= ratios[:, None]).sum(axis=1)
    return RedNoiseTest(noise.autocorrelations, ratios, (1 + beaten_by) / (1 + surrogates))


def _fit(series: Floats) -> _RedNoise:
    levels = series.mean(axis=1, keepdims=True)
    deviations = series - levels
    squares = np.maximum(np.vecdot(deviations, deviations), np.finfo(float).tiny)
    return _RedNoise(levels, deviations, np.vecdot(deviations[:, 1:], deviations[:, :-1]) / squares)


def _ratios(series: Floats, decomposition: Decomposition) -> Floats:
    noise, window = _fit(series), decomposition.window
    trajectory = Trajectory(noise.deviations, window)
    covariances = noise.deviations.var(axis=1) @ _decay(noise, window)
    # uᵀ C u for the Toeplitz covariance C, which is a Hankel matrix with its columns reversed.
    toeplitz = Trajectory(np.concatenate([covariances[:0:-1], covariances])[None], window)
    ratios = np.empty(len(decomposition.triples))
    for component, vector in enumerate(decomposition.triples.left):
        along = trajectory.transposed_times(vector)
        expected = trajectory.positions * vector @ toeplitz.times(vector[::-1])
        ratios[component] = along @ along / expected
    return ratios


def _decay(noise: _RedNoise, lags: int) -> Floats:
    return noise.autocorrelations[:, None] ** np.arange(lags)


def _shock_mixing(noise: _RedNoise) -> Floats:
    """The matrix that gives independent shocks the covariance between channels of the data's."""
    deviations = noise.deviations
    shocks = deviations[:, 1:] - noise.autocorrelations[:, None] * deviations[:, :-1]
    return narrowed(shocks) / np.sqrt(shocks.shape[1])


def _simulate(noise: _RedNoise, mixing: Floats, rng: np.random.Generator) -> Floats:
    length = noise.deviations.shape[1]
    shocks = mixing @ rng.standard_normal((mixing.shape[1], length))
    shocks[:, 0] /= np.sqrt(1 - noise.autocorrelations**2)  # so that it starts stationary
    fourier = fourier_for(2 * length)
    spectra = fourier.forward(shocks) * fourier.forward(_decay(noise, length))
    return noise.levels + fourier.inverse(spectra, length)
