"""From a request and its series to the array and design that lagged PCA takes."""

from dataclasses import dataclass

import numpy as np

from factorscreen.analyses import shapes, sizes
from factorscreen.analyses.even_times import check_even_times
from factorscreen.analyses.lagged_pca.resampling import resampled
from factorscreen.analyses.lagged_pca.schema import LaggedPcaOptions
from factorscreen.arrays import Floats, Ints
from factorscreen.errors import Refusal
from factorscreen.limits import MAX_VARIABLES
from factorscreen.methods.centring import EPSILON, refuse_constants
from factorscreen.methods.lagged_pca.components import CONSTANT_REMEDIES, Design
from factorscreen.methods.lagged_pca.moments import Centring, Variation
from factorscreen.methods.pca import check_rank
from factorscreen.series.series_set import SeriesSet

RESAMPLE = "Give `resample`, a number of samples, to bring all series to common times."
DEFAULT_MAX_LAG = 10
# In multiplications: a scan unasked takes a moment, and one asked for some minutes at most.
DEFAULT_SCAN_WORK, MAX_SCAN_WORK = 10**9, 10**13


@dataclass(frozen=True)
class Problem:
    cube: Floats
    """Series × time × variable, after any resampling, differencing and swap."""
    rounding: Floats | None
    design: Design
    times: Floats
    variables: list[str]
    series: list[str]
    labels: list[str | None]
    warnings: list[str]


def check(options: LaggedPcaOptions, series: SeriesSet) -> Problem:
    if options.resample:
        cube, warnings = resampled(series, options.resample), []
        times = np.arange(1.0, options.resample + 1)
    else:
        times = shapes.common_times(series, RESAMPLE)
        cube, warnings = shapes.complete_cube(series), check_even_times(options, times)
    order = options.difference
    sizes.check_difference(order, len(times), 2)

    variables, names = list(series.variables), shapes.series_names(series)
    labels = list(series.labels)
    if options.direction == "columns":
        cube = np.ascontiguousarray(cube.transpose(2, 1, 0))
        variables, names, labels = names, variables, [None] * len(variables)
    if options.classes is not None:
        _check_count("classes", len(options.classes), len(names), "series")
        labels = list(options.classes)
    rounding = None
    if order:
        rounding = 2**order * EPSILON * np.abs(cube).max(axis=(0, 1))
        cube = np.diff(cube, order, axis=1)
    _check_sizes(options, *cube.shape)
    _refuse_constants(cube, variables, options.variation)
    design = _design(options, cube, _classes(options, names, labels))
    return Problem(cube, rounding, design, times[order:], variables, names, labels, warnings)


def _refuse_constants(cube: Floats, variables: list[str], variation: Variation) -> None:
    within = variation == "within"
    firsts = cube[:, :1] if within else cube[:1, :1]
    # Nearly always the first series shows that every variable varies, and the rest go unread.
    constant = (cube[0] == cube[0, 0]).all(axis=0)
    constant[constant] = (cube[:, :, constant] == firsts[:, :, constant]).all(axis=(0, 1))
    refuse_constants(constant, variables, CONSTANT_REMEDIES["within" if within else "total"])


def _check_sizes(options: LaggedPcaOptions, count: int, length: int, width: int) -> None:
    for field, lag in (("lag", options.lag), ("max_lag", options.max_lag or 0)):
        if lag >= length:
            raise Refusal(
                "lag_too_long",
                f"`{field}` is {lag}, but series of {length} samples have no two that far apart. "
                f"Use at most {length - 1}.",
            )
    remedy = "Use fewer `series`, or the direction `rows`."
    sizes.check_cells(width**2, "The lagged correlation matrix", remedy, MAX_VARIABLES**2)
    check_rank(options.components, min(width, count * length - 1))
    clustered = options.cluster_components or 1
    if clustered > (most := options.components or width):
        raise Refusal(
            "too_many_components",
            f"`cluster_components` is {clustered}, of {most} components. Use at most {most}.",
        )
    cells = count * length * (options.components or clustered)
    sizes.check_cells(cells, "The scores", "Ask for fewer `components`.")
    if options.cluster_by == "moments":
        sizes.check_cells(2 * count * clustered**2, "The moments", "Lower `cluster_components`.")
    if (options.clusters or 1) > count:
        raise Refusal(
            "too_many_clusters",
            f"{count} series cannot form {options.clusters} `clusters`. Ask for at most {count}.",
        )
    if options.variation == "between" and count < 2:
        raise Refusal(
            "too_few_series", "The `between` variation needs two or more series. Use `total`."
        )


def _classes(options: LaggedPcaOptions, names: list[str], labels: list[str | None]) -> Ints | None:
    if options.variation != "class":
        return None
    if None in labels:
        raise Refusal(
            "missing_class",
            f"The `class` variation needs a class for {names[labels.index(None)]!r}, which has no "
            "label. Give `classes`, one for each series.",
        )
    return np.unique(np.array(labels), return_inverse=True)[1]


def _design(options: LaggedPcaOptions, cube: Floats, classes: Ints | None) -> Design:
    count, length, width = cube.shape
    by_time = _weights("time_weights", options.time_weights, length, "time")
    # A pair of samples weighs what its earlier time does, so a lag needs one that weighs something.
    longest = length - 1 - (0 if by_time is None else int((by_time > 0).argmax()))
    if max(options.lag, options.max_lag or 0) > longest:
        raise Refusal(
            "lag_too_long",
            f"`time_weights` give no weight to any pair more than {longest} samples apart. "
            "Lower `lag` and `max_lag`, or weigh earlier times.",
        )
    work = cube.size * width + 50 * width**3
    max_lag = options.max_lag
    if max_lag is None:
        max_lag = min(DEFAULT_MAX_LAG, longest, DEFAULT_SCAN_WORK // work)
    if max_lag * work > MAX_SCAN_WORK:
        raise Refusal(
            "analysis_too_large",
            f"A scan of {max_lag} lags of these data would take too long. "
            f"Use a `max_lag` of at most {MAX_SCAN_WORK // work}.",
        )
    sizes.check_cells(max_lag * 2 * width * (width + count), "The scan", "Lower `max_lag`.")
    return Design(
        lag=options.lag,
        centring=Centring(options.variation, options.lag_adjusted, classes),
        time_weights=by_time,
        series_weights=_weights("series_weights", options.series_weights, count, "series"),
        left=options.eigenvectors == "left",
        raw=options.scores == "raw",
        max_lag=max_lag,
    )


def _weights(field: str, given: list[float] | None, count: int, each: str) -> Floats | None:
    if given is None:
        return None
    _check_count(field, len(given), count, each)
    if not any(given):
        raise Refusal("zero_weights", f"All `{field}` are zero. Make at least one positive.")
    return np.array(given, dtype=np.float64)


def _check_count(field: str, given: int, count: int, each: str) -> None:
    if given != count:
        raise Refusal(
            "wrong_length",
            f"`{field}` has {given} entries and needs {count}: give one for each {each} analysed.",
        )
