"""The constants of the calibrated rule's statistics. A model stores its own."""

from dataclasses import astuple, dataclass

import numpy as np

from factorscreen.arrays import Floats
from factorscreen.errors import require


@dataclass(frozen=True)
class Scoring:
    ridge_multiple: float
    """In χ²_pattern an axis of variance λ weighs λ / (λ² + (this × ridge)²)."""
    shape_share: float
    least_level_weight: float
    """A first axis that leaves under `shape_share` of the variance is the curves' level. Its
    weight falls in proportion, down to the least."""
    damping: float
    """With features, the curve's part d of χ²_pattern is damping × log(1 + d / damping)."""
    penalty_from: float
    penalty_to: float
    penalty_divisor: float
    most_halvings: float
    rounding: float
    """These two bound the tolerance at a time point where the cohort is constant."""

    def __post_init__(self) -> None:
        require(all(0 < value <= 1000 for value in astuple(self)), "a constant is out of range")

    def tail_penalty(self, z: Floats) -> Floats:
        """(z² − from²)³ / divisor, for z between the two bounds: 21 at z = 4, and 256 at 5.

        Artefacts give the distances heavy tails, so their limits must be loose, and an extreme
        deviation that was only squared would stay inside them.
        """
        least, most = self.penalty_from**2, self.penalty_to**2
        excess = np.minimum(np.maximum(z * z, least), most) - least
        return excess * excess * excess / self.penalty_divisor


DEFAULT_SCORING = Scoring(
    ridge_multiple=2.0,
    shape_share=0.3,
    least_level_weight=0.3,
    damping=10.0,
    penalty_from=3.0,
    penalty_to=12.0,
    penalty_divisor=16.0,
    most_halvings=20.0,
    rounding=1e-12,
)
