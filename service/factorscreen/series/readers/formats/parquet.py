"""Parquet, from bytes to a table."""

import io
import os
import subprocess
import sys
import unicodedata
from pathlib import Path

import polars as pl

from factorscreen.errors import Refusal
from factorscreen.limits import MAX_UNPACKED_BYTES
from factorscreen.series.readers.cells.table import Table, check_table_size, check_unpacked_size
from factorscreen.series.readers.formats.thrift import read_struct

_DECODER = Path(__file__).with_name("parquet_decoder.py")
_MOST_MEMORY, _MOST_SECONDS = 4 * MAX_UNPACKED_BYTES, 120
_PANDAS_INDEX = "__index_level_0__"


def read_parquet(content: bytes) -> Table:
    _check_footer(content)
    frame = _decoded(content)
    if frame.is_empty():
        raise Refusal("no_data", "The file has no rows of data. Export it again.")
    names = sorted(frame.columns, key=lambda name: name != _PANDAS_INDEX)
    heads = ["" if n == _PANDAS_INDEX else unicodedata.normalize("NFC", n.strip()) for n in names]
    columns = [frame[name] for name in names]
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


def _decoded(content: bytes) -> pl.DataFrame:
    decoder = subprocess.run(
        [sys.executable, "-P", _DECODER, str(_MOST_MEMORY)],
        input=content,
        capture_output=True,
        timeout=_MOST_SECONDS,
        check=True,
        env=os.environ | {"POLARS_MAX_THREADS": "2", "RUST_BACKTRACE": "0"},
    )
    return pl.read_ipc_stream(io.BytesIO(decoder.stdout))
