"""Dates and clock times as numbers, evenly spaced wherever the calendar is."""

from __future__ import annotations

import re
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from factorscreen.deferred import pl
from factorscreen.errors import Refusal
from factorscreen.series.series_set import DateUnit

Refuse = Callable[[str, int, str], Refusal]
"""Makes the refusal of a cell from a code, the cell's place and the problem."""

MIDNIGHT = re.compile(r" 00:00:00(\.0+)?$")
"""What a spreadsheet adds to a date alone."""

NOTES: dict[DateUnit, str] = {
    "seconds": "Dates with times of day were turned into seconds since 1970-01-01 UTC.",
    "days": "Dates were turned into days since 1970-01-01.",
    "years": "Dates were turned into years: year + (month − 1) / 12.",
}

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = re.compile(
    rf"\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}}\b.*|\d{{4}}-\d\d-\d\dT.*|\d{{4}}[-/M]\d\d|\d\d?/\d{{4}}"
    rf"|\d{{4}}[- ]?Q[1-4]|Q[1-4][- ]?\d{{4}}|(\d\d?[- ])?{_MONTH}[- ](\d\d?,? )?\d{{2,4}}\b.*",
    re.IGNORECASE,
)
_CLOCK = r"^(?:(\d+):)?(\d\d?):(\d\d(?:[.,]\d+)?)$"
# Each spelling is rewritten to a full date in figures or with the month's first three letters.
_REWRITES = (
    (r"^Q([1-4])[- ]?(\d{4})$", "${2}Q$1"),
    *((rf"^(\d{{4}})[- ]?Q{q + 1}$", f"$1-{3 * q + 1:02}") for q in range(4)),
    (r"^(\d\d?)/(\d{4})$", "$2-$1"),
    (r"^(\d{4})[-/M](\d\d?)$", "$1-$2-01"),
    (r"^(\d{1,4})[/.](\d\d?)[/.](\d{1,4})", "$1-$2-$3"),
    (r"^([A-Z]{3})[A-Z]*[- ](\d{4})$", "1-$1-$2"),
    (r"^([A-Z]{3})[A-Z]* (\d\d?),? (\d{4})", "$2-$1-$3"),
    (r"^(\d\d?)[- ]([A-Z]{3})[A-Z]*[- ](\d{4})", "$1-$2-$3"),
    (r"(\d)(T|, )(\d)", "$1 $3"),
    (r" ?(Z|UTC)$", "+00:00"),
)
_DAYS = {"ymd": "%Y-%m-%d", "named": "%d-%b-%Y", "dmy": "%d-%m-%Y", "mdy": "%m-%d-%Y"}
_HOURS = ("", " %H:%M:%S%.f", " %H:%M", " %H:%M:%S%.f%#z", " %I:%M:%S %p", " %I:%M %p")


def is_date(cell: str) -> bool:
    return _DATE.fullmatch(cell) is not None


def is_clock(cell: str) -> bool:
    return re.match(_CLOCK, cell) is not None


def clock_seconds(cells: pl.Series, refuse: Refuse) -> tuple[NDArray[np.float64], str]:
    """h:mm:ss, or m:ss.fff, or h:mm, as seconds."""
    parts = cells.str.strip_chars().str.replace(",", ".").str.extract_groups(_CLOCK).struct.unnest()
    hours, minutes, seconds = parts.cast(pl.Float64, strict=False).to_numpy().T
    if (bad := np.isnan(minutes + seconds)).any():
        raise refuse("bad_time", int(bad.argmax()), "is not a clock time like the others.")
    total = np.nan_to_num(hours) * 3600 + minutes * 60 + seconds
    if np.isnan(hours).all() and (seconds % 1 == 0).all():
        return total * 60, "Clock times were read as hours:minutes and turned into seconds."
    return total, "Clock times were turned into seconds."


def parse_dates(cells: pl.Series, order: str | None, refuse: Refuse) -> pl.Series:
    spelt = cells.str.strip_chars().str.to_uppercase()
    for pattern, replacement in _REWRITES:
        spelt = spelt.str.replace(pattern, replacement)
    if order is None and re.match(r"\s*\d\d?\.", cells[0] or ""):
        order = "dmy"  # nobody writes month.day.year
    orders = ["ymd", "named", *([order] if order else ["dmy", "mdy"])]
    best, second = sorted((_parse(spelt, _DAYS[o]) for o in orders), key=pl.Series.null_count)[:2]
    if best.has_nulls():
        problem = (
            "is not a date like the others, with a year of four digits. Correct it, remove the "
            "row, or set `date_order` or `time_column`."
        )
        raise refuse("bad_time", best.is_null().arg_true()[0], problem)
    if not second.has_nulls() and (best != second).any():
        problem = "may have the day or the month first. Set `date_order` to `dmy` or `mdy`."
        raise refuse("ambiguous_date", (best != second).arg_true()[0], problem)
    return best


def date_numbers(dates: pl.Series) -> tuple[NDArray[np.float64], DateUnit]:
    """The dates in the largest unit that keeps their steps even, and that unit."""
    seconds = dates.dt.epoch("us").to_numpy() / 1e6
    if (seconds % 86_400).any():
        return seconds, "seconds"
    if dates.dt.day().n_unique() > 1 and (dates != dates.dt.month_end()).any():
        return seconds / 86_400, "days"
    years = dates.dt.year().to_numpy() + (dates.dt.month().to_numpy() - 1) / 12
    return years, "years"


def _parse(spelt: pl.Series, day: str) -> pl.Series:
    # %Y would take the 24 of 01-02-24 for the year 24.
    year = r"^\d{4}-" if day.startswith("%Y") else r"^\d\d?-\w+-\d{4}"
    spelt = spelt.set(~spelt.str.contains(year).fill_null(False), None)
    dates = pl.Series(dtype=pl.Datetime("us")).extend_constant(None, len(spelt))
    for hour in _HOURS:
        if dates.null_count() > spelt.null_count():
            parsed = spelt.str.to_datetime(day + hour, time_unit="us", strict=False)
            dates = dates.fill_null(parsed.dt.replace_time_zone(None))
    return dates
