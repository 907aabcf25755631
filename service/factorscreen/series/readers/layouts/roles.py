"""The columns that have a role beside the values: names, times, onsets and validity flags."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray

from factorscreen.deferred import pl
from factorscreen.errors import Refusal
from factorscreen.limits import MAX_TEXT
from factorscreen.series.data import TEXT_FIELD_OF
from factorscreen.series.readers.layouts.plan import Plan
from factorscreen.series.readers.options import Layout
from factorscreen.series.readers.parsing import times
from factorscreen.series.readers.parsing.heads import naming_roles, unit_of
from factorscreen.series.readers.parsing.numbers import is_missing
from factorscreen.series.readers.parsing.recorded_at import read_recorded_at
from factorscreen.series.readers.stated import SAME_ONSET
from factorscreen.series.readers.table import Table
from factorscreen.series.readers.wording import listed
from factorscreen.series.series_set import Texts

NO_ONSET = "is not the flash's time. Fill it in, or set `onset` for all series."
_YES, _NO = ["1", "1.0", "true", "t", "yes", "y"], ["0", "0.0", "false", "f", "no", "n"]


def read_texts(table: Table, roles: dict[str, int], layout: Layout) -> dict[str, Texts]:
    """The text fields of a table with a series a row."""
    cells = {role: table.texts(roles[role]) for role in TEXT_FIELD_OF if role in roles}
    if len(naming := naming_roles(roles)) > 1:
        parts = pl.DataFrame({role: table.texts(roles[role]) for role in naming})
        cells["series"] = joined_names(table, roles, parts.with_row_index("row"), naming)
    return text_fields(table, roles, cells, layout)


def text_fields(
    table: Table, roles: dict[str, int], cells: dict[str, pl.Series], layout: Layout
) -> dict[str, Texts]:
    """The fields of a `SeriesSet`, from each role's `cells`, one a series."""
    texts: dict[str, Texts] = {
        field: cells[role].to_list() for role, field in TEXT_FIELD_OF.items() if role in cells
    }
    unread = "unread_day" in roles
    if "recorded_at" in texts:
        dated = any(cell and not is_missing(cell) for cell in texts["recorded_at"])
        texts["recorded_at"] = read_recorded_at(
            table, roles, texts["recorded_at"], layout.date_order
        )
        unread |= dated and not any(texts["recorded_at"])
    if unread and "visits" in texts:  # or curves of different days would be averaged
        del texts["visits"]
        table.notes.append(
            "The visits were not used, since their days were not read, so each curve is judged "
            "alone. Give the dates in ISO 8601 under the head `recorded_at`."
        )
    return texts


def joined_names(
    table: Table, roles: dict[str, int], series: pl.DataFrame, keys: list[str]
) -> pl.Series:
    """Names like '001/pre'. `series` has a column for each of `keys`, and each series' `row`."""
    heads = listed([table.name(roles[role]) for role in keys])
    table.notes.append(f"The series are told apart, and named, by {heads}.")
    ids = series.select(pl.concat_str(keys, separator="/", ignore_nulls=True)).to_series()
    if (long := ids.str.len_chars() > MAX_TEXT).any():
        problem = f"makes a name of over {MAX_TEXT} characters from {heads}. Shorten it."
        raise table.refusal("bad_text", series["row"].filter(long)[0], roles[keys[0]], problem)
    return ids


def read_onsets(table: Table, plan: Plan, layout: Layout) -> NDArray[np.float64] | None:
    """Each row's onset in seconds, or NaN. None where the caller's `onset` holds for all."""
    column, stated = plan.roles.get("onset"), layout.onset is not None
    if column is None or (stated and not table.holds_numbers(column)):
        return None
    cells, head = table.numbers([column])[:, 0], table.heads[column]
    if stated and plan.shape != "wide" and set(cells[~np.isnan(cells)]) == {0, 1}:
        return None  # the column says when the light is on, and holds no time
    unit = unit_of(head) or times.time_unit(plan.time_head, layout)
    onsets = times.in_seconds(table, cells, unit, "onsets")
    check_onset(table, column, onsets, layout)
    return None if stated else onsets


def check_onset(table: Table, column: int, onsets: NDArray[np.float64], layout: Layout) -> None:
    if layout.onset is not None:
        problem = f"contradicts `onset`, {layout.onset} s. Leave `onset` out, or correct the file."
        faulty = np.abs(onsets - layout.onset) > SAME_ONSET
        table.check(faulty, "conflicting_fields", column, problem)


def read_valid(table: Table, plan: Plan) -> NDArray[np.bool_] | None:
    if "valid" not in plan.roles:
        return None
    cells = table.columns[plan.roles["valid"]]
    if cells.dtype == pl.String:
        cells = cells.str.strip_chars().str.to_lowercase()
        yes, no = cells.is_in(_YES), cells.is_in(_NO)
    else:
        yes, no = cells == 1, cells == 0
    problem = "is not a validity flag. Write 1 or true, or 0 or false."
    table.check(~(yes | no).fill_null(False).to_numpy(), "bad_flag", plan.roles["valid"], problem)
    return yes.to_numpy()


def read_times(table: Table, plan: Plan, layout: Layout) -> times.Clock | None:
    if "time" not in plan.roles:
        return None
    column = plan.roles["time"]
    clock = times.column_times(table, column, plan.calendar, layout)
    if not times.holds_dates(table, column):
        unit = times.time_unit(plan.time_head, layout)
        unit = unit if plan.pupil else layout.time_unit
        if unit:
            return times.Clock(times.in_seconds(table, clock.times, unit, "times"))
        return clock
    if layout.time_unit not in (None, "s"):
        problem = f"is no number of {layout.time_unit}. Leave `time_unit` out."
        raise table.refusal("conflicting_fields", 0, column, problem)
    return clock


@contextmanager
def unless_times_are_stated(table: Table, layout: Layout) -> Iterator[None]:
    """Pass over times that cannot be read, where `times` or `rate` stand in for them."""
    try:
        yield
    except Refusal as refusal:
        if refusal.code == "conflicting_fields" or not (layout.times or layout.rate):
            raise
        table.notes.append("The file's times cannot be used, so its samples keep their order.")
