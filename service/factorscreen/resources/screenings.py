"""Screenings: the request, the answer, and the records that they leave."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import ConfigDict, Field, StringConstraints

from factorscreen.limits import MAX_TEXT
from factorscreen.models.curves import Curves
from factorscreen.models.verdicts import Decision, Verdict
from factorscreen.resources.base import Paging, Stored
from factorscreen.resources.models import Baseline
from factorscreen.resources.scopes import Scope
from factorscreen.schema import Matrix, Options, Result, Vector, axes
from factorscreen.series.json_series import Series
from factorscreen.series.summary import Contents

MAX_NOTE = 2000

Outcome = Literal["cleared", "confirmed", "void"]
# As `Text`, but with room for a label after `ratio:`.
Reason = Annotated[
    str, StringConstraints(min_length=1, max_length=MAX_TEXT + 6, pattern=r"^[^\x00-\x1f\x7f]*$")
]
# As `Text`, but with line breaks and tabs.
Note = Annotated[
    str, StringConstraints(max_length=MAX_NOTE, pattern=r"^[^\x00-\x08\x0b\x0c\x0e-\x1f\x7f]*$")
]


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
    visit_id: str | None = None
    """The id of the first record of its visit; null in that record itself."""
    baseline_id: str | None
    open_case: str | None = None
    """The id of this person's latest `non_member` under the model's name that had no outcome when
    the request came. Null if there was none, and in records made before this was kept."""


class Answer(Result):
    model: str
    version: int
    limits: dict[str, float]
    results: list[ScreeningResult]
    """In the order of the request."""


class FileAnswer(Answer):
    read: Contents


class RecordSelection(Scope):
    decision: Decision | None = None
    outcome: Outcome | None = None
    case: Literal["open"] | None = None
    """Only the `non_member`s that have no outcome."""
    reason: Reason | None = None
    """Only the records with exactly this among their `reasons`, such as `sign:weak`."""


class RecordFilter(RecordSelection, Paging):
    pass


class FilterChoices(Result):
    models: list[str]
    """For a station, those that it has used."""
    stations: list[str]
    """Those that have had a key. For a station, its own."""
    reasons: list[str]


class RetakeFilter(Scope):
    by: Literal["subject", "station"] = "subject"
    limit: Annotated[int, Field(ge=1, le=1000)] = 100


class OutcomeRequest(Options):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"outcome": "cleared", "note": "Seen by the medic."}]}
    )

    outcome: Outcome
    """`cleared`: the person was fit. `confirmed`: they were not. `void`: the test does not count,
    as when it was of someone else."""
    note: Note | None = None
    """Plain text, which may have several lines. It replaces any earlier note."""


class RecordSummary(ScreeningResult, Stored):
    model: str
    version: int
    key_id: str
    station: str | None
    visit: str | None
    eye: str | None = None
    recorded_at: datetime
    """The series' `recorded_at` in UTC or, where that is no timestamp, the time of receipt."""
    outcome: Outcome | None
    outcome_note: str | None
    outcome_at: datetime | None


class Plot(Result):
    """The visit's mean prepared curve, over what was expected of that person at that station.

    For a pupil, the range is given the curve's size, as far as that is itself within range.
    """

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
    rarer_than: int | None = None
    """If the visit departs further than all the people on whom the model was calibrated, their
    number. `p_value` is then the smallest that the model can give, and only a bound."""


class RetakeCount(Result):
    name: str | None
    """The subject or station."""
    retakes: int
    latest_at: datetime
    """By the `clock` that was asked for."""


class RetakeCounts(Result):
    items: list[RetakeCount]
    """Most retakes first."""
