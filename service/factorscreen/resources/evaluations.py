"""Evaluations of a model version on a labelled dataset."""

from pydantic import ConfigDict

from factorscreen.methods.class_model import Rate
from factorscreen.models.confusion import LabelOutcome
from factorscreen.models.options import Names
from factorscreen.resources.models import ModelName, VersionNumber
from factorscreen.resources.results import ResultFilter, ResultHeader
from factorscreen.schema import Options, Result, Text


class EvaluationRequest(Options):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {"model": "depot", "version": 2, "dataset_id": "00657f1c2a9b3c41d2e5f60718a"}
            ]
        }
    )

    model: ModelName
    version: VersionNumber | None = None
    """The active one by default."""
    dataset_id: Text
    labels: Names | None = None
    """The labels of curves that should be members; those the model was fitted on by default."""
    cases: Names | None = None
    """The labels of curves that should be caught; all others by default."""


class EvaluationFilter(ResultFilter):
    model: Text | None = None


class Outcome(Result):
    model: str
    version: int
    confusion: list[LabelOutcome]
    false_alarm_rate: Rate | None
    sensitivity: Rate | None
    """Over the curves of all `cases`."""
    retake_rate: float
    overlapping_subjects: int | None
    """Subjects that the model was also fitted on; null where that cannot be told."""
    warnings: list[str]


class Evaluation(Outcome, ResultHeader):
    pass
