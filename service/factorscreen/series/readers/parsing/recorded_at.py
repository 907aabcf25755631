"""A column that says when each series was recorded, as ISO 8601 text."""

import re

from factorscreen.deferred import pl
from factorscreen.errors import Refusal
from factorscreen.series.readers.parsing import dates
from factorscreen.series.readers.parsing.heads import role_of
from factorscreen.series.readers.parsing.numbers import is_missing, is_number
from factorscreen.series.readers.parsing.serials import spelt_date
from factorscreen.series.readers.table import Table
from factorscreen.series.series_set import Texts
from factorscreen.series.timestamps import EXPECTED, moment_of

_ZONED = re.compile(r"(.*:\d\d(?:\.\d+)?) ?(Z|UTC|[+-]\d\d(?::?\d\d)?)")


def read_recorded_at(
    table: Table, roles: dict[str, int], cells: Texts, date_order: str | None
) -> Texts:
    """`cells` are the column's, one a series.

    Only the head `recorded_at` promises timestamps. Under another, a fault is only noted.
    """
    column = roles["recorded_at"]
    texts = [None if cell is None or is_missing(cell) else cell for cell in cells]
    if "hour" in roles:
        pairs = zip(texts, table.texts(roles["hour"]), strict=True)
        texts = [day and _at_hour(day, hour) for day, hour in pairs]
    others = [text for text in dict.fromkeys(texts) if text and not moment_of(text)]

    def refuse(code: str, place: int, problem: str) -> Refusal:
        row = (table.texts(column) == cells[texts.index(others[place])]).arg_true()[0]
        if code == "bad_time":
            problem = f"is not {EXPECTED}, or is not written like the others. Correct or empty it."
        return table.refusal(code, row, column, problem)

    try:
        converted = dict(zip(others, _as_iso(table, others, date_order, refuse), strict=True))
    except Refusal as refusal:
        if role_of(table.heads[column]) == "recorded_at":
            raise
        table.notes.append(f"The times of recording were not used. {refusal.detail}")
        return [None] * len(cells)
    return [text and converted.get(text, text) for text in texts]


def _at_hour(day: str, hour: str | None) -> str:
    date = dates.MIDNIGHT.sub("", day)
    return day if hour is None or is_missing(hour) or ":" in date else f"{date} {hour}"


def _as_iso(table: Table, texts: list[str], order: str | None, refuse: dates.Refuse) -> list[str]:
    if not texts:
        return []
    figures = pl.Series([text if is_number(text) else None for text in texts], dtype=pl.String)
    numbers, _ = table.notation.parse(figures)
    spelt = [t if n is None else spelt_date(n) for t, n in zip(texts, numbers, strict=True)]
    # The zone is set aside, since parsing would turn the local day into UTC's.
    parts = [zoned.groups() if (zoned := _ZONED.fullmatch(t)) else (t, "") for t in spelt]
    moments = dates.parse_dates(pl.Series([local for local, _ in parts]), order, refuse)
    stamps = []
    for place, (moment, (local, zone)) in enumerate(zip(moments.cast(str), parts, strict=True)):
        stamp = moment.replace(" ", "T").removesuffix(".000000") if ":" in local else moment[:10]
        stamps.append(stamp + zone.replace("UTC", "Z"))
        if not moment_of(stamps[-1]):
            raise refuse("bad_time", place, "")
    return stamps
