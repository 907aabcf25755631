"""Whether a correlation matrix is worth factoring, and whether a model fits it."""

from dataclasses import dataclass

import numpy as np
from pydantic import with_config
from scipy.special import chdtrc

from factorscreen.arrays import Floats
from factorscreen.methods.centring import ratio

# Past this ratio of its extreme eigenvalues, an inverse is mostly rounding error.
_WORST_CONDITION = 1e12


@dataclass(frozen=True)
class Inverse:
    """What the diagnostics need of a correlation matrix that is not singular."""

    matrix: Floats
    log_determinant: float
    """Of the correlation matrix itself."""


@with_config(use_attribute_docstrings=True)  # it is part of an answer
@dataclass(frozen=True)
class ChiSquareTest:
    statistic: float
    """With Bartlett's correction for the sample's size."""
    degrees_of_freedom: int
    """Of the χ² distribution that the statistic follows for normal, independent observations."""
    p_value: float
    """The chance of a statistic this large if the hypothesis holds."""


def invert(values: Floats, vectors: Floats) -> Inverse | None:
    """From the matrix's rising eigenvalues and their vectors; None if it is singular."""
    if values[0] * _WORST_CONDITION <= values[-1]:
        return None
    return Inverse((vectors / values) @ vectors.T, float(np.log(values).sum()))


def sampling_adequacy(correlation: Floats, inverse: Inverse) -> tuple[float | None, Floats]:
    """Kaiser, Meyer and Olkin's Σr²/(Σr² + Σ partial r²): of the whole, and of each variable."""
    roots = np.sqrt(np.diag(inverse.matrix))
    apart = ~np.eye(len(roots), dtype=bool)
    plain = (correlation**2).sum(axis=1, where=apart)
    both = plain + ((inverse.matrix / np.outer(roots, roots)) ** 2).sum(axis=1, where=apart)
    return float(plain.sum() / both.sum()) if both.any() else None, ratio(plain, both)


def sphericity(inverse: Inverse, observations: int) -> ChiSquareTest:
    """Bartlett's test that the variables are uncorrelated."""
    width = len(inverse.matrix)
    size = observations - 1 - (2 * width + 5) / 6
    return _chi_square(-size * inverse.log_determinant, width * (width - 1) // 2)


def sufficiency(
    correlation: Floats, inverse: Inverse, loadings: Floats, observations: int
) -> ChiSquareTest | None:
    """The likelihood-ratio test that these maximum-likelihood factors are enough.

    None where the model has as many parameters as the matrix has correlations.
    """
    width, factors = loadings.shape
    freedom = ((width - factors) ** 2 - width - factors) // 2
    model = loadings @ loadings.T
    np.fill_diagonal(model, 1)
    if freedom <= 0 or not (fitted := invert(*np.linalg.eigh(model))):
        return None
    misfit = fitted.log_determinant - inverse.log_determinant
    misfit += (fitted.matrix * correlation).sum() - width
    size = observations - 1 - (2 * width + 5) / 6 - 2 * factors / 3
    return _chi_square(float(size * misfit), freedom)


def _chi_square(statistic: float, freedom: int) -> ChiSquareTest:
    # A perfect fit can round to just below zero.
    return ChiSquareTest(statistic, freedom, float(chdtrc(freedom, max(statistic, 0))))
