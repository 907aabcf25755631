"""pandas and Polars tables, read as the same table would be from a file."""

from __future__ import annotations

import sys
from datetime import timedelta
from typing import Any

import numpy as np

from factorscreen.deferred import pl
from factorscreen.errors import Refusal
from factorscreen.series.data import Data
from factorscreen.series.memory.arrays import Plain, plain_shape
from factorscreen.series.memory.plain_tables import read_plain
from factorscreen.series.readers.formats.parquet import typed_table
from factorscreen.series.readers.formats.parquet_decoder import numbers_or_texts
from factorscreen.series.readers.options import Layout
from factorscreen.series.readers.parsing.heads import role_of
from factorscreen.series.series_set import SOLE_VARIABLE, Signal, default_variables

Columns = list[tuple[str, "pl.Series"]]


def is_frame(data: Any) -> bool:
    """Whoever holds a pandas table has imported pandas, so it is not imported here."""
    libraries = filter(None, (pl, sys.modules.get("pandas")))
    return any(isinstance(data, library.DataFrame | library.Series) for library in libraries)


def read_frame(
    frame: Any, layout: Layout, signal: Signal | None, plain: Plain, keywords: dict[str, Any]
) -> Data:
    if not all(frame.shape):
        raise Refusal("no_data", "The table has no rows of data.")
    if len(frame.shape) == 2:
        columns = _columns(frame)
        numeric = sum(cells.dtype.is_numeric() for _, cells in columns)
        plain = plain_shape(numeric, layout, plain, keywords)
        index = _index(frame)
        columns = (index if _index_matters(index, columns, plain, keywords) else []) + columns
    elif plain == "wide" and _is_table_row(frame):
        return read_frame(frame.to_frame().T.infer_objects(), layout, signal, plain, keywords)
    else:
        columns, fields = _one_series(frame, plain)
        layout = layout.model_copy(update=fields)
    typed = [(head, numbers_or_texts(cells)) for head, cells in columns]
    return read_plain(typed_table("table", typed), layout, signal, plain)


def _columns(frame: Any) -> Columns:
    if isinstance(frame, pl.DataFrame):
        return [(cells.name, cells) for cells in frame]
    heads = [_head(head) for head in frame.columns]
    if list(frame.columns) == list(range(len(heads))):  # pandas' default, which names nothing
        heads = default_variables(len(heads))
    return list(zip(heads, (_from_pandas(cells) for _, cells in frame.items()), strict=True))


def _head(head: Any) -> str:
    if isinstance(head, tuple):
        return " ".join(map(_head, head))
    return str(head.total_seconds() if isinstance(head, timedelta) else head)


def _from_pandas(cells: Any) -> pl.Series:
    """By way of NumPy, since Polars' own conversion needs pyarrow."""
    if isinstance(cells.dtype, np.dtype) and cells.dtype.kind in "fiu":
        return pl.Series(cells.to_numpy(), nan_to_null=True)
    if cells.dtype.name.startswith("period"):
        cells = cells.dt.start_time
    if getattr(cells.dtype, "tz", None):
        return _with_offsets(cells)
    if cells.dtype.kind in "mM":
        return pl.Series(cells.to_numpy(f"{cells.dtype.kind}8[us]"))
    items = cells.to_numpy(object, na_value=None).tolist()
    if all(type(item) in (int, float) for item in items if item is not None):
        whole = all(type(item) is not float for item in items)
        return pl.Series(items, dtype=pl.Int64 if whole else pl.Float64, strict=False)
    return pl.Series([None if item is None else str(item) for item in items], dtype=pl.String)


def _with_offsets(cells: Any) -> pl.Series:
    """Local times with their zone's offset, from which the day of a recording is read."""
    local, utc = _from_pandas(cells.dt.tz_localize(None)), _from_pandas(cells.dt.tz_convert(None))
    minutes = (local - utc).dt.total_minutes()
    distinct = minutes.drop_nulls().unique()
    zones = {m: f"{'-' if m < 0 else '+'}{abs(m) // 60:02}:{abs(m) % 60:02}" for m in distinct}
    return local.cast(pl.String) + minutes.replace_strict(
        zones, default=None, return_dtype=pl.String
    )


def _index(frame: Any) -> Columns:
    """The levels of a pandas index."""
    if isinstance(frame, pl.DataFrame | pl.Series):
        return []
    levels = map(frame.index.get_level_values, range(frame.index.nlevels))
    return [(_head(level.name or ""), _from_pandas(level.to_series())) for level in levels]


def _row_numbers(index: Columns) -> pl.Series | None:
    """An index of unnamed integers, which is mostly left over from selecting rows."""
    unnamed = len(index) == 1 and not index[0][0] and index[0][1].dtype.is_integer()
    return index[0][1] if unnamed else None


def _index_matters(
    index: Columns, columns: Columns, plain: Plain, keywords: dict[str, Any]
) -> bool:
    """Row numbers name curves, or are even times such as years, only if nothing else does so."""
    numbers = _row_numbers(index)
    if numbers is None:  # after `set_index(..., drop=False)`, the columns repeat it
        return not {head for head, _ in index} <= {head for head, _ in columns}
    named = any(role_of(head) or not cells.dtype.is_numeric() for head, cells in columns)
    if named or "ids" in keywords or (numbers == np.arange(len(numbers))).all():
        return False
    return plain == "wide" or numbers.diff().drop_nulls().n_unique() == 1


def _is_table_row(series: Any) -> bool:
    """Whether a pandas Series is indexed by a table's heads, as `table.iloc[0]` is."""
    index = _index(series)
    return len(index) == 1 and isinstance(series.index[0], str) and not role_of(index[0][0])


def _one_series(series: Any, plain: Plain) -> tuple[Columns, dict[str, Any]]:
    """A Series as a long table, and the fields that say which column is which."""
    cells = series if isinstance(series, pl.Series) else _from_pandas(series)
    head = series.name if isinstance(series.name, str) and series.name else SOLE_VARIABLE
    index = _index(series)
    if (numbers := _row_numbers(index)) is not None:
        steps = set(numbers.diff().drop_nulls())
        counts_rows = steps <= {1} and (plain == "wide" or numbers[0] == 0)
        index = [] if counts_rows or len(steps) > 1 else index
    if len(index) == 1 and not isinstance(series.index[0], str):
        index = [(index[0][0] or "time", index[0][1])]
    return [*index, (head, cells)], {"value_columns": [head]}
