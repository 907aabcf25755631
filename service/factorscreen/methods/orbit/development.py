"""Developmental PCA and multipliers: what the first m covariance components say, for each m."""

from dataclasses import dataclass

import numpy as np

from factorscreen.arrays import Floats
from factorscreen.methods.centring import centre, ratio
from factorscreen.methods.pca import PrincipalComponents

# An eigenvector's entry this small is rounding error, and counts as zero.
_ZERO_WEIGHT = 1e-12


@dataclass(frozen=True)
class OrbitOpposition:
    component: int
    """The first component whose signs set these variables apart."""
    positive: list[str]
    """Those that rise with it."""
    negative: list[str]
    """Those that fall as it rises."""
    neutral: list[str]
    """Those on which it has no weight."""


@dataclass(frozen=True)
class Multipliers:
    coefficients: Floats
    """β: the regression of the total on each component."""
    r_squared: Floats
    """The share of the total's variance that the first m components explain."""
    values: Floats
    """m × variable; NaN where the first m components give the variable no variance."""


def reconstructions(pca: PrincipalComponents, count: int) -> Floats:
    """m × time × variable: the data as the first m components give them, up to m = `count`."""
    stages = np.empty((count, len(pca.scores), len(pca.means)))
    stage = pca.means
    for m in range(count):
        stage = np.add(stage, np.outer(pca.scores[:, m], pca.eigenvectors[:, m]), out=stages[m])
    return stages


def oppositions(eigenvectors: Floats, names: list[str]) -> list[OrbitOpposition]:
    """Split the variables by the sign of each component in turn; list the splits, root first."""
    signs = np.sign(_zeroed(eigenvectors))
    forks, groups = [], [np.arange(len(signs))]
    for component, sign in enumerate(signs.T, 1):
        divided = [[group[sign[group] == side] for side in (1, -1, 0)] for group in groups]
        forks += [
            OrbitOpposition(component, *([names[j] for j in side] for side in sides))
            for sides in divided
            if sum(len(side) > 0 for side in sides) > 1
        ]
        groups = [side for sides in divided for side in sides if len(side) > 1]
    return forks


def multipliers(pca: PrincipalComponents, total: Floats) -> Multipliers:
    """Σ β_k λ_k w_kj / Σ λ_k w_kj² over k ≤ m, which ends at cov(total, x_j)/var(x_j)."""
    centred, _ = centre(total)
    covariances = centred @ pca.scores / (len(total) - 1)
    coefficients = covariances / pca.eigenvalues
    weights = _zeroed(pca.eigenvectors).T
    return Multipliers(
        coefficients,
        ratio(np.cumsum(coefficients * covariances), centred.var(ddof=1, keepdims=True)),
        ratio(
            np.cumsum(covariances[:, None] * weights, axis=0),
            np.cumsum(pca.eigenvalues[:, None] * weights**2, axis=0),
        ),
    )


def _zeroed(eigenvectors: Floats) -> Floats:
    return np.where(np.abs(eigenvectors) > _ZERO_WEIGHT, eigenvectors, 0)
