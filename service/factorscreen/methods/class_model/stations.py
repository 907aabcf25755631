"""A station's offset: how its readings of known people depart from those people's histories."""

from dataclasses import astuple, dataclass

import numpy as np

from factorscreen.arrays import Floats
from factorscreen.errors import require
from factorscreen.methods.class_model.traits import EFFECTS

MEDIAN_ERROR = 1.4826 * 1.2533
"""The standard error of a median of n normal values is this many MADs over √n."""


@dataclass(frozen=True)
class StationRule:
    """The constants of the correction. A model stores its own."""

    people: int
    least_people: int
    """The offset is the median departure of the latest `people`, and needs `least_people`."""
    errors: float
    """An effect counts once it is this many standard errors from zero."""
    drift: float
    bound: float
    """Past the first an offset is drift. With a size past the second, the station is at fault."""

    def __post_init__(self) -> None:
        require(all(0 < value <= 1000 for value in astuple(self)), "a constant is out of range")
        require(self.least_people <= self.people, "a station needs more people than it counts")

    def offset(self, departures: Floats) -> Floats:
        """From the departures of different people, newest first, before any correction."""
        departures = departures[: self.people]
        if len(departures) < self.least_people:
            return np.zeros(departures.shape[1])
        offset, error = _median(departures)
        # Slow to learn and quick to unlearn: a mended station must not go on being corrected.
        recent, recent_error = _median(departures[: self.least_people])
        mended = (abs(recent) < abs(offset)) & (abs(offset - recent) > self.errors * recent_error)
        offset, error = np.where(mended, [recent, recent_error], [offset, error])
        return np.where(abs(offset) > self.errors * error, offset, 0)


DEFAULT_STATION_RULE = StationRule(people=60, least_people=20, errors=3.0, drift=0.05, bound=0.25)


def correction(offset: Floats) -> Floats:
    """The part of an offset that is corrected: the size, which a gain or the room's light moves.

    A weak or slow response of most known people may be theirs, and must go on failing.
    """
    return offset * [effect == "size" for effect in EFFECTS]


def _median(values: Floats) -> tuple[Floats, Floats]:
    def middle(values: Floats) -> Floats:  # `np.median` takes five times as long on so few
        ordered = np.sort(values, axis=0)
        return (ordered[(len(values) - 1) // 2] + ordered[len(values) // 2]) / 2

    median = middle(values)
    return median, MEDIAN_ERROR * middle(abs(values - median)) / len(values) ** 0.5
