"""The rule of Garbaruk et al. (2017): sample estimates, no ridge, and χ² quantiles as limits."""

import numpy as np
from scipy.linalg.lapack import dtrtri
from scipy.special import chdtri

from factorscreen.arrays import Floats
from factorscreen.errors import Refusal
from factorscreen.methods.class_model.cohort import Cohort, assign_folds, with_cv_groups
from factorscreen.methods.class_model.factor_model import FactorModel, loadings_of
from factorscreen.methods.class_model.moments import FoldMoments, Moments
from factorscreen.methods.class_model.rates import Rate, subject_rate
from factorscreen.methods.class_model.rule_options import RuleOptions
from factorscreen.methods.class_model.spectrum import leading_axes
from factorscreen.methods.extraction import Extraction

SINGULAR = 1e-12
"""R counts as singular where its least eigenvalue is under this share of its largest."""
TOLERANCE = 1e-10


def fit_published(moments: Moments, factors: int, extraction: Extraction) -> FactorModel:
    rms, correlation = moments.standardised()
    values, axes = regular_spectrum(rms, correlation, moments.count)
    loadings = loadings_of(correlation, rms, factors, extraction, (values, axes), TOLERANCE)
    return FactorModel(moments.means, rms, loadings, axes, values, 0.0, guard=None)


def regular_spectrum(rms: Floats, correlation: Floats, curves: int) -> tuple[Floats, Floats]:
    """All eigenvalues and vectors of the time points that vary; refused if R is singular."""
    used = np.flatnonzero(rms)
    if curves > len(used) > 0:
        values, vectors = np.linalg.eigh(correlation[used][:, used])
        if values[0] > SINGULAR * values[-1]:
            axes = np.zeros((len(rms), len(used)))
            axes[used] = vectors[:, ::-1]
            return values[::-1].copy(), axes
    raise Refusal(
        "singular_correlation",
        f"The published rule inverts the correlation matrix, and that of these {curves} curves on "
        f"{len(used)} time points is singular: it needs more curves than time points, and curves "
        "that were not smoothed or interpolated. Use the calibrated rule.",
    )


def published_limits(model: FactorModel, options: RuleOptions) -> Floats:
    freedom = np.count_nonzero(model.rms), model.loadings.shape[1]
    tails = [1 - options.confidence_u, 1 - options.confidence_f]
    return np.asarray(chdtri(freedom, tails), np.float64)


def hold_out_published(cohort: Cohort, options: RuleOptions, factors: int) -> tuple[Floats, Rate]:
    """Each curve's statistics without its subject, and the share of them that is rejected."""
    numbers = assign_folds([cohort])[0]
    folds = [np.flatnonzero(numbers == fold) for fold in np.unique(numbers)]
    moments = FoldMoments(cohort.curves.__getitem__, folds)
    statistics, rejected = np.empty((len(numbers), 2)), np.empty(len(numbers), bool)
    for fold, rows in enumerate(folds):
        model = _fit_for_statistics(moments.without(fold), factors, options.extraction)
        statistics[rows] = model.measure(cohort.curves[rows])[0]
        rejected[rows] = (statistics[rows] >= published_limits(model, options)).any(axis=1)
    return statistics, subject_rate(rejected, cohort.subjects)


def _fit_for_statistics(moments: Moments, factors: int, extraction: Extraction) -> FactorModel:
    """`fit_published`, but with any axes whose outer products add up to R⁻¹.

    Cholesky's factor gives such axes far sooner than the eigenvectors do.
    """
    rms, correlation = moments.standardised()
    try:
        axes = _triangular_inverse(np.asarray(np.linalg.cholesky(correlation).T, np.float64))
    except np.linalg.LinAlgError:
        return fit_published(moments, factors, extraction)
    # The traces of R and R⁻¹ bound the ratio of its eigenvalues. In doubt, those decide.
    if moments.count <= len(rms) or not SINGULAR * len(rms) * np.vdot(axes, axes) < 1:
        return fit_published(moments, factors, extraction)
    start = leading_axes(correlation, factors) if extraction == "principal_axis" else None
    loadings = loadings_of(correlation, rms, factors, extraction, start, TOLERANCE)
    return FactorModel(moments.means, rms, loadings, axes, np.ones(len(rms)), 0.0, guard=None)


def _triangular_inverse(upper: Floats) -> Floats:
    """By halves, until SciPy uses none of its own BLAS threads, which would fight with NumPy's."""
    half = len(upper) // 2
    if half < 50:
        return dtrtri(upper)[0]
    inverse = np.zeros_like(upper)
    inverse[:half, :half] = first = _triangular_inverse(upper[:half, :half])
    inverse[half:, half:] = last = _triangular_inverse(upper[half:, half:])
    inverse[:half, half:] = -first @ upper[:half, half:] @ last
    return inverse


def published_rejections(cohort: Cohort, options: RuleOptions, factors: int) -> Rate | None:
    """What the published rule would reject of the held-out curves; None where R is singular."""
    try:
        return hold_out_published(with_cv_groups([cohort], options.promise)[0], options, factors)[1]
    except Refusal:
        return None
