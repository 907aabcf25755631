"""From series as they were sent to the arrays a method needs, or a refusal that says why not."""

import numpy as np

from service.errors import Refusal
from service.methods.arrays import Floats
from service.series.series_set import SeriesSet

MAX_RESULT_CELLS = 100_000_000
DEFAULT_RESULT_CELLS = 3_000_000
"""What a table may hold where the request leaves its size open."""
SAME_TIMES = "Choose `series` or a `time_range` on which they agree, or resample them first."
NO_GAPS = "Fill the gap, or leave it out with `series`, `variables` or `time_range`."

# Calendar months and a device's jitter stay within this share of the usual step; a lost row
# does not.
_STEP_TOLERANCE = 0.25
# Times that differ by this share of a step are one time, written in two ways.
_TIME_TOLERANCE = 1e-6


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


def common_times(series: SeriesSet, remedy: str = SAME_TIMES) -> Floats:
    """The times that all series share, counted from the onset where their onsets differ."""
    clock = series.clock[:, : common_length(series, remedy)]
    if np.ptp(series.onsets):
        clock = clock - series.onsets[:, None]
    if len(clock) > 1:
        step = np.ptp(clock[0]) / clock.shape[1]
        apart = np.abs(clock - clock[0]) > _TIME_TOLERANCE * step
        if apart.any():
            row, sample = map(int, np.unravel_index(apart.argmax(), apart.shape))
            raise Refusal(
                "unequal_times",
                f"The analysis needs series on the same times, but sample {sample + 1} is at "
                f"{clock[0, sample]:.12g} in {series.name_of(0)} and at "
                f"{clock[row, sample]:.12g} in {series.name_of(row)}. {remedy}",
            )
    return clock[0].copy()


def values_with_gaps(series: SeriesSet) -> Floats:
    """Series × time × variable, with NaN also where a sample is flagged invalid. Read only."""
    if series.valid is None:
        return series.values
    return np.where(series.valid[:, :, None], series.values, np.nan)


def complete_values(series: SeriesSet, remedy: str = NO_GAPS) -> Floats:
    """`values_with_gaps`, refused if a series has a gap. Short series keep their NaN padding."""
    values = values_with_gaps(series)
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


def check_time_order(times: Floats, name: str = "the series") -> None:
    if (back := np.flatnonzero(~(np.diff(times) > 0))).size:
        sample = int(back[0]) + 1
        raise Refusal(
            "times_not_increasing",
            f"The times of {name} must increase, but sample {sample + 1} is at "
            f"{times[sample]:.12g}, after one at {times[sample - 1]:.12g}. Sort the rows by "
            "time and keep one for each time.",
        )


def step_warnings(times: Floats) -> list[str]:
    """For a method that counts in samples: refuses disordered times, and warns of uneven ones."""
    check_time_order(times)
    steps = np.diff(times)
    if not steps.size:
        return []
    usual = np.median(steps)
    worst = int(np.abs(steps - usual).argmax())
    if abs(steps[worst] - usual) <= _STEP_TOLERANCE * usual:
        return []
    return [
        f"The samples are treated as evenly spaced, but the step after time {times[worst]:.12g} "
        f"is {steps[worst]:.6g} where the usual one is {usual:.6g}."
    ]


def check_cells(cells: int, what: str, remedy: str, limit: int = MAX_RESULT_CELLS) -> None:
    """Refuse a result or a work space that is too large, before it is allocated."""
    if cells > limit:
        raise Refusal(
            "analysis_too_large",
            f"{what} would hold {cells:,} numbers and the limit is {limit:,}. {remedy}",
        )


def check_difference(order: int, length: int, least: int) -> None:
    """Refuse series that have fewer than `least` samples once they are differenced."""
    if length - order < least:
        after = f" and {max(length - order, 0)} after `difference`" if order else ""
        raise Refusal(
            "too_short",
            f"The analysis needs at least {least} times, and the series have {length}{after}. "
            "Send longer series, widen `time_range` or lower `difference`.",
        )


def affordable_components(cells_each: int) -> int:
    """How many components a result gives unasked: enough for a plot, and more where cheap."""
    return max(DEFAULT_RESULT_CELLS // cells_each, 3)


def fewer_components_warnings(wanted: int | None, given: int, rank: int) -> list[str]:
    if wanted or given == rank:
        return []
    return [f"To keep the result small it has {given} of {rank} components; set `components`."]
