"""Carry out a planned SSA."""

import numpy as np

from factorscreen.analyses.ssa.plan import CHEAP_CELLS, Plan, plan
from factorscreen.analyses.ssa.schema import SsaFindings, SsaOptions
from factorscreen.arrays import Floats, Progress
from factorscreen.errors import Refusal
from factorscreen.methods.ssa import forecast, reconstruction
from factorscreen.methods.ssa.decomposition import Decomposition, count_above_noise, decompose
from factorscreen.methods.ssa.gaps import fill_gaps
from factorscreen.methods.ssa.red_noise import compare_with_red_noise
from factorscreen.series.series_set import SeriesSet


def run(options: SsaOptions, series: SeriesSet, progress: Progress) -> SsaFindings:
    work = plan(options, series)
    groups = [[component - 1 for component in group] for group in options.groups or []]
    signal = sorted({component for group in groups for component in group})
    values, gap_count = work.values, int(np.isnan(work.values).sum())
    start, end = 0.8 if gap_count else 0.0, 0.05 if options.surrogates else 0.9
    if gap_count:
        values = fill_gaps(
            values, work.window, signal or range(work.needed), _part(progress, 0, start)
        )
    parts = decompose(values, work.window, work.components, _part(progress, start, end))
    triples = parts.triples
    if len(triples) < work.needed:
        raise Refusal(
            "too_many_components",
            f"The options ask for {work.needed:,} components, but the series has rank "
            f"{len(triples):,}: the rest is rounding error. Lower `components` and `groups`.",
        )
    elementary = reconstruction.elementary_series(parts)
    correlation = reconstruction.w_correlation(parts, elementary)
    frequencies = reconstruction.dominant_frequencies(parts)
    groups = groups or reconstruction.automatic_groups(correlation, frequencies, work.window)
    findings = SsaFindings(
        variables=work.names,
        times=work.times,
        values=_by_time(values),
        filled_count=gap_count,
        window=work.window,
        singular_values=triples.values,
        eigenvalues=parts.eigenvalues,
        explained=parts.explained,
        eigenvectors=_by_time(triples.left),
        principal_components=_principal_components(parts),
        periods=1 / np.where(frequencies > 0.5 / work.window, frequencies, np.nan),
        w_correlation=correlation,
        groups=[[component + 1 for component in group] for group in groups],
        reconstructions=_by_time(reconstruction.grouped_series(elementary, groups)),
        warnings=work.warnings,
    )
    if options.forecast:
        _add_forecast(findings, options, work, parts, elementary, signal)
    if options.surrogates:
        rng, told = np.random.default_rng(options.seed), _part(progress, end, 1)
        test = compare_with_red_noise(values, parts, options.surrogates, rng, told)
        findings.p_values, findings.noise_ratios = test.p_values, test.ratios
        findings.noise_autocorrelations = test.autocorrelations
    return findings


def _add_forecast(
    findings: SsaFindings,
    options: SsaOptions,
    work: Plan,
    parts: Decomposition,
    elementary: Floats,
    signal: list[int],
) -> None:
    if not signal:
        signal = [*range(work.needed or count_above_noise(parts))]
    triples, steps = parts.triples[np.array(signal)], options.forecast
    if options.forecast_method == "vector":
        ahead = forecast.vector_forecast(triples, parts.channels, steps)
    else:
        smoothed = reconstruction.grouped_series(elementary, [signal])[0]
        ahead = forecast.recurrent_forecast(triples, smoothed, steps)
    findings.forecast = _by_time(ahead)
    step = np.ptp(work.times) / (len(work.times) - 1)
    findings.forecast_times = work.times[-1] + step * np.arange(1, steps + 1)
    if not work.needed and (len(signal) > 2 or len(signal) < len(parts.triples)):
        findings.warnings.append(
            f"The forecast uses the first {len(signal)} of {len(parts.triples)} components, as a "
            "guess at the signal. Name the signal's in `components` or `groups`."
        )
    if order := options.difference:
        if np.isnan(work.levels[:, -order:]).any():
            findings.warnings.append("There is no `level_forecast`: the last levels are missing.")
        else:
            findings.level_forecast = _by_time(forecast.undo_differences(ahead, work.levels, order))


def _principal_components(parts: Decomposition) -> Floats | None:
    triples = parts.triples
    if triples.right.size > CHEAP_CELLS:
        return None
    scores = triples.values[:, None] * triples.right
    return np.ascontiguousarray(scores.reshape(len(triples), parts.channels, -1).T)


def _by_time(array: Floats) -> Floats:
    return np.ascontiguousarray(array.swapaxes(-1, -2))


def _part(progress: Progress, start: float, end: float) -> Progress:
    return lambda share: progress(start + share * (end - start))
