"""CSV, TSV and other delimited text, from bytes to a table."""

from __future__ import annotations

import codecs
import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from factorscreen.deferred import pl
from factorscreen.errors import Refusal
from factorscreen.limits import FREE_CELLS
from factorscreen.series.readers.formats.first_rows import FirstRows, read_first_rows
from factorscreen.series.readers.options import Layout
from factorscreen.series.readers.parsing.heads import text_columns
from factorscreen.series.readers.parsing.numbers import is_number
from factorscreen.series.readers.table import MAX_COLUMNS, Table, check_table_size

Rows = tuple["pl.DataFrame", range | NDArray[np.int64], int | None]
"""The cells below the header, each row's line number, and the first line that ends early."""

_DELIMITERS = ";\t,|"
_PLAIN_NUMBER = re.compile(r"(-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?)?")
_BATCH_CELLS = 1_000_000
_MOST_CELLS_PER_BYTE = 20


def read_delimited(content: bytes, layout: Layout) -> Table:
    text = _as_utf8(content, layout.encoding or "utf-8")
    line_count = _count_lines(text)
    check_table_size(line_count, 1)
    delimiter = layout.delimiter or _delimiter(text, layout)
    top = read_first_rows(_records(text, delimiter), layout)
    # Where semicolons separate cells, a point is as likely to group thousands as a comma is.
    notation = top.notation(layout, doubtful=".," if delimiter == ";" else ",")
    numeric = _plain_columns(top, layout) if notation.decimal == "." else set()
    rows = _read_regular(text, delimiter, top, numeric, line_count)
    frame, lines, short_line = rows or _read_irregular(text, delimiter, top)
    return top.table("tsv" if delimiter == "\t" else "csv", frame, lines, notation, short_line)


def _read_regular(
    text: bytes, delimiter: str, top: FirstRows, numeric: set[int], line_count: int
) -> Rows | None:
    """By Polars, if each line is one row and none is longer than the first ones."""
    if delimiter == " " or re.search(rb'\r[^\n]| "', text[:100_000]):
        return None
    width = next(len(cells) for n, cells in _records(text, delimiter) if n == top.body[0].line)
    width = max(width, len(top.heads), *(len(row.cells) for row in top.body))
    lines = range(top.last_line + 1, line_count + 1)
    _check_size(text, len(lines), width)
    # Polars would unpack a text that happens to begin like a zlib stream.
    source = codecs.BOM_UTF8 + text if text.startswith((b"x\x01", b"x^", b"x\xda")) else text
    for floats in (numeric, set()):
        with suppress(pl.exceptions.PolarsError):
            frame = pl.read_csv(
                source,
                has_header=False,
                skip_lines=top.last_line,
                separator=delimiter,
                quote_char='"' if b'"' in text else None,
                schema={str(c): pl.Float64 if c in floats else pl.String for c in range(width)},
                missing_columns="insert",
            )
            if frame.height == len(lines):
                has_gaps = frame.to_series(len(top.heads) - 1).has_nulls()
                return (
                    frame,
                    lines,
                    _short_line(text, delimiter.encode(), top) if has_gaps else None,
                )
    return None


def _read_irregular(text: bytes, delimiter: str, top: FirstRows) -> Rows:
    """By the standard library, which takes ragged rows, stray quotes and any line end."""
    frames, lines, width, short = [], [], len(top.heads), None
    batch: list[list[str]] = []
    for line, cells in _records(text, delimiter):
        if line <= top.last_line or not cells:
            continue
        if not short and len(cells) < len(top.heads) and "".join(cells).strip():
            short = line
        lines.append(line)
        batch.append(cells)
        width = max(width, len(cells))
        _check_size(text, len(lines), width)
        if len(batch) * width >= _BATCH_CELLS:
            frames.append(_frame(batch, width))
            batch = []
    return pl.concat([*frames, _frame(batch, width)], how="diagonal"), np.array(lines), short


