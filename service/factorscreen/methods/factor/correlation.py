"""The matrix that is factored: computed from observations, or given and checked."""

from collections.abc import Sequence

import numpy as np

from factorscreen.arrays import Floats
from factorscreen.errors import Refusal
from factorscreen.methods.centring import EPSILON, is_flat, refuse_constants

_TOLERANCE = 1e-8
_SINGLE_PRECISION = 1e-6


def correlation_of(centred: Floats, means: Floats, names: Sequence[str]) -> tuple[Floats, Floats]:
    """The correlations and the standard deviations of columns that have lost their `means`."""
    covariance = centred.T @ centred / (len(centred) - 1)
    deviations = np.sqrt(covariance.diagonal())
    refuse_constants(is_flat(deviations, EPSILON * np.abs(means)), names, "Leave it out.")
    correlation = covariance / np.outer(deviations, deviations)
    np.fill_diagonal(correlation, 1)
    return correlation, deviations


def as_correlation(table: Floats) -> Floats | None:
    """The correlations of a table that has the form of a covariance matrix; else None."""
    if table.shape[0] != table.shape[1] or not (np.diag(table) > 0).all():
        return None
    deviations = np.sqrt(np.diag(table))
    bound = np.outer(deviations, deviations)
    slack = _SINGLE_PRECISION * bound
    if (np.abs(table - table.T) > slack).any() or (np.abs(table) > bound + slack).any():
        return None
    return np.clip((table + table.T) / 2 / bound, -1, 1)


def given_correlation(rows: Sequence[Sequence[float]] | Floats) -> Floats:
    """`rows` as an array, refused unless they are the correlations of some data."""
    for place, row in enumerate(rows, 1):
        if len(row) != len(rows):
            raise _invalid(f"has {len(rows)} rows, but {len(row)} numbers in row {place}")
    matrix = np.array(rows, dtype=np.float64)
    for wrong, fault in (
        (np.diag(np.abs(np.diag(matrix) - 1)) > _TOLERANCE, "is not 1"),
        (np.abs(matrix) > 1 + _TOLERANCE, "lies outside −1 to 1"),
        (np.abs(matrix / 2 - matrix.T / 2) > _TOLERANCE, "differs from its mirror image"),
    ):
        if wrong.any():
            line, column = np.argwhere(wrong)[0] + 1
            raise _invalid(f"has an entry that {fault}, in row {line} and column {column}")
    matrix = (matrix + matrix.T) / 2
    try:
        np.linalg.cholesky(matrix + _TOLERANCE * len(matrix) * np.eye(len(matrix)))
    except np.linalg.LinAlgError:
        raise _invalid(
            "has a negative eigenvalue, as rounding or pairwise gaps can cause"
        ) from None
    return matrix


def _invalid(fault: str) -> Refusal:
    return Refusal(
        "invalid_correlation",
        f"`correlation` {fault}. Send the whole, symmetric correlation matrix of complete "
        "observations, or the data themselves.",
    )
