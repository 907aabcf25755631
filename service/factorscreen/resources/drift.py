"""The report on whether a model's stations have drifted."""

from typing import Literal

from factorscreen.schema import Result


class StationDrift(Result):
    station: str | None
    """Null for screenings made with keys that name no station."""
    drifted: bool
    statistic: float
    limit: float
    factor: int | None
    """The factor that has moved most, from 1."""
    direction: Literal["up", "down"] | None
    screenings: int
    """The latest judged screenings that were looked at."""


class DriftReport(Result):
    model: str
    version: int
    stations: list[StationDrift]
