"""A flat array as `.npy`, and back, bit for bit.

Measurements are mostly short decimals, and writing is what an upload waits for. So those are stored
in half the room, as one record: 32-bit integers, their power of ten, and the floats that these do
not give back exactly.
"""

import io
from typing import Any

import numpy as np
from numpy.lib import format as npy_format
from numpy.typing import NDArray

from factorscreen.arrays import Floats

_LEAST_SIZE = 1000
_SAMPLE_SIZE = 100
_MOST_MISSES = 0.25  # each takes 12 bytes more
_SCALES = 10.0 ** np.arange(10)


def encode(flat: NDArray[Any]) -> bytes:
    if flat.dtype == np.float64 and flat.size >= _LEAST_SIZE:
        flat = _as_decimals(flat)
    # What `np.save` writes, in one copy.
    header = io.BytesIO()
    npy_format.write_array_header_1_0(header, npy_format.header_data_from_array_1_0(flat))
    return header.getvalue() + np.ascontiguousarray(flat).view(np.uint8).data


def decode(npy: bytes) -> NDArray[Any]:
    stored = np.load(io.BytesIO(npy), allow_pickle=False)
    if not stored.dtype.names:
        return stored
    digits, scale, places, misses = stored[0]
    flat = digits / scale
    flat[places] = misses
    return flat


def _as_decimals(flat: Floats) -> NDArray[Any]:
    """The record, or `flat` itself if that would save little."""
    sample = flat[:: flat.size // _SAMPLE_SIZE]
    shares = as_digits(sample, _SCALES[:, None])[1].mean(axis=1)
    if shares.min() > _MOST_MISSES:
        return flat
    scale = _SCALES[shares.argmin()]
    digits, missed = as_digits(flat, scale)
    places = np.flatnonzero(missed).astype(np.int32)
    if len(places) > _MOST_MISSES * flat.size:
        return flat
    fields = {"digits": digits, "scale": scale, "places": places, "misses": flat[places]}
    dtype = [(name, field.dtype, field.shape) for name, field in fields.items()]
    return np.array([tuple(fields.values())], dtype)


@np.errstate(all="ignore")  # whatever the cast makes of NaN or of a large number, it is a miss
def as_digits(values: Floats, scale: Any) -> tuple[NDArray[np.int32], NDArray[np.bool_]]:
    scaled = values * scale
    digits = np.rint(scaled, out=scaled).astype(np.int32)
    return digits, np.divide(digits, scale, out=scaled).view(np.int64) != values.view(np.int64)
