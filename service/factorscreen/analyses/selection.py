"""Cut a dataset down to the part that an analysis asks for."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from factorscreen.analyses.kind import Selection
from factorscreen.analyses.shapes import TIME_TOLERANCE, aligned_clock, series_names
from factorscreen.arrays import Floats, Ints
from factorscreen.errors import Refusal
from factorscreen.series.padding import pad
from factorscreen.series.series_set import SeriesSet


def select(series: SeriesSet, selection: Selection) -> SeriesSet:
    selection = selection.completed(series)
    for field in ("variables", "series"):
        names = getattr(selection, field) or []
        if len(set(names)) < len(names):
            raise Refusal("repeated_name", f"`{field}` repeats a name. Give each once.")
    rows = _rows_named(series, selection.series) if selection.series else _recorded_rows(series)
    if not rows:
        raise Refusal("no_data", "The data hold no series with samples. Add some first.")
    if selection.series or len(rows) < len(series):
        # A series without an id is named by its place in the dataset, and keeps that name.
        series = replace(series, ids=series_names(series)).take(rows)
    if selection.variables:
        series = series.with_variables(selection.variables)
    series = replace(series, values=series.trusted_values, valid=None)
    return _between(series, *selection.time_range) if selection.time_range else series


def _recorded_rows(series: SeriesSet) -> list[int]:
    """The rows other than the curves that a device lost, which are stored as one missing sample."""
    lost = (series.lengths == 1) & np.isnan(series.values[:, :1]).all(axis=(1, 2))
    return np.flatnonzero(~lost | (series.values.shape[1] == 1)).tolist()


def _rows_named(series: SeriesSet, names: list[str]) -> list[int]:
    rows = defaultdict(list)
    for row, id in enumerate(series.ids):
        rows[id].append(row)
    for row in rows.pop(None, []):
        rows.setdefault(str(row + 1), [row])
    for name in names:
        if name not in rows:
            raise Refusal(
                "unknown_series",
                f"The dataset has no series with the id {name!r}. List its series to see the ids.",
            )
    return [row for name in names for row in rows[name]]


def _between(series: SeriesSet, first: float, last: float) -> SeriesSet:
    clocks = [series.times_of(row) for row in range(len(series))]
    aligned = np.broadcast_to(aligned_clock(series), series.values.shape[:2])
    kept = [
        _places_between(own[:length], first, last)
        for own, length in zip(aligned, series.lengths, strict=True)
    ]
    lengths = [len(samples) for samples in kept]
    if 0 in lengths:
        raise Refusal(
            "empty_time_range",
            f"No time of {series.name_of(lengths.index(0))} lies from {first:g} to {last:g}. "
            "Widen `time_range`, first time first, or leave that series out.",
        )
    values = [own[samples] for own, samples in zip(series.values, kept, strict=True)]
    times = pad([clock[samples] for clock, samples in zip(clocks, kept, strict=True)], lengths)
    return replace(
        series,
        values=pad(values, lengths, len(series.variables)),
        times=times[:1] if (times == times[0]).all() else times,
        lengths=np.array(lengths, np.int64),
    )


def _places_between(times: Floats, first: float, last: float) -> Ints:
    slack = TIME_TOLERANCE * abs(times[-1] - times[0]) / len(times) if len(times) else 0
    return np.flatnonzero((times >= first - slack) & (times <= last + slack))
