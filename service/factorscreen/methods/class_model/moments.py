"""Sufficient statistics of a covariance matrix: column sums and cross-products.

A cross-validation fold gets its own by subtracting the held-out rows from the whole cohort's.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from factorscreen.arrays import Floats, Ints

BLOCK_ROWS = 512
"""Long tables are worked through in blocks that stay in the processor's cache."""
ROUNDING = 1e-12


@dataclass(frozen=True)
class Moments:
    origin: Floats
    """A point near the mean, subtracted from every row to avoid catastrophic cancellation."""
    count: int
    sums: Floats
    products: Floats
    noise: Floats
    """For each column, the sum of squares that rounding alone could leave."""

    @classmethod
    def of(cls, table: Floats, rows: Ints) -> Self:
        sample = table[rows[:: len(rows) // 32 + 1]]
        origin = np.sort(sample, axis=0)[len(sample) // 2]
        sums, products = _sums(table, rows, origin)
        squares = products.diagonal()
        noise = ROUNDING * squares + ROUNDING**2 * squares.max(initial=0)
        noise += len(rows) * (4 * np.spacing(origin)) ** 2
        return cls(origin, len(rows), sums, products, noise)

    def without(self, table: Floats, rows: Ints) -> Self:
        sums, products = _sums(table, rows, self.origin)
        np.subtract(self.products, products, out=products)
        return type(self)(
            self.origin, self.count - len(rows), self.sums - sums, products, self.noise
        )

    @property
    def means(self) -> Floats:
        return self.origin + self.sums / max(self.count, 1)

    def scatter(self) -> Floats:
        """The sums of products about the mean."""
        scatter = np.outer(self.sums, self.sums / -max(self.count, 1))
        scatter += self.products
        return scatter

    def standardised(self) -> tuple[Floats, Floats]:
        """The rms deviations and the correlations."""
        return standardise(self.scatter(), self.count - 1, self.noise)


def standardise(scatter: Floats, freedom: int, noise: Floats) -> tuple[Floats, Floats]:
    """Rms deviations, and `scatter` turned into correlations; both 0 for a constant column."""
    squares = scatter.diagonal()
    lengths = np.sqrt(np.where(squares > noise, squares, 0))
    inverse = reciprocal(lengths)
    scatter *= inverse
    scatter *= inverse[:, None]
    return lengths / np.sqrt(max(freedom, 1)), scatter


def reciprocal(scales: Floats) -> Floats:
    """1 / scales, and 0 for a scale of 0, which leaves that column out."""
    return 1 / np.where(scales > 0, scales, np.inf)


def _sums(table: Floats, rows: Ints, origin: Floats) -> tuple[Floats, Floats]:
    """`rows` are sorted and distinct, so if none is missing the table is sliced, with no copy."""

    def block_sums(start: int) -> tuple[Floats, Floats]:
        part = slice(start, start + BLOCK_ROWS)
        block = (table[part] if len(rows) == len(table) else table[rows[part]]) - origin
        return np.ones(len(block)) @ block, block.T @ block

    sums, products = block_sums(0)
    for more_sums, more_products in map(block_sums, range(BLOCK_ROWS, len(rows), BLOCK_ROWS)):
        sums += more_sums
        products += more_products
    return sums, products
