"""Series to table columns and back, for records and baselines, which hold one per row.

Samples are little-endian doubles. Where 32-bit millionths give them back exactly, as for most
devices, they are those, and one more byte makes the length odd.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from factorscreen.errors import Refusal
from factorscreen.series.padding import pad, pad_flags
from factorscreen.series.series_set import SeriesSet
from factorscreen.server.store.chunk_codec import as_digits

MAX_ROW_NUMBERS = 1_000_000  # a row is written in one transaction, for which screenings wait

_FLOAT, _DIGITS = np.dtype("<f8"), np.dtype("<i4")
_SCALE, _MISSING = 1e6, -(2**31)
_BLOCK_NUMBERS = 30_000  # so that the steps find them in the CPU's cache
_TEXT_COLUMNS = {
    "ids": "series_id",
    "subjects": "subject",
    "labels": "label",
    "eyes": "eye",
    "visits": "visit",
    "recorded_at": "recorded_at",
}


def pack(
    series: SeriesSet, usual_times: NDArray[np.float64] | None = None
) -> dict[str, Sequence[Any]]:
    """The columns by name. To save space, `times` is null where it equals `usual_times`."""
    count, lengths, clock = len(series), series.lengths.tolist(), series.clock
    if max(lengths, default=0) * len(series.variables) > MAX_ROW_NUMBERS:
        raise Refusal(
            "too_much_data",
            f"A series that is screened, enrolled or appended has at most {MAX_ROW_NUMBERS:,} "
            "numbers. Send only the part that is to be judged.",
        )
    flags = [None] * count if series.valid is None else map(series.flags_of, range(count))
    times: Sequence[bytes | None]
    if len(clock) > 1:
        times = [series.times_of(row).astype(_FLOAT, copy=False).tobytes() for row in range(count)]
    else:
        shared = clock.astype(_FLOAT, copy=False).tobytes()
        usual = None if usual_times is None else usual_times.tobytes()
        cuts = {length: shared[: length * _FLOAT.itemsize] for length in set(lengths)}
        stored = {length: None if own == usual else own for length, own in cuts.items()}
        times = [stored[length] for length in lengths]
    return {
        **{column: getattr(series, field) for field, column in _TEXT_COLUMNS.items()},
        "onset": series.onsets.tolist(),
        "samples": list(_packed_samples(series)),
        "times": times,
        "valid": [None if own is None else own.tobytes() for own in flags],
    }


def unpack(
    rows: Sequence[Mapping[Any, Any]], variables: Sequence[str], usual_times: NDArray[np.float64]
) -> SeriesSet:
    samples = [samples_in(row["samples"]).reshape(-1, len(variables)) for row in rows]
    times = [
        usual_times if row["times"] is None else np.frombuffer(row["times"], _FLOAT) for row in rows
    ]
    lengths = [len(own) for own in samples]
    flags = [np.frombuffer(row["valid"], np.bool_) if row["valid"] else None for row in rows]
    texts: dict[str, Any] = {
        field: [row[column] for row in rows] for field, column in _TEXT_COLUMNS.items()
    }
    return SeriesSet.of(
        pad(samples, lengths, len(variables)),
        pad(times, lengths),
        lengths=np.array(lengths, np.int64),
        onsets=np.array([row["onset"] for row in rows], np.float64),
        variables=variables,
        **pad_flags(flags, lengths) | texts,
    )


def count_in(packed: bytes) -> int:
    return len(packed) // (_DIGITS if len(packed) % 2 else _FLOAT).itemsize


def samples_in(packed: bytes) -> NDArray[np.float64]:
    if len(packed) % 2 == 0:
        return np.frombuffer(packed, _FLOAT)
    digits = np.frombuffer(packed, _DIGITS, count_in(packed))
    return np.where(digits == _MISSING, np.nan, digits / _SCALE)


def _packed_samples(series: SeriesSet) -> Iterator[bytes]:
    count, length, width = series.values.shape
    table, sizes = series.values.reshape(count, length * width), (series.lengths * width).tolist()
    step = _BLOCK_NUMBERS // max(length * width, 1) or 1
    for start in range(0, count, step):
        block = table[start : start + step]
        (digits, missed), missing = as_digits(block, _SCALE), np.isnan(block)
        inexact = ((missed | (digits == _MISSING)) & ~missing).any(axis=1).tolist()
        digits[missing] = _MISSING
        text, stride = digits.astype(_DIGITS, copy=False).tobytes(), digits[0].nbytes
        for row, size in enumerate(sizes[start : start + step]):
            if inexact[row]:
                yield block[row, :size].astype(_FLOAT, copy=False).tobytes()
            else:
                yield text[row * stride : row * stride + size * _DIGITS.itemsize] + b"\x00"
