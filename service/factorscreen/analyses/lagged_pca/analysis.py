"""Run lagged PCA, cluster the series, and say what a reader should know."""

import numpy as np

from factorscreen.analyses.lagged_pca.problem import check
from factorscreen.analyses.lagged_pca.schema import (
    CorrelationCircles,
    LaggedPcaFindings,
    LaggedPcaOptions,
    LagScan,
)
from factorscreen.analyses.sizes import affordable_components, fewer_components_warnings
from factorscreen.arrays import Floats, Progress
from factorscreen.methods.lagged_pca import clustering
from factorscreen.methods.lagged_pca.components import lagged_components
from factorscreen.methods.lagged_pca.spectrum import Spectrum
from factorscreen.methods.pca import check_rank
from factorscreen.series.series_set import SeriesSet

CLUSTER_COMPONENTS = 3
WEAK_SILHOUETTE = 0.25


def run(options: LaggedPcaOptions, series: SeriesSet, progress: Progress) -> LaggedPcaFindings:
    problem = check(options, series)
    count, length, _ = problem.cube.shape
    unasked = max(affordable_components(count * length), options.cluster_components or 1)
    found = lagged_components(
        problem.cube,
        problem.design,
        at_most=options.components or unasked,
        rounding=problem.rounding,
        names=problem.variables,
        progress=lambda share: progress(0.7 * share),
    )
    spectrum, kept = found.spectrum, found.scores.shape[2]
    rank = len(spectrum.roots)
    check_rank(options.components or options.cluster_components, rank)
    clusters = _clusters(options, found.scores)
    persistent = [problem.variables[j] for j in np.flatnonzero(found.persistent)]
    scan = LagScan(
        lags=np.arange(1, problem.design.max_lag + 1),
        eigenvalues=found.scan_eigenvalues[:, :kept],
        autocorrelations=found.scan_autocorrelations,
    )
    return LaggedPcaFindings(
        warnings=[
            *problem.warnings,
            *_decay_warnings(persistent, found.far_lag),
            *_spectrum_warnings(spectrum, kept, len(problem.variables)),
            *fewer_components_warnings(options.components, kept, rank),
            *_cluster_warnings(clusters),
        ],
        variables=problem.variables,
        series=problem.series,
        labels=problem.labels,
        times=problem.times,
        means=found.means,
        deviations=found.deviations,
        covariance=found.covariance,
        matrix=found.correlation,
        eigenvalues=spectrum.eigenvalues[:kept],
        eigenvalues_real=spectrum.roots.real[:kept],
        eigenvalues_imaginary=spectrum.roots.imag[:kept],
        explained=spectrum.explained[:kept],
        scree=spectrum.eigenvalues,
        eigenvectors=spectrum.vectors[:, :kept],
        scores=found.scores,
        correlations=CorrelationCircles(
            pearson=found.pearson, moran=found.moran, loadings=found.loadings
        ),
        clusters=clusters.members,
        cluster_count=int(clusters.members.max()),
        silhouette=clusters.silhouette,
        scan=scan if problem.design.max_lag else None,
        persistent_variables=persistent,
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
