"""From a dataset or a correlation matrix to rotated factors with their diagnostics."""

from contextlib import suppress

import numpy as np

from factorscreen.analyses.factor.schema import (
    MAX_FACTORS,
    ChiSquareTest,
    FactorFindings,
    FactorOptions,
    ParallelAnalysis,
    SamplingAdequacy,
)
from factorscreen.analyses.observations import Observations
from factorscreen.analyses.sizes import check_cells
from factorscreen.arrays import Floats, Progress
from factorscreen.errors import Refusal
from factorscreen.limits import MAX_VARIABLES
from factorscreen.methods.extraction import (
    Extraction,
    Factors,
    check_factors,
    extract,
    most_factors,
)
from factorscreen.methods.factor import diagnostics
from factorscreen.methods.factor.correlation import (
    correlation_of,
    given_correlation,
    standard_scores,
)
from factorscreen.methods.factor.parallel import parallel_analysis
from factorscreen.methods.factor.rotation import rotate
from factorscreen.methods.factor.scores import score_weights
from factorscreen.series.series_set import SeriesSet

POOR_ADEQUACY = 0.5


def check(options: FactorOptions, series: SeriesSet) -> Observations | Floats:
    """The observations, or else the given correlation matrix."""
    _check_source(options)
    source: Observations | Floats
    if options.correlation:
        source = given_correlation(options.correlation)
        count, width = options.observations or 0, len(source)
    else:
        source = Observations.of(series)
        count, width = source.rows.shape
        remedy = "Use a shorter `time_range`, or `pca`."
        check_cells(width**2, "The correlation matrix", remedy, MAX_VARIABLES**2)
        source.refuse_constants()
    if width < 2:
        raise Refusal("too_few_variables", "Factors need at least two variables or times.")
    check_factors(width, options.factors or 1, options.extraction)
    if (options.factors or 1) >= count:
        raise Refusal(
            "too_many_factors",
            f"{count} observations hold at most {count - 1} factors. Ask for fewer `factors`.",
        )
    return source


def run(options: FactorOptions, series: SeriesSet, progress: Progress) -> FactorFindings:
    source = check(options, series)
    if isinstance(source, Observations):
        standardized = standard_scores(source.rows, source.variables)
        correlation, count = correlation_of(standardized), len(standardized)
        described = source.described()
    else:
        standardized, correlation, count = None, source, options.observations or 0
        described = {"variables": options.variables or [f"v{j + 1}" for j in range(len(source))]}
    width = len(correlation)
    inverse = diagnostics.invert(correlation) if count > width else None

    parallel = None
    if options.factors:
        found = extract(correlation, options.factors, options.extraction)
    else:
        reduced = inverse is not None and options.extraction != "principal_components"
        parallel = _parallel(correlation, count, reduced, progress)
        found = _extract_up_to(correlation, parallel.factors, options.extraction)
    rotated = rotate(found.loadings, options.rotation)
    weights, method = score_weights(found.loadings, rotated, inverse)

    kmo = bartlett = fit = None
    if inverse:
        overall, each = diagnostics.sampling_adequacy(correlation, inverse)
        kmo = SamplingAdequacy(overall=overall, variables=each)
        bartlett = diagnostics.sphericity(inverse, count)
        if options.extraction == "maximum_likelihood":
            fit = diagnostics.sufficiency(correlation, inverse, found.loadings, count)
    findings = FactorFindings(
        **described,
        observations=count,
        factors=found.loadings.shape[1],
        loadings=rotated.loadings,
        structure=rotated.structure,
        factor_correlations=rotated.factor_correlations,
        rotation_matrix=rotated.transform,
        communalities=found.communalities,
        uniquenesses=1 - found.communalities,
        explained=rotated.variances / width,
        scree=np.linalg.eigvalsh(correlation)[::-1],
        parallel_analysis=parallel,
        kmo=kmo,
        bartlett=_test(bartlett),
        goodness_of_fit=_test(fit),
        score_method=method,
        score_weights=weights,
        scores=None if standardized is None else standardized @ weights,
    )
    findings.warnings = _warnings(options, findings, found)
    return findings


def _check_source(options: FactorOptions) -> None:
    matrix = options.correlation is not None
    if matrix == (options.dataset_id is not None) or matrix != (options.observations is not None):
        raise Refusal(
            "conflicting_options",
            "Give either `dataset_id`, or both `correlation` and `observations`.",
        )
    if matrix and (options.series or options.time_range):
        raise Refusal(
            "conflicting_options",
            "A `correlation` matrix has no `series` and no `time_range`. Leave them out.",
        )
    names, rows = options.variables, len(options.correlation or ())
    if matrix and names and not len(names) == len(set(names)) == rows:
        raise Refusal(
            "conflicting_options",
            f"With `correlation`, `variables` names its rows: give {rows} different names.",
        )


def _parallel(
    correlation: Floats, count: int, reduced: bool, progress: Progress
) -> ParallelAnalysis:
    found = parallel_analysis(correlation, count, reduced, progress)
    if not found.factors:
        raise Refusal(
            "no_factors",
            "Parallel analysis finds no factor stronger than those of uncorrelated data. "
            "Give `factors` to extract some all the same.",
        )
    return ParallelAnalysis(
        factors=found.factors,
        reduced=reduced,
        eigenvalues=found.eigenvalues,
        thresholds=found.thresholds,
    )


def _extract_up_to(correlation: Floats, wanted: int, extraction: Extraction) -> Factors:
    """A count that the user did not choose gives way to the highest that can be extracted."""
    most = min(wanted, most_factors(len(correlation), extraction), MAX_FACTORS)
    for factors in range(most, 1, -1):
        with suppress(Refusal):
            return extract(correlation, factors, extraction)
    return extract(correlation, 1, extraction)


def _test(test: diagnostics.ChiSquare | None) -> ChiSquareTest | None:
    return ChiSquareTest.model_validate(test, from_attributes=True) if test else None


def _warnings(options: FactorOptions, findings: FactorFindings, found: Factors) -> list[str]:
    warnings = []
    if findings.kmo is None:
        warnings.append(
            "The correlation matrix is singular: there are no more observations than variables, "
            "or some variables follow from others. KMO and the χ² tests do not exist."
        )
    elif (findings.kmo.overall or 0) < POOR_ADEQUACY:
        warnings.append(f"KMO is under {POOR_ADEQUACY}: the variables share little variance.")
    if (parallel := findings.parallel_analysis) and parallel.factors > findings.factors:
        warnings.append(
            f"Parallel analysis finds {parallel.factors} factors, but only {findings.factors} "
            "can be extracted."
        )
    if options.extraction != "principal_components":
        width = len(findings.variables)
        if findings.factors > most_factors(width, "maximum_likelihood"):
            warnings.append(
                f"{width} variables do not determine {findings.factors} common factors: other "
                "loadings fit as well."
            )
        if heywood := sorted({*found.at_bound, *np.flatnonzero(found.communalities >= 1)}):
            warnings.append(
                f"The communality of {findings.variables[heywood[0]]!r} reaches or passes 1 "
                f"({len(heywood)} such in all): a Heywood case, often of too many factors."
            )
    return warnings
