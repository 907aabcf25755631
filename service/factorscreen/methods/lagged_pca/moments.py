"""One pass over the data, from which the covariance of every variation and lag follows.

Products are taken about each series' own mean. Any other centring adds a term in the means alone.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from factorscreen.arrays import Floats, Ints, Progress, ignore_progress
from factorscreen.methods.centring import ratio

Variation = Literal["total", "within", "class", "between"]

_BLOCK_CELLS = 2**16


@dataclass(frozen=True)
class Centring:
    variation: Variation = "total"
    lag_adjusted: bool = False
    classes: Ints | None = None
    """Each series' class, from 0, for the `class` variation."""


@dataclass(frozen=True)
class Window:
    """The pairs (t, t + lag), about each series' own mean."""

    products: Floats
    head_means: Floats
    """Series × variable: the mean of the earlier members of the pairs."""
    tail_means: Floats
    share: float
    """The pairs' total weight: (T − lag)/T where times weigh equally."""


@dataclass(frozen=True)
class Moments:
    origin: Floats
    """The first sample. Means count from it, which keeps their differences exact."""
    series_means: Floats
    series_weights: Floats
    windows: dict[int, Window]
    changes: Floats
    """The products of the changes over the main lag: Moran's covariance."""
    persistence: Floats
    """Each variable's autocorrelation within series at the far lag."""

    @property
    def mean_shift(self) -> Floats:
        return self.series_weights @ self.series_means

    def covariance(self, lag: int, centring: Centring) -> Floats:
        """Γ(lag)[j, j′]: variable j against variable j′, `lag` steps later."""
        window, means = self.windows[lag], self.series_means
        between_only = centring.variation == "between"
        adjusted = centring.lag_adjusted or between_only
        heads, tails = (
            means - self._pooled(means + shift if adjusted else means, centring) + shift
            for shift in (window.head_means, window.tail_means)
        )
        weights = window.share * self.series_weights[:, None]
        between = (weights * heads).T @ tails
        if between_only:
            return between
        return window.products - (weights * window.head_means).T @ window.tail_means + between

    def _pooled(self, means: Floats, centring: Centring) -> Floats:
        """The mean on which each series is centred."""
        if centring.variation == "within":
            return means
        if centring.variation != "class" or centring.classes is None:
            return self.series_weights @ means
        totals = np.bincount(centring.classes, self.series_weights)
        sums = np.zeros((len(totals), means.shape[1]))
        np.add.at(sums, centring.classes, self.series_weights[:, None] * means)
        # A class without weight adds nothing, whatever its mean.
        return (sums / np.where(totals > 0, totals, 1)[:, None])[centring.classes]


def blocks(cube: Floats) -> Iterator[slice]:
    """Batches of series: small enough for the CPU cache, but with more samples than variables."""
    count, length, width = cube.shape
    size = max(max(_BLOCK_CELLS // width, 4 * width) // length, 1)
    return (slice(start, start + size) for start in range(0, count, size))


def gather(
    cube: Floats,
    lag: int,
    far_lag: int,
    other_lags: Sequence[int] = (),
    time_weights: Floats | None = None,
    series_weights: Floats | None = None,
    progress: Progress = ignore_progress,
) -> Moments:
    """The moments of a series × time × variable `cube` at 0, `lag` and the `other_lags`."""
    count, length, width = cube.shape
    by_time, by_series = _shares(time_weights, length), _shares(series_weights, count)
    even = time_weights is None and series_weights is None
    unit = 1 / (count * length) if even else 1.0
    windows = {
        k: Window(
            np.zeros((width, width)),
            np.zeros((count, width)),
            np.zeros((count, width)),
            float(by_time[: length - k].sum()),
        )
        for k in {0, lag, *other_lags}
    }
    means, changes, far = np.empty((count, width)), np.zeros((width, width)), np.zeros(width)
    step = max(lag, 1)
    for rows in blocks(cube):
        # With time first, the samples of any window are one contiguous matrix.
        block = np.subtract(cube[rows].transpose(1, 0, 2), cube[rows, 0], order="C")
        shift = _sum_over_time(by_time, block)
        block -= shift
        means[rows] = cube[rows, 0] - cube[0, 0] + shift
        weights = None if even else np.outer(by_time, by_series[rows])[:, :, None]
        weighted = block if weights is None else block * weights
        for k, window in windows.items():
            window.products[...] += unit * (_flat(weighted[: length - k]).T @ _flat(block[k:]))
            if k:
                shares = by_time[:-k] / window.share
                window.head_means[rows] = _sum_over_time(shares, block[:-k])
                window.tail_means[rows] = _sum_over_time(shares, block[k:])
        far += unit * np.einsum("ij,ij->j", _flat(weighted[:-far_lag]), _flat(block[far_lag:]))
        change = block[step:] - block[:-step]
        if weights is not None:
            change *= np.sqrt(weights[:-step])
        changes += unit * (_flat(change).T @ _flat(change))
        progress(min(rows.stop / count, 1))
    persistence = ratio(far, np.diag(windows[0].products))
    return Moments(cube[0, 0], means, by_series, windows, changes, persistence)


def _shares(weights: Floats | None, count: int) -> Floats:
    return np.full(count, 1 / count) if weights is None else weights / weights.sum()


def _flat(block: Floats) -> Floats:
    return block.reshape(-1, block.shape[2])


def _sum_over_time(weights: Floats, block: Floats) -> Floats:
    return (weights @ block.reshape(len(block), -1)).reshape(block.shape[1:])
