"""χ²_pattern of generic curves: the distance to the nearest of a few group means.

Real classes have several modes, so one mean describes them badly. A curve is seen in two views: its
values, and its roughness (a log variogram), which does not depend on when things happen.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from factorscreen.arrays import Floats, Ints
from factorscreen.errors import require
from factorscreen.methods.class_model.cohort import Cohort
from factorscreen.methods.class_model.moments import ROUNDING, reciprocal
from factorscreen.methods.class_model.shape_checks import require_shapes
from factorscreen.methods.extraction.eigen import orthonormal

MOST_GROUPS = 16
USUAL_SUBJECTS, LEAST_SUBJECTS = 4, 3
"""Of a group. The least keeps any one person's curve out of the model."""
RIDGE = 0.05
"""As a share of the whole variance within groups."""
ROUGHNESS_WEIGHT = 0.5
ROUGHNESS_FLOOR = 0.1
"""Smaller mean squared changes, as a share of the variance, hardly count: they are sensor noise."""
MOST_CURVES, ROUNDS = 2000, 3


@dataclass(frozen=True)
class View:
    """Groups that share one covariance, up to a factor each."""

    mean: Floats
    axes: Floats
    shrinkage: Floats
    """The Mahalanobis scale of each axis, where that of all other directions is 1."""
    centres: Floats
    spreads: Floats
    """Each group's mean squared distance from its centre."""

    def __post_init__(self) -> None:
        require_shapes(
            axes=(self.axes, (*self.mean.shape, *self.shrinkage.shape)),
            centres=(self.centres, (*self.spreads.shape, *self.shrinkage.shape)),
        )
        require(self.spreads.size and self.spreads.min() > 0, "a spread is not positive")

    def distances(self, rows: Floats) -> Floats:
        deviations = rows - self.mean
        # Axis × row and group × row, since NumPy is slow along short rows.
        scores = (deviations @ self.axes).T
        far = (-2 * self.centres * self.shrinkage) @ scores
        far += _squares(self.centres)[:, None]
        far += _squares(deviations) + (self.shrinkage**2 - 1) @ scores**2
        return np.maximum((far / self.spreads[:, None]).min(axis=0), 0)


@dataclass(frozen=True)
class Prototypes:
    scales: Floats
    """For each variable, 1 / its rms deviation."""
    values: View
    roughness: View
    roughness_weight: float
    roughness_floor: float

    def __post_init__(self) -> None:
        require(self.roughness_weight > 0 < self.roughness_floor, "a constant is out of range")

    def measure(self, curves: Floats, _features: Floats, _factors: Floats) -> Floats:
        values, roughness = _views(curves, self.scales, self.roughness_floor)
        rough = self.roughness.distances(roughness)
        return (self.values.distances(values) + self.roughness_weight * rough)[:, None]


def fit_prototypes(cohort: Cohort, rows: Ints) -> Prototypes:
    if len(rows) > MOST_CURVES:
        rows = np.random.default_rng(0).choice(rows, MOST_CURVES, replace=False)
    curves, subjects = cohort.curves[rows], np.unique(cohort.subjects[rows], return_inverse=True)[1]
    variances = (curves - curves[0]).var(axis=0).reshape(cohort.variables, -1)
    scales = reciprocal(np.sqrt(variances.mean(axis=1)))
    values, roughness = (_fit_view(v, subjects) for v in _views(curves, scales, ROUGHNESS_FLOOR))
    return Prototypes(scales, values, roughness, ROUGHNESS_WEIGHT, ROUGHNESS_FLOOR)


def _views(curves: Floats, scales: Floats, floor: float) -> tuple[Floats, Floats]:
    """The scaled curves, and each variable's log mean squared change over 1, 2, 4, … steps."""
    times = curves.shape[1] // len(scales)
    scaled = curves.reshape(len(curves), len(scales), times) * scales[:, None]
    lags, pairs = _lags(times)
    # Σ(a − b)² as Σa² + Σb² − 2Σab, which makes no table of differences. Without each curve's
    # own level, little cancels.
    rises = scaled - scaled[..., :1]
    rises = rises.reshape(-1, times)
    products = np.array([np.vecdot(rises[:, lag:], rises[:, :-lag]) for lag in lags]).T
    changes = np.maximum(np.square(rises, out=rises) @ pairs - 2 * products, 0) / (times - lags)
    roughness = np.log(changes + floor).reshape(len(curves), len(scales), len(lags)).mT
    return scaled.reshape(curves.shape), roughness.reshape(len(curves), len(lags) * len(scales))


@lru_cache(maxsize=8)
def _lags(times: int) -> tuple[Ints, Floats]:
    """1, 2, 4, …, and time × lag: in how many of the pairs that far apart each time is."""
    lags, places = 2 ** np.arange(times.bit_length() - 1), np.arange(times)[:, None]
    return lags, (places >= lags).astype(float) + (places < times - lags)


def _fit_view(rows: Floats, subjects: Ints) -> View:
    mean, count = rows.mean(axis=0), min((subjects.max() + 1) // USUAL_SUBJECTS or 1, MOST_GROUPS)
    rows = rows - mean
    # One step of subspace iteration is near enough to the leading principal axes.
    start = orthonormal(rows.T @ np.random.default_rng(0).standard_normal((len(rows), count)))
    axes = orthonormal(rows.T @ (rows @ start))
    scores = rows @ axes
    rest = np.maximum(_squares(rows) - _squares(scores), 0)
    members = _groups(scores, subjects, count)
    sizes = members.sum(axis=0)
    centres = members.T @ scores / sizes[:, None]
    within = scores - members @ centres
    variances, rotation = np.linalg.eigh(within.T @ within / len(rows))
    ridge = RIDGE * (variances.sum() + rest.mean()) + ROUNDING
    shrinkage = 1 / np.sqrt(1 + np.maximum(variances, 0) / ridge)
    sums = members.T @ (_squares(within @ rotation * shrinkage) + rest)
    pooled = sums.sum() / (len(rows) - len(sizes)) + ROUNDING  # which counts as one more member
    centres = centres @ rotation * shrinkage
    return View(mean, axes @ rotation, shrinkage, centres, (sums + pooled) / sizes)


def _groups(scores: Floats, subjects: Ints, count: int) -> Floats:
    """Curve × group, 0 or 1: k-means, in which a group of too few subjects is dissolved."""
    centres = scores[np.linspace(0, len(scores) - 1, count).astype(int)]
    for _ in range(ROUNDS):
        far = _nearness(scores, centres)
        present = np.zeros((subjects.max() + 1, len(centres)), bool)
        present[subjects, far.argmin(axis=1)] = True
        large = present.sum(axis=0) >= LEAST_SUBJECTS
        far = far[:, large] if large.any() else far[:, :1]
        members = np.eye(far.shape[1])[far.argmin(axis=1)]
        centres = members.T @ scores / members.sum(axis=0)[:, None]
    return members


def _nearness(scores: Floats, centres: Floats) -> Floats:
    """The squared distance of each row from each centre, less the row's own squared length."""
    return _squares(centres) - 2 * scores @ centres.T


def _squares(rows: Floats) -> Floats:
    return np.vecdot(rows, rows)
