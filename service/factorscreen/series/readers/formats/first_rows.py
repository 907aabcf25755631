"""The first rows of a text file or a sheet: where its table starts, and how it writes numbers."""

from __future__ import annotations

import re
import statistics
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from factorscreen.deferred import pl
from factorscreen.errors import Refusal
from factorscreen.series.readers.options import Layout
from factorscreen.series.readers.parsing.heads import TEXT_ROLES, role_of, text_columns
from factorscreen.series.readers.parsing.numbers import (
    Notation,
    is_number,
    is_word,
    reads_either_way,
)
from factorscreen.series.readers.table import Table
from factorscreen.series.readers.wording import listed, quoted

_LEAST_ROWS, _MOST_ROWS, _MOST_LINES, _ENOUGH_CELLS = 8, 100, 10_000, 2_000
_DATE = re.compile(r"\d{1,4}[-/.]\d{1,2}([-/.]\d{1,4}.*)?")


class Row(NamedTuple):
    line: int
    cells: list[str]
    """Stripped, and without the empty ones at the end."""


@dataclass(frozen=True)
class FirstRows:
    heads: list[str]
    body: list[Row]
    """The first rows of data."""
    last_line: int
    """The last line before the data."""
    notes: list[str]

    def notation(self, layout: Layout, doubtful: str) -> Notation:
        """The file's notation. If only cells like 1,234 with a `doubtful` mark show it, refuse."""
        if layout.decimal:
            return Notation(layout.decimal, grouped=True)
        names = text_columns(self.heads, layout)
        cells = [
            (row.line, cell)
            for row in self.body
            for column, cell in enumerate(row.cells[:_ENOUGH_CELLS])
            if column not in names
        ]
        if shown := Notation.shown_by(c for _, c in cells) or Notation.shown_by(self.heads):
            return shown
        for line, cell in cells:
            if reads_either_way(cell) and cell[-4] in doubtful:
                raise Refusal(
                    "ambiguous_number",
                    f"Line {line}: in {quoted(cell)}, {cell[-4]!r} may be the decimal mark or may "
                    "group thousands. Set `decimal` to `point` or `comma`.",
                )
        return Notation("," if "." in doubtful else ".")

    def table(
        self,
        format: str,
        frame: pl.DataFrame,
        lines: range | NDArray[np.int64],
        notation: Notation,
        short_line: int | None = None,
    ) -> Table:
        """The table of all the rows below the header, less the empty ones."""
        heads = self.heads + [""] * (frame.width - len(self.heads))
        notes = self.notes.copy()
        if notation.decimal == ",":
            notes.append("The comma was taken for the decimal mark.")
        table = Table(format, heads, frame.get_columns(), lines, notation, notes, short_line)
        empty = _empty_rows(table.columns)
        if empty is None:
            return table
        notes.append(f"Empty rows were passed over: {empty.sum():,}.")
        return table.filter(~empty)


def read_first_rows(records: Iterable[tuple[int, Sequence[str]]], layout: Layout) -> FirstRows:
    """From a file's rows, each with the number of its last line."""
    skipped = layout.skip_rows or 0
    rows = _filled_rows(record for record in records if record[0] > skipped)
    start = 0
    if rows and layout.skip_rows is None:
        usual = statistics.median_high(
            len(row.cells) for row in rows[len(rows) // 2 :][-_LEAST_ROWS:]
        )
        while start < len(rows) - 1 and _is_title(rows[start:], usual, layout):
            start += 1
    notes = [
        f"Line {row.line} stands above the table and was passed over: {listed(row.cells)}."
        for row in rows[:start]
    ]
    body = rows[start + (layout.header is not False) :]
    if not body:
        found = f"only {listed(rows[-1].cells)}" if rows else "nothing"
        raise Refusal(
            "no_data",
            f"The file has no rows of data: it holds {found}. Export it again, or set "
            "`header=false` if that row is the data.",
        )
    if layout.header is False:
        return FirstRows([""] * max(len(row.cells) for row in body), body, body[0].line - 1, notes)
    heads = [unicodedata.normalize("NFC", head) for head in rows[start].cells]
    heads[0] = heads[0].removeprefix("# ")  # as NumPy's savetxt writes a header
    return FirstRows(heads, body, rows[start].line, notes)


def _filled_rows(records: Iterable[tuple[int, Sequence[str]]]) -> list[Row]:
    rows: list[Row] = []
    seen = 0
    for line, record in islice(records, _MOST_LINES):
        cells = [cell.strip() for cell in record]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows.append(Row(line, cells))
            seen += min(len(cells), _ENOUGH_CELLS // _LEAST_ROWS)
        if len(rows) >= _MOST_ROWS or seen >= _ENOUGH_CELLS:
            break
    return rows


def _is_title(rows: list[Row], usual: int, layout: Layout) -> bool:
    """Whether the first of `rows` is a title above a table whose rows have `usual` cells."""
    row, below = rows[0].cells, rows[1].cells
    if layout.header is False:
        return _is_name(row[0]) and (row[0].startswith("# ") or len(row) == 1 < usual)
    if len(row) == 1 < usual:
        return is_word(row[0]) or any(map(_is_name, below))
    if not any(map(_is_name, row)):
        return False
    if len(row) == 2 < usual:
        # A short header over bare numbers is still the header; its rows will be refused.
        return (
            not _all_names(row)
            or any(map(_is_name, below))
            or _follows_empty_line(rows, 1)
            or not row[0]
        )
    known, known_below = (sum(bool(role_of(cell)) for cell in cells) for cells in (row, below))
    wider_header = 2 * len(row) <= len(below) and any(map(_is_name, below))
    apart = _follows_empty_line(rows, 1) or wider_header
    if len(row) < usual and (known_below > known or (apart and not known)):
        return True
    if len(row) == len(below) and role_of(below[0]) in TEXT_ROLES and known_below == 1:
        return False  # the subjects or labels of a table with a series a column
    distinct, distinct_below = (len(set(cells) - {""}) for cells in (row, below))
    if _all_names(below) and (known_below, distinct_below) > (known, distinct):
        return True
    return _ends_in_a_header(rows, usual)


def _ends_in_a_header(rows: list[Row], usual: int) -> bool:
    """Whether only names and values stand here, up to an empty line and then a row of heads."""
    for place in range(1, len(rows) - 1):
        cells = rows[place].cells
        if _follows_empty_line(rows, place):
            # A header over rows of data looks the same, so ask for further evidence.
            proven = place == 1 or not _all_names(rows[0].cells) or any(map(role_of, cells))
            return proven and _all_names(cells) and len(cells) >= usual
        if len(cells) > 2 or not _is_name(cells[0]):
            break
    return False


def _follows_empty_line(rows: list[Row], place: int) -> bool:
    return rows[place].line > rows[place - 1].line + 1


def _is_name(cell: str) -> bool:
    return is_word(cell) and not _DATE.fullmatch(cell)


def _all_names(cells: list[str]) -> bool:
    return all(_is_name(cell) for cell in cells if cell) and not any(map(is_number, cells))


def _empty_rows(columns: list[pl.Series]) -> NDArray[np.bool_] | None:
    if any(cells.dtype != pl.String and not cells.has_nulls() for cells in columns):
        return None
    empty = np.ones(len(columns[0]), dtype=bool)
    for cells in columns:
        rest = cells.filter(pl.Series(empty))
        if rest.null_count() == len(rest):
            continue
        blank = rest.str.strip_chars() == "" if rest.dtype == pl.String else rest.is_null()
        empty[empty] = blank.fill_null(True).to_numpy()
        if not empty.any():
            return None
    return empty
