"""NumPy's .npy: the quickest way to send many series of one length."""

import io
import math
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from factorscreen.errors import Refusal
from factorscreen.limits import check_size
from factorscreen.series.data import Data
from factorscreen.series.readers.options import Layout, Shape
from factorscreen.series.series_set import SeriesSet
from factorscreen.series.summary import Source


def read_npy(content: bytes, layout: Layout) -> Data:
    return array_data(_array(content), layout.layout or "wide", "npy")


def array_data(
    array: NDArray[Any], shape: Shape, format: str, lengths: NDArray[np.int64] | None = None
) -> Data:
    if array.ndim == 2 and shape == "columns":
        array = array.T
    elif array.ndim == 1 or (array.ndim == 2 and shape == "long"):
        array = array[None]
    elif shape != "wide":
        raise Refusal(
            "wrong_layout",
            "An array of three dimensions is series × time × variable. Leave `layout` out.",
        )
    count, length, width = np.atleast_3d(array).shape
    check_size(count, length, width)
    note = f"The array was read as {count:,} × {length:,} × {width:,}: series × time × variable."
    source = Source(format=format, layout=shape, notes=[note])
    return Data(SeriesSet.of(array, lengths=lengths), source=source)


def check_array(dtype: np.dtype[Any], shape: tuple[int, ...]) -> None:
    if dtype.kind not in "fiu" or not 1 <= len(shape) <= 3 or min(shape) < 1:
        raise Refusal(
            "bad_array",
            f"The array holds {dtype.name} in the shape {shape[:4]}. Send real numbers as "
            "series × time, or series × time × variable.",
        )


def _array(content: bytes) -> NDArray[Any]:
    """A view of the file's own bytes, so that a false header allocates nothing."""
    stream = io.BytesIO(content)
    try:
        first_version = npy.read_magic(stream) == (1, 0)
        read_header = npy.read_array_header_1_0 if first_version else npy.read_array_header_2_0
        shape, by_columns, dtype = read_header(stream)
    except Exception:  # the header is Python source, and fails in as many ways
        raise Refusal("malformed_file", "The .npy header is damaged. Save it again.") from None
    check_array(dtype, shape)
    size, held = math.prod(shape) * dtype.itemsize, len(content) - stream.tell()
    if size != held:
        raise Refusal(
            "malformed_file",
            f"The .npy header announces the shape {shape}, which the {held:,} bytes after it do "
            "not fit. Save one array, and send the whole file.",
        )
    flat = np.frombuffer(content, dtype, offset=stream.tell())
    return flat.reshape([int(side) for side in shape], order="F" if by_columns else "C")
