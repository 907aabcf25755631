"""Tables with one sample per row: long ones, and those with one series per column."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from factorscreen.errors import Refusal
from factorscreen.limits import MAX_TEXT, check_expansion, check_ragged_size, check_size
from factorscreen.series.readers.layouts import roles
from factorscreen.series.readers.layouts.ambiguities import check_no_sample_is_skipped
from factorscreen.series.readers.layouts.grouping import group_rows
from factorscreen.series.readers.layouts.ordering import order_rows
from factorscreen.series.readers.layouts.plan import Plan
from factorscreen.series.readers.options import Layout
from factorscreen.series.readers.parsing.heads import bare
from factorscreen.series.readers.parsing.times import holds_dates
from factorscreen.series.readers.table import Table
from factorscreen.series.readers.wording import quoted
from factorscreen.series.series_set import SOLE_VARIABLE, SeriesSet

_COUNTERS = ("frame", "step")


def read_long(table: Table, plan: Plan, layout: Layout) -> SeriesSet:
    _check_rows_are_whole(table, plan)
    check_no_sample_is_skipped(table)
    groups = group_rows(table, plan, layout)
    lengths = groups.lengths
    if plan.shape == "columns":
        check_size(len(lengths) * len(plan.values), int(lengths.max()), 1)
    else:
        check_ragged_size(lengths.tolist(), len(plan.values))
    # The values alone, before they are padded. `read_file` counts the rest.
    check_expansion(8 * len(lengths) * int(lengths.max()) * len(plan.values), table.file_bytes)
    clock, date_unit = None, None
    with roles.unless_times_are_stated(table, layout):
        clock, date_unit = roles.read_times(table, plan, layout) or (None, None)
    order = order_rows(table, plan, groups, clock, may_tie=bool(layout.times or layout.rate))

    def padded(cells: NDArray[Any], blank: float) -> NDArray[Any]:
        cells = cells if order is None else cells[order]
        shape = (len(lengths), lengths.max(), *cells.shape[1:])
        if lengths.min() == lengths.max():
            return cells.reshape(shape)
        filled = np.full(shape, blank, cells.dtype)
        filled[np.arange(shape[1]) < lengths[:, None]] = cells
        return filled

    times = None if clock is None else padded(clock, np.nan)
    if times is not None and plan.pupil and bare(table.heads[plan.roles["time"]]) in _COUNTERS:
        times = None
        table.notes.append("The frames' numbers put the rows in order, and are not seconds.")
    if times is not None and plan.pupil and holds_dates(table, plan.roles["time"]):
        times, date_unit = (times - times[:, :1]).round(6), None
        table.notes.append("Each curve's times count from its first sample.")
    valid = roles.read_valid(table, plan)
    texts: dict[str, Any] = groups.texts
    return SeriesSet.of(
        padded(table.numbers(plan.values), np.nan),
        times,
        date_unit=date_unit,
        lengths=lengths,
        onsets=groups.onsets,
        valid=None if valid is None else padded(valid, False),
        variables=table.names(plan.values),
        **texts,
    )


def read_columns(table: Table, plan: Plan, layout: Layout) -> SeriesSet:
    """Read as a long table, whose every variable then becomes a series of its own."""
    whole = read_long(table, plan, layout)
    count, length, width = whole.values.shape
    rows = np.repeat(np.arange(count), width)
    values = whole.values.transpose(0, 2, 1).reshape(count * width, length)
    each = replace(whole, values=whole.values[:, :, :1], variables=[SOLE_VARIABLE]).take(rows)
    ids = list(whole.variables)
    if count > 1:
        ids = [f"{series}/{head}" for series in whole.ids for head in ids]
        if len(longest := max(ids, key=len)) > MAX_TEXT:
            detail = f"The name {quoted(longest)} has over {MAX_TEXT} characters. Shorten it."
            raise Refusal("bad_text", detail)
    return replace(each, values=np.ascontiguousarray(values)[:, :, None], ids=ids)


def _check_rows_are_whole(table: Table, plan: Plan) -> None:
    if not table.short_line:
        return
    last = max((column for column, head in enumerate(table.heads) if head), default=-1)
    if plan.shape == "long" and last in plan.values:
        raise Refusal(
            "missing_cell",
            f"Line {table.short_line} has fewer cells than the header, so its values may have "
            "shifted or been cut off. Complete it (an empty cell is a gap), or remove it.",
        )
    table.notes.append(
        f"Some rows end early, first on line {table.short_line}. Their last cells are missing."
    )
