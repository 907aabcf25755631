"""Excel's .xlsx, from bytes to a table."""

import io
import re
import zipfile
from collections.abc import Iterator

import fastexcel
import polars as pl

from service.errors import Refusal
from service.series.readers.layout import Layout
from service.series.readers.table import Table, check_table_size, check_unpacked_size
from service.series.readers.top import read_top
from service.series.readers.wording import listed, quoted

# The opening tag of a cell that holds something; one that is only formatted closes itself.
_CELL = r"<(?:\w+:)?c(?:\s[^<>]*[^/<>])?>"


def read_workbook(content: bytes, layout: Layout) -> Table:
    book = fastexcel.read_excel(_checked_archive(content))
    name, cells = _chosen_sheet(book, layout)
    top = read_top(_records(cells), layout)
    notation = top.notation(layout, doubtful=",")
    lines = range(top.last_line + 1, cells.height + 1)
    table = top.table("xlsx", cells.slice(top.last_line), lines, notation)
    if others := [other for other in book.sheet_names if other != name]:
        table.notes.append(f"The sheet {quoted(name)} was read, and not {listed(others)}.")
    return table


def _checked_archive(content: bytes) -> bytes:
    """The workbook packed anew from parts whose size is known to be bearable."""
    checked = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as archive, zipfile.ZipFile(checked, "w") as copy:
        if "xl/workbook.xml" not in archive.namelist():
            raise Refusal(
                "unknown_format",
                "The file is an archive, but not an .xlsx workbook. Send .xlsx, CSV or .npy.",
            )
        check_unpacked_size(sum(part.file_size for part in archive.infolist()))
        for name in set(archive.namelist()):
            with archive.open(name) as stream:
                part = stream.read(archive.getinfo(name).file_size)
            _check_extent(part)
            copy.writestr(name, part)
    return checked.getvalue()


def _check_extent(part: bytes) -> None:
    """A sheet is held as a full rectangle, so two cells far apart can fill the memory."""
    if b"sheetData" not in part:
        return
    tags = pl.Series([part.decode(errors="replace")]).str.extract_all(_CELL).explode().drop_nulls()
    places = tags.str.extract_groups(r"""\sr\s*=\s*["']([A-Za-z]+)(\d+)""").struct.unnest()
    letters, rows = places.get_columns()
    width = max(map(_column_number, letters.drop_nulls().unique()), default=0)
    height = int(
        rows.cast(pl.Float64, strict=False).clip(0, 2**32).fill_null(0).to_numpy().max(initial=0)
    )
    if letters.has_nulls():  # such cells follow one another
        pieces = re.split(rb"<(?:\w+:)?row\b", part)
        height += len(pieces)
        width += max(len(re.findall(rb"<(?:\w+:)?c\b", piece)) for piece in pieces)
    check_table_size(height, width)


def _column_number(letters: str) -> int:
    number = 0
    for letter in letters.upper()[:8]:
        number = 26 * number + ord(letter) - ord("A") + 1
    return number


def _chosen_sheet(book: fastexcel.ExcelReader, layout: Layout) -> tuple[str, pl.DataFrame]:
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
    for name in names:
        sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
        if sheet.width and (layout.sheet or sheet.visible == "visible"):
            numbers = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="float")
            return name, _with_all_digits(pl.DataFrame(sheet), pl.DataFrame(numbers))
    raise Refusal("no_data", f"There is nothing in {listed(names)}. Choose another `sheet`.")


def _with_all_digits(texts: pl.DataFrame, numbers: pl.DataFrame) -> pl.DataFrame:
    """As text, fastexcel rounds numbers to nine decimals; as numbers, it drops the words."""
    text, number = pl.concat(texts.get_columns()), pl.concat(numbers.get_columns())
    rounded = (text.cast(pl.Float64, strict=False) != number).fill_null(False)
    cells = number.cast(pl.String).zip_with(rounded, text)
    height = texts.height
    return pl.DataFrame({str(c): cells.slice(c * height, height) for c in range(texts.width)})


def _records(cells: pl.DataFrame) -> Iterator[tuple[int, list[str]]]:
    for line, row in enumerate(cells.iter_rows(buffer_size=16), 1):
        yield line, [cell or "" for cell in row]
