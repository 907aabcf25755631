"""A person's reflex over time: each visit beside their range, and whether they have slid."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from factorscreen.arrays import Floats
from factorscreen.methods.class_model import BAND_WIDTH, EFFECTS, ClassModel, Expectation
from factorscreen.models.histories import as_table, expectation_of

COMPARED_DAYS, LEAST_DAYS = 10, 5
SLIDE_ERRORS, LEAST_SLIDE = 4.0, 0.08
"""A slide is so many standard errors, and this large. It is reported, and decides nothing."""


class Course(NamedTuple):
    """Visit × effect, relative to the class's mean."""

    levels: Floats
    expected: Floats
    lower: Floats
    upper: Floats


def course(
    model: ClassModel, visits: Sequence[bytes], histories: Sequence[Sequence[bytes]]
) -> Course:
    traits, coordinates = model.profile.traits, as_table(model, visits)
    assert traits
    expected = expectation_of(model, histories)
    from_class = expected._replace(means=np.zeros_like(expected.means))
    levels, middle = (traits.departures(own, from_class) for own in (coordinates, expected.means))
    reach = BAND_WIDTH * traits.departure_errors(expected)
    return Course(levels, middle, middle - reach, middle + reach)


def slide(model: ClassModel, earliest: Sequence[bytes], latest: Sequence[bytes]) -> Floats:
    """How far each effect has moved between two sets of days; 0 where that is not clear.

    A history follows its person, so no single visit shows a change that came slowly.
    """
    traits = model.profile.traits
    if not (traits and traits.memory) or min(len(earliest), len(latest)) < LEAST_DAYS:
        return np.zeros(len(EFFECTS))
    scales = np.maximum(*expectation_of(model, [earliest, latest]).scales)[None]
    first, last = (as_table(model, own).mean(axis=0, keepdims=True) for own in (earliest, latest))
    before = Expectation(np.array([model.remembers]), first, scales)
    moved = traits.departures(last, before)[0]
    errors = traits.departure_errors(before)[0] * np.sqrt(1 / len(earliest) + 1 / len(latest))
    return np.where(abs(moved) > np.maximum(SLIDE_ERRORS * errors, LEAST_SLIDE), moved, 0)
