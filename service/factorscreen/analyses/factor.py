"""Exploratory factor analysis: rotated factors of a correlation matrix, with diagnostics."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from factorscreen.analyses.factor_schema import (
    MAX_FACTORS,
    FactorFindings,
    FactorOptions,
    ParallelAnalysis,
    SamplingAdequacy,
)
from factorscreen.analyses.findings import fields_from
from factorscreen.analyses.kind import Kind
from factorscreen.analyses.library import analyse
from factorscreen.analyses.observations import Observations
from factorscreen.analyses.sizes import check_cells
from factorscreen.arrays import Floats, Progress
from factorscreen.errors import Refusal
from factorscreen.limits import MAX_VARIABLES
from factorscreen.methods.centring import centre
from factorscreen.methods.extraction import (
    Factors,
    check_factors,
    extract,
    most_factors,
)
from factorscreen.methods.factor import diagnostics
from factorscreen.methods.factor.correlation import correlation_of, given_correlation
from factorscreen.methods.factor.parallel import parallel_analysis
from factorscreen.methods.factor.rotation import rotate, score_weights
from factorscreen.series.inputs import DataLike
from factorscreen.series.series_set import SeriesSet, default_variables
from factorscreen.validation import with_options

POOR_ADEQUACY = 0.5


@dataclass(frozen=True)
class _Matrix:
    correlation: Floats
    variables: list[str]


@with_options(FactorOptions)
def factor(data: DataLike = None, **options: Any) -> FactorFindings:
    """Exploratory factor analysis of a table whose rows are observations, or of `correlation`.

    With `observations`, the table is itself a correlation or covariance matrix.
    Other keywords describe the data, as for `read`.
    """
    return analyse(KIND, data, "long", options)


def check(options: FactorOptions, series: SeriesSet) -> Observations | _Matrix:
    _check_source(options, has_data=len(series) > 0)
    source = _source(options, series)
    count = len(source.rows) if isinstance(source, Observations) else options.observations or 0
    width = len(source.variables)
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
        (centred, means), count = centre(source.rows), len(source.rows)
        correlation, scales = correlation_of(centred, means, source.variables)
        described = source.described(options) | {"means": means, "scales": scales}
    else:
        centred, correlation, count = None, source.correlation, options.observations or 0
        described = {"variables": source.variables}
    width = len(correlation)
    values, vectors = np.linalg.eigh(correlation)
    inverse = diagnostics.invert(values, vectors) if count > width else None
    leading = values[::-1], vectors[:, ::-1]
    extracted = partial(extract, correlation, extraction=options.extraction, leading=leading)

    parallel = None
    if options.factors:
        found = extracted(options.factors)
    else:
        reduced = inverse is not None and options.extraction != "principal_components"
        parallel = _parallel(correlation, count, reduced, progress)
        found = _extract_up_to(
            extracted, min(parallel.factors, most_factors(width, options.extraction), MAX_FACTORS)
        )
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
        **fields_from(rotated, FactorFindings),
        communalities=found.communalities,
        uniquenesses=1 - found.communalities,
        explained=rotated.variances / width,
        scree=values[::-1],
        parallel_analysis=parallel,
        kmo=kmo,
        bartlett=bartlett,
        goodness_of_fit=fit,
        score_method=method,
        score_weights=weights,
        scores=None if centred is None else centred @ (weights / scales[:, None]),
    )
    findings.warnings = _warnings(options, findings, found)
    return findings


def _source(options: FactorOptions, series: SeriesSet) -> Observations | _Matrix:
    if options.correlation:
        given = given_correlation(options.correlation)
        return _Matrix(given, options.variables or list(default_variables(len(given))))
    table = Observations.of(series)
    remedy = "Use a shorter `time_range`, or `pca`."
    check_cells(len(table.variables) ** 2, "The correlation matrix", remedy, MAX_VARIABLES**2)
    if options.observations is None:
        table.refuse_matrix(
            "To analyse it as a matrix, add `observations`, the number that it was computed from."
        )
        table.refuse_constants()
        return table
    if not (matrix := table.as_matrix()):
        raise Refusal(
            "conflicting_options",
            "`observations` goes with a correlation or covariance matrix, and these data are not "
            "a whole, symmetric one. Leave it out to analyse their rows as observations.",
        )
    correlation, names = matrix
    return _Matrix(given_correlation(correlation), names)


def _check_source(options: FactorOptions, has_data: bool) -> None:
    matrix = options.correlation is not None
    if matrix == has_data or (matrix and options.observations is None):
        raise Refusal(
            "conflicting_options",
            "Give either data (a `dataset_id`), or both `correlation` and `observations`.",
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
    return ParallelAnalysis(**fields_from(found, ParallelAnalysis), reduced=reduced)


def _extract_up_to(extracted: Callable[[int], Factors], most: int) -> Factors:
    """As many factors as can be extracted, up to `most`."""
    for factors in range(most, 1, -1):
        with suppress(Refusal):
            return extracted(factors)
    return extracted(1)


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


KIND = Kind(
    name="factor",
    summary="Exploratory factor analysis of a dataset or of a correlation matrix",
    options=FactorOptions,
    findings=FactorFindings,
    check=check,
    run=run,
    needs_data=False,
)
