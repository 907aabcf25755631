"""The schema of a verdict. For speed, `judging` writes its JSON directly."""

from typing import Literal

from pydantic import Field

from factorscreen.schema import Result

Decision = Literal["member", "non_member", "retake"]


class Parameter(Result):
    value: float | None
    percentile: float | None
    """Its place in the model's cohort, from 0 to 100."""


class Stretch(Result):
    """A span of time in which the curve departs from what is expected."""

    variable: str
    start: float
    end: float
    direction: Literal["above", "below"]
    against: Literal["class", "person", "own_factors"]
    """What it is above or below: the curve expected of the class or from the person's history, or
    that which its own factors predict."""
    share: float
    """Its share of the whole departure, from 0 to 1."""


class AlternativeResult(Result):
    label: str
    decision: Literal["member", "non_member"] | None
    """Membership of this class; null where it had too few subjects to be calibrated."""
    log_likelihood_ratio: float
    """Positive where the curve is likelier in this class than in the reference."""
    limit: float
    """A ratio above it makes the curve a `non_member` of the reference."""


class Effects(Result):
    """Changes as shares: −0.24 is 24% less. Null where the signal cannot show one."""

    size: float | None
    response: float | None
    """The depth of the constriction, relative to the size."""
    timing: float | None
    """Positive is slower."""


class Verdict(Result):
    """What a model says of one curve. The curves of a visit differ only in their `parameters`."""

    series_id: str | None
    subject: str | None
    decision: Decision
    """Only `member` is a pass. `retake` means that the recording cannot be judged."""
    reasons: list[str]
    """For a `non_member`, the names of the limits exceeded; for a `retake`, the faults found."""
    message: str
    """The decision and its reasons in plain words."""
    chi2_u: float | None
    chi2_f: float | None
    p_value: float | None
    statistics: dict[str, float] | None
    """The value that was compared with each of `limits`."""
    factors: list[float] | None
    alternatives: list[AlternativeResult]
    parameters: dict[str, Parameter] | None
    """The light-reflex parameters, for pupil signals."""
    stretches: list[Stretch]
    """Where a `non_member` departs most, largest first."""
    excess_factors: list[int]
    """The factors, from 1, on which a `non_member` scores beyond ±1.96."""
    filled_share: float | None = None
    """The share of the model's times that were interpolated, not measured. Null for a `retake`,
    and in records made before this was kept."""
    score: float | None = None
    """The combined statistic, which fails above 0. It orders curves beyond the smallest p-value."""
    signs: dict[str, float] = Field(default_factory=dict)
    """Each sign's standardised value, which is compared with the limit `sign:NAME`."""
    history: int = 0
    """The number of the person's earlier visits that were used."""
    change: Effects | None = None
    """How the reflex differs from what was expected of this person, or of the class."""
    station_offset: Effects | None = None
    """How far the station's readings were taken to be off, and were corrected: in size alone."""
