"""A model's report, as it is stored and shown."""

from typing import Annotated

from pydantic import ConfigDict, Field

from factorscreen.schema import Result

# Bounded, because a report may come from a user's file.
Count = Annotated[int, Field(ge=0, lt=2**53)]


class Rate(Result):
    """A share, with its 95% interval."""

    model_config = ConfigDict(from_attributes=True)

    estimate: float
    low: float
    high: float


class Roc(Result):
    model_config = ConfigDict(from_attributes=True)

    false_alarm_rates: list[float]
    sensitivities: list[float]
    auc: Rate


class CohortCurve(Result):
    number: Count
    """Its place in the dataset at the time of the fit, from 1."""
    series_id: str | None
    subject: str | None


class ExcludedCurve(CohortCurve):
    reasons: list[str]


class AlternativeReport(Result):
    model_config = ConfigDict(from_attributes=True)

    label: str
    curves: Count
    subjects: Count
    sensitivity: Rate
    """The share of this class's held-out curves that are called `non_member`."""
    roc: Roc
    """Of the likelihood ratio, on held-out subjects."""


class HeldOut(Result):
    """The statistics of up to 2,000 cohort curves, each from a model fitted without its subject."""

    chi2_u: list[float]
    chi2_f: list[float]


class Report(Result):
    curves: Count
    subjects: Count
    factors: Count
    variance_explained: float
    eigenvalues: list[float]
    false_alarm_rate: Rate
    """The share of new healthy people to expect as `non_member`, with this cohort's interval."""
    published_rule_rejects: Rate | None
    """What the paper's rule rejects of the same held-out curves; null where it cannot be used,
    because the correlation matrix is singular."""
    suspects: list[CohortCurve]
    """Up to 1,000 cohort curves that look like artefacts. They still count in the calibration."""
    excluded: list[ExcludedCurve]
    """Up to 1,000 curves that were left out, as copies or because they would be retakes."""
    excluded_count: Count
    left_out_times: list[float]
    """Times at which the cohort does not vary."""
    alternatives: list[AlternativeReport]
    held_out: HeldOut
    warnings: list[str]

    def without_subject(self, subject: str) -> "Report":
        lists = {name: getattr(self, name) for name in ("suspects", "excluded")}
        kept = {name: [c for c in curves if c.subject != subject] for name, curves in lists.items()}
        return self.model_copy(update=kept)

    def without_names(self) -> "Report":
        return self.model_copy(update={"suspects": [], "excluded": []})
