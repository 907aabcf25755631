"""Structured factorisation of many series into a few latent ones."""

from typing import Annotated, Any, get_args

import numpy as np
from pydantic import Field

from factorscreen.analyses import shapes, sizes
from factorscreen.analyses.even_times import EvenTimesOptions, check_even_times
from factorscreen.analyses.findings import Findings
from factorscreen.analyses.kind import Kind
from factorscreen.analyses.library import analyse
from factorscreen.arrays import Floats, Progress
from factorscreen.errors import Refusal
from factorscreen.limits import MAX_LENGTH
from factorscreen.methods.factorization.fit import fit
from factorscreen.methods.factorization.selection import (
    FactorizationCandidate,
    Selected,
    highest_selected_rank,
    open_structures,
    select,
)
from factorscreen.methods.factorization.structures import Structure
from factorscreen.schema import Matrix, Vector, axes
from factorscreen.series.inputs import DataLike
from factorscreen.series.series_set import SeriesSet
from factorscreen.validation import with_options

MAX_GRAM_CELLS = 5_000**2
MAX_REPEATED_CELLS = 2_000_000
CANDIDATES_SHOWN = 5


class FactorizationOptions(EvenTimesOptions):
    structure: Structure | None = None
    """What the latent series are: free (`none`), `periodic` or `smooth`. Left out, selected."""
    rank: Annotated[int, Field(ge=1, le=5_000)] | None = None
    """The number of latent series. Left out, selected."""
    tau: Annotated[int, Field(ge=1, le=MAX_LENGTH)] | None = None
    """The period in samples, or the odd number of smooth Fourier terms. Left out, selected."""


class FactorizationFindings(Findings):
    series: list[str]
    """The rows: the series, or the variables of a single series."""
    times: Vector = axes("time")
    """The samples' times."""
    values: Matrix | None = axes("series", "time", default=None)
    """X, the data; null if that is over 2,000,000 numbers."""
    structure: Structure
    """The structure given or selected."""
    rank: int
    """The rank given or selected."""
    tau: int
    """The τ given or selected; the length where there is no structure."""
    weights: Matrix = axes("series", "component")
    """U, with orthonormal columns."""
    coefficients: Matrix = axes("component", "term")
    """V: the value at each phase, or the coefficient of 1, √2 sin, √2 cos and so on."""
    latent_series: Matrix = axes("component", "time")
    """VΛ."""
    singular_values: Vector = axes("component")
    """The norm of each latent series."""
    fitted: Matrix = axes("series", "time")
    """UVΛ."""
    residual_sum_of_squares: float
    """‖X − UVΛ‖²."""
    penalty_constant: float | None
    """C, twice the peak of the noise's spectrum; null if nothing was selected."""
    candidates: list[FactorizationCandidate]
    """The best few of each structure that were fitted, the winner first."""

    _printed = ("singular_values",)


@with_options(FactorizationOptions)
def factorization(data: DataLike, **options: Any) -> FactorizationFindings:
    """Many series as mixtures of a few latent ones. A row of a plain table or array is a series.

    Other keywords describe the data, as for `read`.
    """
    return analyse(KIND, data, "wide", options)


def check(options: FactorizationOptions, series: SeriesSet) -> tuple[Floats, list[str], list[str]]:
    """The data as series × time, the rows' names, and any warnings."""
    times = shapes.common_times(series)
    columns, names = shapes.channels(series, shapes.complete_cube(series))
    data = columns.T
    open_structures(data.shape, options.structure, options.tau, options.rank)
    if not data.any():
        raise Refusal(
            "no_variation",
            "Every value is zero, so there is nothing to factorise. Choose other `series`.",
        )
    width = _given_tau(options, len(times)) or len(times)
    remedy = "Choose fewer `series` or a shorter `time_range`, or give `structure`, `rank`, `tau`."
    sizes.check_cells(min(len(data), width) ** 2, "The Gram matrix", remedy, MAX_GRAM_CELLS)
    return data, names, [] if options.structure == "none" else check_even_times(options, times)


def run(
    options: FactorizationOptions, series: SeriesSet, progress: Progress
) -> FactorizationFindings:
    data, names, warnings = check(options, series)
    data = np.ascontiguousarray(data)
    structure, rank, tau = options.structure, options.rank, _given_tau(options, data.shape[1])
    selected = None
    if structure and rank and tau:
        result = fit(data, structure, tau, rank)
    else:
        selected = select(data, structure, options.tau, rank, progress)
        result, best = selected.factorization, selected.best
        structure, tau, rank = best.structure, best.tau, best.rank
        warnings += _warnings(options, selected, data)
    return FactorizationFindings(
        **vars(result),
        series=names,
        times=shapes.common_times(series),
        date_unit=series.date_unit,
        values=data.copy() if data.size <= MAX_REPEATED_CELLS else None,
        structure=structure,
        rank=rank,
        tau=tau,
        penalty_constant=selected.constant if selected else None,
        candidates=_leading_candidates(selected) if selected else [],
        warnings=warnings,
    )


def _given_tau(options: FactorizationOptions, length: int) -> int | None:
    """τ, if the options leave nothing to select."""
    if not (options.structure and options.rank):
        return None
    return length if options.structure == "none" else options.tau


def _warnings(options: FactorizationOptions, selected: Selected, data: Floats) -> list[str]:
    if selected.best.criterion >= np.vdot(data, data):
        return ["The fit explains no more than its penalty: it may be noise alone."]
    most = highest_selected_rank(*data.shape)
    if options.rank is None and selected.best.rank == most < len(data):
        return [f"Selection stops at rank {most}, which it reached. Give `rank` to go higher."]
    return []


def _leading_candidates(selected: Selected) -> list[FactorizationCandidate]:
    room = dict.fromkeys(get_args(Structure), CANDIDATES_SHOWN)
    shown = []
    for candidate in sorted(selected.candidates, key=lambda candidate: candidate.criterion):
        if room[candidate.structure]:
            room[candidate.structure] -= 1
            shown.append(candidate)
    return shown


KIND = Kind(
    name="factorization",
    summary="Factorise many series into a few latent ones: free, periodic or smooth",
    options=FactorizationOptions,
    findings=FactorizationFindings,
    check=check,
    run=run,
)
