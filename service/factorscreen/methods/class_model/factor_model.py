"""The factor model of a class (Garbaruk, Fomenko and Kupriyanov, 2017), and its statistics."""

from dataclasses import astuple, dataclass
from functools import cached_property

import numpy as np
import scipy

from factorscreen.arrays import Floats
from factorscreen.errors import Refusal, require
from factorscreen.methods.class_model.moments import Moments, by_blocks, reciprocal
from factorscreen.methods.class_model.shape_checks import columns, require_shapes
from factorscreen.methods.class_model.spectrum import leading_axes, ridge_after
from factorscreen.methods.extraction import Extraction, extract

TOLERANCE, FOLD_TOLERANCE = 1e-7, 1e-2


@dataclass(frozen=True)
class Guard:
    """The tolerance with which a departure counts in χ²_u where the cohort is constant."""

    most_halvings: float
    rounding: float

    def __post_init__(self) -> None:
        require(all(0 < value <= 1000 for value in astuple(self)), "a constant is out of range")


@dataclass(frozen=True)
class FactorModel:
    means: Floats
    rms: Floats
    """Zero at a time point that does not vary."""
    loadings: Floats
    axes: Floats
    """Time point × axis: the leading eigenvectors of the correlation matrix R."""
    eigenvalues: Floats
    ridge: float
    """R ≈ axes · diag(eigenvalues) · axesᵀ + ridge · I. A ridge of 0 needs all eigenvectors."""
    guard: Guard | None
    """None where a time point with an rms of zero is left out."""

    def __post_init__(self) -> None:
        points, axes = self.means.size, self.eigenvalues.size
        require_shapes(
            means=(self.means, (points,)),
            rms=(self.rms, (points,)),
            loadings=(self.loadings, (points, columns(self.loadings))),
            axes=(self.axes, (points, axes)),
            eigenvalues=(self.eigenvalues, (axes,)),
        )
        require(self.loadings.size and axes, "it has no factors")
        require(self.rms.min() >= 0 and self.ridge >= 0, "a variance is negative")
        require(self.eigenvalues.min() + self.ridge > 0, "a variance is not positive")

    def measure(self, curves: Floats) -> tuple[Floats, Floats]:
        """Each curve's χ²_u and χ²_f, and its factor scores."""
        statistics, factors = by_blocks(self._measure, curves)
        return statistics, factors

    def _measure(self, curves: Floats) -> tuple[Floats, Floats]:
        scores = self.standardise(curves)
        projection, weights = self._forms
        projected = scores @ projection
        factors = projected[:, : self.loadings.shape[1]].copy()
        projected *= projected
        statistics = projected @ weights
        if self.ridge:
            statistics[:, 0] += np.vecdot(scores, scores) / self.ridge
        # Rounding can leave a difference of equal terms just under zero.
        return np.maximum(statistics, 0, out=statistics), factors

    def standardise(self, curves: Floats) -> Floats:
        scores = curves - self.means
        scores *= self.inverse_rms
        return scores

    @cached_property
    def inverse_rms(self) -> Floats:
        """Where the cohort is constant, the tolerance is the least rms of the other points.

        Resampling may smear that much onto a neighbour. It halves with each step further away,
        since the constant may belong to a variable in a smaller unit.
        """
        constant = self.rms == 0
        if not self.guard or constant.all():
            return reciprocal(self.rms)
        steps = np.minimum(scipy.ndimage.distance_transform_edt(constant), self.guard.most_halvings)
        allowed = self.rms[~constant].min() * 0.5**steps + self.guard.rounding * np.abs(self.means)
        return reciprocal(np.where(constant, allowed, self.rms))

    @cached_property
    def _forms(self) -> tuple[Floats, Floats]:
        """[R⁻¹A, axes], and the weights of the squared projections in the statistics."""
        axes, loadings = np.ascontiguousarray(self.axes), np.ascontiguousarray(self.loadings)
        factors = loadings.shape[1]
        outside = 1 / self.ridge if self.ridge else 0.0
        along = 1 / (self.eigenvalues + self.ridge) - outside
        regression = axes @ (along[:, None] * (axes.T @ loadings)) + outside * loadings
        weights = np.zeros((factors + len(along), 2))
        weights[:factors] = -1, 1
        weights[factors:, 0] = along
        return np.hstack([regression, axes]), weights


def fit_factor_model(
    moments: Moments, factors: int, extraction: Extraction, whole: FactorModel | None = None
) -> FactorModel:
    """The regularised model, in which neither statistic can be negative.

    In cross-validation, a fold's eigenvalues are capped at those of the `whole` cohort's model.
    Fewer curves inflate the eigenvalues of noise, which would shrink the held-out statistics, and
    with them the limits, below what new curves get.
    """
    rms, correlation = moments.standardised()
    values, axes = leading_axes(correlation, factors)
    tolerance = FOLD_TOLERANCE if whole else TOLERANCE
    loadings = loadings_of(correlation, rms, factors, extraction, (values, axes), tolerance)
    if whole:
        capped = np.minimum(values, whole.eigenvalues)
        loadings = loadings * np.sqrt(capped[:factors] / values[:factors])
        values = capped
    ridge = ridge_after(values, factors)
    while not _dominates(values, axes, ridge, loadings):
        ridge *= 1.1
    return FactorModel(moments.means, rms, loadings, axes, values, ridge, guard=None)


def loadings_of(
    correlation: Floats,
    rms: Floats,
    factors: int,
    extraction: Extraction,
    leading: tuple[Floats, Floats] | None,
    tolerance: float,
) -> Floats:
    """Loadings of all time points, with zeros for those that are left out."""
    if not rms.any():
        raise Refusal(
            "identical_curves",
            "All but a few curves of the cohort are identical, so there is no variation to model. "
            "Check that each series holds its own recording.",
        )
    if rms.all():
        return extract(
            correlation, factors, extraction, leading=leading, tolerance=tolerance
        ).loadings
    used = np.flatnonzero(rms)
    loadings = np.zeros((len(rms), factors))
    part, start = correlation[used][:, used], leading and (leading[0], leading[1][used])
    loadings[used] = loadings_of(part, rms[used], factors, extraction, start, tolerance)
    return loadings


def _dominates(values: Floats, axes: Floats, ridge: float, loadings: Floats) -> bool:
    """Whether R − AAᵀ has no negative eigenvalue, that is AᵀR⁻¹A none above 1."""
    along = axes.T @ loadings
    shrunk = along.T * (values / (values + ridge)) @ along
    return bool(np.linalg.eigvalsh(loadings.T @ loadings - shrunk)[-1] <= ridge)
