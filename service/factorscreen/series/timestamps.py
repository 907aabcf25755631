"""When a series was recorded. It is kept as ISO 8601 text, whose zone tells the local day."""

import re
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Annotated

from pydantic import AfterValidator, Field
from pydantic_core import PydanticCustomError

# `fromisoformat` alone takes week dates, bare digits, and years that overflow in another zone.
_ISO = re.compile(
    r"^(19|20|21)[0-9]{2}-[0-9]{2}-[0-9]{2}"
    r"([T ][0-9]{2}:[0-9]{2}(:[0-9]{2}([.,][0-9]{1,9})?)?(Z|[+-][0-9]{2}(:?[0-5][0-9])?)?)?$"
)
EPOCH, MICROSECOND = datetime.fromtimestamp(0, UTC), timedelta(microseconds=1)
DAY = 86_400 * 10**6  # microseconds
EXAMPLES = ("2027-01-04T06:30:00+01:00", "2027-01-04")
EXPECTED = f"a date of the years 1900 to 2199, such as {' or '.join(EXAMPLES)}"


@lru_cache(2**12)  # each is read several times, and a cohort's dates repeat
def moment_of(recorded_at: str | None) -> datetime | None:
    """None for text that is no timestamp. With no zone, it is taken as UTC."""
    if recorded_at is None or not _ISO.fullmatch(recorded_at):
        return None
    try:
        moment = datetime.fromisoformat(recorded_at)
    except ValueError:
        return None
    return _zoned(moment)


def to_microseconds(moment: datetime) -> int:
    """Of Unix time. No zone means UTC."""
    return (_zoned(moment) - EPOCH) // MICROSECOND


def from_microseconds(microseconds: int) -> datetime:
    return EPOCH + microseconds * MICROSECOND


def day_around(recorded_at: str | None, received: int) -> tuple[int, int]:
    """The first and the last microsecond of the local day."""
    moment = moment_of(recorded_at) or from_microseconds(received)
    midnight = moment.replace(hour=0, minute=0, second=0, microsecond=0)
    return to_microseconds(midnight), to_microseconds(midnight) + DAY - 1


def _zoned(moment: datetime) -> datetime:
    # Several times as fast as `replace`.
    return moment if moment.tzinfo else datetime.combine(moment, moment.time(), UTC)


def _checked(text: str) -> str:
    if moment_of(text) is None:
        raise PydanticCustomError("timestamp", f"Input should be ISO 8601: {EXPECTED}")
    return text


Timestamp = Annotated[
    str,
    AfterValidator(_checked),
    Field(examples=list(EXAMPLES), json_schema_extra={"pattern": _ISO.pattern}),
]
"""For input only: what an earlier release stored may be any text."""
