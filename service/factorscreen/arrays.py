"""Array types and the sign convention that every method shares."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

Progress = Callable[[float], None]
"""Told the share of a long computation that is done, from 0 to 1."""


def ignore_progress(_share: float) -> None:
    """The `Progress` of a caller that does not watch."""


def column_signs(vectors: Floats) -> Floats:
    """The ±1 for each column that makes its largest entry positive.

    Entries within rounding of the largest count as ties and the first wins, so that a symmetric
    vector gets the same sign from every linear algebra library.
    """
    sizes = np.abs(vectors)
    leaders = np.argmax(sizes >= sizes.max(axis=0) * (1 - 1e-9), axis=0)
    return np.where(vectors[leaders, np.arange(vectors.shape[1])] < 0, -1.0, 1.0)
