"""The dictionaries Λ, as orthonormal coordinates in which least squares is a plain SVD."""

from typing import Literal

import numpy as np
from scipy import fft

from factorscreen.arrays import Floats
from factorscreen.errors import Refusal

Structure = Literal["none", "periodic", "smooth"]


def allowed_taus(structure: Structure, length: int) -> range:
    """A period must repeat, and the Fourier rows come as a constant and whole pairs."""
    if structure == "none":
        return range(length, length + 1)
    return range(1, length // 2 + 1) if structure == "periodic" else range(1, length + 1, 2)


def check_tau(structure: Structure, tau: int, length: int) -> None:
    if tau not in allowed_taus(structure, length):
        rule = {
            "none": f"`tau` is the length, {length:,}",
            "periodic": f"`tau` is the period, from 1 to half the length, {length // 2:,}",
            "smooth": f"`tau` counts the Fourier terms: it is odd and at most {length:,}",
        }[structure]
        raise Refusal(
            "invalid_tau",
            f"With the structure {structure!r}, {rule}, but it is {tau:,}. "
            "Change it, or leave it out to have it selected.",
        )


def coordinates(data: Floats, structure: Structure, tau: int) -> Floats:
    """Series × τ: each series' projection on the rows of Λ, scaled to unit length."""
    count, length = data.shape
    if structure == "none":
        return data
    if structure == "periodic":
        whole = length - length % tau
        sums = np.einsum("ijk->ik", data[:, :whole].reshape(count, -1, tau))
        sums[:, : length - whole] += data[:, whole:]
        return sums / _row_norms(structure, tau, length)
    spectrum = fft.rfft(data, norm="ortho")[:, : tau // 2 + 1] * _from_time_one(tau, length)
    result = np.empty((count, tau))
    result[:, 0] = spectrum[:, 0].real
    result[:, 1::2] = -np.sqrt(2) * spectrum[:, 1:].imag
    result[:, 2::2] = np.sqrt(2) * spectrum[:, 1:].real
    return result


def coefficients_of(coordinates: Floats, structure: Structure, length: int) -> Floats:
    """V, from its orthonormal coordinates."""
    return coordinates / _row_norms(structure, coordinates.shape[1], length)


def expand(coefficients: Floats, structure: Structure, length: int) -> Floats:
    """V Λ. The smooth rows are 1, √2 sin 2πt/T, √2 cos 2πt/T, √2 sin 4πt/T, … for t = 1..T."""
    tau = coefficients.shape[1]
    if structure != "smooth":
        return coefficients.take(np.arange(length) % tau, axis=1)
    pairs = (coefficients[:, 2::2] - 1j * coefficients[:, 1::2]) / np.sqrt(2)
    spectrum = np.hstack([coefficients[:, :1], pairs]) / _from_time_one(tau, length)
    return fft.irfft(spectrum, length, norm="forward")


def _row_norms(structure: Structure, tau: int, length: int) -> Floats:
    if structure == "smooth":
        return np.full(tau, np.sqrt(length))
    return np.sqrt(length // tau + (np.arange(tau) < length % tau))


def _from_time_one(tau: int, length: int) -> np.ndarray:
    return np.exp(-2j * np.pi * np.arange(tau // 2 + 1) / length)
