"""Whether a station's recent factor scores have moved from the cohort's.

A change-point test. For each candidate start in `LOOKBACKS`, everyone screened since gives one
clipped z-score: against the cohort's mean, or their own earlier scores if they have any.
"""

from collections import Counter
from dataclasses import dataclass
from operator import attrgetter
from typing import Literal

import numpy as np

from factorscreen.arrays import Floats, Ints
from factorscreen.methods.class_model.cohort import subject_weights
from factorscreen.methods.class_model.model import ClassModel, FactorNorms

DRIFT_WINDOW = 1000
LOOKBACKS = np.array([24, 36, 54, 80, 120, 180, 270, 400, 640, DRIFT_WINDOW])
LIMIT = 4.2
SLACK = 0.15
"""A smaller shift, in rms deviations, is not drift: a few impaired people could cause it."""
BOUND = 2.0
"""Each person's z-score is clipped to this, so that a few extreme people cannot signal drift."""
MOST_REPEATS = 3
"""Averaging a person's screenings is taken to reduce their variance by at most this factor."""
LEAST_WITHIN, LEAST_REPEATS = 0.1, 20
LEAST_PEOPLE, RECENT_SCREENINGS = 10, 120


@dataclass(frozen=True)
class Drift:
    drifted: bool
    statistic: float
    limit: float
    factor: int | None
    direction: Literal["up", "down"] | None
    counted: int
    """The number of distinct people in the statistic."""


def factor_norms(factors: Floats, subjects: Ints) -> FactorNorms:
    weights = subject_weights(subjects)
    count = weights.sum()
    centres = weights @ factors / count
    spreads = np.sqrt(weights @ (factors - centres) ** 2 / max(count - 1, 1))
    return FactorNorms(centres, np.maximum(spreads, 1e-6), round(count))


def detect_drift(model: ClassModel, factors: Floats, subjects: Ints) -> Drift:
    """`factors` are a station's screenings, oldest first. It may be asked after every one.

    Of those before the window, each person's first ones count. Without them, a shift among the
    same few people would pass for normal once it has filled the window.
    """
    if not len(factors):
        return Drift(False, 0.0, LIMIT, None, None, 0)
    older, seen = max(len(factors) - DRIFT_WINDOW, 0), Counter[int]()
    ranks = np.zeros(len(factors), np.int64)
    for row, subject in enumerate(subjects[:older].tolist()):
        seen[subject] += 1
        ranks[row] = seen[subject]
    ranks[:older][~np.isin(subjects[:older], subjects[older:])] = len(factors)
    # The first alone too, since the shift may have come before a person's third screening.
    kept = (ranks <= most for most in ((1, MOST_REPEATS) if older else (0,)))
    scans = (_scan(model, factors[rows], subjects[rows]) for rows in kept)
    return max(scans, key=attrgetter("statistic"))


def could_show_drift(subjects: Ints) -> bool:
    """Five people can never pass the limit, and a few more often do not."""
    people = len(np.unique(subjects[-RECENT_SCREENINGS:]))
    return bool(len(subjects) >= LOOKBACKS[0] and people >= LEAST_PEOPLE)


def _scan(model: ClassModel, factors: Floats, subjects: Ints) -> Drift:
    norms = model.factor_norms
    scores = ((factors - norms.centres) / norms.spreads).clip(-5, 5).T
    people = np.unique(subjects, return_inverse=True)[1]
    counts = _recent_sums(np.ones((1, len(people))), people)
    sums = _recent_sums(scores, people)
    within = _within_variance(scores, counts[0, -1], sums[:, -1], people)[:, None, None]

    earlier, present = counts[:, -1:] - counts, counts > 0
    # Shrinkage: the weight of a person's earlier mean in the estimate of their own level.
    trusted = np.minimum(earlier, MOST_REPEATS) * (1 - within)
    memory = trusted / (trusted + within)
    expected = memory * (sums[:, -1:] - sums) / np.maximum(earlier, 1)
    variance = (1 - within) * (1 - memory) + within / counts.clip(1, MOST_REPEATS)
    precision = present / np.sqrt(variance)
    deviations = ((sums / np.maximum(counts, 1) - expected) * precision).clip(-BOUND, BOUND)

    totals, counted = deviations.sum(axis=2), present.sum(axis=2)
    shared_error = (precision * (1 - memory)).sum(axis=2) ** 2 / norms.subjects
    statistics = (np.abs(totals) - SLACK * counted) / np.sqrt(counted + shared_error)
    factor, since = np.unravel_index(statistics.argmax(), statistics.shape)
    statistic = max(float(statistics[factor, since]), 0.0)
    if statistic <= LIMIT:
        return Drift(False, statistic, LIMIT, None, None, int(counted[0, -1]))
    direction: Literal["up", "down"] = "up" if totals[factor, since] > 0 else "down"
    return Drift(True, statistic, LIMIT, int(factor), direction, int(counted[0, since]))


def _recent_sums(values: Floats, people: Ints) -> Floats:
    """Row × lookback × person: the sum of a person's values in the last `lookback`, then in all."""
    shape = len(LOOKBACKS) + 1, int(people.max()) + 1
    cells = np.searchsorted(LOOKBACKS, np.arange(len(people), 0, -1)) * shape[1] + people
    sums = [np.bincount(cells, row, shape[0] * shape[1]).reshape(shape) for row in values]
    return np.cumsum(sums, axis=1)


def _within_variance(scores: Floats, counts: Floats, sums: Floats, people: Ints) -> Floats:
    """The within-subject share of each factor's variance."""
    repeats = len(people) - len(counts)
    if repeats < LEAST_REPEATS:
        return np.full(len(scores), 0.5)
    squares = np.square(scores - (sums / counts)[:, people]).sum(axis=1)
    return (squares / repeats).clip(LEAST_WITHIN, 1)
