"""A few coordinates of a curve, and the statistics of their departure from what is expected."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from factorscreen.arrays import Floats, Ints
from factorscreen.errors import require
from factorscreen.methods.class_model.history import Expectation, Memory, gains
from factorscreen.methods.class_model.moments import reciprocal
from factorscreen.methods.class_model.shape_checks import require_shapes

EFFECTS = ("size", "response", "timing")
"""What drugs and fatigue change in a reflex. Each is measured as the logarithm of a ratio."""
Sign = Literal["weak", "slow", "small", "wide"]
SIGNS: dict[Sign, tuple[int, int]] = {
    "weak": (1, -1),
    "slow": (2, 1),
    "small": (0, -1),
    "wide": (0, 1),
}
"""Each sign's place in `EFFECTS`, and its direction."""


@dataclass(frozen=True)
class Logarithm:
    """Sizes are taken as logarithms, in which a gain is the same shift for everybody."""

    zero: float
    least: float

    def __post_init__(self) -> None:
        require(self.least > 0, "the least size is not positive")

    def of(self, curves: Floats) -> Floats:
        sizes = curves - self.zero
        return np.log(np.maximum(sizes, self.least, out=sizes), out=sizes)

    def inverse(self, logarithms: Floats) -> Floats:
        return self.zero + np.exp(logarithms)


def table_of(curves: Floats, features: Floats, logarithm: Logarithm | None) -> Floats:
    return np.concatenate([logarithm.of(curves) if logarithm else curves, features], axis=1)


@dataclass(frozen=True)
class Traits:
    logarithm: Logarithm | None
    origin: Floats
    projection: Floats
    """From `table_of`, less the origin, to coordinates that vary by 1 from day to day."""
    between: Floats
    """ψ, each coordinate's variance between people."""
    effects: Floats
    """Effect × coordinate: the change for one unit of each of `EFFECTS`; 0 if it cannot show."""
    signs: tuple[Sign, ...]
    taught: Floats
    """Alternative × coordinate: each class's mean."""
    separations: Floats
    """The Mahalanobis distance of those means, for a stranger."""
    shapes: Floats
    unexplained: Floats
    """The regression of the curve on the coordinates, and the variance that it leaves."""
    memory: Memory | None
    """None where everybody is judged as a stranger."""

    def __post_init__(self) -> None:
        count, points = self.between.size, self.unexplained.size
        require_shapes(
            projection=(self.projection, (*self.origin.shape, count)),
            between=(self.between, (count,)),
            effects=(self.effects, (len(EFFECTS), count)),
            taught=(self.taught, (*self.separations.shape, count)),
            shapes=(self.shapes, (count, points)),
            unexplained=(self.unexplained, (points,)),
        )
        require(min(self.between.min(), self.unexplained.min()) >= 0, "a variance is negative")
        require(len(set(self.signs)) == len(self.signs), "a sign repeats")

    def coordinates(self, curves: Floats, features: Floats) -> Floats:
        table = table_of(curves, features, self.logarithm)
        table -= self.origin
        return table @ self.projection

    def expect(self, earlier: Floats, counts: Ints) -> Expectation:
        assert self.memory
        return self.memory.expect(self.between, earlier, counts)

    def statistics(self, coordinates: Floats, expected: Expectation) -> Floats:
        """Σ r²/v, each sign's z = Σ d·r/v / √(Σ d²/v), and each class's log likelihood ratio."""
        residuals = (coordinates - expected.means) / expected.scales[:, None]
        weighted = residuals / self._variances.take(expected.visits, axis=0)
        along = weighted @ self._directions.T * self._direction_scales.take(expected.visits, axis=0)
        # On a stranger's scale, so that one limit serves every length of history.
        ratios = along[:, len(self.signs) :]
        ratios *= self.separations
        ratios -= self.separations**2 / 2
        return np.concatenate([np.vecdot(residuals, weighted)[:, None], along], axis=1)

    def departures(self, coordinates: Floats, expected: Expectation) -> Floats:
        """Visit × effect: the generalised least-squares fit of `effects` to the residuals."""
        return np.matvec(self._readouts[expected.visits], coordinates - expected.means)

    def departure_errors(self, expected: Expectation) -> Floats:
        variances = np.matvec(self._readouts**2, self._variances)
        return np.sqrt(variances)[expected.visits] * expected.scales[:, None]

    def curve_range(
        self, coordinates: Floats, expected: Expectation, width: float
    ) -> tuple[Floats, Floats, Floats]:
        """The expected curves, and the same `width` standard deviations below and above.

        They are given each curve's size, as far as that is within the same width. The size varies
        most from day to day, and a band wide enough for it would hide a weak or slow response.
        """
        variances = self._variances[expected.visits]
        size = self._readouts[expected.visits, 0]
        error = np.sqrt(np.vecdot(size * size, variances))
        slopes = (size * variances * reciprocal(error)[:, None]) @ self.shapes
        z = np.vecdot(size, coordinates - expected.means) * reciprocal(error)
        middle = self.origin[: self.unexplained.size] + expected.means @ self.shapes
        middle += z.clip(-width * expected.scales, width * expected.scales)[:, None] * slopes
        explained = np.maximum(variances @ self.shapes**2 - slopes**2, 0)
        reach = width * np.sqrt(expected.scales[:, None] ** 2 * explained + self.unexplained)
        back = self.logarithm.inverse if self.logarithm else np.asarray
        return back(middle), back(middle - reach), back(middle + reach)

    @property
    def taught_shares(self) -> Floats:
        """For each sign, the squared cosine with the nearest taught class that points its way."""
        units = self._directions / np.sqrt(self._variances[0]) * self._direction_scales[0, :, None]
        signs, taught = np.split(units, [len(self.signs)])
        return (signs @ taught.T).max(axis=1, initial=0) ** 2

    @cached_property
    def _variances(self) -> Floats:
        """v, for each length of history."""
        lengths = np.arange(1 + (self.memory.visits if self.memory else 0))
        return 1 + gains(self.between, lengths[:, None])

    @cached_property
    def _directions(self) -> Floats:
        signs = [SIGNS[sign][1] * self.effects[SIGNS[sign][0]] for sign in self.signs]
        return np.vstack([*signs, self.taught])

    @cached_property
    def _direction_scales(self) -> Floats:
        return reciprocal(np.sqrt((1 / self._variances) @ self._directions.T**2))

    @cached_property
    def _readouts(self) -> Floats:
        """Length of history × effect × coordinate."""
        roots = np.sqrt(self._variances)[:, None]
        return np.linalg.pinv(self.effects / roots).mT / roots
