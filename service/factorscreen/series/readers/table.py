"""A table of any format, as named columns whose cells are taken strictly as numbers or texts."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from factorscreen.deferred import pl
from factorscreen.errors import Refusal
from factorscreen.limits import MAX_CELLS, MAX_TEXT, MAX_UNPACKED_BYTES
from factorscreen.series.readers.parsing.numbers import Notation, is_missing, is_number
from factorscreen.series.readers.wording import quoted

MAX_COLUMNS = 100_000

_SAMPLE = 50  # cells that tell what a column holds
_BLOCK_CELLS = 200_000
_CONTROL = r"[\x00-\x1f\x7f]"
_CLEAN = r"^[!-~]+(?: [!-~]+)*$"
_PADDED = re.compile(r"0\d+")  # a code such as 007, not a number
# Meant as numbers, though they cannot be read as such: $1.50, 5 mm.
_AMOUNT = re.compile(r"[-+(]?[$€£¥₽] ?[-\d.,]+\)?|[-+]?\d[\d.,]*( ?[%$€£¥₽]| ?mm| ?px)|-?inf")


def check_table_size(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise Refusal(
            "too_much_data",
            f"The table has {columns:,} columns and the limit is {MAX_COLUMNS:,}. "
            "Send long series down the rows, or as .npy.",
        )
    if rows * columns > MAX_CELLS:
        raise Refusal(
            "too_much_data",
            f"The table has {rows:,} rows of {columns:,} cells and the limit is {MAX_CELLS:,} "
            "cells. Send it in parts.",
        )


def check_unpacked_size(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise Refusal(
            "too_much_data",
            f"The file unpacks to more than the limit of {MAX_UNPACKED_BYTES:,} bytes. "
            "Send it in parts.",
        )


def as_frame(columns: Iterable[pl.Series]) -> pl.DataFrame:
    return pl.DataFrame({str(place): cells for place, cells in enumerate(columns)})


def filled_lengths(values: NDArray[np.float64]) -> NDArray[np.int64]:
    """How far each row goes before only missing cells follow."""
    return values.shape[1] - np.isnan(values)[:, ::-1].argmin(axis=1)


@dataclass(frozen=True)
class Table:
    format: str
    heads: list[str]
    """One a column; empty where it has none."""
    columns: list[pl.Series]
    """Texts, or numbers where those are already parsed."""
    lines: range | NDArray[np.int64]
    """Each row's number as an editor or a spreadsheet shows it."""
    notation: Notation = field(default_factory=Notation)
    notes: list[str] = field(default_factory=list)
    short_line: int | None = None
    """The first line that ends before the header does."""
    transposed: bool = False
    """Whether the rows are the file's columns."""
    file_bytes: int | None = None
    """The size of the file that held it, if one did."""

    def __len__(self) -> int:
        return len(self.lines)

    def name(self, column: int) -> str:
        return self.heads[column] or f"column {column + 1}"

    def line(self, row: int) -> str:
        word = "line" if self.format in ("csv", "tsv") else "row"
        return f"{'column' if self.transposed else word} {self.lines[row]}"

    def refusal(self, code: str, row: int, column: int, problem: str) -> Refusal:
        """A refusal that begins with where a cell is and what it holds."""
        head = quoted(self.heads[column]) if self.heads[column] else column + 1
        cell = self.columns[column][int(row)]
        held = "an empty cell" if cell is None else quoted(cell)
        across = "row" if self.transposed else "column"
        return Refusal(code, f"{self.line(row).capitalize()}, {across} {head}: {held} {problem}")

    def check(self, faulty: NDArray[np.bool_], code: str, column: int, problem: str) -> None:
        """Refuse the first of the rows that are `faulty`."""
        if faulty.any():
            raise self.refusal(code, int(faulty.argmax()), column, problem)

    def filter(self, kept: NDArray[np.bool_]) -> Self:
        mask = pl.Series(kept)
        columns = [column.filter(mask) for column in self.columns]
        return replace(self, columns=columns, lines=np.asarray(self.lines)[kept])

    def distinct_rows(self, columns: Iterable[int]) -> int:
        return as_frame(self.columns[column] for column in columns).n_unique()

    def sample(self, column: int) -> list[str]:
        """A column's first cells that are not missing."""
        cells = self.columns[column]
        if cells.null_count() == len(cells):
            return []
        for part in (cells.head(_SAMPLE), cells):
            texts = part.drop_nulls().cast(pl.String).str.strip_chars()
            texts = texts if part is not cells else texts.unique(maintain_order=True)
            if found := [text for text in texts.head(_SAMPLE) if not is_missing(text)]:
                return found
        return []

    def holds_numbers(self, column: int) -> bool:
        """Whether a column is meant as numbers, so that a word in it is a fault to report."""
        if self.columns[column].dtype.is_numeric():
            return bool(self.columns[column].is_not_nan().any())
        cells = self.sample(column)
        if any(_PADDED.fullmatch(cell) for cell in cells):
            return False
        return 2 * sum(is_number(c) or bool(_AMOUNT.fullmatch(c)) for c in cells) >= len(cells) > 0

    def numbers(self, columns: Sequence[int]) -> NDArray[np.float64]:
        """Rows × `columns`, with NaN for a missing cell."""
        parsed = self._parsed([c for c in columns if self.columns[c].dtype == pl.String])
        chosen = [parsed.get(column, self.columns[column]) for column in columns]
        if len(chosen) == 1:
            return chosen[0].cast(pl.Float64).to_numpy(writable=True)[:, None]
        return _by_rows(as_frame(chosen))

    def required_numbers(self, column: int, what: str) -> NDArray[np.float64]:
        numbers = self.numbers([column])[:, 0]
        problem = f"is not {what}. Fill it in, or remove the row."
        self.check(~np.isfinite(numbers), "missing_cell", column, problem)
        return numbers

    def texts(self, column: int, rows: pl.Series | None = None) -> pl.Series:
        """A column, or its cells at `rows`, as names fit to store; null where empty."""
        cells = self.columns[column] if rows is None else self.columns[column].gather(rows)
        if cells.dtype != pl.String:
            cells = cells.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
        cells = cells.rechunk()
        if cells.str.contains(_CLEAN).all() and not (cells.str.len_bytes() > MAX_TEXT).any():
            return cells
        cells = cells.str.strip_chars().str.normalize("NFC").replace("", None)
        unfit = (cells.str.len_chars() > MAX_TEXT) | cells.str.contains(_CONTROL)
        if unfit.any():
            place = unfit.arg_true()[0]
            problem = f"has over {MAX_TEXT} characters, or a control character. Correct it."
            raise self.refusal("bad_text", place if rows is None else rows[place], column, problem)
        return cells

    def names(self, columns: Sequence[int]) -> list[str]:
        """The heads of `columns`, as distinct names fit to store."""
        places: dict[str, int] = {}
        for column in columns:
            name = self.name(column)
            if len(name) > MAX_TEXT or re.search(_CONTROL, name):
                raise Refusal(
                    "bad_text",
                    f"In the header row, column {column + 1}: {quoted(name)} has over {MAX_TEXT} "
                    "characters, or a control character. Correct it.",
                )
            if places.setdefault(name, column) != column:
                raise Refusal(
                    "duplicate_column",
                    f"Columns {places[name] + 1} and {column + 1} are both called {quoted(name)}. "
                    "Rename one, or choose by place in `value_columns`.",
                )
        return list(places)

    def _parsed(self, columns: Sequence[int]) -> dict[int, pl.Series]:
        if not columns:
            return {}
        # Parsed as one long column, so that a very wide table costs no more calls.
        cells = pl.concat([self.columns[column] for column in columns])
        numbers, bad = self.notation.parse(cells)
        if bad is not None:
            problem = (
                f"is not a number with the decimal mark {self.notation.decimal!r}. Correct it, or "
                "state the file's mark in `decimal`."
                if is_number(cells[bad].strip())
                else "is not a number. Correct or empty the cell, remove the row if it holds units "
                "or totals, or leave the column out of `value_columns`."
            )
            raise self.refusal("not_a_number", bad % len(self), columns[bad // len(self)], problem)
        return {c: numbers.slice(i * len(self), len(self)) for i, c in enumerate(columns)}


def _by_rows(frame: pl.DataFrame) -> NDArray[np.float64]:
    """`to_numpy(order="c")`, several times as fast: it transposes blocks that fit the cache."""
    numbers = np.empty(frame.shape)
    step = max(_BLOCK_CELLS // frame.width, 1_000)

    def fill(start: int) -> None:
        numbers[start : start + step] = frame.slice(start, step).to_numpy()

    with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
        list(pool.map(fill, range(0, frame.height, step)))
    return numbers
