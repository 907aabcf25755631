"""A fitted class model, and the scoring of new curves with it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import chdtrc, ndtri

from factorscreen.arrays import Bools, Floats
from factorscreen.errors import require
from factorscreen.methods.class_model.calibration import Calibration
from factorscreen.methods.class_model.profile import DISTANCES, Profile
from factorscreen.methods.class_model.ratio import Ratio
from factorscreen.methods.class_model.shape_checks import require_shapes

BAND_WIDTH = float(ndtri(0.975))


@dataclass(frozen=True)
class AlternativeScores:
    label: str
    members: Bools | None
    """None if the class has too few subjects for a membership decision of its own."""
    log_likelihood_ratios: Floats
    limit: float


@dataclass(frozen=True)
class Scores:
    statistics: Floats
    """Curve × statistic, in the order of the model's `limits`."""
    exceeded: Bools
    p_values: Floats
    factors: Floats
    members: Bools
    alternatives: tuple[AlternativeScores, ...]

    @property
    def chi2_u(self) -> Floats:
        return self.statistics[:, 0]

    @property
    def chi2_f(self) -> Floats:
        return self.statistics[:, 1]


@dataclass(frozen=True)
class Membership:
    """An alternative class's own model."""

    profile: Profile
    calibration: Calibration

    def members(self, curves: Floats, features: Floats) -> Bools:
        return ~self.calibration.rejects(self.profile.measure(curves, features)[0])


@dataclass(frozen=True)
class Alternative:
    label: str
    ratio: Ratio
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
    calibration: Calibration | None
    """None under the published rule."""
    published_limits: Floats | None
    """The χ² quantiles for χ²_u and χ²_f; None under the calibrated rule."""
    alternatives: tuple[Alternative, ...]
    feature_count: int
    factor_norms: FactorNorms

    def __post_init__(self) -> None:
        self._check_class(self.profile, self.calibration, len(self.alternatives))
        require((self.calibration is None) != (self.published_limits is None), "it needs one rule")
        if self.published_limits is not None:
            require_shapes(published_limits=(self.published_limits, (2,)))
            require(not (self.alternatives or self.profile.features), "it mixes the two rules")
        require(len(set(self.alternative_labels)) == len(self.alternatives), "a label repeats")
        for other in self.alternatives:
            require_shapes(ratio=(other.ratio.direction, (self.means.size + self.feature_count,)))
            if other.membership:
                self._check_class(other.membership.profile, other.membership.calibration, 0)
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

    @cached_property
    def limits(self) -> dict[str, float]:
        """Every limit that takes part in the decision. A ratio's is named `ratio:LABEL`."""
        names = [*DISTANCES, *(f"ratio:{label}" for label in self.alternative_labels)]
        values = self.calibration.limits if self.calibration else np.asarray(self.published_limits)
        return dict(zip(names, values.tolist(), strict=False))

    def band(self) -> tuple[Floats, Floats]:
        """At each time point, the mean ± 1.96 rms deviations. No decision depends on it."""
        return self.means - BAND_WIDTH * self.rms, self.means + BAND_WIDTH * self.rms

    def score(self, curves: Floats, features: Floats) -> Scores:
        statistics, factors = self.profile.measure(curves, features)
        others: tuple[AlternativeScores, ...] = ()
        if self.alternatives:
            others = self._score_alternatives(curves, features)
            statistics = np.column_stack([statistics, *(o.log_likelihood_ratios for o in others)])
        if self.calibration:
            exceeded, p_values = self.calibration.judge(statistics)
        else:
            statistics = statistics[:, :2]
            exceeded, p_values = self._judge_as_published(statistics)
        members = np.logical_not(exceeded.any(axis=1))
        return Scores(statistics, exceeded, p_values, factors, members, others)

    def _score_alternatives(
        self, curves: Floats, features: Floats
    ) -> tuple[AlternativeScores, ...]:
        table = np.concatenate([curves, features], axis=1)
        return tuple(
            AlternativeScores(
                other.label,
                other.membership.members(curves, features) if other.membership else None,
                other.ratio.log_ratio(other.ratio.position(table)),
                self.limits[f"ratio:{other.label}"],
            )
            for other in self.alternatives
        )

    def _judge_as_published(self, statistics: Floats) -> tuple[Bools, Floats]:
        """The p-value is nominal: the smaller χ² tail, corrected for taking two (Šidák)."""
        freedom = np.count_nonzero(self.rms), self.loadings.shape[1]
        tail = chdtrc(freedom, statistics).min(axis=1)
        return ~(statistics < np.asarray(self.published_limits)), tail * (2 - tail)

    def _check_class(self, profile: Profile, calibration: Calibration | None, ratios: int) -> None:
        require_shapes(means=(profile.curves.means, self.means.shape))
        require(self.feature_count >= 0, "the count of features is negative")
        if profile.features:
            require_shapes(feature_means=(profile.features.means, (self.feature_count,)))
        if calibration:
            require_shapes(limits=(calibration.limits, (len(DISTANCES) + ratios,)))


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
