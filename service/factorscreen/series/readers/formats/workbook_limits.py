"""Limits on an .xlsx workbook's unpacked size, checked before it is loaded (zip bombs)."""

from __future__ import annotations

import io
import re
import zipfile

from factorscreen.deferred import pl
from factorscreen.errors import Refusal
from factorscreen.series.readers.table import check_table_size, check_unpacked_size

# The opening tag of a row or a cell that holds something; an empty one closes itself.
_TAG = r"""<(?:\w+:)?%s(?:\s(?:"[^"]*"|'[^']*'|[^"'/>])*)?>"""
_BYTES_A_CELL = 32
_FEW_CELLS, _MOST_EMPTY = 1_000_000, 50


def checked_archive(content: bytes) -> tuple[bytes, bool]:
    """The workbook repacked from its checked parts, and whether it has error cells."""
    checked, tags, longest_text = io.BytesIO(), pl.Series(dtype=pl.String), 0
    with zipfile.ZipFile(io.BytesIO(content)) as archive, zipfile.ZipFile(checked, "w") as copy:
        if "xl/workbook.xml" not in archive.namelist():
            raise Refusal(
                "unknown_format",
                "The file is an archive, but not an .xlsx workbook. Send .xlsx, CSV or .npy.",
            )
        check_unpacked_size(sum(part.file_size for part in archive.infolist()))
        for name in set(archive.namelist()):
            with archive.open(name) as stream:
                part = stream.read(archive.getinfo(name).file_size)  # no more than it announced
            if b"sheetData" in part:
                tags.append(_checked_cells(part.decode(errors="replace")))
            elif name.lower().endswith("sharedstrings.xml"):
                longest_text = max(map(len, re.split(rb"<(?:\w+:)?si\b", part)[1:]), default=0)
                part = re.sub(rb"\suniqueCount\s*=", b" unused=", part)  # it sizes an allocation
            copy.writestr(name, part)
    # A text is stored once, and copied for every cell that shows it.
    check_unpacked_size(longest_text * int(tags.str.contains(r"""\st=["']s["']""").sum()))
    return checked.getvalue(), tags.str.contains(r"""\st=["']e["']""").any()


def _checked_cells(sheet: str) -> pl.Series:
    """The cells' tags. A sheet is held as a rectangle, so two cells far apart fill the memory."""
    text = pl.Series([sheet])
    cells, rows = (text.str.extract_all(_TAG % tag).explode().drop_nulls() for tag in ("c", "row"))
    place = r"""\sr\s*=\s*["']([A-Za-z]*)(\d+)"""
    letters = cells.str.extract(place, 1)
    numbers = pl.concat([cells, rows]).str.extract(place, 2).cast(pl.Int64).drop_nulls()
    height = int(numbers.to_numpy().max(initial=0))
    width = max(map(_column_number, letters.drop_nulls().unique()), default=0)
    if letters.has_nulls():  # cells without a place follow one another
        lines = re.split(r"<(?:\w+:)?row\b", sheet)
        height += len(lines)
        width += max(len(re.findall(r"<(?:\w+:)?c\b", line)) for line in lines)
    check_table_size(height, width)
    check_unpacked_size(_BYTES_A_CELL * height * width)
    if height * width > max(_FEW_CELLS, _MOST_EMPTY * len(cells)):
        raise Refusal(
            "too_much_data",
            f"A sheet reaches to row {height:,} and column {width:,} and is nearly all empty. "
            "Remove the stray cells far from its table.",
        )
    return cells


def _column_number(letters: str) -> int:
    """A is 1, and AA is 27."""
    return sum((ord(letter) - 64) * 26**p for p, letter in enumerate(letters.upper()[:8][::-1]))
