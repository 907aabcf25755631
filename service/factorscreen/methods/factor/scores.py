"""The weights that turn standardised observations into factor scores."""

from typing import Literal

import numpy as np

from factorscreen.arrays import Floats
from factorscreen.methods.factor.diagnostics import Inverse
from factorscreen.methods.factor.rotation import Rotated

ScoreMethod = Literal["regression", "least_squares"]


def score_weights(
    loadings: Floats, rotated: Rotated, inverse: Inverse | None
) -> tuple[Floats, ScoreMethod]:
    """Thurstone's regression weights R⁻¹A for the unrotated `loadings`, turned with the factors.

    Where R is singular, or so nearly so that the scores would vary more than the factors which
    they predict, the weights are those of a least-squares fit of the loadings to an observation.
    """
    turn = np.linalg.inv(rotated.transform).T
    if inverse:
        weights = inverse.matrix @ loadings
        if np.linalg.eigvalsh(loadings.T @ weights)[-1] <= 1 + 1e-4:
            return weights @ turn, "regression"
    return np.linalg.pinv(loadings).T @ turn, "least_squares"
