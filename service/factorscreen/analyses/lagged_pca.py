"""PCA of the lagged correlations of matrix series, and clusters of the series."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from factorscreen.analyses import shapes, sizes
from factorscreen.analyses.component_count import count_and_share
from factorscreen.analyses.even_times import check_even_times
from factorscreen.analyses.findings import fields_from
from factorscreen.analyses.kind import Kind
from factorscreen.analyses.lagged_pca_schema import (
    CorrelationCircles,
    LaggedPcaFindings,
    LaggedPcaOptions,
    LaggedPcaSteps,
    LagScan,
)
from factorscreen.analyses.library import analyse
from factorscreen.analyses.resampling import resampled
from factorscreen.arrays import Floats, Ints, Progress
from factorscreen.errors import Refusal
from factorscreen.limits import MAX_VARIABLES
from factorscreen.methods.centring import EPSILON, refuse_constants
from factorscreen.methods.lagged_pca import clustering
from factorscreen.methods.lagged_pca.components import CONSTANT_REMEDIES, Design, lagged_components
from factorscreen.methods.lagged_pca.moments import Centring, Variation
from factorscreen.methods.lagged_pca.spectrum import Spectrum
from factorscreen.methods.pca import check_rank, count_for_share
from factorscreen.series.inputs import DataLike
from factorscreen.series.series_set import SeriesSet
from factorscreen.validation import with_options

RESAMPLE = "Give `resample`, a number of samples, to bring all series to common times."
DEFAULT_MAX_LAG = 10
# Multiplications allowed for the scan of lags: few by default, minutes' worth on request.
DEFAULT_SCAN_WORK, MAX_SCAN_WORK = 10**9, 10**13
CLUSTER_COMPONENTS = 3
WEAK_SILHOUETTE = 0.25


@dataclass(frozen=True)
class _Input:
    cube: Floats
    """Series × time × variable, after any resampling, differencing and swap."""
    rounding: Floats | None
    design: Design
    times: Floats
    variables: list[str]
    series: list[str]
    labels: list[str | None]
    warnings: list[str]


@with_options(LaggedPcaOptions)
def lagged_pca(data: DataLike, **options: Any) -> LaggedPcaFindings:
    """PCA of the lagged correlations of series × time × variable, and clusters of the series.

    Other keywords describe the data, as for `read`.
    """
    return analyse(KIND, data, "long", options)


def check(options: LaggedPcaOptions, series: SeriesSet) -> _Input:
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
    return _Input(cube, rounding, design, times[order:], variables, names, labels, warnings)


def _refuse_constants(cube: Floats, variables: list[str], variation: Variation) -> None:
    within = variation == "within"
    firsts = cube[:, :1] if within else cube[:1, :1]
    # For speed, only the variables that are constant in the first series are read in the others.
    constant = (cube[0] == cube[0, 0]).all(axis=0)
    constant[constant] = (cube[:, :, constant] == firsts[:, :, constant]).all(axis=(0, 1))
    refuse_constants(constant, variables, CONSTANT_REMEDIES["within" if within else "total"])


def _check_sizes(options: LaggedPcaOptions, count: int, length: int, width: int) -> None:
    remedy = "Use fewer `series`, or the direction `rows`."
    sizes.check_cells(width**2, "The lagged correlation matrix", remedy, MAX_VARIABLES**2)
    wanted, _ = count_and_share(options.components)
    check_rank(wanted, min(width, count * length - 1))
    clustered = options.cluster_components or 1
    _check_components(wanted or min(clustered, width), clustered, count * length)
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


def _check_components(kept: int, clustered: int, cells_each: int) -> None:
    if clustered > kept:
        raise Refusal(
            "too_many_components",
            f"`cluster_components` is {clustered}, of {kept} components. Use at most {kept}.",
        )
    sizes.check_cells(kept * cells_each, "The scores", "Ask for fewer `components`.")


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
    # A lagged pair has the weight of its earlier time, and each lag needs a pair with weight.
    longest = length - 1 - (0 if by_time is None else int((by_time > 0).argmax()))
    for field, lag in (("lag", options.lag), ("max_lag", options.max_lag or 0)):
        if lag > longest:
            limit = f"series of {length} samples have" if lag >= length else "`time_weights` weigh"
            raise Refusal(
                "lag_too_long",
                f"`{field}` is {lag}, but {limit} no two that far apart. Use at most {longest}.",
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


def run(options: LaggedPcaOptions, series: SeriesSet, progress: Progress) -> LaggedPcaFindings:
    given = check(options, series)
    count, length, _ = given.cube.shape
    wanted, share = count_and_share(options.components)
    clustered = options.cluster_components or 1
    found = lagged_components(
        given.cube,
        given.design,
        at_most=wanted or max(sizes.affordable_components(count * length, share), clustered),
        share=share,
        rounding=given.rounding,
        names=given.variables,
        progress=lambda done: progress(0.7 * done),
    )
    spectrum, kept = found.spectrum, found.scores.shape[2]
    rank = len(spectrum.roots)
    check_rank(wanted or clustered, rank)
    if share:
        _check_components(count_for_share(spectrum.eigenvalues, share), clustered, count * length)
    clusters = _clusters(options, found.scores)
    persistent = [given.variables[j] for j in np.flatnonzero(found.persistent)]
    scan = LagScan(
        lags=np.arange(1, given.design.max_lag + 1),
        eigenvalues=found.scan_eigenvalues[:, :kept],
        autocorrelations=found.scan_autocorrelations,
    )
    steps = LaggedPcaSteps(
        **fields_from(options, LaggedPcaSteps),
        swapped=options.direction == "columns",
        standardized=options.scores == "standardized",
        chosen=bool(options.series if options.direction == "columns" else options.variables),
    )
    given.warnings.extend(
        _decay_warnings(persistent, found.far_lag)
        + _spectrum_warnings(spectrum, kept, len(given.variables))
        + sizes.fewer_components_warnings(options.components, kept, rank)
        + _cluster_warnings(clusters)
    )
    return LaggedPcaFindings(
        **fields_from(given, LaggedPcaFindings),
        **fields_from(found, LaggedPcaFindings),
        eigenvalues=spectrum.eigenvalues[:kept],
        eigenvalues_real=spectrum.roots.real[:kept],
        eigenvalues_imaginary=spectrum.roots.imag[:kept],
        explained=spectrum.explained[:kept],
        scree=spectrum.eigenvalues,
        eigenvectors=spectrum.vectors[:, :kept],
        correlations=CorrelationCircles(**fields_from(found, CorrelationCircles)),
        clusters=clusters.members,
        cluster_count=int(clusters.members.max()),
        silhouette=clusters.silhouette,
        scan=scan if given.design.max_lag else None,
        persistent_variables=persistent,
        steps=steps,
        date_unit=None if options.resample else series.date_unit,
    )


def _clusters(options: LaggedPcaOptions, scores: Floats) -> clustering.Clusters:
    scores = scores[:, :, : options.cluster_components or CLUSTER_COMPONENTS]
    if options.cluster_by == "moments":
        features = clustering.moment_features(scores, options.lag)
    else:
        features = clustering.path_features(scores)
    return clustering.ward_clusters(features, options.clusters)


def _decay_warnings(persistent: list[str], lag: int) -> list[str]:
    if not persistent:
        return []
    names = ", ".join(map(repr, persistent[:5])) + (" and more" if persistent[5:] else "")
    return [
        f"The autocorrelation of {names} does not decay by lag {lag}, so the series may not be "
        "stationary, as the method assumes. Consider `difference`."
    ]


def _spectrum_warnings(spectrum: Spectrum, kept: int, width: int) -> list[str]:
    roots, warnings = spectrum.roots, []
    if (pairs := np.flatnonzero(roots.imag[:kept] > 0) + 1).size:
        named = ", ".join(f"{first} and {first + 1}" for first in pairs[:5])
        warnings.append(
            f"Components {named}{' and more' if pairs[5:].size else ''} have complex eigenvalues. "
            "A pair is given its real part and an orthonormal basis of its plane."
        )
    if negative := int((roots.real < 0).sum()):
        warnings.append(f"Negative eigenvalues count as zero: {negative} of {len(roots)} here.")
    if not spectrum.eigenvalues.any():
        warnings.append("No eigenvalue is positive, so nothing is explained. Try another `lag`.")
    if len(roots) < width:
        warnings.append(f"The {width} variables span only {len(roots)} dimensions.")
    return warnings


def _cluster_warnings(clusters: clustering.Clusters) -> list[str]:
    if clusters.silhouette is None:
        return []
    warnings = []
    if clusters.silhouette < WEAK_SILHOUETTE:
        warnings.append(
            f"The clusters are weakly separated (silhouette {clusters.silhouette:.2f}), and the "
            "series may form no groups at all."
        )
    if len(clusters.members) > clustering.MOST_LINKED:
        warnings.append(
            f"The clusters were formed from a sample of {clustering.MOST_LINKED:,} series, and "
            "each series joined the nearest."
        )
    return warnings


KIND = Kind(
    name="lagged-pca",
    summary="PCA of the lagged cross-correlations of matrix series, and clusters of the series",
    options=LaggedPcaOptions,
    findings=LaggedPcaFindings,
    check=check,
    run=run,
)
