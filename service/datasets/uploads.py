"""An uploaded file, read for a dataset or for a screening."""

from dataclasses import dataclass

from service.datasets.summary import Source
from service.errors import Refusal
from service.schema import Text
from service.series.readers import Layout, read_file
from service.series.series_set import SeriesSet, Signal


class FileOptions(Layout):
    signal: Signal | None = None
    """What the values are. A device's file implies it."""
    protocol: Text | None = None
    """Free text that names the device and the stimulus. With a device's own file, it vouches
    that the file suits a model of that protocol."""
    subject: Text | None = None
    """Whose curves these all are, for a file of one person."""


@dataclass(frozen=True)
class Upload:
    filename: str
    content: bytes
    options: FileOptions


@dataclass(frozen=True)
class Uploaded:
    series: SeriesSet
    signal: Signal | None
    protocol: str | None
    device: str | None
    source: Source


def read_upload(upload: Upload, expected: Signal | None = None) -> Uploaded:
    options = upload.options
    reading = read_file(upload.content, upload.filename, options, signal=options.signal or expected)
    if reading.signal and options.signal not in (None, "generic", reading.signal):
        raise Refusal(
            "signal_mismatch",
            f"This file holds {reading.signal}, not {options.signal}. Leave `signal` out.",
        )
    return Uploaded(
        reading.series,
        options.signal or reading.signal,
        options.protocol,
        reading.device,
        Source(format=reading.format, layout=reading.layout, notes=reading.notes),
    )
