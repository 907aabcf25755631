"""Orbit analysis: rank variables and their principal components by which ones lead."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from factorscreen.analyses import shapes, sizes
from factorscreen.analyses.even_times import check_even_times
from factorscreen.analyses.findings import fields_from
from factorscreen.analyses.kind import Kind
from factorscreen.analyses.library import analyse
from factorscreen.analyses.orbit_schema import (
    DevelopmentalPca,
    OrbitFindings,
    OrbitMultipliers,
    OrbitOptions,
    OrbitRelation,
)
from factorscreen.arrays import Floats, Progress
from factorscreen.errors import Refusal
from factorscreen.limits import MAX_VARIABLES
from factorscreen.methods.centring import EPSILON
from factorscreen.methods.orbit.development import multipliers, oppositions, reconstructions
from factorscreen.methods.orbit.relations import (
    CODES,
    Relations,
    kick_starters,
    moving_average,
    relate,
)
from factorscreen.methods.pca import PrincipalComponents, check_rank, principal_components
from factorscreen.series.inputs import DataLike
from factorscreen.series.series_set import SeriesSet
from factorscreen.validation import with_options

DEFAULT_SMOOTHING = 9
MAX_COMPARISONS = 2 * 10**10
_FEWER = "Use fewer `variables`, `series` or `components`, or a shorter `time_range`."
MAX_WRITTEN_CODES = 100_000
MAX_CODES = 20_000_000
MAX_STAGE_CELLS = sizes.DEFAULT_RESULT_CELLS // 3


@dataclass(frozen=True)
class _Input:
    values: Floats
    """Time × variable, after differencing and without the total."""
    rounding: Floats
    """The rounding error of each value, which differencing inherits from larger numbers."""
    total: Floats | None
    names: list[str]
    times: Floats
    smoothing: int
    warnings: list[str]


@with_options(OrbitOptions)
def orbit(data: DataLike, **options: Any) -> OrbitFindings:
    """Which variables lead the others. A row of a plain table or array is a time.

    Other keywords describe the data, as for `read`.
    """
    return analyse(KIND, data, "long", options)


def check(options: OrbitOptions, series: SeriesSet) -> _Input:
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
    return _Input(values, rounding, total, names, times[order:], smoothing, warnings)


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
    counts = {"variables": width, "components": components, "both": width + components}
    ranked = counts[options.over]
    _check_ranked(ranked)
    sizes.check_cells(length * (3 * ranked + components + width), "The result", _FEWER)
    sizes.check_cells(length * ranked**2 // 2, "The relations", _FEWER, MAX_COMPARISONS)


def _check_ranked(count: int) -> None:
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


def run(options: OrbitOptions, series: SeriesSet, progress: Progress) -> OrbitFindings:
    given = check(options, series)
    pca = principal_components(
        given.values, at_most=options.components, rounding=given.rounding.mean(axis=0)
    )
    if options.components or options.total or options.over != "variables":
        check_rank(options.components, len(pca.scree))
    values, rounding, names = _ranked(options, given, pca)
    _check_ranked(len(names))

    codes = (len(values) - 2) * len(names) * (len(names) - 1) // 2
    relations = relate(values, rounding, keep_codes=codes <= MAX_CODES, progress=progress)
    smoothed = moving_average(relations.points, given.smoothing)
    findings = OrbitFindings(
        variables=names,
        times=given.times[1:-1],
        date_unit=series.date_unit,
        ranking_points=relations.points,
        smoothing=given.smoothing,
        smoothed_points=smoothed,
        # The index of a tie, −1, picks the None.
        kick_starters=np.array([*names, None], dtype=object)[kick_starters(smoothed)].tolist(),
        mean_points=relations.points.mean(axis=0),
        leads=relations.leads,
        **_pairwise(relations, names),
        sample_times=given.times,
        values=values,
        development=_development(pca, given.names) if len(pca.scree) else None,
        multipliers=None,
    )
    if options.total and given.total is not None:
        found = multipliers(pca, given.total)
        findings.multipliers = OrbitMultipliers(total=options.total, **vars(found))
    findings.warnings = given.warnings + _size_warnings(findings)
    return findings


def _ranked(
    options: OrbitOptions, given: _Input, pca: PrincipalComponents
) -> tuple[Floats, Floats, list[str]]:
    if options.over == "variables":
        return given.values, given.rounding, given.names
    names = [f"PC{k + 1}" for k in range(len(pca.eigenvalues))]
    rounding = (given.rounding + EPSILON * np.abs(pca.means)) @ np.abs(pca.eigenvectors)
    if options.over == "components":
        return pca.scores, rounding, names
    while set(names) & set(given.names):
        names = [f"{name}′" for name in names]
    return (
        np.hstack([given.values, pca.scores]),
        np.hstack([given.rounding, rounding]),
        given.names + names,
    )


def _pairwise(relations: Relations, names: list[str]) -> dict[str, Any]:
    codes, pairs, written = relations.codes, None, None
    if codes is not None:
        pairs = np.column_stack(np.triu_indices(len(names), 1)) + 1
        if codes.size <= MAX_WRITTEN_CODES:
            written = [
                OrbitRelation(x=names[x - 1], y=names[y - 1], codes=[CODES[c] for c in row])
                for (x, y), row in zip(pairs.tolist(), codes.tolist(), strict=True)
            ]
    return {"relations": written, "relation_codes": codes, "pairs": pairs}


def _development(pca: PrincipalComponents, names: list[str]) -> DevelopmentalPca:
    affordable = max(MAX_STAGE_CELLS // (len(pca.scores) * len(names)), 1)
    return DevelopmentalPca(
        inputs=names,
        **fields_from(pca, DevelopmentalPca),
        reconstructions=reconstructions(pca, min(len(pca.eigenvalues), affordable)),
        oppositions=oppositions(pca.eigenvectors, names),
    )


def _size_warnings(findings: OrbitFindings) -> list[str]:
    warnings = []
    if findings.relations is None:
        instead = "`leads`" if findings.relation_codes is None else "`relation_codes`"
        warnings.append(
            f"`relations` is too large to write out. Read {instead}, or choose fewer `variables`."
        )
    developed = findings.development
    if developed and (stages := len(developed.reconstructions)) < len(developed.eigenvalues):
        warnings.append(
            f"To keep the result small, `reconstructions` stops at {stages} components. The rest "
            "follow from the scores and eigenvectors."
        )
    return warnings


KIND = Kind(
    name="orbit",
    summary="Which variables or components lead the others, with developmental PCA and multipliers",
    options=OrbitOptions,
    findings=OrbitFindings,
    check=check,
    run=run,
)
