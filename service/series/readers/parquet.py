"""Parquet, from bytes to a table."""

import io
import unicodedata

import polars as pl

from service.errors import Refusal
from service.series.readers.table import Table, check_table_size, check_unpacked_size
from service.series.readers.thrift import read_struct
from service.series.readers.wording import listed

_PANDAS_INDEX = "__index_level_0__"


def read_parquet(content: bytes) -> Table:
    _check_footer(content)
    schema = pl.read_parquet_schema(io.BytesIO(content))
    if odd := [name for name, kind in schema.items() if kind.is_nested() or kind == pl.Binary]:
        raise Refusal(
            "bad_column",
            f"The columns {listed(odd)} hold lists, structures or bytes. Send one number or "
            "text a cell, as a wide or a long table.",
        )
    frame = pl.read_parquet(io.BytesIO(content))
    if frame.is_empty():
        raise Refusal("no_data", "The file has no rows of data. Export it again.")
    names = sorted(frame.columns, key=lambda name: name != _PANDAS_INDEX)
    heads = ["" if n == _PANDAS_INDEX else unicodedata.normalize("NFC", n.strip()) for n in names]
    columns = [_numbers_or_texts(frame[name]) for name in names]
    return Table("parquet", heads, columns, range(1, frame.height + 1))


def _check_footer(content: bytes) -> None:
    """Polars does not tell the unpacked size, so it is taken from the file's footer."""
    length = int.from_bytes(content[-8:-4], "little")
    # The numbers are those of FileMetaData, RowGroup, ColumnChunk and ColumnMetaData's fields.
    footer = read_struct(io.BytesIO(content[-8 - length : -8]))
    groups = footer[4]
    chunks = [chunk[3] for group in groups for chunk in group[1]]
    check_table_size(max(footer[3], sum(abs(group[3]) for group in groups)), len(footer[2]) - 1)
    check_unpacked_size(sum(abs(chunk[6]) for chunk in chunks))


def _numbers_or_texts(cells: pl.Series) -> pl.Series:
    if isinstance(cells.dtype, pl.Duration):
        return cells.dt.total_nanoseconds() / 1e9
    if cells.dtype.is_decimal():
        return cells.cast(pl.Float64)
    return cells if cells.dtype.is_numeric() else cells.cast(pl.String)
