"""What a visit's decision rested on besides its curves, as its first record keeps it.

It is little-endian doubles: three offsets, three departures, the length and the scale of the
history, the expected coordinates and the measured ones. The coordinates mean something only to the
version that judged, and the rest to every version.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from factorscreen.arrays import Floats
from factorscreen.methods.class_model import EFFECTS, Expectation
from factorscreen.models.assessment import Assessment

_FLOAT = np.dtype("<f8")
_HEAD = 8


class Notes(NamedTuple):
    offsets: Floats
    expected: Expectation
    """Of one row."""

    @classmethod
    def read(cls, stored: bytes) -> Self:
        numbers = np.frombuffer(stored, _FLOAT)
        means = numbers[_HEAD:].reshape(2, -1)[:1]
        expected = Expectation(numbers[6:7].astype(np.int64), means, numbers[7:8])
        return cls(numbers[:3], expected)


def notes_of(assessment: Assessment) -> list[bytes]:
    """For each visit."""
    offsets, expected = assessment.offsets, assessment.expected
    head = offsets, offsets + assessment.departures, expected.visits, expected.scales
    table = np.column_stack([*head, expected.means, assessment.corrected.coordinates])
    return [row.tobytes() for row in table.astype(_FLOAT)]


def coordinates_in(stored: bytes) -> bytes:
    """After the station's correction."""
    return stored[(len(stored) + _HEAD * _FLOAT.itemsize) // 2 :]


def departure_in(stored: bytes) -> bytes | None:
    """From the person's history, before the station's correction. None for a stranger."""
    size = _FLOAT.itemsize
    return stored[3 * size : 6 * size] if any(stored[6 * size : 7 * size]) else None


def as_departures(found: Iterable[bytes]) -> Floats:
    return np.frombuffer(b"".join(found), _FLOAT).reshape(-1, len(EFFECTS))


def offsets_of(records: Sequence[Any]) -> Floats:
    """Record × effect: the correction that each one's visit got."""
    kept = {row["id"]: Notes.read(row["judging"]).offsets for row in records if row["judging"]}
    none = np.zeros(len(EFFECTS))
    return np.array([kept.get(row["visit_id"] or row["id"], none) for row in records])
