"""Singular spectrum analysis of one series, or of several on the same times."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from factorscreen.analyses import shapes, sizes
from factorscreen.analyses.even_times import check_even_times
from factorscreen.analyses.findings import fields_from
from factorscreen.analyses.kind import Kind
from factorscreen.analyses.library import analyse
from factorscreen.analyses.ssa_schema import SsaFindings, SsaOptions
from factorscreen.arrays import Floats, Progress
from factorscreen.errors import Refusal
from factorscreen.methods.ssa import forecast, reconstruction
from factorscreen.methods.ssa.decomposition import (
    Decomposition,
    count_above_noise,
    decompose,
    most_components,
)
from factorscreen.methods.ssa.gaps import fill_gaps
from factorscreen.methods.ssa.red_noise import compare_with_red_noise
from factorscreen.series.inputs import DataLike
from factorscreen.series.series_set import SeriesSet
from factorscreen.validation import with_options

USUAL_COMPONENTS = 20
CHEAP_RANK, CHEAP_CELLS = 500, 2_000_000
MAX_SURROGATE_CELLS = 2_000_000_000
MAX_FORECAST_WORK = 100_000_000_000
FILL_GAPS = "Set `fill_gaps`, or leave the gap out with `time_range` or `variables`."


@dataclass(frozen=True)
class _Input:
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


@with_options(SsaOptions)
def ssa(data: DataLike, **options: Any) -> SsaFindings:
    """Singular spectrum analysis. A row of a plain table or array is a time.

    Other keywords describe the data, as for `read`.
    """
    return analyse(KIND, data, "long", options)


def check(options: SsaOptions, series: SeriesSet) -> _Input:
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
    if window >= length:
        raise Refusal(
            "window_too_long",
            f"The window is {window:,} and the series to analyse has {length:,} samples. "
            f"Give a `window` from 2 to {length - 1:,}; half the length is usual.",
        )
    rank = most_components(channels, length, window)
    needed = _needed_components(options, rank, window)
    cheap = rank <= CHEAP_RANK and rank * values.size <= CHEAP_CELLS
    usual = rank if cheap else min(rank, max(USUAL_COMPONENTS, needed))
    times = times[options.difference :]
    given = _Input(
        names, times, levels, values, window, options.components or usual, needed, warnings
    )
    _check_values(options, given)
    _check_size(options, given)
    return given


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


def _check_values(options: SsaOptions, given: _Input) -> None:
    gaps = np.isnan(given.values)
    for name, missing, channel in zip(given.names, gaps.mean(axis=1), given.values, strict=True):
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
    if not given.values[~gaps].any():
        raise Refusal(
            "no_variation",
            "The series to analyse is zero throughout, so it has no component. "
            "Choose other `variables`, or a lower `difference`.",
        )
    if gaps.any() and not given.needed:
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


def _check_size(options: SsaOptions, given: _Input) -> None:
    cells, channels = given.components * given.values.size, len(given.values)
    less = "Ask for fewer `components`, or choose fewer `variables` or a shorter `time_range`."
    sizes.check_cells(cells, "The components", less)
    groups = len(options.groups) if options.groups else given.components
    sizes.check_cells(groups * given.values.size, "The reconstructions", "Give fewer `groups`.")
    tested = cells * (options.surrogates or 0)
    fewer = "Ask for fewer `surrogates` or `components`."
    sizes.check_cells(tested, "The surrogates' components", fewer, MAX_SURROGATE_CELLS)
    steps, shorter = options.forecast * channels, "Ask for fewer steps in `forecast`."
    sizes.check_cells(steps, "The forecast", shorter)
    reach = given.window if options.forecast_method == "recurrent" else given.components**2
    sizes.check_cells(steps * reach, "The forecast's sums", shorter, MAX_FORECAST_WORK)


def run(options: SsaOptions, series: SeriesSet, progress: Progress) -> SsaFindings:
    given = check(options, series)
    groups = [[component - 1 for component in group] for group in options.groups or []]
    signal = sorted({component for group in groups for component in group})
    values, gaps = given.values, np.isnan(given.values)
    gap_count = int(gaps.sum())
    start, end = 0.8 if gap_count else 0.0, 0.05 if options.surrogates else 0.9
    if gap_count:
        values = fill_gaps(
            values, given.window, signal or range(given.needed), _stage(progress, 0, start)
        )
    parts = decompose(values, given.window, given.components, _stage(progress, start, end))
    triples = parts.triples
    if len(triples) < given.needed:
        raise Refusal(
            "too_many_components",
            f"The options ask for {given.needed:,} components, but the series has rank "
            f"{len(triples):,}: the rest is rounding error. Lower `components` and `groups`.",
        )
    elementary = reconstruction.elementary_series(parts)
    correlation = reconstruction.w_correlation(parts, elementary)
    frequencies = reconstruction.dominant_frequencies(parts)
    groups = groups or reconstruction.automatic_groups(correlation, frequencies, given.window)
    findings = SsaFindings(
        variables=given.names,
        times=given.times,
        date_unit=series.date_unit,
        values=values.T.copy(),  # or it could be the caller's own array
        filled_count=gap_count,
        filled=_by_time(gaps.astype(np.int8)) if gap_count else None,
        singular_values=triples.values,
        **fields_from(parts, SsaFindings),
        eigenvectors=_by_time(triples.left),
        principal_components=_principal_components(parts),
        periods=1 / np.where(frequencies > 0.5 / given.window, frequencies, np.nan),
        w_correlation=correlation,
        groups=[[component + 1 for component in group] for group in groups],
        reconstructions=_by_time(reconstruction.grouped_series(elementary, groups)),
        warnings=given.warnings,
    )
    if shared := _shared_components(findings.groups):
        findings.combined = _by_time(reconstruction.grouped_series(elementary, [signal])[0])
        findings.warnings.append(
            f"Component {shared[0]} is in more than one group, so the reconstructions do not add "
            "up. `combined` counts each component once."
        )
    if options.forecast:
        _add_forecast(findings, options, given, parts, elementary, signal)
    if options.surrogates:
        rng, report = np.random.default_rng(options.seed), _stage(progress, end, 1)
        test = compare_with_red_noise(values, parts, options.surrogates, rng, report)
        findings = findings.model_copy(update=vars(test))
    return findings


def _shared_components(groups: list[list[int]]) -> list[int]:
    counts = Counter(component for group in groups for component in group)
    return [component for component, count in counts.items() if count > 1]


def _add_forecast(
    findings: SsaFindings,
    options: SsaOptions,
    given: _Input,
    parts: Decomposition,
    elementary: Floats,
    signal: list[int],
) -> None:
    if not signal:
        signal = [*range(given.needed or count_above_noise(parts))]
    triples, steps = parts.triples[np.array(signal)], options.forecast
    if options.forecast_method == "vector":
        ahead = forecast.vector_forecast(triples, parts.channels, steps)
    else:
        smoothed = reconstruction.grouped_series(elementary, [signal])[0]
        ahead = forecast.recurrent_forecast(triples, smoothed, steps)
    findings.forecast = _by_time(ahead)
    step = np.ptp(given.times) / (len(given.times) - 1)
    findings.forecast_times = given.times[-1] + step * np.arange(1, steps + 1)
    if not given.needed and (len(signal) > 2 or len(signal) < len(parts.triples)):
        findings.warnings.append(
            f"The forecast uses the first {len(signal)} of {len(parts.triples)} components, as a "
            "guess at the signal. Name the signal's in `components` or `groups`."
        )
    if order := options.difference:
        if np.isnan(given.levels[:, -order:]).any():
            findings.warnings.append("There is no `level_forecast`: the last levels are missing.")
        else:
            findings.level_forecast = _by_time(
                forecast.undo_differences(ahead, given.levels, order)
            )


def _principal_components(parts: Decomposition) -> Floats | None:
    triples = parts.triples
    if triples.right.size > CHEAP_CELLS:
        return None
    scores = triples.values[:, None] * triples.right
    return np.ascontiguousarray(scores.reshape(len(triples), parts.channels, -1).T)


def _by_time(array: NDArray[Any]) -> NDArray[Any]:
    return np.ascontiguousarray(array.swapaxes(-1, -2))


def _stage(progress: Progress, start: float, end: float) -> Progress:
    return lambda share: progress(start + share * (end - start))


KIND = Kind(
    name="ssa",
    summary="Split series into trend, oscillations and noise; fill their gaps and forecast them",
    options=SsaOptions,
    findings=SsaFindings,
    check=check,
    run=run,
)
