"""The JSON schema of series, and conversion to and from a `SeriesSet`."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from factorscreen.arrays import Floats
from factorscreen.errors import Refusal
from factorscreen.limits import MAX_SERIES, MAX_VARIABLES, check_ragged_size
from factorscreen.schema import Options, Result, Text
from factorscreen.series.padding import pad, pad_clocks, pad_flags
from factorscreen.series.series_set import SeriesSet
from factorscreen.series.timestamps import Timestamp

Times = Annotated[list[float], Field(fail_fast=True)]
Samples = Annotated[list[float | None], Field(fail_fast=True, min_length=1)]


class SeriesInput(Options):
    id: Text | None = None
    subject: Text | None = None
    """The person. Curves of one subject are never treated as independent."""
    label: Text | None = None
    times: Times | None = None
    """For pupil signals, seconds. They override the request's and the model's."""
    values: Samples | None = None
    """One number a time, or null where it is missing."""
    matrix: Annotated[list[Samples], Field(fail_fast=True, min_length=1)] | None = None
    """Time × variable, in place of `values`, for a series of several variables."""
    onset: float = 0
    """The flash's time on the clock of `times`."""
    valid: Annotated[list[bool], Field(fail_fast=True)] | None = None
    """The device's validity flag for each sample."""
    eye: Text | None = None
    visit: Text | None = None
    """A subject's curves with the same `visit`, on one day, are one sitting."""
    recorded_at: Timestamp | None = None
    """When it was recorded, in ISO 8601. The zone tells the local day; with none, it is UTC."""


class SeriesBatch(Options):
    series: Annotated[list[SeriesInput], Field(fail_fast=True, min_length=1, max_length=MAX_SERIES)]
    times: Times | None = None
    """The times of each series that has none of its own."""
    variables: Annotated[list[Text], Field(min_length=1, max_length=MAX_VARIABLES)] | None = None
    """The names of the columns of `matrix`."""


class Series(Result):
    id: str | None
    subject: str | None
    label: str | None
    times: list[float | None]
    values: list[float | None] | None
    matrix: list[list[float | None]] | None
    """Time × variable, in place of `values`, for a series of several variables."""
    onset: float
    valid: list[bool] | None
    eye: str | None
    visit: str | None
    recorded_at: str | None


def to_series_set(
    batches: Sequence[SeriesBatch], times_for: Callable[[int, float], Floats] | None = None
) -> SeriesSet:
    """The series of all `batches`, which must name the same variables, in one checked set.

    Their samples may be lists or arrays. `times_for` gives the times of a series that has none,
    from its length and onset.
    """
    series = [one for batch in batches for one in batch.series]
    clocks: list[Any] = [
        batch.times if one.times is None else one.times for batch in batches for one in batch.series
    ]
    variables = batches[0].variables
    first = series[0].matrix
    width = len(variables) if variables else 1 if first is None else len(first[0])
    if variables and len(set(variables)) < width:
        raise Refusal("duplicate_variable", "`variables` repeats a name. Give each its own.")
    timed = times_for is not None or any(clock is not None for clock in clocks)
    lengths = []
    for place, one in enumerate(series):
        try:
            lengths.append(length := _checked_length(one, width))
            if times_for and clocks[place] is None:
                clocks[place] = times_for(length, one.onset)
            elif timed:
                _check_clock(length, clocks[place])
        except Refusal as refusal:
            name = f"Series {one.id!r}" if one.id else f"Series number {place + 1}"
            raise Refusal(refusal.code, f"{name} {refusal.detail}") from None
    check_ragged_size(lengths, width)
    if width == 1:
        rows = [_column(one.matrix) if one.values is None else one.values for one in series]
        values = pad(rows, lengths)
    else:
        values = pad([one.matrix for one in series], lengths, width)
    return SeriesSet.of(
        values,
        pad_clocks(clocks, lengths) if timed else None,
        lengths=np.array(lengths, np.int64),
        onsets=np.array([one.onset for one in series], np.float64),
        **pad_flags([one.valid for one in series], lengths),
        variables=variables,
        ids=[one.id for one in series],
        subjects=[one.subject for one in series],
        labels=[one.label for one in series],
        eyes=[one.eye for one in series],
        visits=[one.visit for one in series],
        recorded_at=[one.recorded_at for one in series],
    )


def from_series_set(series: SeriesSet) -> list[Series]:
    def one(row: int) -> Series:
        samples, flags = series.values[row, : series.lengths[row]], series.flags_of(row)
        single = samples.shape[1] == 1
        return Series(
            id=series.ids[row],
            subject=series.subjects[row],
            label=series.labels[row],
            times=series.times_of(row).tolist(),
            values=samples[:, 0].tolist() if single else None,
            matrix=None if single else samples.tolist(),
            onset=series.onsets[row],
            valid=None if flags is None else flags.tolist(),
            eye=series.eyes[row],
            visit=series.visits[row],
            recorded_at=series.recorded_at[row],
        )

    return [one(row) for row in range(len(series))]


def _column(matrix: Any) -> Floats:
    return np.array(matrix, np.float64)[:, 0]


def _check_clock(length: int, times: Times | None) -> None:
    """The caller prefixes the error messages, here and below, with the series' name."""
    if times is None:
        raise Refusal("times_missing", "has no `times`, though others have. Give them for all.")
    if len(times) != length:
        raise Refusal(
            "length_mismatch",
            f"has {length} samples, but there are {len(times)} times. "
            "Send `times`, with one time for each sample.",
        )


def _checked_length(one: SeriesInput, width: int) -> int:
    samples = one.matrix if one.values is None else one.values
    if samples is None or (one.values is not None and one.matrix is not None):
        raise Refusal("values_or_matrix", "needs either `values` or `matrix`. Give exactly one.")
    widths = {1} if one.matrix is None else set(map(len, one.matrix))
    if widths != {width}:
        raise Refusal(
            "variable_mismatch",
            f"has {min(widths - {width})} numbers at one time where {width} are expected. "
            "Give every row of every series one number, or null, for each variable.",
        )
    if one.valid is not None and len(one.valid) != len(samples):
        raise Refusal(
            "length_mismatch",
            f"has {len(samples)} samples but {len(one.valid)} `valid` flags. Send one for each.",
        )
    return len(samples)
