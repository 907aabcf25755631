"""A fitted class model, and the scoring of new curves with it."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, ndtri

from factorscreen.arrays import Bools, Floats
from factorscreen.errors import require
from factorscreen.methods.class_model.calibration import (
    Calibration,
    Judgement,
    judge,
    with_common_limits,
)
from factorscreen.methods.class_model.history import Expectation
from factorscreen.methods.class_model.profile import DISTANCES, Measures, Profile
from factorscreen.methods.class_model.shape_checks import require_shapes
from factorscreen.methods.class_model.stations import StationRule
from factorscreen.methods.class_model.visits import Visits, medians, pool

BAND_WIDTH = float(ndtri(0.975))


class Ranges(NamedTuple):
    """Visit × time point."""

    expected: Floats
    lower: Floats
    upper: Floats


@dataclass(frozen=True)
class Membership:
    """An alternative class's own model."""

    profile: Profile
    calibration: Calibration

    def members(self, curves: Floats, features: Floats) -> Bools:
        measures = self.profile.measure(curves, features)
        return self.calibration.judge(self.profile.statistics(measures)).members


@dataclass(frozen=True)
class Alternative:
    label: str
    membership: Membership | None


@dataclass(frozen=True)
class FactorNorms:
    """The mean and standard deviation of the cohort's factor scores, for the drift test."""

    centres: Floats
    spreads: Floats
    subjects: int


@dataclass(frozen=True)
class ClassModel:
    profile: Profile
    calibrations: tuple[Calibration, ...]
    """For a stranger, then for longer and longer histories. Empty under the published rule."""
    published_limits: Floats | None
    """The χ² quantiles for χ²_u and χ²_f; None under the calibrated rule."""
    alternatives: tuple[Alternative, ...]
    feature_count: int
    factor_norms: FactorNorms
    gross_score: float
    """A curve of a visit is gross where it scores this against the class or the visit's median."""
    station_rule: StationRule | None
    """None where stations are not corrected, since that needs histories and a light reflex."""

    def __post_init__(self) -> None:
        require(bool(self.calibrations) == (self.published_limits is None), "it needs one rule")
        if self.published_limits is not None:
            require_shapes(published_limits=(self.published_limits, (2,)))
            parts = self.alternatives, self.profile.pattern, self.profile.traits
            require(not any(parts), "it mixes the two rules")
        require(len(set(self.alternative_labels)) == len(self.alternatives), "a label repeats")
        require(self.gross_score > 0, "a constant is out of range")
        require(self.feature_count >= 0, "the count of features is negative")
        lengths = [each.history for each in self.calibrations]
        require(lengths == sorted({0, *lengths})[: len(lengths)], "its histories do not rise")
        require(self.remembers or not self.station_rule, "it corrects stations without histories")
        for each in self.calibrations:
            require_shapes(limits=(each.limits, (len(self._names),)))
        norms, factors = self.factor_norms, self.loadings.shape[1:]
        require_shapes(centres=(norms.centres, factors), spreads=(norms.spreads, factors))
        require(norms.subjects > 0 and norms.spreads.min() > 0, "the factors have no spread")

    @property
    def means(self) -> Floats:
        return self.profile.curves.means

    @property
    def rms(self) -> Floats:
        return self.profile.curves.rms

    @property
    def loadings(self) -> Floats:
        return self.profile.curves.loadings

    @property
    def communalities(self) -> Floats:
        return np.square(self.loadings, order="C").sum(axis=1)

    @property
    def alternative_labels(self) -> tuple[str, ...]:
        return tuple(other.label for other in self.alternatives)

    @property
    def remembers(self) -> int:
        """The most earlier visits that it uses; 0 where everybody is judged as a stranger."""
        traits = self.profile.traits
        return traits.memory.visits if traits and traits.memory else 0

    @cached_property
    def limits(self) -> dict[str, float]:
        """Every limit that takes part in the decision, such as `sign:weak` and `ratio:LABEL`."""
        values = self._in_force[0].limits if self.calibrations else self.published_limits
        return dict(zip(self._names, np.asarray(values).tolist(), strict=False))

    def band(self) -> tuple[Floats, Floats]:
        """At each time point, the mean ± 1.96 rms deviations. No decision depends on it."""
        return self.means - BAND_WIDTH * self.rms, self.means + BAND_WIDTH * self.rms

    def ranges(self, measures: Measures, expected: Expectation) -> Ranges:
        """Like `band`, for each visit's own person."""
        if traits := self.profile.traits:
            return Ranges(*traits.curve_range(measures.coordinates, expected, BAND_WIDTH))
        lines = self.means, *self.band()
        return Ranges(*(np.broadcast_to(line, measures.curves.shape) for line in lines))

    def measure(self, curves: Floats, features: Floats, groups: Visits | None = None) -> Measures:
        """A row for each visit. Without `groups`, each curve is one."""
        measures = self.profile.measure(curves, features)
        if groups is None:
            return measures
        alone = self.judge(measures)
        gross = alone.scores > self.gross_score
        if self.calibrations:  # the published limits are too tight to mean gross
            gross |= alone.exceeded[:, 0] | alone.exceeded[:, 1]
        if self.remembers:  # two eyes that part would cancel in the mean
            visits, scales = np.full(len(curves), self.remembers), np.ones(len(curves))
            alike = Expectation(visits, medians(groups.visits, measures.coordinates), scales)
            gross |= self.judge(measures, alike).scores > self.gross_score
        return self.profile.measure(*pool(groups, gross, alone.scores, curves, features))

    def judge(self, measures: Measures, expected: Expectation | None = None) -> Judgement:
        """The statistics are in the order of `limits`. Without `expected`, all are strangers."""
        expected = expected or Expectation.of_strangers(*measures.coordinates.shape)
        statistics = self.profile.statistics(measures, expected)
        if self.published_limits is None:
            return judge(self._in_force, statistics, expected.visits)
        # The p-value is nominal: the smaller χ² tail, corrected for taking two (Šidák).
        freedom = np.count_nonzero(self.rms), self.loadings.shape[1]
        tail, limits = chdtrc(freedom, statistics).min(axis=1), self.published_limits
        scores = (statistics / limits).max(axis=1) - 1
        return Judgement(statistics, ~(statistics < limits), scores, tail * (2 - tail))

    def rarer_than(self, p_value: float, history: int) -> int | None:
        """The number of held-out subjects, if `p_value` is the smallest that they can show."""
        if self.published_limits is not None:
            return None
        own = [each for each in self.calibrations if each.history <= history][-1]
        return own.subjects if p_value <= own.p_values[-1] else None

    @cached_property
    def _in_force(self) -> tuple[Calibration, ...]:
        return with_common_limits(self.calibrations)

    @property
    def _names(self) -> list[str]:
        signs = (f"sign:{sign}" for sign in self.profile.signs)
        return [*DISTANCES, *signs, *(f"ratio:{label}" for label in self.alternative_labels)]


def simulate_curves(model: ClassModel, count: int, rng: np.random.Generator) -> Floats:
    """Normal curves with the cohort's means, rms deviations and leading correlations.

    They are drawn along all the stored axes, not the factors alone, because the unique factors are
    correlated in time. What the axes leave of a point's variance is independent noise.
    """
    fitted = model.profile.curves
    shapes = np.ascontiguousarray(fitted.axes) * np.sqrt(fitted.eigenvalues)
    rest = np.sqrt(np.maximum(1 - np.square(shapes).sum(axis=1), 0))
    curves = rng.standard_normal((count, shapes.shape[1])) @ shapes.T
    curves += rest * rng.standard_normal(curves.shape)
    return fitted.means + fitted.rms * curves
