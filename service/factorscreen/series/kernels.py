"""Numba kernels, for the hot path of a screening, where NumPy's overhead per call would dominate.

Numba's cache notices changes to a kernel's own file only. So a kernel uses no kernel or constant
of another file: whatever else it needs comes as an argument. Nor does numba check bounds, unless
NUMBA_BOUNDSCHECK=1 is set.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit
from numba.extending import register_jitable
from numpy.typing import NDArray

_Function = TypeVar("_Function", bound=Callable[..., Any])

# Sums may be reordered, so that they vectorise. NaN keeps its meaning.
_OPTIONS: dict[str, Any] = {
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz"},
    "no_cfunc_wrapper": True,
    "_nrt": False,  # a kernel allocates nothing, so its views need no counting of references
}


def kernel(function: _Function) -> _Function:
    """A loop that Python calls. Pass it `plain` arrays, or it is compiled again for each kind."""
    compiled = njit(nogil=True, **_OPTIONS)(function)
    # Numba caches beside the source, or else in the user's cache folder. If it can write to
    # neither, each process compiles for itself.
    with suppress(RuntimeError):
        compiled.enable_caching()
    return cast(_Function, compiled)


def subkernel(function: _Function) -> _Function:
    """A part of a kernel. It needs no entry point for Python, so it compiles faster."""
    return register_jitable(**_OPTIONS)(function)


def plain(array: NDArray[Any], dtype: type = np.float64) -> NDArray[Any]:
    """`array` as a contiguous, writable array of `dtype`; a copy only where it is not one."""
    if array.flags.carray and array.dtype == dtype:
        return array
    return np.array(array, dtype, order="C")
