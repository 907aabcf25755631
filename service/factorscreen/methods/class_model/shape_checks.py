"""Shape checks on the arrays of a model, which may come from a user's file."""

import numpy as np

from factorscreen.arrays import Floats
from factorscreen.errors import require


def require_shapes(**arrays: tuple[Floats, tuple[int, ...]]) -> None:
    """Each keyword names an array of floats and gives the shape that it must have."""
    for name, (array, shape) in arrays.items():
        if array.shape != shape or array.dtype != np.float64:
            require(False, f"{name} holds {array.shape} {array.dtype}, not {shape} float64")


def columns(matrix: Floats) -> int:
    return matrix.shape[-1] if matrix.ndim else 0
