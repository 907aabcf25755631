"""What an analysis declares. Its route, job, storage and downloads are made from this."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Generic, Self, TypeVar

from pydantic import Field

from factorscreen.analyses.findings import Findings
from factorscreen.arrays import Progress
from factorscreen.schema import Options, Text
from factorscreen.series.series_set import SeriesSet

Names = Annotated[list[Text], Field(min_length=1)]
TimeRange = Annotated[list[float], Field(min_length=2, max_length=2)]


class Selection(Options):
    """The part of a dataset to work on; all of it by default."""

    variables: Names | None = None
    """The variables to use, by name, in this order."""
    series: Names | None = None
    """The series to use, in this order: by id, or without one by place ("1")."""
    time_range: TimeRange | None = None
    """The first and last time to use, both included; from the onset, where onsets differ."""

    def completed(self, series: SeriesSet) -> Self:
        """With any part of `series` that another option needs."""
        return self


KindOptions = TypeVar("KindOptions", bound=Selection)
KindFindings = TypeVar("KindFindings", bound=Findings)


@dataclass(frozen=True)
class Kind(Generic[KindOptions, KindFindings]):
    """Both functions get the selected series: an empty set where no data were given."""

    name: str
    summary: str
    options: type[KindOptions]
    findings: type[KindFindings]
    check: Callable[[KindOptions, SeriesSet], object]
    """Raises, at submission, every `Refusal` that can be known without the real computation."""
    run: Callable[[KindOptions, SeriesSet, Progress], KindFindings]
    needs_data: bool = True
