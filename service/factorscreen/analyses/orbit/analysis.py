"""Rank variables and components by their orbits, and develop the components."""

from typing import Any

import numpy as np

from factorscreen.analyses.orbit.problem import Problem, check, check_ranked
from factorscreen.analyses.orbit.schema import (
    DevelopmentalPca,
    OrbitFindings,
    OrbitMultipliers,
    OrbitOpposition,
    OrbitOptions,
    OrbitRelation,
)
from factorscreen.analyses.sizes import DEFAULT_RESULT_CELLS
from factorscreen.arrays import Floats, Progress
from factorscreen.methods.centring import EPSILON
from factorscreen.methods.orbit.development import multipliers, oppositions, reconstructions
from factorscreen.methods.orbit.ranking import kick_starters, moving_average
from factorscreen.methods.orbit.relations import CODES, Relations, relate
from factorscreen.methods.pca import PrincipalComponents, check_rank, principal_components
from factorscreen.series.series_set import SeriesSet

MAX_WRITTEN_CODES = 100_000
MAX_CODES = 20_000_000
MAX_STAGE_CELLS = DEFAULT_RESULT_CELLS // 3


def run(options: OrbitOptions, series: SeriesSet, progress: Progress) -> OrbitFindings:
    problem = check(options, series)
    pca = principal_components(
        problem.values, at_most=options.components, rounding=problem.rounding.mean(axis=0)
    )
    if options.components or options.total or options.over != "variables":
        check_rank(options.components, len(pca.scree))
    values, rounding, names = _ranked(options, problem, pca)
    check_ranked(len(names))

    codes = (len(values) - 2) * len(names) * (len(names) - 1) // 2
    relations = relate(values, rounding, keep_codes=codes <= MAX_CODES, progress=progress)
    smoothed = moving_average(relations.points, problem.smoothing)
    findings = OrbitFindings(
        variables=names,
        times=problem.times[1:-1],
        ranking_points=relations.points,
        smoothing=problem.smoothing,
        smoothed_points=smoothed,
        # The index of a tie, −1, picks the None.
        kick_starters=np.array([*names, None], dtype=object)[kick_starters(smoothed)].tolist(),
        mean_points=relations.points.mean(axis=0),
        leads=relations.leads,
        **_pairwise(relations, names),
        sample_times=problem.times,
        values=values,
        development=_development(pca, problem.names) if len(pca.scree) else None,
        multipliers=_multipliers(pca, options.total, problem.total),
    )
    findings.warnings = problem.warnings + _size_warnings(findings)
    return findings


def _ranked(
    options: OrbitOptions, problem: Problem, pca: PrincipalComponents
) -> tuple[Floats, Floats, list[str]]:
    if options.over == "variables":
        return problem.values, problem.rounding, problem.names
    names = [f"PC{k + 1}" for k in range(len(pca.eigenvalues))]
    rounding = (problem.rounding + EPSILON * np.abs(pca.means)) @ np.abs(pca.eigenvectors)
    if options.over == "components":
        return pca.scores, rounding, names
    while set(names) & set(problem.names):
        names = [f"{name}′" for name in names]
    return (
        np.hstack([problem.values, pca.scores]),
        np.hstack([problem.rounding, rounding]),
        problem.names + names,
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
        eigenvalues=pca.eigenvalues,
        explained=pca.explained,
        eigenvectors=pca.eigenvectors,
        loadings=pca.loadings,
        scores=pca.scores,
        reconstructions=reconstructions(pca, min(len(pca.eigenvalues), affordable)),
        oppositions=[
            OrbitOpposition(
                component=fork.component + 1,
                positive=[names[j] for j in fork.positive],
                negative=[names[j] for j in fork.negative],
                neutral=[names[j] for j in fork.neutral],
            )
            for fork in oppositions(pca.eigenvectors)
        ],
    )


def _multipliers(
    pca: PrincipalComponents, name: str | None, total: Floats | None
) -> OrbitMultipliers | None:
    if name is None or total is None:
        return None
    return OrbitMultipliers(total=name, **vars(multipliers(pca, total)))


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
