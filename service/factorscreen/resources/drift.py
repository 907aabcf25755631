"""The report on whether a model's stations have drifted."""

from datetime import datetime
from typing import Literal

from pydantic import ConfigDict

from factorscreen.models.verdicts import Effects
from factorscreen.schema import Options, Result, Text

DriftStatus = Literal["sound", "drifted", "too_few", "mostly_retakes"]


class StationDrift(Result):
    station: str | None
    """Null for screenings made with keys that name no station."""
    status: DriftStatus
    """`too_few` screenings or people to show drift; `mostly_retakes` among its latest 20."""
    drifted: bool
    """Whether `statistic` is past its limit, or `offset` is over about 5%."""
    offset: Effects | None
    """How it reads known people against their histories. Only the size is corrected."""
    at_fault: bool
    """Whether the size's offset is too large to correct, so that every screening is a `retake`."""
    statistic: float
    limit: float
    factor: int | None
    """The factor that has moved most, from 1."""
    direction: Literal["up", "down"] | None
    screenings: int
    """The latest judged screenings that were looked at."""
    acknowledged_at: datetime | None
    """Only what was received after this counts."""


class DriftReport(Result):
    model: str
    version: int
    stations: list[StationDrift]


class Acknowledgement(Options):
    model_config = ConfigDict(json_schema_extra={"examples": [{"station": "north-gate"}]})

    station: Text | None
    """Null for the keys that name no station."""
