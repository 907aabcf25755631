"""Ids that are never reused and sort by time, so that one index serves paging and time ranges."""

import random
import time
from datetime import datetime

from factorscreen.series.timestamps import from_microseconds, to_microseconds

TIME_DIGITS = 15
ID_DIGITS = 27
POSITION_DIGITS = 5


def new_id() -> str:
    """Hexadecimal: the time in microseconds, then 48 random bits. An id is not a secret."""
    return f"{time.time_ns() // 1000:015x}{random.getrandbits(48):012x}"


def record_ids(request_id: str, count: int) -> list[str]:
    """A record's id is its request's, followed by its position in hexadecimal."""
    return [f"{request_id}{position:05x}" for position in range(count)]


def request_of(record_id: str) -> str:
    return record_id[:-POSITION_DIGITS]


def microseconds_in(id: str) -> int:
    return int(id[:TIME_DIGITS], 16)


def time_of(id: str) -> datetime:
    return from_microseconds(microseconds_in(id))


def first_id_at(moment: datetime) -> str:
    """Sorts after every id made before `moment`, and before all others."""
    return f"{max(to_microseconds(moment), 0):015x}"
