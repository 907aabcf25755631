"""The options of a fit."""

from dataclasses import fields
from typing import Annotated

from pydantic import Field

from factorscreen.methods.class_model import FitSettings, Promise, Rule
from factorscreen.methods.extraction import Extraction
from factorscreen.schema import Options, Text

Names = Annotated[list[Text], Field(min_length=1, max_length=2000)]
Confidence = Annotated[float, Field(gt=0, lt=1)]


class FitOptions(Options):
    labels: Names | None = None
    """The labels pooled into the reference class; required where the dataset has several."""
    factors: Annotated[int, Field(ge=1, le=100_000)] | None = None
    """The number of common factors; chosen from the cohort when left out."""
    extraction: Extraction = "principal_axis"
    rule: Rule = "calibrated"
    """`calibrated` keeps `false_alarm_rate` on new subjects. `published` is the paper's rule,
    which rejects far more of them than its confidence levels suggest."""
    false_alarm_rate: Annotated[float, Field(ge=1e-6, le=0.5)] = 0.05
    """The calibrated rule's promise. It needs at least 1/rate − 1 subjects."""
    confidence_u: Confidence = 0.95
    """The published rule's level for χ²_u."""
    confidence_f: Confidence = 0.95
    """The published rule's level for χ²_f."""
    promise: Promise = "new_subjects"
    """Whom the rate is promised to. `same_subjects` suits one person's own model."""
    variables: Names | None = None
    """The dataset's variables to use; all by default."""
    time_range: Annotated[list[float], Field(min_length=2, max_length=2)] | None = None
    """The first and last time to model, counted from the onset; by default the span that nearly
    all curves cover. No fault outside it matters."""
    alternatives: Annotated[list[Text], Field(max_length=20)] = Field(default_factory=list)
    """Labels of further classes, each with its own model and a likelihood ratio."""
    baseline_label: Text | None = None
    """Screen the change from each person's own baseline: their curves with this label."""

    @property
    def settings(self) -> FitSettings:
        return FitSettings(
            **{field.name: getattr(self, field.name) for field in fields(FitSettings)}
        )
