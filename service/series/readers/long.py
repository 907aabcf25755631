"""Tables with a sample a row: long ones, and those with a series a column."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from service.errors import Refusal
from service.series.limits import check_size
from service.series.readers import samples
from service.series.readers.grouping import group_rows
from service.series.readers.layout import Layout
from service.series.readers.plan import Plan
from service.series.readers.table import Table
from service.series.readers.times import holds_dates
from service.series.series_set import SeriesSet


def read_long(table: Table, plan: Plan, layout: Layout) -> SeriesSet:
    _check_rows_are_whole(table, plan)
    groups = group_rows(table, plan, samples.read_onsets(table, plan, layout))
    lengths = groups.lengths
    if plan.shape == "columns":
        check_size(len(lengths) * len(plan.values), int(lengths.max()), 1)
    else:
        check_size(len(lengths), int(lengths.max()), len(plan.values))
    clock = samples.read_times(table, plan, layout)
    order = samples.order_rows(table, plan, clock, groups.owners, lengths)

    def padded(cells: NDArray[Any], blank: float) -> NDArray[Any]:
        cells = cells if order is None else cells[order]
        shape = (len(lengths), lengths.max(), *cells.shape[1:])
        if lengths.min() == lengths.max():
            return cells.reshape(shape)
        filled = np.full(shape, blank, cells.dtype)
        filled[np.arange(shape[1]) < lengths[:, None]] = cells
        return filled

    times = None if clock is None else padded(clock, np.nan)
    if times is not None and plan.pupil and holds_dates(table, plan.roles["time"]):
        times = (times - times[:, :1]).round(6)
        table.notes.append("Each curve's times count from its first sample.")
    valid = samples.read_valid(table, plan)
    return SeriesSet.of(
        padded(table.numbers(plan.values), np.nan),
        times,
        lengths=lengths,
        onsets=groups.onsets,
        valid=None if valid is None else padded(valid, False),
        variables=table.names(plan.values),
        **groups.texts,
    )


def read_columns(table: Table, plan: Plan, layout: Layout) -> SeriesSet:
    """Read as a long table, whose every variable then becomes a series of its own."""
    whole = read_long(table, plan, layout)
    count, length, width = whole.values.shape
    rows = np.repeat(np.arange(count), width)
    values = whole.values.transpose(0, 2, 1).reshape(count * width, length)
    bare = replace(whole, values=whole.values[:, :, :1], variables=["value"]).take(rows)
    ids = pl.Series(list(whole.variables) * count)
    if count > 1:
        ids = pl.Series(bare.ids) + "/" + ids
    return replace(bare, values=np.ascontiguousarray(values)[:, :, None], ids=ids.to_list())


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
