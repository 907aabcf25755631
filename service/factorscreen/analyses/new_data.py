"""The input of `transform`: new data, matched to the columns that a result was fitted to."""

from collections.abc import Callable
from typing import Any

import numpy as np

from factorscreen.analyses import shapes
from factorscreen.analyses.kind import Selection
from factorscreen.analyses.selection import select
from factorscreen.arrays import Floats
from factorscreen.errors import Refusal
from factorscreen.series.inputs import DataLike, as_data
from factorscreen.series.readers.wording import listed
from factorscreen.series.series_set import SeriesSet, default_variables


def new_series(new: DataLike, fields: dict[str, Any], width: int) -> SeriesSet:
    """A row of a plain table is an observation of `width` variables, and so is a lone vector."""
    if width > 1 and hasattr(new, "iloc") and new.ndim == 1:  # a row of a pandas table
        new = new.to_frame().T.infer_objects()
    elif width > 1 and _is_vector(new):
        new = [list(new)]
    return select(as_data(new, "long", **fields).series, Selection())


def in_table_order(table: DataLike, variables: list[str]) -> SeriesSet | None:
    """Just these columns of a table, so that no column of names or times regroups its rows."""
    heads = {str(head): head for head in getattr(table, "columns", ())}
    if len(variables) < 2 or not heads.keys() >= set(variables):
        return None
    columns = table[[heads[name] for name in variables]]
    if hasattr(columns, "reset_index"):
        columns = columns.reset_index(drop=True)
    return as_data(columns, "long", value_columns=variables).series


def with_fitted_variables(series: SeriesSet, fitted: list[str], chosen: bool) -> SeriesSet:
    names = list(series.variables)
    places = _matching(fitted, names, default_variables, chosen, "variables")
    return series.with_variables([names[place] for place in places])


def with_fitted_series(series: SeriesSet, fitted: list[str], chosen: bool) -> SeriesSet:
    return series.take(_matching(fitted, shapes.series_names(series), _numbers, chosen, "series"))


def new_curves(
    new: DataLike, fields: dict[str, Any], times: Floats, variables: list[str] | None
) -> Floats:
    """Curve × time, at the fitted `times`. Curves that have no times are taken to be at those."""
    series = select(as_data(new, "wide", **fields).series, Selection())
    if len(series.variables) > 1:
        series = with_fitted_variables(series, variables or default_variables(1), chosen=True)
    if series.times is not None:
        series = select(series, Selection(time_range=[float(times.min()), float(times.max())]))
    own = shapes.common_times(series)
    if len(own) != len(times):
        raise Refusal(
            "length_mismatch",
            f"The result was fitted to curves of {len(times)} samples, from time {times[0]:g} to "
            f"{times[-1]:g}, and the new ones have {len(own)}. Give curves at the same times; "
            "longer ones need `times`.",
        )
    apart = np.abs(own - times) > shapes.TIME_TOLERANCE * np.ptp(times) / len(times)
    if series.times is not None and apart.any():
        raise Refusal(
            "unequal_times",
            f"The new curves have a sample at time {own[apart][0]:.12g} where the fitted ones had "
            f"{times[apart][0]:.12g}. Resample them to the result's `times`.",
        )
    return shapes.complete_cube(series)[:, :, 0]


def stored_too_early(missing: str) -> Refusal:
    return Refusal(
        "cannot_transform",
        f"This result was stored by an earlier release, without the {missing} that `transform` "
        "needs. Run the analysis again.",
    )


def _matching(
    fitted: list[str],
    names: list[str],
    unnamed: Callable[[int], list[str]],
    chosen: bool,
    noun: str,
) -> list[int]:
    """The place in `names` of each fitted name: by name if both have names, else in order.

    `unnamed` gives the default names of so many columns. Those match by name only where the fit
    had `chosen` its columns by them; otherwise a surplus column would pass unnoticed.
    """
    named = names != unnamed(len(names))
    missing = [name for name in fitted if name not in names]
    if names != fitted and not missing and (named or chosen):
        return [names.index(name) for name in fitted]
    in_order = not missing or not named or fitted == unnamed(len(fitted))
    if in_order and len(names) == len(fitted):
        return list(range(len(names)))
    fault = f"have {len(names)}" if in_order else f"lack {listed(missing)}"
    raise Refusal(
        "variables_mismatch",
        f"The result was fitted to {len(fitted)} {noun} ({listed(fitted)}), and the new data "
        f"{fault}. Give the same {noun}: by name, or without names in that order.",
    )


def _is_vector(new: DataLike) -> bool:
    if isinstance(new, list | tuple):
        return all(map(np.isscalar, new))
    return len(getattr(new, "shape", ())) == 1


def _numbers(count: int) -> list[str]:
    return [str(place + 1) for place in range(count)]
