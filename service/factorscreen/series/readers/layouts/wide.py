"""A wide table: one series per row, with the times as column headers."""

import re
from typing import Any

import numpy as np

from factorscreen.errors import Refusal
from factorscreen.limits import check_expansion, check_size
from factorscreen.series.readers.layouts import roles
from factorscreen.series.readers.layouts.plan import Plan
from factorscreen.series.readers.options import Layout
from factorscreen.series.readers.parsing import times
from factorscreen.series.readers.parsing.heads import unit_of
from factorscreen.series.readers.parsing.numbers import is_missing
from factorscreen.series.readers.table import Table, filled_lengths
from factorscreen.series.readers.wording import quoted
from factorscreen.series.series_set import SeriesSet

# What is left of a mistyped time, or a spreadsheet's error in its place.
_BROKEN = re.compile(r"\d[.,]\d|^#.|^-?inf")


def read_wide(table: Table, plan: Plan, layout: Layout) -> SeriesSet:
    check_size(len(table), len(plan.values), 1)
    check_expansion(8 * len(table) * len(plan.values), table.file_bytes)
    columns, heads = plan.values, None
    with roles.unless_times_are_stated(table, layout):
        columns, heads = _timed_columns(table, plan, layout)
    clock, date_unit = heads or (None, None)
    values = table.numbers(columns)
    lengths = None
    if table.short_line:
        lengths = filled_lengths(values)
        if clock is not None:
            clock = np.where(np.arange(len(clock)) < lengths[:, None], clock, np.nan)
        table.notes.append(
            f"Some rows end early, first on line {table.short_line}. They are shorter series."
        )
    texts: dict[str, Any] = roles.read_texts(table, plan.roles, layout)
    onsets = roles.read_onsets(table, plan, layout)
    if onsets is not None:
        table.check(np.isnan(onsets), "missing_cell", plan.roles["onset"], roles.NO_ONSET)
    return SeriesSet.of(values, clock, date_unit=date_unit, lengths=lengths, onsets=onsets, **texts)


def _timed_columns(
    table: Table, plan: Plan, layout: Layout
) -> tuple[list[int], times.Clock | None]:
    """The columns of values in the order of time, and their times if the heads give any."""
    columns = plan.values
    heads = [table.heads[column] for column in columns]
    if len(times.time_heads(heads)) < len(heads):
        return columns, None
    _check_no_column_is_lost(table, plan, layout)
    clock, date_unit = times.head_times(
        table, columns, layout, plan.time_head if plan.pupil else ""
    )
    has_unit = layout.time_unit or unit_of(heads[-1]) or unit_of(plan.time_head)
    if plan.pupil and times.counts_samples(clock) and not has_unit:
        table.notes.append("The heads count samples, so they were not taken for seconds.")
        return columns, None
    if len(clock) > 1 and (clock[1:] < clock[:-1]).all():
        table.notes.append("The columns run from last to first and were turned round.")
        return columns[::-1], times.Clock(clock[::-1], date_unit)
    if (backwards := clock[1:] <= clock[:-1]).any():
        place = int(backwards.argmax())
        raise Refusal(
            "times_not_increasing",
            f"In the header, the time {quoted(heads[place + 1])} follows {quoted(heads[place])}. "
            "Correct it, give `times` or `rate`, or set `header=false` if that row is data.",
        )
    return columns, times.Clock(clock, date_unit)


def _check_no_column_is_lost(table: Table, plan: Plan, layout: Layout) -> None:
    """A mistyped time among the heads must not take its samples out of every series."""
    if layout.value_columns:
        return
    used = {*plan.values, *plan.roles.values()}
    first, last = plan.values[0], plan.values[-1]
    for column in range(max(first - 1, 0), min(last + 2, len(table.heads))):
        head = table.heads[column]
        suspect = first < column < last or (head and (is_missing(head) or _BROKEN.search(head)))
        if suspect and column not in used and table.holds_numbers(column):
            raise Refusal(
                "bad_time",
                f"The head {quoted(table.heads[column])} of column {column + 1} stands among "
                "times and is not one. Correct it, or remove the column.",
            )
