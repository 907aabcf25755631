"""Screenings: the request, the answer, and the records that they leave."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from factorscreen.models.curves import Curves
from factorscreen.models.verdicts import Decision, Verdict
from factorscreen.resources.base import Paging, Stored
from factorscreen.resources.models import Baseline
from factorscreen.schema import Matrix, Result, Text, Vector, axes
from factorscreen.series.json_series import Series
from factorscreen.series.summary import Contents


class ScreeningRequest(Curves):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {
                    "series": [
                        {
                            "id": "a1",
                            "subject": "s001",
                            "times": [0, 0.02, 0.04],
                            "values": [5.9, None, 5.8],
                        }
                    ]
                }
            ]
        }
    )


class ScreeningResult(Verdict):
    id: str
    """The id of the stored record."""
    baseline_id: str | None


class Answer(Result):
    model: str
    version: int
    limits: dict[str, float]
    results: list[ScreeningResult]
    """In the order of the request."""


class FileAnswer(Answer):
    read: Contents


class Scope(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    model: Text | None = None
    subject: Text | None = None
    station: Text | None = None
    since: datetime | None = None
    """Made at or after this time. A time with no zone is UTC."""
    until: datetime | None = None
    """Made before this time."""


class RecordFilter(Scope, Paging):
    decision: Decision | None = None


class RetakeFilter(Scope):
    by: Literal["subject", "station"] = "subject"
    limit: Annotated[int, Field(ge=1, le=1000)] = 100


class RecordSummary(ScreeningResult, Stored):
    model: str
    version: int
    key_id: str
    station: str | None


class Plot(Result):
    """The prepared curve over what was expected of it, which includes a personal baseline."""

    variables: list[str]
    times: Vector
    curve: Matrix = axes("time", "variable")
    expected: Matrix = axes("time", "variable")
    lower: Matrix = axes("time", "variable")
    upper: Matrix = axes("time", "variable")
    predicted: Matrix = axes("time", "variable")
    """The curve as its own factors predict it. χ²_u measures the departure from this."""


class Record(RecordSummary):
    signal: str
    protocol: str | None
    """The model's."""
    limits: dict[str, float]
    series: Series
    """The input as it was sent."""
    baseline: Baseline | None
    """For a station, without its `series`, which others recorded."""
    plot: Plot | None
    """Null for a retake."""


class RetakeCount(Result):
    name: str | None
    """The subject or station."""
    retakes: int
    latest_at: datetime


class RetakeCounts(Result):
    items: list[RetakeCount]
    """Most retakes first."""
