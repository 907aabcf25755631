"""SSA with the reconstruction of every component, beside ARPACK over FFT products and pyts."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy import fft
from scipy.sparse.linalg import LinearOperator, svds

import factorscreen as fs
from benchmarks.speed.timing import Row, compare
from factorscreen.arrays import Floats
from factorscreen.methods.ssa.decomposition import decompose
from factorscreen.methods.ssa.reconstruction import elementary_series

COMPONENTS = 20
# The slowest windows are those just short of half the length.
WINDOWS = (10_000, 30_000, 45_000, 50_000)
ARPACK = "SciPy svds over FFT products"


def ten_sines(rng: np.random.Generator, length: int) -> Floats:
    angles = np.outer(2 * np.pi / rng.uniform(10, 1000, 10), np.arange(length))
    sines = np.sin(angles + rng.uniform(0, 2 * np.pi, (10, 1)))
    return rng.uniform(1, 3, 10) @ sines + rng.normal(0, 0.5, length)


def sine_in_noise(rng: np.random.Generator, length: int) -> Floats:
    return np.sin(2 * np.pi * np.arange(length) / rng.uniform(10, 1000)) + rng.normal(0, 5, length)


def ours(series: Floats, window: int) -> Floats:
    return elementary_series(decompose(series[None], window, COMPONENTS))[:, 0]


def arpack(series: Floats, window: int) -> Floats:
    length = len(series)
    positions, size = length - window + 1, fft.next_fast_len(length, real=True)
    spectrum = fft.rfft(series, size)

    def correlate(vector: Floats, count: int) -> Floats:
        return fft.irfft(spectrum * fft.rfft(vector.ravel(), size).conj(), size)[:count]

    operator = LinearOperator(
        (window, positions),
        matvec=partial(correlate, count=window),
        rmatvec=partial(correlate, count=positions),
        dtype=float,
    )
    u, values, vt = svds(operator, COMPONENTS)
    sums = fft.irfft(fft.rfft((u * values).T, size) * fft.rfft(vt, size), size)[::-1, :length]
    place = np.arange(1, length + 1)
    return sums / np.minimum(np.minimum(place, place[::-1]), min(window, positions))


def beside_arpack(name: str, series: Floats, window: int, target: float | None) -> Row:
    mine, theirs = partial(ours, series, window), partial(arpack, series, window)
    np.testing.assert_allclose(mine(), theirs(), rtol=0, atol=1e-8 * series.std())
    work = f"SSA, {len(series):,} points, window {window:,}: {name}"
    return compare(work, mine, ARPACK, theirs, target)


def rows(rng: np.random.Generator) -> Iterator[Row]:
    from pyts.decomposition import SingularSpectrumAnalysis

    short = sine_in_noise(rng, 2_000)
    for peer, groups, target in [
        ("pyts as it comes (all 200 components)", None, 10.0),
        ("pyts asked for 20 components", [[i] for i in range(COMPONENTS)], None),
    ]:
        theirs = partial(SingularSpectrumAnalysis(200, groups=groups).fit_transform, short[None])
        yield compare(
            "SSA, 2,000 points, window 200", partial(ours, short, 200), peer, theirs, target
        )
    cases = [("ten sines", ten_sines, 2.0), ("one sine in heavy noise", sine_in_noise, 3.0)]
    for name, simulate, target in cases:
        series = simulate(rng, 100_000)
        for window in WINDOWS:
            yield beside_arpack(name, series, window, target)
        whole = partial(fs.ssa, series, components=COMPONENTS)
        yield compare(f"The whole SSA, with periods and groups, 100,000 points: {name}", whole)
        longer = partial(ours, simulate(rng, 1_000_000), 500_000)
        yield compare(f"SSA, 1,000,000 points, window 500,000: {name}", longer)
