"""From a request and its series to the table of values whose orbits are drawn."""

from dataclasses import dataclass

import numpy as np

from factorscreen.analyses import shapes, sizes
from factorscreen.analyses.even_times import check_even_times
from factorscreen.analyses.orbit.schema import OrbitOptions
from factorscreen.arrays import Floats
from factorscreen.errors import Refusal
from factorscreen.limits import MAX_VARIABLES
from factorscreen.methods.centring import EPSILON
from factorscreen.methods.pca import check_rank
from factorscreen.series.series_set import SeriesSet

DEFAULT_SMOOTHING = 9
MAX_COMPARISONS = 2 * 10**10
_FEWER = "Use fewer `variables`, `series` or `components`, or a shorter `time_range`."


@dataclass(frozen=True)
class Problem:
    values: Floats
    """Time × variable, after differencing and without the total."""
    rounding: Floats
    """The rounding error of each value, which differencing inherits from larger numbers."""
    total: Floats | None
    names: list[str]
    times: Floats
    smoothing: int
    warnings: list[str]


def check(options: OrbitOptions, series: SeriesSet) -> Problem:
    times, order = shapes.common_times(series), options.difference
    warnings = check_even_times(options, times)
    sizes.check_difference(order, len(times), 3)
    values, names = shapes.channels(series, shapes.complete_cube(series))
    total = None
    if options.total:
        if options.total not in names:
            raise Refusal(
                "unknown_variable",
                f"`total` is {options.total!r}, which is not among the variables or the chosen "
                f"`series`. Name one such as {names[0]!r}.",
            )
        column = names.index(options.total)
        total, values = np.diff(values[:, column], order), np.delete(values, column, axis=1)
        del names[column]
    _check_sizes(options, len(times) - order, len(names))
    smoothing = _smoothing(options.smoothing, len(times) - order - 2)
    rounding = EPSILON * np.abs(values)
    for _ in range(order):
        values, rounding = np.diff(values, axis=0), rounding[1:] + rounding[:-1]
    return Problem(values, rounding, total, names, times[order:], smoothing, warnings)


def _check_sizes(options: OrbitOptions, length: int, width: int) -> None:
    if width < 2:
        raise Refusal(
            "too_few_variables",
            "An orbit needs two variables besides any `total`. Send a series of several "
            "variables, or several series on the same times.",
        )
    sizes.check_cells(width**2, "The table of pairs", _FEWER, MAX_VARIABLES**2)
    check_rank(options.components, min(width, length - 1))
    components = options.components or min(width, length - 1)
    ranked = {"variables": width, "components": components, "both": width + components}[
        options.over
    ]
    check_ranked(ranked)
    sizes.check_cells(length * (3 * ranked + components + width), "The result", _FEWER)
    sizes.check_cells(length * ranked**2 // 2, "The relations", _FEWER, MAX_COMPARISONS)


def check_ranked(count: int) -> None:
    if count < 2:
        raise Refusal(
            "too_few_components",
            "An orbit needs two components, and there is only one. Use more `components` or "
            "variables that differ, or set `over` to `both`.",
        )


def _smoothing(asked: int | None, length: int) -> int:
    longest = length - 1 + length % 2
    if asked is None:
        return min(DEFAULT_SMOOTHING, longest)
    if asked > length:
        raise Refusal(
            "window_too_long",
            f"`smoothing` is {asked}, but only {length} times get ranking points. "
            f"Use at most {longest}.",
        )
    if asked % 2 == 0:
        raise Refusal(
            "even_window",
            f"A centred average needs an odd `smoothing`, not {asked}. Use {asked - 1}, say.",
        )
    return asked
