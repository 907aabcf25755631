"""Varimax (Kaiser 1958) and promax (Hendrickson and White 1964), with the conventions of R."""

from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np

from service.errors import Refusal
from service.methods.arrays import Floats, column_signs

Rotation = Literal["none", "varimax", "promax"]

_PROMAX_POWER = 4
_MOST_SWEEPS = 5_000
_TOLERANCE = 1e-11


@dataclass(frozen=True)
class Rotated:
    loadings: Floats
    """The pattern: the unrotated loadings times `transform`."""
    transform: Floats

    @property
    def factor_correlations(self) -> Floats:
        return np.asarray(np.linalg.inv(self.transform.T @ self.transform), np.float64)

    @property
    def structure(self) -> Floats:
        """The correlations of the variables with the factors."""
        return self.loadings @ self.factor_correlations

    @property
    def variances(self) -> Floats:
        """Each factor's part of the summed communalities."""
        return (self.loadings * self.structure).sum(axis=0)


def rotate(loadings: Floats, rotation: Rotation) -> Rotated:
    """Rotated factors come by falling variance, each with its largest loading positive."""
    if rotation == "none":
        return Rotated(loadings, np.eye(loadings.shape[1]))
    transform = _varimax(loadings)
    if rotation == "promax":
        transform = transform @ _promax(loadings @ transform)
    transform *= column_signs(loadings @ transform)
    order = np.argsort(-Rotated(loadings @ transform, transform).variances, kind="stable")
    return Rotated(loadings @ transform[:, order], transform[:, order])


def _varimax(loadings: Floats) -> Floats:
    """Turn each plane of two factors by its best angle, which cannot stall at a saddle."""
    width, count = loadings.shape
    lengths = np.linalg.norm(loadings, axis=1)
    # The identity rides along behind the normalised loadings and becomes the rotation.
    factors = np.hstack([loadings.T / np.where(lengths > 0, lengths, 1), np.eye(count)])
    for _ in range(_MOST_SWEEPS):
        settled = True
        for first, second in combinations(range(count), 2):
            plane = factors[first] + 1j * factors[second]
            squares = plane[:width] ** 2
            pull = (squares @ squares - squares.sum() ** 2 / width) / width
            if abs(pull.imag) > _TOLERANCE or pull.real < -_TOLERANCE:
                plane *= np.exp(-0.25j * np.angle(pull))
                factors[first], factors[second], settled = plane.real, plane.imag, False
        if settled:
            return factors[:, width:].T
    raise Refusal(
        "not_converged",
        f"The varimax rotation of {count} factors did not converge. Ask for fewer `factors`.",
    )


def _promax(varimax: Floats) -> Floats:
    target = varimax * np.abs(varimax) ** (_PROMAX_POWER - 1)
    fit = np.linalg.lstsq(varimax, target / np.linalg.norm(target, axis=0))[0]
    if np.linalg.cond(fit) > 1e6:
        raise Refusal(
            "degenerate_rotation",
            "Promax makes two of the factors coincide. Ask for fewer `factors`, or use varimax.",
        )
    return fit * np.linalg.norm(np.linalg.inv(fit), axis=1)
