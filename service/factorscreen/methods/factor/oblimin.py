"""Direct oblimin with γ = 0, or direct quartimin (Jennrich and Sampson 1966).

Rows are not Kaiser-normalised, as by default in R's GPArotation and psych.
"""

import numpy as np
import scipy

from factorscreen.arrays import Floats
from factorscreen.errors import Refusal

MOST_STEPS = 10_000
_TOLERANCE = 1e-9
_GRADIENT_NOISE = 1e-6
"""Rounding can end the search with a gradient as large as this."""


def oblimin(loadings: Floats) -> Floats:
    """The matrix that turns `loadings` into the nearest pattern L of least Σᵢ Σⱼ≠ₖ Lᵢⱼ² Lᵢₖ².

    L = A T⁻ᵀ, where the factors' axes T are unit columns. The gradient is Jennrich's (2002).
    """
    count = loadings.shape[1]
    # One scale for all loadings leaves the optimum in place, and makes the tolerances relative.
    scaled = loadings / np.sqrt(np.linalg.norm((loadings * loadings).sum(axis=1)))

    def criterion(flat: Floats) -> tuple[float, Floats]:
        free = flat.reshape(count, count)
        lengths = np.sqrt((free * free).sum(axis=0))
        axes = free / lengths
        turn = np.linalg.inv(axes).T
        pattern = scaled @ turn
        squares = pattern * pattern
        moments = (pattern * (squares.sum(axis=1, keepdims=True) - squares)).T @ pattern
        gradient = (axes * moments.diagonal() - turn @ moments) / lengths
        return moments.trace() / 4, gradient.ravel()

    found = scipy.optimize.minimize(
        criterion,
        np.eye(count).ravel(),
        jac=True,
        method="L-BFGS-B",
        options={"maxiter": MOST_STEPS, "ftol": 0.0, "gtol": _TOLERANCE},
    )
    if not np.abs(found.jac).max() <= _GRADIENT_NOISE:
        raise Refusal(
            "not_converged",
            f"The oblimin rotation of {count} factors did not converge. Ask for fewer `factors`.",
        )
    axes = found.x.reshape(count, count)
    return np.linalg.inv(axes / np.linalg.norm(axes, axis=0)).T
