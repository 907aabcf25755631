"""A transposed wide table: one series per column, under rows of subjects and labels."""

from dataclasses import replace

from factorscreen.deferred import pl
from factorscreen.series.readers.options import Layout
from factorscreen.series.readers.parsing import times
from factorscreen.series.readers.parsing.heads import TEXT_ROLES, role_of
from factorscreen.series.readers.table import Table, as_frame, check_table_size


def is_transposed(table: Table, layout: Layout, pupil: bool) -> bool:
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


def transpose(table: Table) -> Table:
    """The same table with one series per row."""
    kept = [c for c in range(1, len(table.columns)) if table.heads[c] or table.sample(c)] or [1]
    check_table_size(len(kept), len(table) + 1)
    rows = as_frame(table.columns[column] for column in kept).cast(pl.String)
    return replace(
        table,
        heads=[table.heads[0], *table.texts(0).fill_null("")],
        columns=[pl.Series([table.heads[column] for column in kept]), *rows.transpose()],
        lines=pl.Series(kept).to_numpy() + 1,
        short_line=None,
        transposed=True,
    )
