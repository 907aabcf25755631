"""NumPy arrays and nested lists as series. An array of floats is used as it is, with no copy."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from factorscreen.arrays import Floats
from factorscreen.errors import Refusal
from factorscreen.limits import check_ragged_size
from factorscreen.series.data import Data
from factorscreen.series.padding import pad
from factorscreen.series.readers.formats.npy import array_data, check_array
from factorscreen.series.readers.layouts.plan import FEW_COLUMNS
from factorscreen.series.readers.options import Layout

Plain = Literal["wide", "long"]


def read_array(given: Any, layout: Layout, plain: Plain, keywords: dict[str, Any]) -> Data:
    if isinstance(given, np.ndarray) and given.dtype != object:
        check_array(given.dtype, given.shape)
    array, lengths = padded(given, "The data")
    check_array(array.dtype, array.shape)
    if lengths is not None and layout.layout not in (None, "wide"):
        raise Refusal("wrong_layout", "Rows of unequal length are series. Leave `layout` out.")
    is_table = array.ndim == 2 and lengths is None
    shape = plain_shape(array.shape[1], layout, plain, keywords) if is_table else "wide"
    return array_data(array, layout.layout or shape, "array", lengths)


def plain_shape(width: int, layout: Layout, plain: Plain, keywords: dict[str, Any]) -> Plain:
    """`plain`, unless the caller's times show that rows of `width` numbers are curves."""
    fits_times = len(layout.times or ()) == width or (layout.rate and width > FEW_COLUMNS)
    return "wide" if fits_times or "times" in keywords else plain


def padded(given: Any, what: str) -> tuple[Floats, NDArray[np.int64] | None]:
    """Floats with NaN for None and masked cells, and the rows' lengths if they differ."""
    try:
        nested = isinstance(given, list | tuple) or getattr(given, "dtype", None) is np.dtype("O")
        if not (nested and len(given) and np.ndim(next(iter(given)))):
            return _floats(given), None
        rows = [_floats(row) for row in given]
        lengths = [len(row) for row in rows]
        (width,) = {row.shape[1:] for row in rows}
    except (TypeError, ValueError):
        raise Refusal(
            "bad_array",
            f"{what} must be an array of real numbers, or rows of them with None for a gap. "
            "Names and other columns belong in a pandas or Polars table.",
        ) from None
    if min(lengths) == max(lengths):
        return np.array(rows), None
    if not min(lengths):
        raise Refusal("bad_array", f"Row {lengths.index(0) + 1} is empty. Give it a sample.")
    check_ragged_size(lengths, int(np.prod(width)))
    return pad(rows, lengths, *width), np.array(lengths, np.int64)


def _floats(given: Any) -> Floats:
    if isinstance(given, np.ma.MaskedArray):
        return np.ma.filled(given.astype(np.float64), np.nan)
    return np.asarray(given, np.float64)
