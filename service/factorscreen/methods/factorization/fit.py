"""The least squares fit for a given structure, τ and rank."""

from dataclasses import dataclass

import numpy as np

from factorscreen.arrays import Floats, column_signs
from factorscreen.errors import Refusal
from factorscreen.methods.centring import EPSILON
from factorscreen.methods.factorization import structures
from factorscreen.methods.factorization.structures import Structure
from factorscreen.methods.svd import left_vectors


@dataclass(frozen=True)
class Factorization:
    weights: Floats
    """U, series × rank, with orthonormal columns."""
    coefficients: Floats
    """V, rank × τ."""
    latent_series: Floats
    """V Λ, rank × time."""
    singular_values: Floats
    fitted: Floats
    residual_sum_of_squares: float


def fit(
    data: Floats, structure: Structure, tau: int, rank: int, weights: Floats | None = None
) -> Factorization:
    """The rank-k SVD of XΛ⁺, times Λ. Pass its left vectors as `weights` if they are at hand."""
    length = data.shape[1]
    coordinates = structures.coordinates(data, structure, tau)
    if weights is None:
        weights = left_vectors(coordinates, rank)[1]
    weights = weights * column_signs(weights)
    latent = weights.T @ coordinates
    values = np.linalg.norm(latent, axis=1)
    # The rounding of sums grows with their length; that of a large common level does not.
    spread = np.linalg.norm(np.ptp(data, axis=1)) * np.sqrt(length)
    floor = EPSILON * (8 * np.linalg.norm(data) + length * spread)
    if (found := int((values > floor).sum())) < rank:
        raise Refusal(
            "too_many_components",
            f"The rank is {rank:,}, but with the structure {structure!r} and τ = {tau:,} the data "
            f"have rank {found:,}. Lower `rank`, or change `structure` or `tau`.",
        )
    coefficients = structures.coefficients_of(latent, structure, length)
    latent_series = structures.expand(coefficients, structure, length)
    fitted = weights @ latent_series
    residuals = (data - fitted).ravel()
    return Factorization(
        weights, coefficients, latent_series, values, fitted, float(residuals @ residuals)
    )
