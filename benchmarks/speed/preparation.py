"""Preparation with parameters, beside the least that NumPy and SciPy would do for a curve."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.ndimage import gaussian_filter1d

from benchmarks.speed.timing import Row, compare
from factorscreen.series.preparation import plan_preparation
from factorscreen.series.pupil.simulator import simulate, with_blinks
from factorscreen.series.series_set import SeriesSet

PEER = "np.interp and SciPy's Gaussian filter, no cleaning or parameters"


def resample_and_smooth(series: SeriesSet, grid: np.ndarray) -> np.ndarray:
    curves = [
        np.interp(grid, series.times_of(row), values)
        for row, values in enumerate(series.values[..., 0])
    ]
    return gaussian_filter1d(np.array(curves), 3, axis=1)


def rows(rng: np.random.Generator) -> Iterator[Row]:
    preparation = plan_preparation(simulate(rng, 100), "pupil_mm")
    for what, series in (
        ("1 curve", simulate(rng, 1)),
        ("16 curves with jitter", simulate(rng, 16, jitter=0.002)),
        ("10,000 curves", simulate(rng, 10_000)),
        ("10,000 curves with jitter", simulate(rng, 10_000, jitter=0.002)),
        ("10,000 curves with unflagged blinks", with_blinks(rng, simulate(rng, 10_000), code=None)),
        ("100,000 curves", simulate(rng, 100_000)),
    ):
        yield compare(
            f"Prepare {what}",
            partial(preparation.apply, series),
            PEER,
            partial(resample_and_smooth, series, preparation.times),
        )
