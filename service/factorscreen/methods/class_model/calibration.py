"""Cross-conformal calibration (Vovk, 2015): limits and p-values from held-out statistics."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from factorscreen.arrays import Bools, Floats, Ints
from factorscreen.errors import require
from factorscreen.methods.class_model.cohort import subject_weights
from factorscreen.methods.class_model.profile import DISTANCES
from factorscreen.methods.class_model.robust import centres_and_spreads
from factorscreen.methods.class_model.shape_checks import require_shapes

ROOTED = len(DISTANCES)  # the first statistics are distances, compared by their cube roots
OF_THE_POPULATION = 2  # χ²_u and χ²_f are the same for everybody, and so are their limits
LEAST_SUBJECTS, LEAST_ALARMS = 60, 3
"""A length of history with fewer subjects, or fewer past its limit, borrows from shorter ones."""


class HeldOut(NamedTuple):
    """The statistics of held-out curves, each judged with the same number of earlier visits."""

    history: int
    statistics: Floats
    subjects: Ints


class Judgement(NamedTuple):
    statistics: Floats
    exceeded: Bools
    scores: Floats
    """The nonconformity score. Above 0 fails."""
    p_values: Floats

    @property
    def members(self) -> Bools:
        return np.logical_not(self.exceeded.any(axis=1))


@dataclass(frozen=True)
class Calibration:
    """The nonconformity score is the largest excess over a limit, in `spreads`. Above 0 fails."""

    history: int
    """The fewest earlier visits for which it holds."""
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

    def judge(self, statistics: Floats) -> Judgement:
        excess = self.excess(statistics)
        scores, rate = excess.max(axis=1), self.false_alarm_rate
        p_values = np.interp(scores, self.held_out, self.p_values, left=1.0)
        # Rounding must not put a p-value on the wrong side of the rate, nor may NaN be a pass.
        passing = np.maximum(p_values, math.nextafter(rate, 1))
        p_values = np.where(scores <= 0, passing, np.fmin(p_values, rate))
        return Judgement(statistics, ~(excess <= 0), scores, p_values)

    @property
    def subjects(self) -> int:
        """At least this many were held out. A tie for the highest score hides some."""
        return round(1 / self.p_values[-1]) - 1

    def at_rate(self, rate: float) -> "Calibration":
        threshold = np.interp(rate, self.p_values[::-1], self.held_out[::-1])
        limits = self.statistics_at(np.full((1, len(self.limits)), threshold))[0]
        held_out = self.held_out - threshold
        return replace(self, false_alarm_rate=rate, limits=limits, held_out=held_out)

    def excess(self, statistics: Floats) -> Floats:
        return (_scaled(statistics) - self._scaled_limits) / self.spreads

    def statistics_at(self, excess: Floats) -> Floats:
        statistics = self._scaled_limits + excess * self.spreads
        statistics[:, :ROOTED] = np.maximum(statistics[:, :ROOTED], 0) ** 3
        return statistics

    @cached_property
    def _scaled_limits(self) -> Floats:
        return _scaled(self.limits[None])[0]


def subjects_needed(rate: float) -> int:
    """The fewest subjects whose smallest p-value, 1 / (1 + subjects), is at most `rate`."""
    about = math.ceil(1 / rate) - 1
    return about - 1 if about and 1 / about <= rate else about


def judge(calibrations: Sequence[Calibration], statistics: Floats, history: Ints) -> Judgement:
    """Judge each row by the calibration for its length of history.

    Its statistics are then given on a stranger's scale, so that a model has one set of limits.
    """
    strangers, *others = calibrations
    judgement = strangers.judge(statistics)
    if not history.any():
        return judgement
    places = np.searchsorted([other.history for other in others], history, side="right")
    for place in set(places.tolist()) - {0}:
        rows, own = places == place, calibrations[place]
        part, rescaled = own.judge(statistics[rows]), own.excess(statistics[rows])
        part.statistics[:, OF_THE_POPULATION:] = strangers.statistics_at(rescaled)[
            :, OF_THE_POPULATION:
        ]
        for whole, values in zip(judgement, part, strict=True):
            whole[rows] = values
    return judgement


def calibrate(
    trials: Sequence[HeldOut], weights: Floats, margins: Floats, rate: float
) -> tuple[Calibration, ...]:
    """Limits that a share `rate` of new subjects fails, for each length of history, rising."""
    needed, found = max(LEAST_SUBJECTS, LEAST_ALARMS / rate), []
    for place, trial in enumerate(trials):
        pooled = [trial]
        while place and len(np.unique(pooled[-1].subjects)) < needed:
            place -= 1
            pooled.append(trials[place])
        statistics = np.vstack([each.statistics for each in pooled])
        subjects = np.concatenate([each.subjects for each in pooled])
        found.append(
            _calibrate(HeldOut(trial.history, statistics, subjects), weights, margins, rate)
        )
    return tuple(found)


def with_common_limits(found: Sequence[Calibration]) -> tuple[Calibration, ...]:
    """Each with the loosest of all their limits for χ²_u and χ²_f."""
    loosest = np.max([each.limits[:OF_THE_POPULATION] for each in found], axis=0)
    return tuple(
        replace(each, limits=np.append(loosest, each.limits[OF_THE_POPULATION:])) for each in found
    )


def _calibrate(trial: HeldOut, weights: Floats, margins: Floats, rate: float) -> Calibration:
    """A curve's nonconformity score is the largest of weight × robust z-score − margin."""
    scaled = _scaled(trial.statistics)
    centres, spreads = centres_and_spreads(scaled)
    spreads /= weights
    centres += margins * spreads
    scores, p_values = _ranked(((scaled - centres) / spreads).max(axis=1), trial.subjects)
    centres[:ROOTED] **= 3
    return Calibration(trial.history, rate, centres, spreads, scores, p_values).at_rate(rate)


def _ranked(scores: Floats, subjects: Ints) -> tuple[Floats, Floats]:
    """The sorted scores and their conformal p-values: (1 + subjects above) / (1 + subjects)."""
    order = np.argsort(scores)
    scores = scores[order]
    # Rounded, so that the weights of a subject's curves add up to exactly one.
    beyond = np.append(subject_weights(subjects)[order][::-1].cumsum()[::-1], 0).round(6)
    first_of_ties = scores.searchsorted(scores)
    return scores, (1 + beyond[first_of_ties + 1]) / (1 + beyond[0])


def _scaled(statistics: Floats) -> Floats:
    """The distances by their cube roots, which are nearly normal, and the others as they are."""
    scaled = statistics.copy(order="F")  # NumPy is slow along short rows
    np.cbrt(scaled[:, :ROOTED], out=scaled[:, :ROOTED])
    return scaled
