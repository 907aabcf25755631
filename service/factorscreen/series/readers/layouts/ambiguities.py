"""Refusals of rows that could be misread: data as a header, totals as a series, or a gap."""

import re

import numpy as np

from factorscreen.errors import Refusal
from factorscreen.series.readers.options import Layout
from factorscreen.series.readers.parsing import times
from factorscreen.series.readers.parsing.dates import is_date
from factorscreen.series.readers.parsing.heads import role_of
from factorscreen.series.readers.parsing.numbers import is_missing, is_number
from factorscreen.series.readers.table import Table
from factorscreen.series.readers.wording import listed

_TOTAL = re.compile(r"(grand )?totals?|sum|summe|gesamt|average|mean|итого|всего", re.IGNORECASE)
_LEAST_BARE_TIMES = 8


def check_cells_have_heads(table: Table, layout: Layout) -> None:
    """Cells beyond the header mean that a row was split in the wrong places."""
    if layout.header is False:
        return
    headed = [column for column, head in enumerate(table.heads) if head] or [0]
    # The caller may choose a column without a head by its place, but none past the header's end.
    for column in range(headed[-1 if layout.value_columns else 0], len(table.heads)):
        if not table.heads[column] and table.sample(column):
            problem = (
                "has no head above it. Give the column a head, quote cells that hold the "
                "delimiter (such as decimal commas), or set `header`, `skip_rows` or `delimiter`."
            )
            row = table.texts(column).is_not_null().arg_true()[0]
            raise table.refusal("extra_cells", row, column, problem)


def check_first_row_is_header(table: Table, timed: list[int], layout: Layout) -> None:
    """Refuse a first row that may as well be data: taking it for heads would lose it."""
    if layout.header is not None or table.format in ("parquet", "table"):
        return
    names = [c for c, head in enumerate(table.heads) if head and not _is_figure(head)]
    if not any(map(_is_figure, table.heads)) or any(role_of(table.heads[c]) for c in names):
        return
    if len(timed) < 2 and any(
        table.holds_numbers(c) and not is_missing(table.heads[c]) for c in names
    ):
        return
    if len(timed) > 1 and _are_surely_times(table, timed, bool(names) or not table.heads[0]):
        table.notes.append("The first row was read as heads. If it is data, set `header=false`.")
        return
    raise Refusal(
        "ambiguous_header",
        f"The first row of the table ({listed(table.heads)}) may be data or heads. Set "
        "`header=false` if it is data, or `header=true` if it holds times or names.",
    )


def check_last_row_is_data(table: Table, names: int | None, layout: Layout) -> None:
    """Totals or a footnote below the table would pass for one more series."""
    last = len(table) - 1
    if names is None or layout.series_column or not last:
        return
    totals = _TOTAL.fullmatch(str(table.columns[names][last]).strip(" :"))
    apart = table.lines[last] == table.short_line or table.lines[last] > table.lines[last - 1] + 1
    if totals or (apart and sum(cells[last] not in (None, "") for cells in table.columns) == 1):
        problem = "looks like totals or a footnote. Remove it, or set `series_column` to keep it."
        raise table.refusal("not_a_series", last, names, problem)


def check_no_sample_is_skipped(table: Table) -> None:
    """In a table of one column, nothing tells an empty row from a missing sample."""
    if len(table.columns) == 1 and table.lines[-1] - table.lines[0] >= len(table):
        row = int((np.diff(table.lines) > 1).argmax())
        raise Refusal(
            "missing_cell",
            f"An empty row follows {table.line(row)}, and in a table of one column it may be a "
            "missing sample. Write NA there, or remove it.",
        )


def _is_figure(head: str) -> bool:
    return is_number(head) or is_date(head)


def _are_surely_times(table: Table, timed: list[int], beside_names: bool) -> bool:
    dated = [is_date(table.heads[column]) for column in timed]
    if any(dated):
        return all(dated)
    clock = times.head_times(table, timed, Layout()).times
    if not (clock[1:] > clock[:-1]).all():
        return False
    if beside_names and (not table.heads[0] or np.isin(clock, np.arange(1800, 2200)).all()):
        return True
    # A trend or a ramp rises evenly too, but then the row below it does the same.
    enough = beside_names or len(timed) >= _LEAST_BARE_TIMES
    top = table.filter(np.arange(len(table)) == 0)
    return enough and times.is_even(clock) and not times.is_even(top.numbers(timed)[0])
