"""What the layouts share: onsets, validity flags, lengths, and the order of samples in time."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from service.series.readers import times
from service.series.readers.layout import Layout
from service.series.readers.plan import Plan
from service.series.readers.table import Table

TEXT_FIELD_OF = {
    "series": "ids",
    "subject": "subjects",
    "label": "labels",
    "eye": "eyes",
    "recorded_at": "recorded_at",
}

_YES, _NO = ["1", "1.0", "true", "t", "yes", "y"], ["0", "0.0", "false", "f", "no", "n"]
# A clock that slips goes back now and then. Shuffled rows go back at every second step.
_SHUFFLED_SHARE = 0.2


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
    if "time" not in plan.roles or layout.times or layout.rate:
        return None
    column = plan.roles["time"]
    clock = times.column_times(table, column, plan.calendar, layout)
    unit = times.time_unit(table, [column], layout) if plan.pupil else layout.time_unit
    return times.in_seconds(table, clock, unit, "times")


def lengths_of(values: NDArray[np.float64]) -> NDArray[np.int64]:
    """How far each row of series × time goes before only missing samples follow."""
    return values.shape[1] - np.isnan(values)[:, ::-1].argmin(axis=1)


def order_rows(
    table: Table,
    plan: Plan,
    clock: NDArray[np.float64] | None,
    owners: NDArray[np.int64] | None,
    lengths: NDArray[np.int64],
) -> NDArray[np.int64] | None:
    """The rows by series and then by time, or None if they already stand so.

    `owners` is each row's series, or None if each series' rows stand together.
    """
    order = None if owners is None else np.argsort(owners, kind="stable")
    if clock is None:
        return order
    grouped = clock if order is None else clock[order]
    faults = grouped[1:] <= grouped[:-1]
    faults[np.cumsum(lengths)[:-1] - 1] = False
    if not faults.any():
        return order
    rows = np.arange(len(clock)) if order is None else order
    series = np.repeat(np.arange(len(lengths)), lengths)
    by_time = pl.DataFrame({"series": series, "time": grouped, "row": rows})
    by_time_rows = by_time.sort("series", "time", "row")["row"].to_numpy()
    repeats = (np.diff(clock[by_time_rows]) == 0) & (np.diff(series) == 0)
    slipped = plan.pupil and faults.sum() < _SHUFFLED_SHARE * (len(clock) - len(lengths))
    if slipped:
        # A clock that slips back may pass a time twice; only doubled rows and curves are refused.
        doubled = (
            np.bincount(series[1:][repeats], minlength=len(lengths)) > _SHUFFLED_SHARE * lengths
        )
        place = np.empty_like(rows)
        place[rows] = np.arange(len(rows))
        repeats &= doubled[series[1:]] | (np.diff(place[by_time_rows]) == 1)
    if repeats.any():
        first, second = by_time_rows[repeats.argmax() :][:2]
        problem = (
            f"is also the time of {table.line(first)} in the same series. Remove one of the "
            "rows, or set `series_column` or `time_column` to what tells them apart."
        )
        raise table.refusal("duplicate_time", second, plan.roles["time"], problem)
    if slipped:
        line = table.line(rows[faults.argmax() + 1])
        table.notes.append(f"Times run backwards, first on {line}. They were left as they are.")
        return order
    table.notes.append("The rows were put in the order of their times.")
    return by_time_rows
