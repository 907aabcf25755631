"""The SVD of the trajectory matrix, by a dense SVD, a Gram matrix or Lanczos."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from factorscreen.arrays import Floats, Progress, column_signs, ignore_progress
from factorscreen.methods.centring import EPSILON
from factorscreen.methods.ssa.search import GRAM_RANGE, Search
from factorscreen.methods.ssa.trajectory import Trajectory, Triples, diagonal_counts

_SMALL_SVD_WORK = 1e7
# Below this ratio of spread to level, the mean is split off first, or it would swamp the rest.
_LEVEL_DOMINATES = 1e-8
# Gavish and Donoho's (2014) threshold for a square matrix, in median singular values.
_NOISE_THRESHOLD = 2.858


@dataclass(frozen=True)
class Decomposition:
    triples: Triples
    explained: Floats
    """Each component's share of the trajectory matrix's sum of squares."""
    channels: int

    @property
    def window(self) -> int:
        return self.triples.left.shape[1]

    @property
    def positions(self) -> int:
        return self.triples.right.shape[1] // self.channels

    @property
    def length(self) -> int:
        return self.window + self.positions - 1

    @property
    def eigenvalues(self) -> Floats:
        """Those of the lagged covariance H Hᵀ / K, which is summed over the channels."""
        return self.triples.values**2 / self.positions


def most_components(channels: int, length: int, window: int) -> int:
    """The rank that the trajectory matrix has at most."""
    return min(window, channels * (length - window + 1))


def decompose(
    series: Floats, window: int, count: int, progress: Progress = ignore_progress
) -> Decomposition:
    """The `count` leading components of channel × time `series`, or fewer if the rank is lower."""
    channels, length = series.shape
    count = min(count, most_components(channels, length, window))
    # A power of two scales without rounding, and keeps fourth powers from overflowing.
    scale = 2.0 ** np.frexp(np.abs(series).max())[1]
    series = series / scale
    levels = series.mean(axis=1)
    centred = series - levels[:, None]
    counts = diagonal_counts(length, window)
    norm, spread = (np.sqrt((part**2 @ counts).sum()) for part in (series, centred))
    level_dominates = spread < _LEVEL_DOMINATES * norm
    trajectory = Trajectory(centred if level_dominates else series, window)
    floor = EPSILON * (max(window, trajectory.columns) * spread + 8 * norm)
    search = Search(trajectory, count, floor, progress)
    found = _beside_level(search, levels) if level_dominates else _leading(search)

    signs = column_signs(found.left.T)[:, None]
    for vectors in (found.left, found.right):
        vectors *= signs
    triples = Triples(found.values * scale, found.left, found.right)
    return Decomposition(triples, (found.values / norm) ** 2, channels)


def count_above_noise(parts: Decomposition) -> int:
    """How many components exceed the noise threshold; all, if the spectrum is incomplete."""
    values = parts.triples.values
    if len(values) < most_components(parts.channels, parts.length, parts.window):
        return len(values)
    return max(1, int((values > _NOISE_THRESHOLD * np.median(values)).sum()))


def _leading(search: Search) -> Triples:
    trajectory, count = search.trajectory, search.count
    window, columns = trajectory.window, trajectory.columns
    if window * columns * min(window, columns) <= _SMALL_SVD_WORK or columns <= 2 * count < window:
        u, values, vt = np.linalg.svd(trajectory.matrix(), full_matrices=False)
        return Triples(values, u.T, vt)[np.flatnonzero(values[:count] > search.floor)]
    found = trajectory.no_triples()
    # The costs of a dense eigensolver and of the Lanczos steps, in like units.
    if window**3 < (4 * count + 30) * (100 * trajectory.series.size + 500_000):
        top = (window - count, window - 1) if 4 * count < window else None
        values, vectors = linalg.eigh(trajectory.gram(), subset_by_index=top)
        resolved = min(count, int((values > GRAM_RANGE * values[-1]).sum()))
        found = trajectory.triples_of(vectors.T[::-1][:resolved].copy(), found)
        if resolved == count:
            return found
    return search.complete(found)


def _beside_level(search: Search, levels: Floats) -> Triples:
    """The triples of series like 1e12 ± 1, from the trajectory matrix of their deviations.

    The first is the level itself. The others are those of the deviations, orthogonal to its
    vectors.
    """
    deviations = search.trajectory
    level_row = np.repeat(levels, deviations.positions)
    flat = np.full(deviations.window, deviations.window**-0.5)
    size = np.linalg.norm(level_row)
    found = search.complete(Triples(np.array([size / flat[0]]), flat[None], level_row[None] / size))
    left = size + deviations.times(level_row / size)
    found.left[0] = left / np.sqrt((left**2).sum())  # a pairwise sum keeps the last digits
    right = level_row * found.left[0].sum() + deviations.transposed_times(found.left[0])
    found.values[0] = np.linalg.norm(right)
    found.right[0] = right / found.values[0]
    return found
