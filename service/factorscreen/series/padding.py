"""Rows of unequal length as one array."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray


def pad(rows: Sequence[Any], lengths: Sequence[int], *width: int) -> NDArray[np.float64]:
    """NaN stands for None, and fills each row to the longest."""
    longest = max(lengths, default=0)
    if min(lengths, default=-1) == longest:
        return np.array(rows, np.float64).reshape(len(rows), longest, *width)
    padded = np.full((len(rows), longest, *width), np.nan)
    for place, (row, length) in enumerate(zip(rows, lengths, strict=True)):
        padded[place, :length] = row
    return padded


def pad_clocks(clocks: Sequence[Any], lengths: Sequence[int]) -> NDArray[np.float64]:
    """Pad the series' times, or give a single row if all are the same object."""
    count = 1 if all(clock is clocks[0] for clock in clocks) else len(clocks)
    return pad(clocks[:count], lengths[:count])


def pad_flags(rows: Sequence[Any | None], lengths: Sequence[int]) -> dict[str, Any]:
    """A `SeriesSet`'s `valid` and `flagged`. A row without flags is all valid."""
    flagged = [row is not None for row in rows]
    if not any(flagged):
        return {}
    valid = np.ones((len(rows), max(lengths)), np.bool_)
    for place, (row, length) in enumerate(zip(rows, lengths, strict=True)):
        if row is not None:
            valid[place, :length] = row
    return {"valid": valid, "flagged": None if all(flagged) else np.array(flagged)}
