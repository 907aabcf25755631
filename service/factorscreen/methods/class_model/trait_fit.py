"""Choose a cohort's coordinates, and split their variance within and between people."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh, pinv, pinvh

from factorscreen.arrays import Floats
from factorscreen.methods.class_model.cohort import Cohort
from factorscreen.methods.class_model.discriminant import discriminant
from factorscreen.methods.class_model.history import DEFAULT_MEMORY
from factorscreen.methods.class_model.moments import Moments, reciprocal
from factorscreen.methods.class_model.spectrum import LEAST_RIDGE, leading_axes
from factorscreen.methods.class_model.traits import Sign, Traits

SHAPES_BESIDE_FEATURES, SHAPES_ALONE = 1, 8
RIDGE = 0.5
"""Over the number of subjects, it is added to each coordinate's unit variance."""
PRIOR_WITHIN, PRIOR_FREEDOM = 0.25, 10
"""The covariance within people starts as this share of the whole, worth so many repeat visits."""


class Repeats(NamedTuple):
    """How the table varies between the days of one person."""

    scatter: Floats
    freedom: int


def fit_traits(
    cohort: Cohort,
    moments: Moments,
    others: Sequence[Moments],
    repeats: Repeats | None,
    signs: tuple[Sign, ...],
) -> Traits:
    """From the moments of the reference's and the alternatives' tables (see `table_of`).

    Without `repeats`, history is off.
    """
    points = cohort.curves.shape[1]
    rms, correlation = moments.standardised()
    covariance = correlation * np.outer(rms, rms)
    weights = np.array([discriminant(moments, other, points) for other in others])
    weights = weights.reshape(len(others), len(rms))
    basis = _basis(cohort, covariance, weights)
    whole = basis.T @ covariance @ basis
    total = whole + np.eye(len(whole)) * RIDGE / cohort.subject_count
    within, freedom = PRIOR_FREEDOM * PRIOR_WITHIN * total, PRIOR_FREEDOM
    if repeats is not None:
        within, freedom = within + basis.T @ repeats.scatter @ basis, freedom + repeats.freedom
    # The signs read the features alone: the shapes would add more noise and artefacts than signal.
    is_feature = np.arange(len(whole)) < cohort.features.shape[1]
    within *= is_feature == is_feature[:, None]
    ratios, rotation = eigh(total, within / freedom)
    projection, between = basis @ rotation, np.maximum(ratios - 1, 0)
    # The mean for which a stranger's statistic is just that discriminant.
    taught = weights @ pinv(projection).T * (1 + between) if others else projection[:0]
    explained = projection.T @ covariance[:, :points]
    shapes = pinvh(rotation.T @ whole @ rotation) @ explained
    return Traits(
        logarithm=cohort.logarithm,
        origin=moments.means,
        projection=projection,
        between=between,
        effects=(cohort.effects @ basis * is_feature) @ rotation,
        signs=signs,
        taught=taught,
        separations=np.sqrt(taught**2 @ (1 / (1 + between))),
        shapes=shapes,
        unexplained=np.maximum(rms[:points] ** 2 - (shapes * explained).sum(axis=0), 0),
        memory=None if repeats is None else DEFAULT_MEMORY,
    )


def _basis(cohort: Cohort, covariance: Floats, discriminants: Floats) -> Floats:
    """Table column × coordinate, each of unit variance.

    It spans the features, the leading principal components of what they leave of the curve, and
    the `discriminants`.
    """
    points, variances = cohort.curves.shape[1], covariance.diagonal()
    features = np.eye(len(covariance))[:, points:] * reciprocal(np.sqrt(variances[points:]))
    by_variable = variances[:points].reshape(cohort.variables, -1).mean(axis=1)
    units = reciprocal(np.sqrt(by_variable)).repeat(points // cohort.variables)
    shared = features.T @ covariance[:, :points] * units
    slopes = np.linalg.lstsq(features.T @ covariance @ features, shared, LEAST_RIDGE)[0]
    rest = covariance[:points, :points] * np.outer(units, units) - shared.T @ slopes

    count = SHAPES_BESIDE_FEATURES if features.size else SHAPES_ALONE
    axes = leading_axes(rest, count)[1][:, : min(count, cohort.subject_count // 4)]
    taught = discriminants[:, :points] * reciprocal(units)
    axes = np.linalg.qr(np.hstack([axes, taught.T]))[0]
    spreads = np.maximum(np.vecdot(axes.T @ rest, axes.T), 0)
    shapes = -features @ slopes @ axes
    shapes[:points] = units[:, None] * axes
    return np.hstack([features, shapes / np.sqrt(spreads + LEAST_RIDGE * points)])
