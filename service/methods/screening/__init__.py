"""Class models of curves: fit one, and judge whether new curves belong to the class."""

from service.methods.screening.checks import check_fit
from service.methods.screening.cohort import Cohort
from service.methods.screening.drift import DRIFT_WINDOW, Drift, detect_drift
from service.methods.screening.explanation import Explanation, Stretch, explain
from service.methods.screening.fit import Fit, fit_class_model
from service.methods.screening.model import AlternativeScores, ClassModel, Scores
from service.methods.screening.published import published_rejections
from service.methods.screening.rates import Rate, Roc, roc_curve, subject_rate
from service.methods.screening.report import AlternativeReport, FitReport
from service.methods.screening.settings import FitSettings, Promise, Rule
from service.methods.screening.simulation import simulate_curves

__all__ = [
    "DRIFT_WINDOW",
    "AlternativeReport",
    "AlternativeScores",
    "ClassModel",
    "Cohort",
    "Drift",
    "Explanation",
    "Fit",
    "FitReport",
    "FitSettings",
    "Promise",
    "Rate",
    "Roc",
    "Rule",
    "Scores",
    "Stretch",
    "check_fit",
    "detect_drift",
    "explain",
    "fit_class_model",
    "published_rejections",
    "roc_curve",
    "simulate_curves",
    "subject_rate",
]
