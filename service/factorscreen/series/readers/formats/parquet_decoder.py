"""A script that turns Parquet on standard input into Arrow columns of numbers and texts.

Polars ends the whole process on some damaged Parquet files, so this runs in a process of its own.
It writes a line with the rows, columns and unpacked bytes, and the columns if these fit the limits.
"""

from __future__ import annotations

import calendar
import io
import json
import re
import resource
import sys

from factorscreen.deferred import pl

PANDAS_INDEX = "__index_level_0__"

# A pandas period is a count of its frequency's steps since 1970: NumPy's unit, and how many.
_PERIODS = {
    **dict.fromkeys("YA", ("M", 12)),
    "Q": ("M", 3),
    "W": ("D", 7),
    **{name: (name, 1) for name in ("M", "D", "h", "s", "ms", "us", "ns")},
    "min": ("m", 1),
    "H": ("h", 1),  # as pandas named them before 2.2
    "T": ("m", 1),
    **{old: (unit, 1) for old, unit in {"S": "s", "L": "ms", "U": "us", "N": "ns"}.items()},
}
# Where period 0 starts, in that unit, by the month or the day on which the periods end.
_STARTS = {calendar.month_abbr[month].upper(): month - 12 for month in range(1, 13)} | {
    calendar.day_abbr[day].upper(): (day + 1) % 7 - 10 for day in range(7)
}


def period_starts(counts: pl.Series, frequency: str) -> pl.Series:
    name, _, end = re.sub(r"^\d+", "", frequency).partition("-")
    if name == "B":  # business days; 1970 began on a Thursday
        name, counts = "D", counts + (counts + 3) // 5 * 2
    unit, step = _PERIODS[name]
    starts = (counts.fill_null(0).to_numpy() * step + _STARTS.get(end, 0)).astype(f"M8[{unit}]")
    return pl.Series(counts.name, starts.astype("M8[us]")).set(counts.is_null(), None)


def range_indexes(content: bytes, frame: pl.DataFrame) -> list[pl.Series]:
    """pandas keeps an index of evenly spaced whole numbers in the metadata, not as a column.

    One without a name is mostly left from slicing, and counts only where nothing else names a row.
    """
    height, nameless = frame.height, not re.search(r"[^\W\d]", "".join(frame.columns))
    pandas = json.loads(pl.read_parquet_metadata(io.BytesIO(content)).get("pandas", "{}"))
    indexes = []
    for index in pandas.get("index_columns", []):
        if isinstance(index, dict):
            numbers = range(index["start"], index["stop"], index["step"])
            if len(numbers) == height and (
                index["name"] or (nameless and numbers != range(height))
            ):
                indexes.append(pl.Series(str(index["name"] or PANDAS_INDEX), numbers))
    return indexes


def numbers_or_texts(cells: pl.Series) -> pl.Series:
    if isinstance(kind := cells.dtype, pl.Extension):
        cells = cells.ext.storage()
        if kind.ext_name() == "pandas.period":
            cells = period_starts(cells, json.loads(kind.ext_metadata() or "")["freq"])
    if cells.dtype == pl.Time:
        return cells.dt.to_string("%T%.f")  # a cast would drop the fractions of a second
    if cells.dtype.is_nested() or cells.dtype == pl.Binary:
        return pl.Series(cells.name, dtype=pl.String).extend_constant(None, len(cells))
    if cells.dtype == pl.Duration:
        return cells.dt.total_nanoseconds() / 1e9
    if cells.dtype.is_decimal():
        return cells.cast(pl.Float64)
    return cells if cells.dtype.is_numeric() else cells.cast(pl.String)


def main(most_columns: int, most_cells: int, most_bytes: int, memory: int) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a core file would hold the upload
    if resource.getrlimit(resource.RLIMIT_DATA)[0] == resource.RLIM_INFINITY:
        resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
    content = sys.stdin.buffer.read()
    scan = pl.scan_parquet(content)
    rows, width = scan.select(pl.len()).collect().item(), len(scan.collect_schema())
    parts, size = [], 0
    if width <= most_columns and rows * width <= most_cells:
        for part in scan.collect_batches():  # so that unpacking stops at the limit
            parts.append(part)
            if (size := size + int(part.estimated_size())) > most_bytes:
                break
    print(rows, width, size, flush=True)
    frame = pl.concat(parts) if parts and size <= most_bytes else pl.DataFrame()
    indexes = [i for i in range_indexes(content, frame) if i.name not in frame.columns]
    pl.DataFrame([*indexes, *map(numbers_or_texts, frame)]).write_ipc_stream(sys.stdout.buffer)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