def _check_size(text: bytes, rows: int, width: int) -> None:
    check_table_size(rows, width)
    if rows * width > max(FREE_CELLS, _MOST_CELLS_PER_BYTE * len(text)):
        raise Refusal(
            "too_much_data",
            f"The table is {width:,} cells wide, but nearly all of its rows end far earlier. "
            "Remove the empty rows and unused heads, and send the long series apart.",
        )


def _plain_columns(top: FirstRows, layout: Layout) -> set[int]:
    """The columns that Polars may parse as numbers at once, which spares a copy as text."""
    cells = (cell for row in top.body for cell in enumerate(row.cells))
    odd = {column for column, cell in cells if not _PLAIN_NUMBER.fullmatch(cell)}
    width = max(len(top.heads), *(len(row.cells) for row in top.body))
    return set(range(1, width)) - odd - text_columns(top.heads, layout)


def _short_line(text: bytes, delimiter: bytes, top: FirstRows) -> int | None:
    """The first line that ends before the header does."""
    for number, line in islice(enumerate(io.BytesIO(text), 1), top.last_line, None):
        if line.count(delimiter) < len(top.heads) - 1 and line.strip(delimiter + b" \t\r\n"):
            return number
    return None


def _as_utf8(content: bytes, encoding: str) -> bytes:
    remedy = "Name the file's encoding in the field `encoding`, such as windows-1251 or utf-16."
    try:
        if encoding != "utf-8" or not content.isascii():
            content = content.decode(encoding).removeprefix("\ufeff").encode()
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        detail = f"Line {line} is not {encoding.upper()} text. {remedy}"
        raise Refusal("bad_encoding", detail) from None
    if b"\0" in content[:4]:
        raise Refusal("bad_encoding", f"The file is not {encoding.upper()} text. {remedy}")
    return content


def _count_lines(text: bytes) -> int:
    # Several times as fast as bytes.count.
    data, step = np.frombuffer(text, np.uint8), 2**18
    ends = sum(np.count_nonzero(data[i : i + step] == 10) for i in range(0, len(data), step))
    return int(ends) + (not text.endswith(b"\n"))


def _delimiter(text: bytes, layout: Layout) -> str:
    """The character that splits the first lines into the most numbers."""
    start = text[:20_000].decode(errors="ignore")
    lines = start.splitlines()[:200]

    def numbers(delimiter: str) -> int:
        rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        return sum(is_number(cell.strip()) for row in rows if len(row) > 1 for cell in row)

    marks = [mark for mark in _DELIMITERS if mark in start]
    # Spaces also stand in names and dates, so they are delimiters only where nothing else does.
    if 2 * sum(any(mark in line for mark in marks) for line in lines) <= len(lines):
        marks.append(" ")
    if marks == [","] == [layout.decimal] and all(map(is_number, filter(None, lines[1:]))):
        return ";"  # one column of decimal commas
    if len(marks) == 1 and marks != [" "]:
        return marks[0]
    best = max(marks, key=numbers)
    return best if numbers(best) else max(",;\t", key=start.count)


def _records(text: bytes, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Each row, with the number of its last line."""

    def lines() -> Iterator[str]:
        for line in io.TextIOWrapper(io.BytesIO(text), "utf-8", newline=""):
            if len(line) > MAX_COLUMNS:
                check_table_size(1, line.count(delimiter))
            yield line

    reader = csv.reader(lines(), delimiter=delimiter, skipinitialspace=True, strict=True)
    last = 0
    try:
        for cells in reader:
            last = reader.line_num
            yield last, cells
    except csv.Error as error:
        raise Refusal(
            "malformed_file",
            f"Line {last + 1} cannot be parted into cells at {delimiter!r} ({error}). Close its "
            "quotation marks, or name the character between cells in `delimiter`.",
        ) from None


def _frame(rows: list[list[str]], width: int) -> pl.DataFrame:
    padded = [[cell or None for cell in row] + [None] * (width - len(row)) for row in rows]
    return pl.DataFrame(padded, {str(c): pl.String for c in range(width)}, orient="row")
