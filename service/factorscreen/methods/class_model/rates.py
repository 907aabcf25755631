"""Rates and ROC curves in which every subject weighs the same, with 95% intervals."""

import numpy as np
from scipy.special import betaincinv

from factorscreen.arrays import Bools, Floats, Ints
from factorscreen.errors import Refusal
from factorscreen.methods.class_model.cohort import roster, subject_weights
from factorscreen.schema import Result

TAIL = 0.025
ROC_POINTS = 200


class Rate(Result):
    """A share, with its 95% interval."""

    estimate: float
    low: float
    high: float


class Roc(Result):
    false_alarm_rates: list[float]
    sensitivities: list[float]
    auc: Rate


def subject_rate(flags: Bools, subjects: Ints) -> Rate:
    """The mean over subjects of the share of their curves that is flagged.

    The interval counts a subject as one trial, however many curves they gave.
    """
    weights = _shares(subjects)
    return _clopper_pearson(float(np.average(flags, weights=weights)), len(roster(subjects)))


def promised_rate(rate: float, subjects: int) -> Rate:
    """A conformal limit is an order statistic, so its rate has a beta distribution over cohorts."""
    low, high = betaincinv(rate * (subjects + 1), (1 - rate) * (subjects + 1), [TAIL, 1 - TAIL])
    return Rate(estimate=rate, low=low, high=high)


def roc_curve(
    reference_scores: Floats, reference_subjects: Ints, other_scores: Floats, other_subjects: Ints
) -> Roc:
    """How well high scores tell the other class from the reference."""
    reference_weights, other_weights = _shares(reference_subjects), _shares(other_subjects)
    levels, places = np.unique(-np.append(reference_scores, other_scores), return_inverse=True)
    reference_places, other_places = np.split(places, [len(reference_scores)])
    alarms = _running_share(reference_places, reference_weights, len(levels))
    hits = _running_share(other_places, other_weights, len(levels))
    # DeLong's placement values, clustered by subject, since one person's curves are correlated.
    outranked = (hits[reference_places] + hits[reference_places + 1]) / 2
    outranking = 1 - (alarms[other_places] + alarms[other_places + 1]) / 2
    auc = float(np.average(outranking, weights=other_weights))
    errors = np.append(reference_weights * (outranked - auc), other_weights * (outranking - auc))
    people = np.unique(np.append(reference_subjects, other_subjects), return_inverse=True)[1]
    variance = float(np.square(np.bincount(people, errors)).sum())
    sizes = len(roster(reference_subjects)), len(roster(other_subjects))
    trials = min(auc * (1 - auc) / variance, 3 * min(sizes)) if variance > 1e-18 else min(sizes)
    along = np.searchsorted(alarms + hits, np.linspace(0, 2, ROC_POINTS))
    shown = np.unique(along) if len(alarms) > ROC_POINTS else slice(None)
    return Roc(
        false_alarm_rates=alarms[shown].tolist(),
        sensitivities=hits[shown].tolist(),
        auc=_clopper_pearson(auc, trials),
    )


def _shares(subjects: Ints) -> Floats:
    if not len(subjects):
        raise Refusal("no_curves", "A rate needs at least one judged curve of each class.")
    weights = subject_weights(subjects)
    return weights / weights.sum()


def _running_share(places: Ints, weights: Floats, levels: int) -> Floats:
    running = np.append(0, np.bincount(places, weights, levels).cumsum())
    return running / running[-1]


def _clopper_pearson(share: float, trials: float) -> Rate:
    hits, misses = share * trials, (1 - share) * trials
    low = betaincinv(hits, misses + 1, TAIL) if hits > 0 else 0
    high = betaincinv(hits + 1, misses, 1 - TAIL) if misses > 0 else 1
    return Rate(estimate=share, low=low, high=high)
