"""Data as users give them, and the one form that fits, screenings and analyses take."""

import io
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import numpy as np

from factorscreen.errors import Refusal
from factorscreen.schema import Text
from factorscreen.series.readers import Layout, read_file
from factorscreen.series.series_set import SeriesSet, Signal
from factorscreen.series.summary import Source
from factorscreen.validation import validated, with_options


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
class Data:
    """Series, with what is known of how they were recorded."""

    series: SeriesSet
    signal: Signal | None = None
    protocol: str | None = None
    """What the sender says of the device and the stimulus."""
    device: str | None = None
    """What the file says of them."""
    source: Source | None = None

    def known_signal(self) -> Signal:
        if self.signal is None:
            raise Refusal(
                "signal_required",
                "The data do not say what they measure. "
                "Set `signal` to pupil_mm, pupil_percent, pupil_arbitrary or generic.",
            )
        return self.signal


DataLike = Any
"""A NumPy array, a pandas or Polars table, the path of a file, or what `read` gives."""


@with_options(FileOptions)
def read(file: str | PathLike[str], **fields: Any) -> Data:
    """The series in a table, a device's export or an array file."""
    return as_data(Path(file), "wide", **fields)


def as_data(
    data: DataLike, plain: Literal["wide", "long"], expected: Signal | None = None, **fields: Any
) -> Data:
    """`plain` is the layout of an array or a table that does not show its own."""
    texts = {name: fields.pop(name, None) for name in ("ids", "subjects")}
    texts["labels"] = fields.pop("series_labels", None)
    options = validated(FileOptions, fields)
    if isinstance(data, str | PathLike):
        data = read_upload(Upload(Path(data).name, Path(data).read_bytes(), options), expected)
    elif not isinstance(data, Data):
        content = io.BytesIO()
        np.save(content, np.asarray(data, np.float64))
        if np.ndim(data) == 2:
            options.layout = options.layout or plain
        data = read_upload(Upload("", content.getvalue(), options), expected)
    given: dict[str, Any] = {n: list(map(str, own)) for n, own in texts.items() if own is not None}
    return replace(data, series=replace(data.series, **given), signal=data.signal or options.signal)


def read_upload(upload: Upload, expected: Signal | None = None) -> Data:
    options = upload.options
    reading = read_file(upload.content, upload.filename, options, signal=options.signal or expected)
    if reading.signal and options.signal not in (None, "generic", reading.signal):
        raise Refusal(
            "signal_mismatch",
            f"This file holds {reading.signal}, not {options.signal}. Leave `signal` out.",
        )
    return Data(
        reading.series,
        options.signal or reading.signal,
        options.protocol,
        reading.device,
        Source(format=reading.format, layout=reading.layout, notes=reading.notes),
    )
