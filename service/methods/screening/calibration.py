"""From held-out statistics to limits and p-values that keep the false-alarm promise."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from scipy.special import ndtri

from service.methods.arrays import Bools, Floats, Ints
from service.methods.screening.cohort import subject_weights
from service.methods.screening.profile import DISTANCES
from service.methods.screening.stored import require, require_shapes

ROOTED = len(DISTANCES)
LEAST_SPREAD = 1e-3
TRIMMED = 0.1
SCALE_ROWS = 4000


@dataclass(frozen=True)
class Calibration:
    """A curve's score is its largest excess over a limit, in spreads. Above 0 it is rejected."""

    limits: Floats
    spreads: Floats
    held_out: Floats
    """The cohort's held-out scores, rising."""
    p_values: Floats
    """Of a score that exceeds none, one, ..., all of `held_out`."""

    def __post_init__(self) -> None:
        statistics, curves = (self.limits.size,), self.held_out.size
        require_shapes(
            limits=(self.limits, statistics),
            spreads=(self.spreads, statistics),
            held_out=(self.held_out, (curves,)),
            p_values=(self.p_values, (curves + 1,)),
        )
        require((self.spreads > 0).all(), "a spread is not positive")
        require((np.diff(self.held_out) >= 0).all(), "the held-out scores do not rise")
        require((np.diff(self.p_values) <= 0).all(), "the p-values do not fall")
        require(self.p_values[0] <= 1 and self.p_values[-1] > 0, "a p-value is not in (0, 1]")

    def judge(self, statistics: Floats) -> tuple[Bools, Floats]:
        """Which limits each curve exceeds, and its p-value."""
        excess = _scaled(statistics)
        excess -= self._scaled_limits
        excess /= self.spreads
        # Written so that a statistic that overflowed to NaN is never a pass.
        return ~(excess <= 0), self.p_values[self.held_out.searchsorted(excess.max(axis=1))]

    @cached_property
    def _scaled_limits(self) -> Floats:
        return _scaled(self.limits[None])[0]


def subjects_needed(rate: float) -> int:
    """The fewest subjects whose smallest p-value, 1 / (1 + subjects), is at most `rate`."""
    about = math.ceil(1 / rate) - 1
    return about - 1 if about and 1 / about <= rate else about


def calibrate(
    statistics: Floats, weights: Floats, handicaps: Floats, subjects: Ints, rate: float
) -> Calibration:
    """`statistics` are held out. Each scores weight × its standardised value − handicap."""
    scaled = _scaled(statistics)
    centres, spreads = centres_and_spreads(scaled)
    spreads /= weights
    centres += handicaps * spreads
    scores = ((scaled - centres) / spreads).max(axis=1)
    order = np.argsort(scores)
    # Rounded, so that the weights of a subject's curves add up to exactly one.
    beyond = np.append(subject_weights(subjects)[order][::-1].cumsum()[::-1], 0).round(6)
    p_values = (1 + beyond) / (1 + beyond[0])
    threshold = scores[order[np.count_nonzero(p_values > rate) - 1]]
    limits = centres + spreads * threshold
    limits[:ROOTED] **= 3
    return Calibration(limits, spreads, scores[order] - threshold, p_values)


def _scaled(statistics: Floats) -> Floats:
    """The distances by their cube roots, which are nearly normal. The ratios after them are."""
    scaled = np.cbrt(statistics)
    scaled[:, ROOTED:] = statistics[:, ROOTED:]
    return scaled


def centres_and_spreads(scaled: Floats) -> tuple[Floats, Floats]:
    """Each column's mean and deviation, from a line through the middle of its normal plot."""
    ordered = np.sort(scaled[:: len(scaled) // SCALE_ROWS + 1], axis=0)
    centres, spreads = _normal_line(len(ordered)) @ ordered
    return centres, np.maximum(spreads, LEAST_SPREAD)


@lru_cache(maxsize=32)
def _normal_line(count: int) -> Floats:
    """The weights of sorted values in that line's level and slope."""
    levels = (np.arange(count) + 0.5) / count
    middle = np.abs(levels - 0.5) <= 0.5 - TRIMMED
    quantiles = ndtri(levels) * middle
    return np.array([middle / middle.sum(), quantiles / (quantiles @ quantiles or 1)])
