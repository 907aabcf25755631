"""Ids that are never reused and sort by time, so that one index serves paging and time ranges."""

import random
import time
from datetime import UTC, datetime, timedelta

EPOCH = datetime.fromtimestamp(0, UTC)
MICROSECOND = timedelta(microseconds=1)
TIME_DIGITS = 15


def new_id() -> str:
    """Hexadecimal: the time in microseconds, then 48 random bits. An id is not a secret."""
    return f"{time.time_ns() // 1000:015x}{random.getrandbits(48):012x}"


def time_of(id: str) -> datetime:
    return EPOCH + int(id[:TIME_DIGITS], 16) * MICROSECOND


def first_id_at(moment: datetime) -> str:
    """Sorts after every id made before `moment`, and before all others. No zone means UTC."""
    microseconds = (moment.replace(tzinfo=moment.tzinfo or UTC) - EPOCH) // MICROSECOND
    return f"{max(microseconds, 0):015x}"
