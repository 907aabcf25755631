"""Horn's parallel analysis: keep the factors that beat those of uncorrelated normal data."""

from dataclasses import dataclass

import numpy as np

from factorscreen.arrays import Floats, Progress, ignore_progress

QUANTILE = 0.95
_FEWEST_DRAWS, _MOST_DRAWS = 20, 200
_WORK = 5e8


@dataclass(frozen=True)
class Parallel:
    eigenvalues: Floats
    thresholds: Floats
    """The `QUANTILE` of each eigenvalue in random data of the same size."""

    @property
    def factors(self) -> int:
        beats = (self.eigenvalues > self.thresholds) & (self.eigenvalues > 1e-9)
        return int(np.logical_and.accumulate(beats).sum())


def parallel_analysis(
    correlation: Floats, observations: int, reduced: bool, progress: Progress = ignore_progress
) -> Parallel:
    """With `reduced`, squared multiple correlations stand on the diagonals, as common factors need.

    That needs a matrix that is not singular. The draws are seeded, so the count is repeatable.
    """
    rng, width = np.random.default_rng(0), len(correlation)
    # The eigenvalues of a large random matrix hardly vary, so a few draws are enough.
    count = min(max(int(_WORK / width**3), _FEWEST_DRAWS), _MOST_DRAWS)
    draws = []
    for done in range(count):
        draws.append(_eigenvalues(_random_correlation(rng, width, observations), reduced))
        progress((done + 1) / count)
    return Parallel(_eigenvalues(correlation, reduced), np.quantile(draws, QUANTILE, axis=0))


def _random_correlation(rng: np.random.Generator, width: int, observations: int) -> Floats:
    """By Bartlett's decomposition of a Wishart matrix, whose cost is the same for any N."""
    rank = min(width, observations - 1)
    root = np.tril(rng.standard_normal((width, rank)), -1)
    root[range(rank), range(rank)] = np.sqrt(rng.chisquare(observations - 1 - np.arange(rank)))
    root /= np.linalg.norm(root, axis=1, keepdims=True)
    return root @ root.T


def _eigenvalues(correlation: Floats, reduced: bool) -> Floats:
    if reduced:
        correlation = correlation - np.diag(1 / np.diag(np.linalg.inv(correlation)))
    return np.linalg.eigvalsh(correlation)[::-1].astype(np.float64)
