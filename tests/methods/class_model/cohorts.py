"""Curves from a known factor model, which have nothing to do with pupils."""

import numpy as np

from factorscreen.methods.class_model import Cohort

POINTS = 40
_PHASE = np.linspace(0, np.pi, POINTS)
SHAPES = np.array([2 + 0 * _PHASE, 1.5 * np.cos(_PHASE), np.cos(2 * _PHASE)])
SLOPE = SHAPES[1]


def cohort_of(curves, subjects=None, features=None):
    subjects = np.arange(len(curves)) if subjects is None else subjects
    return Cohort(curves, subjects, curves[:, :0] if features is None else features)


def draw(rng, count, shift=0.0):
    return 10 + shift + rng.normal(size=(count, 3)) @ SHAPES + rng.normal(0, 0.2, (count, POINTS))


def score(model, curves):
    return model.score(curves, curves[:, :0])
