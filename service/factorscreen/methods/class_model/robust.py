"""A centre and a spread that a few extreme values do not move."""

from functools import lru_cache

import numpy as np
from scipy.special import ndtri

from factorscreen.arrays import Floats

TRIMMED = 0.1
LEAST_SPREAD = 1e-3


def centres_and_spreads(values: Floats) -> tuple[Floats, Floats]:
    """Robust mean and standard deviation of each column.

    They are the level and slope of a least-squares line through the central 80% of its normal Q-Q
    plot.
    """
    centres, spreads = _normal_line(len(values)) @ np.sort(values, axis=0)
    return centres, np.maximum(spreads, LEAST_SPREAD)


@lru_cache(maxsize=4)
def _normal_line(count: int) -> Floats:
    """The weights of sorted values in that line's level and slope."""
    levels = (np.arange(count) + 0.5) / count
    middle = np.abs(levels - 0.5) <= 0.5 - TRIMMED
    quantiles = ndtri(levels) * middle
    return np.array([middle / middle.sum(), quantiles / (quantiles @ quantiles)])
