"""Dates as numbers, such as a spreadsheet's that lost their format: 45304.5 days since 1899."""

import re
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np

from factorscreen.deferred import pl
from factorscreen.series.readers.parsing.heads import key, role_of, unit_of
from factorscreen.series.readers.parsing.numbers import is_number
from factorscreen.series.readers.table import Table
from factorscreen.series.readers.wording import quoted
from factorscreen.series.series_set import UNIX_TIME

_DATE_HEAD = re.compile(r"date(_?time)?|datum|fecha|дата|recorded_at|quarter|month|week|day")
_DAY_OF_1970, _DAY_OF_2100 = 25_569, 73_051
_NO_DAY = r"^1899-12-3[01] "  # the date that a spreadsheet gives to a time of day
_TOO_QUICK = 1e-5  # steps this small are days: as seconds, they would mean over 100 kHz


def with_serials_as_dates(table: Table, pupil: bool) -> Table:
    columns = table.columns.copy()
    for column, head in enumerate(table.heads):
        if role_of(head) not in ("time", "recorded_at"):
            continue
        if _holds_serials(table, column, pupil):
            days = pl.Series(table.numbers([column])[:, 0], nan_to_null=True) - _DAY_OF_1970
            dates = (days * 86_400e6).round().cast(pl.Int64, strict=False).cast(pl.Datetime("us"))
            columns[column] = dates.dt.round("100us").dt.to_string("%F %T%.f")
            table.notes.append(f"The numbers in {quoted(head)} were read as a spreadsheet's dates.")
        if columns[column].dtype == pl.String and re.match(_NO_DAY, columns[column][0] or ""):
            columns[column] = columns[column].str.replace(_NO_DAY, "")
    return replace(table, columns=columns)


def spelt_date(number: float) -> str:
    """The date that a number stands for, or ''. The ranges of its readings do not overlap."""
    if _DAY_OF_1970 <= number < _DAY_OF_2100:
        return f"{datetime.fromtimestamp(round((number - _DAY_OF_1970) * 86_400), UTC):%F %T}"
    for seconds in (number, number / 1e3):
        if UNIX_TIME <= seconds < (_DAY_OF_2100 - _DAY_OF_1970) * 86_400:
            return datetime.fromtimestamp(seconds, UTC).isoformat()
    digits = re.fullmatch(r"(\d{4})(\d\d)(\d\d)\.0", str(number))
    return "-".join(digits.groups()) if digits else ""


def _holds_serials(table: Table, column: int, pupil: bool) -> bool:
    head, sample = table.heads[column], table.sample(column)
    if unit_of(head) or not sample or not all(map(is_number, sample)):
        return False
    days = table.notation.parse(pl.Series(sample))[0].to_numpy()
    recent = (days >= _DAY_OF_1970) & (days < _DAY_OF_2100)
    if _DATE_HEAD.fullmatch(key(head)):
        return bool(recent.any() and (days < _DAY_OF_2100).all())
    if not pupil:  # hours beside dates are fractions of a day
        dated = table.format == "xlsx" and "date" in map(key, table.heads)
        return dated and key(head) == "time" and bool(((days >= 0) & (days < 1)).all())
    quick = len(days) > 1 and 0 < np.median(np.diff(days)) < _TOO_QUICK
    return bool(quick and (recent | (days < 1)).all())
