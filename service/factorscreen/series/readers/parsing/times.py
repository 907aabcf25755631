"""A table's times as numbers: from a column, from year and month, or from the heads."""

from __future__ import annotations

import calendar
import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from factorscreen.deferred import pl
from factorscreen.errors import Refusal
from factorscreen.series.readers.options import Layout
from factorscreen.series.readers.parsing import dates
from factorscreen.series.readers.parsing.heads import PER_SECOND, bare, unit_of
from factorscreen.series.readers.parsing.numbers import is_number
from factorscreen.series.readers.table import Table
from factorscreen.series.readers.wording import quoted
from factorscreen.series.series_set import DateUnit

Times = NDArray[np.float64]

_CALENDAR_PARTS = {"quarter": 4, "month": 12, "day": 31}

# 0.033, t0.033, time_0.033, 33 ms, and R's X0.033 and X.0.033 for a negative one.
_TIME_HEAD = re.compile(
    r"(?:(?:t|time)[ _=]?|X\.?(?=\d+\.\d|\d{4}$))?"
    r"(?:[-+−]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d+)?)(?:[ _]?[(\[]?(?:[mnuμ]?s|m?sec)[)\]]?)?",
    re.IGNORECASE | re.ASCII,
)
_MONTHS = {calendar.month_abbr[month].lower(): str(month) for month in range(1, 13)}


class Clock(NamedTuple):
    times: Times
    date_unit: DateUnit | None = None


def time_heads(heads: Sequence[str]) -> list[int]:
    """The columns whose heads are times."""
    heads = [unicodedata.normalize("NFKC", head) for head in heads]
    found = [c for c, head in enumerate(heads) if _TIME_HEAD.fullmatch(head) or dates.is_date(head)]
    if any(heads[column].startswith("X") for column in found):
        # Among R's X0.98 and X1.02 stands X1.
        whole = (c for c, head in enumerate(heads) if re.fullmatch(r"X\.?[0-9]+", head))
        return sorted({*found, *whole})
    return found


def head_times(table: Table, columns: Sequence[int], layout: Layout, corner: str = "") -> Clock:
    """`corner` is a head such as 'time (ms)' that stands beside the times."""
    heads = [unicodedata.normalize("NFKC", table.heads[column]) for column in columns]

    def refuse(code: str, place: int, problem: str) -> Refusal:
        return Refusal(code, f"The head {quoted(heads[place])} {problem}")

    if any(map(dates.is_date, heads)):
        return _from_dates(table, pl.Series(heads), layout.date_order, refuse)
    spelt = (re.sub(r"^[^-+−\d.,]*|[^\d.,]*$", "", h.lower().replace("x.", "-")) for h in heads)
    times = np.array([float(head.replace(",", ".").replace("−", "-")) for head in spelt])
    units = [time_unit(head, layout) if unit_of(head) else None for head in heads]
    usual = next(filter(None, reversed(units)), None) or time_unit(corner, layout)
    if len(set(units) - {None}) > 1:
        return Clock(times / [PER_SECOND[unit or usual or "s"] for unit in units])
    return Clock(in_seconds(table, times, usual, "times"))


def holds_dates(table: Table, column: int) -> bool:
    return any(dates.is_date(cell) or dates.is_clock(cell) for cell in table.sample(column)[:3])


def clock_column(table: Table) -> int | None:
    """The first column of numbers, if they begin by rising evenly."""
    for column in range(min(len(table.columns), 3)):
        if table.holds_numbers(column):
            return column if is_even(table.numbers([column])[:12, 0]) else None
    return None


def starts_with_clock(table: Table) -> bool:
    """Whether the first column rises evenly in fractions, as no column of names does."""
    return clock_column(table) == 0 and bool(np.modf(table.numbers([0])[:12])[0].any())


def calendar_columns(table: Table, column: int, spare: Sequence[int]) -> list[int]:
    """The months, quarters and days that go with years, or the dates that go with hours."""
    others = {bare(table.heads[other]): other for other in spare}
    if bare(table.heads[column]) == "year" and others.keys() & {"month", "quarter"}:
        return [others[name] for name in _CALENDAR_PARTS if name in others]
    if "date" in others and any(map(dates.is_clock, table.sample(column))):
        return [others["date"]]
    return []


