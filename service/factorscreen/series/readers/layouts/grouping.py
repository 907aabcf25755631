"""Which rows of a long table make one series, and what is known of each series."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from factorscreen.deferred import pl
from factorscreen.limits import check_size
from factorscreen.series.readers.layouts.plan import Plan
from factorscreen.series.readers.layouts.roles import (
    NO_ONSET,
    joined_names,
    read_onsets,
    text_fields,
)
from factorscreen.series.readers.options import Layout
from factorscreen.series.readers.parsing.heads import TEXT_ROLES, naming_roles
from factorscreen.series.readers.table import Table
from factorscreen.series.series_set import Texts


@dataclass(frozen=True)
class Groups:
    """The series, in the order in which they first appear."""

    lengths: NDArray[np.int64]
    owners: NDArray[np.int64] | None
    """Each row's series, or None if each series' rows stand together."""
    onsets: NDArray[np.float64] | None
    texts: dict[str, Texts]


def group_rows(table: Table, plan: Plan, layout: Layout) -> Groups:
    onsets = read_onsets(table, plan, layout)
    runs = _runs(table, plan, onsets)
    keys = _keys(table, plan, runs)
    first_row = pl.col("row").min().over(keys) if keys else pl.col("row").min()
    runs = runs.with_columns(first_row=first_row).with_columns(
        owner=pl.col("first_row").rank("dense").cast(pl.Int64) - 1
    )
    facts = runs.drop("row", "size", "first_row", "owner").columns
    for role in facts:
        if role not in keys:
            _check_constant(table, plan, runs, role)
    series = runs.group_by("owner", maintain_order=True).agg(
        pl.col("size").sum(), pl.col("row").first(), pl.col(facts).drop_nulls().first()
    )
    check_size(len(series), 1, 1)
    if onsets is not None and series["onset"].has_nulls():
        row = series.filter(pl.col("onset").is_null())["row"][0]
        raise table.refusal("missing_cell", row, plan.roles["onset"], NO_ONSET)
    if keys and keys != ["series"]:
        series = series.with_columns(series=joined_names(table, plan.roles, series, keys))
    together = runs["owner"].is_sorted()
    return Groups(
        series["size"].to_numpy(writable=True),
        None if together else np.repeat(runs["owner"].to_numpy(), runs["size"].to_numpy()),
        None if onsets is None else series["onset"].to_numpy(writable=True),
        text_fields(table, plan.roles, series.to_dict(), layout),
    )


def _runs(table: Table, plan: Plan, onsets: NDArray[np.float64] | None) -> pl.DataFrame:
    """Run-length encoding: a row for each run of rows with the same texts."""
    roles = (*TEXT_ROLES, *naming_roles(plan.roles))
    named = {role: plan.roles[role] for role in roles if role in plan.roles}
    cells = {role: table.columns[column] for role, column in named.items()}
    if onsets is not None:
        cells["onset"] = pl.Series(onsets, nan_to_null=True)
    is_start = np.zeros(len(table), dtype=bool)
    is_start[0] = True
    for column in cells.values():
        is_start[column.rle().struct.field("len").cum_sum().to_numpy()[:-1]] = True
    starts = pl.Series(np.flatnonzero(is_start))
    runs = {role: table.texts(column, starts) for role, column in named.items()}
    if onsets is not None:
        runs["onset"] = cells["onset"].gather(starts)
    sizes = np.diff(starts.to_numpy(), append=len(table))
    return pl.DataFrame({"row": starts, "size": sizes, **runs})


def _keys(table: Table, plan: Plan, runs: pl.DataFrame) -> list[str]:
    """The roles that tell series apart."""
    others = ("subject", "label", "visit", "block", "trial", "eye", "recorded_at")
    present = [role for role in others if role in runs]
    if naming := naming_roles(plan.roles):
        # Two people, trials or eyes are never one series, even under one name.
        apart = [role for role in present if role not in ("label", "recorded_at")]
        keys = naming + [role for role in apart if _changes(runs, role, naming).any()]
    else:
        keys = [role for role in present if runs[role].n_unique() > 1] or present[:1]
    for role in keys:
        if runs[role].has_nulls():
            row = runs["row"].filter(runs[role].is_null())[0]
            problem = "leaves open which series the row belongs to. Fill it in on every row."
            raise table.refusal("missing_cell", row, plan.roles[role], problem)
    return keys


def _changes(runs: pl.DataFrame, role: str, within: str | list[str]) -> pl.Series:
    first = pl.col(role).drop_nulls().first().over(within)
    return runs.select(pl.col(role) != first).to_series()


def _check_constant(table: Table, plan: Plan, runs: pl.DataFrame, role: str) -> None:
    if (changed := _changes(runs, role, "owner")).any():
        problem = (
            f"is not the {role} that earlier rows give this series. Correct it, or give each "
            "series a name of its own in `series_column`."
        )
        row = runs["row"].filter(changed)[0]
        raise table.refusal("inconsistent_series", row, plan.roles[role], problem)
