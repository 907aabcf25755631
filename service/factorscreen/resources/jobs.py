"""Jobs."""

from datetime import datetime
from typing import Any, Literal

from pydantic import Field

from factorscreen.resources.base import Paging, Stored
from factorscreen.schema import Result

JobStatus = Literal["queued", "running", "succeeded", "failed", "cancelled"]


class JobError(Result):
    code: str
    detail: str


class Job(Stored):
    kind: str
    """`fit`, `evaluation`, or the kind of an analysis."""
    options: dict[str, Any] = Field(default_factory=dict)
    """Those that differ from their defaults, but not `series`, `total` or long ones."""
    status: JobStatus
    progress: float
    """From 0 to 1."""
    result_url: str | None
    """Where the result is, once the job has succeeded."""
    error: JobError | None
    finished_at: datetime | None


class JobFilter(Paging):
    status: JobStatus | None = None
