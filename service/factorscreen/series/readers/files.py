"""The formats and devices that are read, and the choice among them by a file's content."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from factorscreen.deferred import pl
from factorscreen.errors import Refusal
from factorscreen.limits import check_expansion
from factorscreen.series.data import Data
from factorscreen.series.readers import stated
from factorscreen.series.readers.devices.neuroptics import is_neuroptics, read_neuroptics
from factorscreen.series.readers.devices.pupil_labs import is_pupil_labs, read_pupil_labs
from factorscreen.series.readers.formats.delimited import read_delimited
from factorscreen.series.readers.formats.npy import read_npy
from factorscreen.series.readers.formats.parquet import read_parquet
from factorscreen.series.readers.formats.workbook import read_workbook
from factorscreen.series.readers.layouts.long import read_columns, read_long
from factorscreen.series.readers.layouts.plan import make_plan
from factorscreen.series.readers.layouts.transposed import is_transposed, transpose
from factorscreen.series.readers.layouts.wide import read_wide
from factorscreen.series.readers.options import Layout, Shape
from factorscreen.series.readers.parsing.serials import with_serials_as_dates
from factorscreen.series.readers.table import Table
from factorscreen.series.readers.wording import quoted
from factorscreen.series.series_set import Signal
from factorscreen.series.summary import Source

_FLASH_FIELDS = ("flash_times", "min_confidence")
_SAMPLE_FIELDS = ("time_column", "value_columns", "time_unit", "valid_column")
_NAME_FIELDS = ("series_column", "subject_column", "label_column", "visit_column")


class Device(NamedTuple):
    format: str
    shape: Shape
    wrote: Callable[[Table], bool]
    read: Callable[[Table, Layout, Signal | None], Data]
    refused_fields: tuple[str, ...]


DEVICES = (
    Device("neuroptics", "wide", is_neuroptics, read_neuroptics, _FLASH_FIELDS + _SAMPLE_FIELDS),
    Device(
        "pupil_labs",
        "long",
        is_pupil_labs,
        read_pupil_labs,
        ("times", "rate", "time_unit", "valid_column", *_NAME_FIELDS),
    ),
)
# By a file's first bytes: its reader, or else what the refusal calls it. All others are text.
FORMATS: dict[bytes, Callable[[bytes, Layout], Table] | str] = {
    b"PK\x03\x04": read_workbook,
    b"PAR1\x15": read_parquet,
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
LAYOUTS = {"wide": read_wide, "long": read_long, "columns": read_columns}


def read_file(content: bytes, filename: str, layout: Layout, signal: Signal | None = None) -> Data:
    """The series in a file. `signal` is what the caller expects; `filename` is for messages."""
    if content.startswith(b"\x93NUMPY"):
        data = read_npy(content, layout)
        _refuse_fields(layout, _FLASH_FIELDS + _SAMPLE_FIELDS + _NAME_FIELDS, "npy")
        data = stated.apply(data, layout)
    else:
        table = replace(_parse(content, filename, layout), file_bytes=len(content))
        data = read_table(table, layout, signal)
    check_expansion(data.series.nbytes, len(content))
    return data


def read_table(table: Table, layout: Layout, signal: Signal | None) -> Data:
    if device := device_of(table, layout):
        data = device.read(table, layout, signal)
        format, shape, refused = device.format, device.shape, device.refused_fields
        if "flash_times" not in refused:  # already cut at `onset`: do not apply it twice
            layout = layout.model_copy(update={"onset": None})
    else:
        data, shape = _read_layout(table, layout, signal)
        format, refused = table.format, _FLASH_FIELDS
    _refuse_fields(layout, refused, format)
    source = Source(format=format, layout=shape, notes=table.notes)
    return stated.apply(replace(data, source=source), layout)


def device_of(table: Table, layout: Layout) -> Device | None:
    """The device that wrote the table, unless the caller's fields describe another table."""
    for device in DEVICES:
        own_clock = layout.time_column and "time_column" not in device.refused_fields
        if layout.layout in (None, device.shape) and not own_clock and device.wrote(table):
            return device
    return None


def _parse(content: bytes, filename: str, layout: Layout) -> Table:
    read = next((read for start, read in FORMATS.items() if content.startswith(start)), None)
    if read is None:
        return read_delimited(content, layout)
    name = f"The file {quoted(filename)}" if filename else "The file"
    if isinstance(read, str):
        raise Refusal("unknown_format", f"{name} is {read}. Send CSV, .xlsx, Parquet or .npy.")
    try:
        return read(content, layout)
    except Refusal:
        raise
    except (Exception, pl.exceptions.PanicException) as error:
        # Damage surfaces from several libraries, under no common type.
        detail = f"{name} is damaged or cut short. Save it again, and send all of it."
        raise Refusal("malformed_file", detail) from error


def _read_layout(table: Table, layout: Layout, signal: Signal | None) -> tuple[Data, Shape]:
    pupil = signal not in (None, "generic")
    table, heads = with_serials_as_dates(table, pupil), table.heads
    if is_transposed(table, layout, pupil):
        table = transpose(table)
        layout = layout.model_copy(update={"layout": "wide", "header": True})
    plan = make_plan(table, layout, signal)
    if pupil:
        corner = [0] if plan.shape == "wide" else []
        sizes = heads[1:] if table.transposed else [heads[c] for c in corner + plan.values]
        stated.check_signal(sizes, signal)
    series = LAYOUTS[plan.shape](table, plan, layout)
    return Data(series), "columns" if table.transposed else plan.shape


def _refuse_fields(layout: Layout, fields: tuple[str, ...], format: str) -> None:
    """Refuse a field that would change the numbers, where this format has no use for it."""
    for field in fields:
        if getattr(layout, field) is not None:
            raise Refusal(
                "conflicting_fields",
                f"`{field}` does not apply to this file, which was read as {format}. Leave it out."
                + " Give the flash's time in `onset`." * (field == "flash_times"),
            )
