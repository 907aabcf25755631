"""A wide table that was turned on its side, with rows of subjects and labels above the samples."""

from dataclasses import replace

import polars as pl

from factorscreen.series.readers.cells import times
from factorscreen.series.readers.cells.heads import TEXT_ROLES, role_of
from factorscreen.series.readers.cells.table import Table, check_table_size
from factorscreen.series.readers.layout import Layout


def is_turned(table: Table, layout: Layout, pupil: bool) -> bool:
    """Whether the first column holds what a wide table's header does."""
    if layout.layout not in (None, "columns") or layout.header is False or len(table) < 3:
        return False
    if layout.value_columns or layout.time_column or len(table.columns) < 2:
        return False
    first = table.sample(0)
    if first and role_of(first[0]) in (*TEXT_ROLES, "onset"):
        return len(times.time_heads(first)) > len(first) / 2
    if role_of(table.heads[0]) != "series" or any(map(role_of, table.heads[1:])):
        return False
    return layout.layout == "columns" or (pupil and times.starts_with_clock(table))


def turn(table: Table) -> Table:
    """The same table with a series a row."""
    kept = [c for c in range(1, len(table.columns)) if table.heads[c] or table.sample(c)] or [1]
    check_table_size(len(kept), len(table) + 1)
    rows = pl.DataFrame({str(column): table.columns[column] for column in kept}).cast(pl.String)
    return replace(
        table,
        heads=[table.heads[0], *table.texts(0).fill_null("")],
        columns=[pl.Series([table.heads[column] for column in kept]), *rows.transpose()],
        lines=pl.Series(kept).to_numpy() + 1,
        short_line=None,
        turned=True,
    )
