"""What an analysis declares. Its route, job, storage and downloads are made from this."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Generic, TypeVar

from pydantic import ConfigDict, Field

from factorscreen.arrays import Progress
from factorscreen.schema import Options, Result, Text
from factorscreen.series.series_set import SeriesSet


class Selection(Options):
    """The part of a dataset to work on; all of it by default."""

    model_config = ConfigDict(
        json_schema_extra={"examples": [{"dataset_id": "00657f1c2a9b3c41d2e5f60718a"}]}
    )

    variables: Annotated[list[Text], Field(min_length=1)] | None = None
    """The variables to use, by name, in this order."""
    series: Annotated[list[Text], Field(min_length=1)] | None = None
    """The series to use, in this order: by id, or without one by place ("1")."""
    time_range: Annotated[list[float], Field(min_length=2, max_length=2)] | None = None
    """The first and last time to use, both included; from the onset, where onsets differ."""


class DatasetSelection(Selection):
    dataset_id: Text


class Findings(Result):
    warnings: list[str] = Field(default_factory=list)
    """What a reader should know before trusting the numbers."""


KindOptions = TypeVar("KindOptions", bound=Selection)
KindFindings = TypeVar("KindFindings", bound=Findings)


@dataclass(frozen=True)
class Kind(Generic[KindOptions, KindFindings]):
    """Both functions get the selected series: an empty set where the options name no dataset."""

    name: str
    summary: str
    options: type[KindOptions]
    findings: type[KindFindings]
    check: Callable[[KindOptions, SeriesSet], object]
    """Raises, at submission, every `Refusal` that can be known without the real computation."""
    run: Callable[[KindOptions, SeriesSet, Progress], KindFindings]
