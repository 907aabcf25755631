"""The options of a fit."""

from typing import Annotated

from pydantic import Field

from factorscreen.methods.class_model import RuleOptions
from factorscreen.schema import Options, Text

Names = Annotated[list[Text], Field(min_length=1, max_length=2000)]


class CohortOptions(Options):
    labels: Names | None = None
    """The labels pooled into the reference class; required where the dataset has several."""
    variables: Names | None = None
    """The dataset's variables to use; all by default."""
    time_range: Annotated[list[float], Field(min_length=2, max_length=2)] | None = None
    """The first and last time to model, counted from the onset; by default the span that nearly
    all curves cover. No fault outside it matters."""
    alternatives: Annotated[list[Text], Field(max_length=20)] = Field(default_factory=list)
    """Labels of further classes, each with its own model and a likelihood ratio."""
    baseline_label: Text | None = None
    """Screen the change from each person's own baseline: their curves with this label."""


class FitOptions(RuleOptions, CohortOptions):
    pass
