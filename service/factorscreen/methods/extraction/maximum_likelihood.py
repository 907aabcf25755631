"""Maximum likelihood factors, by Jöreskog's search over the uniquenesses alone."""

import numpy as np
import scipy

from factorscreen.arrays import Floats
from factorscreen.methods.extraction.eigen import leading_eigenpairs

LEAST_UNIQUENESS = 1e-6
"""The likelihood may grow without end as a uniqueness vanishes, so the search stops here."""
MOST_STEPS = 2000
GRADIENT_NOISE = 1e-3
"""Near the bound, rounding can end the search with a gradient as large as this."""


def likeliest_loadings(
    correlation: Floats, factors: int, start: Floats, tolerance: float
) -> tuple[Floats, Floats] | None:
    """Loadings and uniquenesses, searched from the uniquenesses `start`; None if not reached.

    The objective leaves out the constant log |R|, so a singular R is no obstacle.
    """
    variances = correlation.diagonal()

    def loadings_given(unique: Floats) -> tuple[Floats, Floats]:
        root = np.sqrt(unique)
        values, vectors = leading_eigenpairs(correlation / np.outer(root, root), factors)
        values = np.maximum(values, 1)
        return root[:, None] * vectors * np.sqrt(values - 1), values

    def objective(logs: Floats) -> tuple[float, Floats]:
        unique = np.exp(logs)
        loadings, values = loadings_given(unique)
        value = (logs + variances / unique).sum() + (np.log(values) - values + 1).sum()
        return value, ((loadings * loadings).sum(axis=1) + unique - variances) / unique

    floor = np.log(LEAST_UNIQUENESS)
    found = scipy.optimize.minimize(
        objective,
        np.log(np.clip(start, LEAST_UNIQUENESS, 1)),
        jac=True,
        method="L-BFGS-B",
        bounds=[(floor, 1.0)] * len(start),
        options={"maxiter": MOST_STEPS, "ftol": 0.0, "gtol": tolerance, "maxcor": 30},
    )
    free = found.x > floor
    if np.abs(found.jac[free]).max(initial=0) > max(tolerance, GRADIENT_NOISE):
        return None
    unique = np.where(free, np.exp(found.x), LEAST_UNIQUENESS)
    return loadings_given(unique)[0], unique
