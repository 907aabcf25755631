"""What another version would have decided of a model's latest records."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from factorscreen.models.verdicts import Decision
from factorscreen.resources.scopes import Moment
from factorscreen.resources.screenings import Outcome
from factorscreen.schema import Result


class ReplayFilter(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    records: Annotated[int, Field(ge=1, le=5000)] = 1000
    """How many of the latest records to replay."""
    since: Moment | None = None
    until: Moment | None = None


class Change(Result):
    id: str
    """That of the visit's first record."""
    subject: str | None
    station: str | None
    recorded_at: datetime
    outcome: Outcome | None
    was: Decision
    would_be: Literal["member", "non_member", "retake", "refused"]
    """`refused` where the version takes another signal, protocol or variables."""
    reasons: list[str]
    message: str


class Replay(Result):
    """Its counts are of visits."""

    model: str
    version: int
    visits: int
    changed: int
    was: dict[str, int]
    would_be: dict[str, int]
    """The number with each decision."""
    new_retakes: int
    """Those that would become a retake, or be refused."""
    retake_reasons: dict[str, int]
    confirmed_missed: int
    """Confirmed cases that failed, and would pass."""
    changes: list[Change]
    """The latest 500."""
    warnings: list[str] = Field(default_factory=list)
    """Where it needs another span, set-up or baselines than the active version, records or none."""
