"""Series as rectangular arrays. Unequal lengths, unequal times and gaps are refused."""

import numpy as np

from factorscreen.arrays import Floats
from factorscreen.errors import Refusal
from factorscreen.series.series_set import SeriesSet

SAME_TIMES = "Choose `series` or a `time_range` on which they agree, or resample them first."
NO_GAPS = "Fill the gap, or leave it out with `series`, `variables` or `time_range`."

# Times that differ by this share of a step are one time, written in two ways.
TIME_TOLERANCE = 1e-6


def series_names(series: SeriesSet) -> list[str]:
    """The labels of a result's `series` axis: each id, or else the place from 1."""
    return [name or str(row + 1) for row, name in enumerate(series.ids)]


def common_length(series: SeriesSet, remedy: str = SAME_TIMES) -> int:
    lengths = series.lengths
    if not lengths.any():
        raise Refusal("no_data", "The selection holds no sample. Widen `series` or `time_range`.")
    if (others := np.flatnonzero(lengths != lengths[0])).size:
        row = int(others[0])
        raise Refusal(
            "unequal_lengths",
            f"The analysis needs series of one length, but {series.name_of(0)} has {lengths[0]} "
            f"samples and {series.name_of(row)} has {lengths[row]}. {remedy}",
        )
    return int(lengths[0])


def aligned_clock(series: SeriesSet) -> Floats:
    """The series' clock, counted from the onset where their onsets differ."""
    return series.clock - series.onsets[:, None] if np.ptp(series.onsets) else series.clock


def common_times(series: SeriesSet, remedy: str = SAME_TIMES) -> Floats:
    """The times that all series share, on the `aligned_clock`."""
    length = common_length(series, remedy)
    clock = aligned_clock(series)[:, :length]
    if len(clock) > 1:
        step = np.ptp(clock[0]) / clock.shape[1]
        apart = np.abs(clock - clock[0]) > TIME_TOLERANCE * step
        if apart.any():
            row, sample = map(int, np.unravel_index(apart.argmax(), apart.shape))
            raise Refusal(
                "unequal_times",
                f"The analysis needs series on the same times, but sample {sample + 1} is at "
                f"{clock[0, sample]:.12g} in {series.name_of(0)} and at "
                f"{clock[row, sample]:.12g} in {series.name_of(row)}. {remedy}",
            )
    return clock[0].copy()


def complete_values(series: SeriesSet, remedy: str = NO_GAPS) -> Floats:
    """Series × time × variable, without a gap. Short series keep their NaN padding. Read only."""
    values = series.values
    gaps = np.isnan(values)
    if series.lengths.min(initial=values.shape[1]) < values.shape[1]:
        gaps &= (np.arange(values.shape[1]) < series.lengths[:, None])[:, :, None]
    if gaps.any():
        row, sample, column = map(int, np.unravel_index(gaps.argmax(), gaps.shape))
        variable = f" of {series.variables[column]!r}" if values.shape[2] > 1 else ""
        raise Refusal(
            "missing_values",
            f"The analysis needs complete data, but {series.name_of(row)} has no valid value"
            f"{variable} at time {series.times_of(row)[sample]:.12g} "
            f"({gaps.sum():,} missing in all). {remedy}",
        )
    return values


def complete_cube(series: SeriesSet, gap_remedy: str = NO_GAPS) -> Floats:
    """Series × time × variable, on `common_times` and without a gap. Read only."""
    length = len(common_times(series))
    return complete_values(series, gap_remedy)[:, :length]


def channels(series: SeriesSet, cube: Floats) -> tuple[Floats, list[str]]:
    """Every variable of every series side by side (time × channel), and the channels' names."""
    count, length, width = cube.shape
    if count == 1:
        return cube[0], list(series.variables)
    names = series_names(series)
    if width > 1:
        names = [f"{name}/{variable}" for name in names for variable in series.variables]
    return cube.transpose(1, 0, 2).reshape(length, count * width), names
