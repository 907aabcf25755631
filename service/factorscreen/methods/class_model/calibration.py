"""Cross-conformal calibration (Vovk, 2015): limits and p-values from held-out statistics."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from factorscreen.arrays import Bools, Floats, Ints
from factorscreen.errors import require
from factorscreen.methods.class_model.cohort import subject_weights
from factorscreen.methods.class_model.profile import DISTANCES
from factorscreen.methods.class_model.robust import centres_and_spreads
from factorscreen.methods.class_model.shape_checks import require_shapes

ROOTED = len(DISTANCES)  # the first statistics are distances, compared by their cube roots


@dataclass(frozen=True)
class Calibration:
    """The nonconformity score is the largest excess over a limit, in `spreads`. Above 0 fails."""

    false_alarm_rate: float
    limits: Floats
    spreads: Floats
    held_out: Floats
    """The cohort's held-out scores, in ascending order."""
    p_values: Floats
    """The conformal p-value at each score of `held_out`."""

    def __post_init__(self) -> None:
        statistics, curves = (self.limits.size,), (self.held_out.size,)
        require_shapes(
            limits=(self.limits, statistics),
            spreads=(self.spreads, statistics),
            held_out=(self.held_out, curves),
            p_values=(self.p_values, curves),
        )
        require(0 < self.false_alarm_rate < 1, "the false-alarm rate is not between 0 and 1")
        require((self.spreads > 0).all(), "a spread is not positive")
        require(self.held_out.size and (np.diff(self.held_out) >= 0).all(), "scores do not rise")
        require((np.diff(self.p_values) <= 0).all(), "the p-values do not fall")
        require(self.p_values[0] <= 1 and self.p_values[-1] > 0, "a p-value is not in (0, 1]")

    def judge(self, statistics: Floats) -> tuple[Bools, Floats]:
        """Which limits each curve exceeds, and its p-value."""
        excess = _scaled(statistics)
        excess -= self._scaled_limits
        excess /= self.spreads
        scores, rate = excess.max(axis=1), self.false_alarm_rate
        p_values = np.interp(scores, self.held_out, self.p_values, left=1.0)
        # Rounding must not put a p-value on the wrong side of the rate, nor may NaN be a pass.
        passing = np.maximum(p_values, math.nextafter(rate, 1))
        return ~(excess <= 0), np.where(scores <= 0, passing, np.fmin(p_values, rate))

    def rejects(self, statistics: Floats) -> Bools:
        return self.judge(statistics)[1] <= self.false_alarm_rate

    @cached_property
    def _scaled_limits(self) -> Floats:
        return _scaled(self.limits[None])[0]


def subjects_needed(rate: float) -> int:
    """The fewest subjects whose smallest p-value, 1 / (1 + subjects), is at most `rate`."""
    about = math.ceil(1 / rate) - 1
    return about - 1 if about and 1 / about <= rate else about


def calibrate(
    statistics: Floats, weights: Floats, margins: Floats, subjects: Ints, rate: float
) -> Calibration:
    """Set the limits from held-out `statistics`, so that a share `rate` of new subjects fails.

    A curve's nonconformity score is the largest of weight × robust z-score − margin.
    """
    scaled = _scaled(statistics)
    centres, spreads = centres_and_spreads(scaled)
    spreads /= weights
    centres += margins * spreads
    scores, p_values = _ranked(((scaled - centres) / spreads).max(axis=1), subjects)
    threshold = np.interp(rate, p_values[::-1], scores[::-1])
    limits = centres + spreads * threshold
    limits[:ROOTED] **= 3
    return Calibration(rate, limits, spreads, scores - threshold, p_values)


def _ranked(scores: Floats, subjects: Ints) -> tuple[Floats, Floats]:
    """The sorted scores and their conformal p-values: (1 + subjects above) / (1 + subjects)."""
    order = np.argsort(scores)
    scores = scores[order]
    # Rounded, so that the weights of a subject's curves add up to exactly one.
    beyond = np.append(subject_weights(subjects)[order][::-1].cumsum()[::-1], 0).round(6)
    first_of_ties = scores.searchsorted(scores)
    return scores, (1 + beyond[first_of_ties + 1]) / (1 + beyond[0])


def _scaled(statistics: Floats) -> Floats:
    """The distances by their cube roots, which are nearly normal, and the ratios as they are."""
    scaled = np.cbrt(statistics)
    scaled[:, ROOTED:] = statistics[:, ROOTED:]
    return scaled