def column_times(table: Table, column: int, parts: Sequence[int], layout: Layout) -> Clock:
    """The times in `column`; `parts` are its `calendar_columns`."""

    def refuse(code: str, row: int, problem: str) -> Refusal:
        return table.refusal(code, row, column, problem)

    if parts and bare(table.heads[column]) == "year":
        return _from_calendar(table, column, parts)
    cells, sample = table.columns[column], table.sample(column)
    if parts:
        days = table.texts(parts[0]).str.replace(dates.MIDNIGHT.pattern, "")
        cells, column = days + " " + table.texts(column), parts[0]
    elif bare(table.heads[column]) == "date" and sample and re.fullmatch(r"\d{8}(\.0)?", sample[0]):
        cells = table.texts(column).str.replace(r"^(\d{4})(\d\d)(\d\d)$", "$1-$2-$3")
    elif not holds_dates(table, column):
        if sample and not any(map(is_number, sample)):
            problem = "is not a number or a date. Correct it, or set `time_column` or `rate`."
            raise refuse("bad_time", 0, problem)
        return Clock(table.required_numbers(column, "a time"))
    elif any(map(dates.is_clock, sample)):
        times, note = dates.clock_seconds(cells, refuse)
        table.notes.append(note)
        return Clock(times)
    return _from_dates(table, cells, layout.date_order, refuse)


def time_unit(head: str, layout: Layout) -> str | None:
    """The unit that the head or the caller states. They must agree."""
    unit = unit_of(head)
    if unit and layout.time_unit not in (None, unit):
        raise Refusal(
            "conflicting_fields",
            f"`time_unit` is {layout.time_unit}, but the head {quoted(head)} says {unit}. "
            "Leave `time_unit` out, or correct the head.",
        )
    return unit or layout.time_unit


def in_seconds(table: Table, times: Times, unit: str | None, what: str) -> Times:
    if unit is None or unit == "s":
        return times
    table.notes.append(f"The {what} were turned from {unit} into seconds.")
    return times / PER_SECOND[unit]


def is_even(times: Times) -> bool:
    """Whether these rise in nearly equal steps, as a clock does and data hardly ever do."""
    with np.errstate(all="ignore"):
        steps = np.diff(times)
        return len(steps) > 1 and bool(steps.min() > 0 and steps.max() < 1.5 * steps.min())


def counts_samples(times: Times) -> bool:
    return times[0] in (0, 1) and bool((times == times[0] + np.arange(len(times))).all())


def _from_dates(table: Table, cells: pl.Series, order: str | None, refuse: dates.Refuse) -> Clock:
    times, unit = dates.date_numbers(dates.parse_dates(cells, order, refuse))
    table.notes.append(dates.NOTES[unit])
    return Clock(times, unit)


def _from_calendar(table: Table, year: int, parts: Sequence[int]) -> Clock:
    years = table.required_numbers(year, "a year")
    part = {bare(table.heads[column]): _calendar_part(table, column) for column in parts}
    months = part["month"] if "month" in part else 3 * part["quarter"] - 2
    if "day" not in part:
        table.notes.append("Times are year + (month − 1) / 12, with a quarter at its first month.")
        return Clock(years + (months - 1) / 12, "years")

    def refuse(code: str, row: int, _: str) -> Refusal:
        return table.refusal(code, row, year, "makes no date with its month and day. Correct it.")

    spelt = [f"{y:.0f}-{m}-{d}" for y, m, d in zip(years, months, part["day"], strict=True)]
    return _from_dates(table, pl.Series(spelt), None, refuse)


def _calendar_part(table: Table, column: int) -> NDArray[np.int64]:
    name = bare(table.heads[column])
    cells = table.texts(column).str.to_lowercase().str.strip_prefix("q")
    cells = cells.str.replace(r"^([a-z]{3})[a-z]*$", "$1").replace(_MONTHS)
    numbers = cells.cast(pl.Float64, strict=False).to_numpy()
    known = np.isin(numbers, np.arange(_CALENDAR_PARTS[name]) + 1)
    table.check(~known, "bad_time", column, f"is not a {name}. Correct it.")
    return numbers.astype(np.int64)
