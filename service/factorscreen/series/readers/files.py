"""The one way in: tell a file's format by its content, and hand it to its reader."""

from dataclasses import replace

import polars as pl

from factorscreen.errors import Refusal
from factorscreen.series.readers import stated
from factorscreen.series.readers.cells.serials import with_serials_as_dates
from factorscreen.series.readers.cells.table import Table
from factorscreen.series.readers.devices.neuroptics import is_neuroptics, read_neuroptics
from factorscreen.series.readers.devices.pupil_labs import is_pupil_labs, read_pupil_labs
from factorscreen.series.readers.formats.delimited import read_delimited
from factorscreen.series.readers.formats.npy import read_npy
from factorscreen.series.readers.formats.parquet import read_parquet
from factorscreen.series.readers.formats.workbook import read_workbook
from factorscreen.series.readers.layout import Layout
from factorscreen.series.readers.layouts.long import read_columns, read_long
from factorscreen.series.readers.layouts.plan import make_plan
from factorscreen.series.readers.layouts.turning import is_turned, turn
from factorscreen.series.readers.layouts.wide import read_wide
from factorscreen.series.readers.reading import Reading
from factorscreen.series.readers.wording import quoted
from factorscreen.series.series_set import Signal

_LAYOUTS = {"wide": read_wide, "long": read_long, "columns": read_columns}
_FOR_PUPIL_LABS = ("flash_times", "min_confidence")
_FOR_NAMES = ("series_column", "subject_column", "label_column")
_FOR_TABLES = ("time_column", "value_columns", "time_unit", "valid_column")
_NO_USE_FOR = {
    "npy": _FOR_PUPIL_LABS + _FOR_TABLES + _FOR_NAMES,
    "neuroptics": _FOR_PUPIL_LABS + _FOR_TABLES,
    "pupil_labs": ("times", "rate", "time_unit", "valid_column", *_FOR_NAMES),
}
_NOT_READ = {
    b"\xd0\xcf\x11\xe0": "an old or encrypted Excel workbook",
    b"\x1f\x8b": "packed with gzip",
    b"\x28\xb5\x2f\xfd": "packed with zstd",
    b"%PDF": "a PDF",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"<?xml": "XML",
    b'{"': "JSON",
    b"[{": "JSON",
}


def read_file(
    content: bytes, filename: str, layout: Layout, signal: Signal | None = None
) -> Reading:
    """The series in a file. `signal` is what the caller expects; `filename` is for messages."""
    if content.startswith(b"\x93NUMPY"):
        reading = read_npy(content, layout)
    else:
        reading = _read_series(_read_table(content, filename, layout), layout, signal)
    _check_fields_apply(layout, reading.format)
    series = stated.with_subject(reading.series, layout.subject)
    if reading.format != "pupil_labs":  # its onsets are the flashes that it was cut at
        series = stated.with_times(series, layout, reading.notes)
    return replace(reading, series=series)


def _read_table(content: bytes, filename: str, layout: Layout) -> Table:
    name = f"The file {quoted(filename)}" if filename else "The file"
    for start, what in _NOT_READ.items():
        if content.startswith(start):
            raise Refusal("unknown_format", f"{name} is {what}. Send CSV, .xlsx, Parquet or .npy.")
    is_archive = content.startswith(b"PK\x03\x04")
    if not is_archive and not content.startswith(b"PAR1\x15"):
        return read_delimited(content, layout)
    try:
        return read_workbook(content, layout) if is_archive else read_parquet(content)
    except Refusal:
        raise
    except (Exception, pl.exceptions.PanicException) as error:
        # Damage surfaces from several libraries, under no common type.
        detail = f"{name} is damaged or cut short. Save it again, and send all of it."
        raise Refusal("malformed_file", detail) from error


def _read_series(table: Table, layout: Layout, signal: Signal | None) -> Reading:
    if layout.layout in (None, "wide") and is_neuroptics(table):
        return read_neuroptics(table, layout)
    if layout.layout in (None, "long") and not layout.time_column and is_pupil_labs(table):
        return read_pupil_labs(table, layout, signal)
    pupil = signal not in (None, "generic")
    table, heads = with_serials_as_dates(table, pupil), table.heads
    if is_turned(table, layout, pupil):
        table, layout = turn(table), layout.model_copy(update={"layout": "wide", "header": True})
    plan = make_plan(table, layout, signal)
    if pupil:
        corner = [0] if plan.shape == "wide" else []
        sizes = heads[1:] if table.turned else [heads[c] for c in corner + plan.values]
        stated.check_signal(sizes, signal)
    series = _LAYOUTS[plan.shape](table, plan, layout)
    return Reading(
        series, table.format, "columns" if table.turned else plan.shape, notes=table.notes
    )


def _check_fields_apply(layout: Layout, format: str) -> None:
    """Refuse a field that would change the numbers, where this format has no use for it."""
    for field in _NO_USE_FOR.get(format, _FOR_PUPIL_LABS):
        if getattr(layout, field) is not None:
            raise Refusal(
                "conflicting_fields",
                f"`{field}` does not apply to this file, which was read as {format}. Leave it out."
                + " Give the flash's time in `onset`." * (field == "flash_times"),
            )
