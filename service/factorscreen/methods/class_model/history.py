"""What a person's earlier visits predict of their next.

The coordinates vary by 1 from day to day and by ψ between people, as in probabilistic linear
discriminant analysis (Ioffe, 2006). After n visits that add up to s, a coordinate is predicted as
k·s with variance 1 + k, where k = ψ / (n·ψ + 1). With n = 0 that is the population.
"""

from dataclasses import astuple, dataclass
from typing import NamedTuple, Self

import numpy as np

from factorscreen.arrays import Floats, Ints
from factorscreen.errors import require


class Expectation(NamedTuple):
    """One row a visit."""

    visits: Ints
    """The number of earlier visits that it rests on."""
    means: Floats
    scales: Floats
    """How much more than the cohort's people this person varies, as a ratio of deviations."""

    @classmethod
    def of_strangers(cls, count: int, coordinates: int) -> Self:
        return cls(np.zeros(count, np.int64), np.zeros((count, coordinates)), np.ones(count))

    def take(self, rows: Ints) -> Self:
        return type(self)(self.visits[rows], self.means[rows], self.scales[rows])


@dataclass(frozen=True)
class Memory:
    """The constants by which histories are used. A model stores its own."""

    visits: int
    """The most that a history holds."""
    clip: float
    """A visit counts as at most this far from the person's median, so one odd day does little."""
    reach: float
    """A history moves the expectation by at most this many of the population's deviations, so a
    gross value fails however slowly it came."""
    prior_freedom: float
    most_scale: float
    """A person's variance is pooled with `prior_freedom` degrees of the cohort's. Its root may
    widen their range up to this factor, and never narrows it."""

    def __post_init__(self) -> None:
        require(all(1 <= value <= 1000 for value in astuple(self)), "a constant is out of range")

    def expect(self, between: Floats, earlier: Floats, counts: Ints) -> Expectation:
        """`earlier` is row × visit × coordinate, with NaN after each row's count of visits."""
        # Visit × row × coordinate, so that each step runs along whole tables.
        rows, ordered = np.arange(len(counts)), earlier.swapaxes(0, 1).copy()
        ordered.sort(axis=0)
        medians = (ordered[np.maximum(counts - 1, 0) // 2, rows] + ordered[counts // 2, rows]) / 2
        medians[counts == 0] = 0
        deviations = (ordered - medians).clip(-self.clip, self.clip)
        deviations[np.isnan(deviations)] = 0
        sums, visits = deviations.sum(axis=0), counts[:, None]
        squares = np.square(deviations).sum(axis=0) - sums * sums / np.maximum(visits, 1)
        freedom = self.prior_freedom + len(between) * np.maximum(counts - 1, 0)
        scales = np.sqrt((self.prior_freedom + squares.sum(axis=1)) / freedom)
        means = gains(between, visits) * (sums + visits * medians)
        reach = self.reach * np.sqrt(1 + between)
        return Expectation(counts, means.clip(-reach, reach), scales.clip(1, self.most_scale))


DEFAULT_MEMORY = Memory(visits=20, clip=4.0, reach=4.0, prior_freedom=10.0, most_scale=2.0)


def gains(between: Floats, visits: Ints) -> Floats:
    """k, which is also the variance of what is still unknown about the person."""
    return between / (visits * between + 1)
