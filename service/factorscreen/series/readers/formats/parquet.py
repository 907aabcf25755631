"""Parquet, from bytes to a table."""

from __future__ import annotations

import io
import os
import subprocess
import sys
import unicodedata

from factorscreen.deferred import pl
from factorscreen.errors import Refusal
from factorscreen.limits import MAX_CELLS, MAX_UNPACKED_BYTES, check_expansion, most_bytes
from factorscreen.series.readers.formats import parquet_decoder
from factorscreen.series.readers.options import Layout
from factorscreen.series.readers.table import (
    MAX_COLUMNS,
    Table,
    check_table_size,
    check_unpacked_size,
)

_MOST_SECONDS = 120


def read_parquet(content: bytes, layout: Layout) -> Table:
    most = min(MAX_UNPACKED_BYTES, most_bytes(len(content)))
    limits = map(str, (MAX_COLUMNS, MAX_CELLS, most, 4 * MAX_UNPACKED_BYTES))
    decoder = subprocess.run(
        [sys.executable, "-P", parquet_decoder.__file__, *limits],
        input=content,
        capture_output=True,
        timeout=_MOST_SECONDS,
        env=os.environ | {"POLARS_MAX_THREADS": "2", "RUST_BACKTRACE": "0"},
    )
    if b"memory allocation" in decoder.stderr and not decoder.stdout:
        check_unpacked_size(MAX_UNPACKED_BYTES + 1)  # one row group alone passed the memory limit
    decoder.check_returncode()
    answer = io.BytesIO(decoder.stdout)
    rows, columns, unpacked = map(int, answer.readline().split())
    check_table_size(rows, columns)
    check_unpacked_size(unpacked)
    check_expansion(unpacked, len(content))
    frame = pl.read_ipc_stream(answer.read())
    if frame.is_empty():
        raise Refusal("no_data", "The file has no rows of data. Export it again.")
    index = parquet_decoder.PANDAS_INDEX
    names = sorted(frame.columns, key=lambda name: name != index)
    return typed_table("parquet", [("" if n == index else n, frame[n]) for n in names])


def typed_table(format: str, columns: list[tuple[str, pl.Series]]) -> Table:
    """A table of named columns of numbers or texts, as Parquet and data frames hold them."""
    heads = [unicodedata.normalize("NFC", head.strip()) for head, _ in columns]
    cells = [cells for _, cells in columns]
    return Table(format, heads, cells, range(1, len(cells[0]) + 1))
