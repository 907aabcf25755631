"""Class models of curves: fit one, and judge whether new curves belong to the class."""

from factorscreen.methods.class_model.cohort import Cohort
from factorscreen.methods.class_model.drift import DRIFT_WINDOW, Drift, detect_drift
from factorscreen.methods.class_model.explanation import Explanation, Stretch, explain
from factorscreen.methods.class_model.fit import Fit, fit_class_model
from factorscreen.methods.class_model.fit_report import AlternativeReport, FitReport
from factorscreen.methods.class_model.model import (
    AlternativeScores,
    ClassModel,
    Scores,
    simulate_curves,
)
from factorscreen.methods.class_model.published import published_rejections
from factorscreen.methods.class_model.rates import Rate, Roc, roc_curve, subject_rate
from factorscreen.methods.class_model.requirements import check_fit
from factorscreen.methods.class_model.rule_options import Promise, Rule, RuleOptions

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
    "Promise",
    "Rate",
    "Roc",
    "Rule",
    "RuleOptions",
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
