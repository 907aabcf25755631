"""A script that turns Parquet on standard input into Arrow columns of numbers and texts.

Polars ends the whole process on some damaged Parquet files, so this runs in a process of its own.
"""

import io
import resource
import sys

import polars as pl


def numbers_or_texts(cells: pl.Series) -> pl.Series:
    if cells.dtype.is_nested() or cells.dtype == pl.Binary:
        return pl.Series(cells.name, dtype=pl.String).extend_constant(None, len(cells))
    if cells.dtype == pl.Duration:
        return cells.dt.total_nanoseconds() / 1e9
    if cells.dtype.is_decimal():
        return cells.cast(pl.Float64)
    return cells if cells.dtype.is_numeric() else cells.cast(pl.String)


def main(most_bytes: int) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a core file would hold the upload
    if resource.getrlimit(resource.RLIMIT_DATA)[0] == resource.RLIM_INFINITY:
        resource.setrlimit(resource.RLIMIT_DATA, (most_bytes, most_bytes))
    frame = pl.read_parquet(io.BytesIO(sys.stdin.buffer.read()))
    pl.DataFrame([numbers_or_texts(cells) for cells in frame]).write_ipc_stream(sys.stdout.buffer)


if __name__ == "__main__":
    main(int(sys.argv[1]))
