"""The order of a long table's rows: by series, and then by time."""

import numpy as np
from numpy.typing import NDArray

from factorscreen.deferred import pl
from factorscreen.series.readers.layouts.grouping import Groups
from factorscreen.series.readers.layouts.plan import Plan
from factorscreen.series.readers.table import Table

Rows = NDArray[np.int64]

# Share of backward steps: a faulty clock has few, and shuffled rows have about half.
_RARELY = 0.2


def order_rows(
    table: Table, plan: Plan, groups: Groups, clock: NDArray[np.float64] | None, may_tie: bool
) -> Rows | None:
    """The rows in order, or None if they already stand so.

    A pupil's clock that slips back is left unsorted, so that screening sees the fault.
    `may_tie` allows equal times, where the caller gives exact ones in their place.
    """
    order = None if groups.owners is None else np.argsort(groups.owners, kind="stable")
    if clock is None:
        return order
    grouped = clock if order is None else clock[order]
    faults = grouped[1:] < grouped[:-1] if may_tie else grouped[1:] <= grouped[:-1]
    faults[np.cumsum(groups.lengths)[:-1] - 1] = False
    if not faults.any():
        return order
    rows = np.arange(len(clock)) if order is None else order
    series = np.repeat(np.arange(len(groups.lengths)), groups.lengths)
    places = pl.DataFrame({"series": series, "time": grouped}).with_row_index()
    by_time = places.sort("series", "time", "index")["index"].cast(pl.Int64).to_numpy()
    repeats = (np.diff(grouped[by_time]) == 0) & (np.diff(series) == 0)
    slipped = plan.pupil and faults.sum() < _RARELY * (len(clock) - len(groups.lengths))
    if slipped:
        # Such a clock may pass a time twice. Only a doubled row or a doubled curve is refused.
        counts = np.bincount(series[1:][repeats], minlength=len(groups.lengths))
        repeats &= (counts > _RARELY * groups.lengths)[series[1:]] | (np.diff(by_time) == 1)
    if repeats.any():
        first, second = rows[by_time[repeats.argmax() :][:2]]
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
    return rows[by_time]
