"""Datasets."""

from pydantic import ConfigDict

from factorscreen.resources.base import Stored
from factorscreen.schema import Text
from factorscreen.series.json_series import SeriesBatch
from factorscreen.series.series_set import Signal
from factorscreen.series.summary import Contents


class DatasetRequest(SeriesBatch):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {
                    "name": "three probes",
                    "signal": "generic",
                    "times": [0, 1, 2, 3],
                    "series": [{"id": "a1", "label": "sound", "values": [5.9, 5.1, None, 4.8]}],
                }
            ]
        }
    )

    name: Text
    signal: Signal
    """Decides what counts as a blink. A generic series is never cleaned."""
    protocol: Text | None = None
    """Free text that names the device and the stimulus."""
    device: Text | None = None
    """What a device's file stated of itself, for series that were read from one."""


class Dataset(Contents, Stored):
    name: str
    signal: Signal
    protocol: str | None
    """As it was given, or else the `device`."""
    device: str | None = None
    """The device and stimulus that the file stated."""
