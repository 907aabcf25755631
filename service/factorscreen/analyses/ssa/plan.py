"""From options and series to the work to do, with every refusal that needs no decomposition."""

from dataclasses import dataclass

import numpy as np

from factorscreen.analyses import shapes, sizes
from factorscreen.analyses.even_times import check_even_times
from factorscreen.analyses.ssa.schema import SsaOptions
from factorscreen.arrays import Floats
from factorscreen.errors import Refusal
from factorscreen.methods.ssa.decomposition import check_not_zero, most_components
from factorscreen.series.series_set import SeriesSet

USUAL_COMPONENTS = 20
CHEAP_RANK, CHEAP_CELLS = 500, 2_000_000
MAX_SURROGATE_CELLS = 2_000_000_000
MAX_FORECAST_WORK = 100_000_000_000
FILL_GAPS = "Set `fill_gaps`, or leave the gap out with `time_range` or `variables`."


@dataclass(frozen=True)
class Plan:
    names: list[str]
    times: Floats
    levels: Floats
    values: Floats
    """Channel × time: the differences of `levels`, or those themselves. NaN is a gap."""
    window: int
    components: int
    """How many to look for."""
    needed: int
    """How many the options rely on."""
    warnings: list[str]


def plan(options: SsaOptions, series: SeriesSet) -> Plan:
    times = shapes.common_times(series)
    if options.fill_gaps:
        cube = series.values[:, : len(times)]
    else:
        cube = shapes.complete_cube(series, FILL_GAPS)
    columns, names = shapes.channels(series, cube)
    sizes.check_difference(options.difference, len(times), 3)
    warnings = check_even_times(options, times)
    levels = np.ascontiguousarray(columns.T)
    values = np.diff(levels, options.difference)
    channels, length = values.shape
    window = options.window or (length + 1) // 2
    rank = most_components(channels, length, window)
    needed = _needed_components(options, rank, window)
    cheap = rank <= CHEAP_RANK and rank * values.size <= CHEAP_CELLS
    usual = rank if cheap else min(rank, max(USUAL_COMPONENTS, needed))
    times = times[options.difference :]
    made = Plan(names, times, levels, values, window, options.components or usual, needed, warnings)
    _check_values(options, made)
    _check_size(options, made)
    return made


def _needed_components(options: SsaOptions, rank: int, window: int) -> int:
    groups = options.groups or []
    for number, group in enumerate(groups, 1):
        if len(set(group)) < len(group) or max(group) > (options.components or max(group)):
            raise Refusal(
                "invalid_groups",
                f"Group {number} names a component twice, or one past `components`. "
                "Name each once, counting from 1.",
            )
    needed = options.components or max(map(max, groups), default=0)
    if needed > rank:
        raise Refusal(
            "too_many_components",
            f"The options ask for {needed:,} components, and a window of {window:,} gives at most "
            f"{rank:,}. Lower `components` and `groups`, or bring `window` nearer half the length.",
        )
    signal = len({component for group in groups for component in group}) or needed
    if (options.forecast or options.fill_gaps) and signal == window:
        raise Refusal(
            "no_recurrence",
            f"All {window} components together fit any series, so they can neither forecast nor "
            "fill gaps. Name fewer in `components` or `groups`.",
        )
    return needed


def _check_values(options: SsaOptions, plan: Plan) -> None:
    gaps = np.isnan(plan.values)
    for name, missing, channel in zip(plan.names, gaps.mean(axis=1), plan.values, strict=True):
        if missing > 0.5:
            raise Refusal(
                "too_many_gaps",
                f"{missing:.0%} of {name!r} is missing, and at most half can be filled. "
                "Leave it out, or choose a `time_range` with fewer gaps.",
            )
        if options.surrogates and np.nanmin(channel) == np.nanmax(channel):
            raise Refusal(
                "constant_variable",
                f"{name!r} is constant, so no noise can be fitted to it. Leave it out with "
                "`variables` or `series`, or leave out `surrogates`.",
            )
    check_not_zero(plan.values[~gaps])
    if gaps.any() and not plan.needed:
        raise Refusal(
            "signal_not_given",
            "Gaps are filled from the signal's components. Name them in `components` or `groups`.",
        )
    if gaps.any() and options.surrogates:
        raise Refusal(
            "missing_values",
            "Filled values hold no noise and would bias the test. Leave out `surrogates`, or "
            "choose a `time_range` without gaps.",
        )


def _check_size(options: SsaOptions, plan: Plan) -> None:
    cells, channels = plan.components * plan.values.size, len(plan.values)
    less = "Ask for fewer `components`, or choose fewer `variables` or a shorter `time_range`."
    sizes.check_cells(cells, "The components", less)
    groups = len(options.groups) if options.groups else plan.components
    sizes.check_cells(groups * plan.values.size, "The reconstructions", "Give fewer `groups`.")
    tested = cells * (options.surrogates or 0)
    fewer = "Ask for fewer `surrogates` or `components`."
    sizes.check_cells(tested, "The surrogates' components", fewer, MAX_SURROGATE_CELLS)
    steps, shorter = options.forecast * channels, "Ask for fewer steps in `forecast`."
    sizes.check_cells(steps, "The forecast", shorter)
    reach = plan.window if options.forecast_method == "recurrent" else plan.components**2
    sizes.check_cells(steps * reach, "The forecast's sums", shorter, MAX_FORECAST_WORK)
