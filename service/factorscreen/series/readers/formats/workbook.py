"""Excel's .xlsx, from bytes to a table."""

from __future__ import annotations

from collections.abc import Iterator

import fastexcel

from factorscreen.deferred import pl
from factorscreen.errors import Refusal
from factorscreen.series.readers.formats.first_rows import read_first_rows
from factorscreen.series.readers.formats.workbook_limits import checked_archive
from factorscreen.series.readers.options import Layout
from factorscreen.series.readers.table import Table, as_frame
from factorscreen.series.readers.wording import listed, quoted

_LEAST_NUMBERS = 4  # a sheet with fewer is a cover or a legend


def read_workbook(content: bytes, layout: Layout) -> Table:
    archive, has_errors = checked_archive(content)
    book = fastexcel.read_excel(archive)
    name, height, cells = _chosen_sheet(book, layout)
    top = read_first_rows(_records(_frame(cells, height)), layout)
    notation = top.notation(layout, doubtful=",")
    if notation.decimal == ",":
        # Give the numeric cells a decimal comma too. They alone can be loaded as booleans.
        is_number = _load(book, name, "boolean").is_not_null()
        cells = cells.str.replace(".", ",", literal=True).zip_with(is_number, cells)
    lines = range(top.last_line + 1, height + 1)
    table = top.table("xlsx", _frame(cells, height).slice(top.last_line), lines, notation)
    if others := [other for other in book.sheet_names if other != name]:
        table.notes.append(f"The sheet {quoted(name)} was read, and not {listed(others)}.")
    if has_errors:
        table.notes.append("The workbook has error cells, such as #DIV/0!. They count as missing.")
    return table


def _chosen_sheet(book: fastexcel.ExcelReader, layout: Layout) -> tuple[str, int, pl.Series]:
    """The sheet's name and height, and its cells as texts, column after column."""
    names = book.sheet_names
    if layout.sheet:
        places = {str(place): name for place, name in enumerate(names, 1)}
        known = places | {name.casefold(): name for name in names}
        if layout.sheet.casefold() not in known:
            raise Refusal(
                "unknown_sheet",
                f"`sheet` names {quoted(layout.sheet)}. Choose from {listed(names)}.",
            )
        names = [known[layout.sheet.casefold()]]
    found: list[tuple[str, int, pl.Series]] = []
    for name in names:
        sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
        if not sheet.width or not (layout.sheet or sheet.visible == "visible"):
            continue
        # As text, fastexcel rounds numbers to nine decimals; as numbers, it drops the words.
        texts, numbers = pl.concat(pl.DataFrame(sheet).get_columns()), _load(book, name, "float")
        rounded = (texts.cast(pl.Float64, strict=False) != numbers).fill_null(False)
        cells = numbers.cast(pl.String).zip_with(rounded, texts)
        found = [*found[:1], (name, sheet.height, cells)]
        if numbers.count() >= _LEAST_NUMBERS:
            return found[-1]
    if not found:
        raise Refusal("no_data", f"There is nothing in {listed(names)}. Choose another `sheet`.")
    return found[0]


def _load(book: fastexcel.ExcelReader, name: str, kind: fastexcel.DType) -> pl.Series:
    sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes=kind)
    return pl.concat(pl.DataFrame(sheet).get_columns())


def _frame(cells: pl.Series, height: int) -> pl.DataFrame:
    return as_frame(cells.slice(at, height) for at in range(0, len(cells), height))


def _records(cells: pl.DataFrame) -> Iterator[tuple[int, list[str]]]:
    for line, row in enumerate(cells.iter_rows(buffer_size=16), 1):
        yield line, [cell or "" for cell in row]
