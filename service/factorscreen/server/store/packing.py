"""Series to table columns and back, for records and baselines, which hold one per row."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from factorscreen.errors import Refusal
from factorscreen.series.padding import pad, pad_flags
from factorscreen.series.series_set import SeriesSet

MAX_ROW_NUMBERS = 1_000_000  # a row is written in one transaction, for which screenings wait

_FLOAT = np.dtype("<f8")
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

    def cut(array: NDArray[Any]) -> list[bytes]:
        return [row[:length].tobytes() for row, length in zip(array, lengths, strict=True)]

    times: Sequence[bytes | None]
    if len(clock) > 1:
        times = cut(clock.astype(_FLOAT, copy=False))
    else:
        shared = clock.astype(_FLOAT, copy=False).tobytes()
        usual = None if usual_times is None else usual_times.tobytes()
        cuts = {length: shared[: length * _FLOAT.itemsize] for length in set(lengths)}
        stored = {length: None if own == usual else own for length, own in cuts.items()}
        times = [stored[length] for length in lengths]
    return {
        **{column: getattr(series, field) for field, column in _TEXT_COLUMNS.items()},
        "onset": series.onsets.tolist(),
        "samples": cut(series.values.astype(_FLOAT, copy=False)),
        "times": times,
        "valid": [None if own is None else own.tobytes() for own in flags],
    }


def unpack(
    rows: Sequence[Mapping[Any, Any]], variables: Sequence[str], usual_times: NDArray[np.float64]
) -> SeriesSet:
    samples = [np.frombuffer(row["samples"], _FLOAT).reshape(-1, len(variables)) for row in rows]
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
