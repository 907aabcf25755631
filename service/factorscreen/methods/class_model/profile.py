"""The parts of a class's description, which together give a curve's statistics."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from factorscreen.arrays import Floats, Ints
from factorscreen.methods.class_model.factor_model import FactorModel
from factorscreen.methods.class_model.former_pattern import FormerPattern
from factorscreen.methods.class_model.history import Expectation
from factorscreen.methods.class_model.moments import by_blocks
from factorscreen.methods.class_model.prototypes import Prototypes
from factorscreen.methods.class_model.traits import Sign, Traits

DISTANCES = ("chi2_u", "chi2_f", "chi2_pattern")


class Measures(NamedTuple):
    """All that does not depend on the person's history. One row a visit."""

    curves: Floats
    features: Floats
    distances: Floats
    """χ²_u and χ²_f, then the statistics of the profile's `pattern`."""
    factors: Floats
    coordinates: Floats

    def take(self, rows: Ints) -> Self:
        return type(self)(*(array[rows] for array in self))


@dataclass(frozen=True)
class Profile:
    curves: FactorModel
    pattern: Prototypes | FormerPattern | None
    """What gives χ²_pattern, where the traits do not."""
    traits: Traits | None

    @property
    def signs(self) -> tuple[Sign, ...]:
        return self.traits.signs if self.traits else ()

    def measure(self, curves: Floats, features: Floats) -> Measures:
        return Measures(curves, features, *by_blocks(self._measure, curves, features))

    def _measure(self, curves: Floats, features: Floats) -> tuple[Floats, Floats, Floats]:
        distances, factors = self.curves.measure(curves)
        if self.pattern:
            pattern = self.pattern.measure(curves, features, factors)
            distances = np.concatenate([distances, pattern], axis=1)
        coordinates = self.traits.coordinates(curves, features) if self.traits else curves[:, :0]
        return distances, factors, coordinates

    def statistics(self, measures: Measures, expected: Expectation | None = None) -> Floats:
        """The `DISTANCES`, the signs and the likelihood ratios, a column each."""
        if not self.traits:
            return measures.distances
        expected = expected or Expectation.of_strangers(*measures.coordinates.shape)
        own = self.traits.statistics(measures.coordinates, expected)
        return np.concatenate([measures.distances, own[:, bool(self.pattern) :]], axis=1)
