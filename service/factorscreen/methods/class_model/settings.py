"""What may be chosen about a fit."""

from dataclasses import dataclass
from typing import Literal

from factorscreen.methods.extraction import Extraction

Rule = Literal["calibrated", "published"]
Promise = Literal["new_subjects", "same_subjects"]


@dataclass(frozen=True)
class FitSettings:
    factors: int | None = None
    """None chooses the count from the data."""
    extraction: Extraction = "principal_axis"
    rule: Rule = "calibrated"
    false_alarm_rate: float = 0.05
    """Of the calibrated rule, all limits together."""
    confidence_u: float = 0.95
    confidence_f: float = 0.95
    promise: Promise = "new_subjects"
    """Whom the rate is promised to: `same_subjects` holds out curves, not people."""
