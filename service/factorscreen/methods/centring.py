"""Numerically stable means and standard deviations, for large values with a small spread."""

from collections.abc import Sequence

import numpy as np

from factorscreen.arrays import Bools, Floats
from factorscreen.errors import Refusal

EPSILON = float(np.finfo(np.float64).eps)
_UNDERFLOW = 1e-150  # the square of a smaller spread loses its digits


def centre(rows: Floats) -> tuple[Floats, Floats]:
    """A centred copy of `rows`, and the columns' means."""
    # Subtracting the first row is exact for nearby values, and leaves small numbers to average.
    centred = rows - rows[0]
    shift = centred.mean(axis=0)
    centred -= shift
    return centred, rows[0] + shift


def column_deviations(centred: Floats) -> Floats:
    """Standard deviations with the divisor N − 1."""
    return np.sqrt(np.einsum("ij,ij->j", centred, centred) / (len(centred) - 1))


def is_flat(spreads: Floats, rounding: Floats) -> Bools:
    """Where a spread is no more than rounding error."""
    return spreads <= rounding + _UNDERFLOW


def ratio(top: Floats, bottom: Floats) -> Floats:
    """`top / bottom`, and NaN where the bottom is zero."""
    return top / np.where(bottom == 0, np.nan, bottom)


def refuse_constants(constant: Bools, names: Sequence[str] | None, remedy: str) -> None:
    """Refuse to standardise the variables marked in `constant`."""
    if constant.any():
        first = int(constant.argmax())
        name = repr(names[first]) if names else f"number {first + 1}"
        others = f" (nor do {constant.sum() - 1} more)" if constant.sum() > 1 else ""
        raise Refusal(
            "constant_variable",
            f"Variable {name} does not vary{others}, so it has no correlations. {remedy}",
        )
