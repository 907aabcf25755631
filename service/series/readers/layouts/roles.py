"""The columns that have a role beside the values: names, times, onsets and validity flags."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from service.series.readers.cells import times
from service.series.readers.cells.table import Table
from service.series.readers.layout import Layout
from service.series.readers.layouts.plan import Plan
from service.series.readers.wording import quoted

TEXT_FIELD_OF = {
    "series": "ids",
    "subject": "subjects",
    "label": "labels",
    "eye": "eyes",
    "recorded_at": "recorded_at",
}

_YES, _NO = ["1", "1.0", "true", "t", "yes", "y"], ["0", "0.0", "false", "f", "no", "n"]


def read_onsets(table: Table, plan: Plan, layout: Layout) -> NDArray[np.float64] | None:
    """Each row's onset in seconds, or NaN."""
    if "onset" not in plan.roles or layout.onset is not None:
        return None
    unit = times.time_unit(table, [plan.roles["onset"], plan.roles.get("time")], layout)
    return times.in_seconds(table, table.numbers([plan.roles["onset"]])[:, 0], unit, "onsets")


def read_valid(table: Table, plan: Plan) -> NDArray[np.bool_] | None:
    if "valid" not in plan.roles:
        return None
    cells = table.columns[plan.roles["valid"]]
    if cells.dtype == pl.String:
        cells = cells.str.strip_chars().str.to_lowercase()
        yes, no = cells.is_in(_YES), cells.is_in(_NO)
    else:
        yes, no = cells == 1, cells == 0
    if not (known := (yes | no).fill_null(False)).all():
        problem = "is not a validity flag. Write 1 or true, or 0 or false."
        raise table.refusal("bad_flag", (~known).arg_true()[0], plan.roles["valid"], problem)
    return yes.to_numpy()


def read_times(table: Table, plan: Plan, layout: Layout) -> NDArray[np.float64] | None:
    """Each row's time. Where the caller states the times, the rows stay in the file's order."""
    if "time" not in plan.roles:
        return None
    column = plan.roles["time"]
    if layout.times or layout.rate:
        name = quoted(table.name(column))
        table.notes.append(f"The times in {name} were not used; the rows keep the file's order.")
        return None
    clock = times.column_times(table, column, plan.calendar, layout)
    unit = times.time_unit(table, [column], layout) if plan.pupil else layout.time_unit
    return times.in_seconds(table, clock, unit, "times")
