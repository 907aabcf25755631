"""Sufficient statistics of a covariance matrix: column sums and cross-products.

A cross-validation fold gets its own by subtracting the held-out rows from the whole cohort's.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from factorscreen.arrays import Floats, Ints

BLOCK_ROWS = 512
"""Long tables are worked through in blocks that stay in the processor's cache."""
ROUNDING = 1e-12
NO_FOLD = -1


@dataclass(frozen=True)
class Moments:
    origin: Floats
    """A point near the mean, subtracted from every row to avoid catastrophic cancellation."""
    count: int
    sums: Floats
    products: Floats
    noise: Floats
    """For each column, the sum of squares that rounding alone could leave."""

    @staticmethod
    def of(table: Floats, rows: Ints) -> "Moments":
        return FoldMoments(table.__getitem__, [rows]).without(NO_FOLD)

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


class Sums(NamedTuple):
    rows: int
    """Their count."""
    columns: Floats
    products: Floats


class FoldSums:
    """The column sums and cross-products of rows that `blocks_of` gives for each fold."""

    def __init__(
        self, blocks_of: Callable[[int], Iterable[Floats]], folds: int, width: int
    ) -> None:
        self._blocks_of, self._width = blocks_of, width
        self._kept: dict[int, Sums] = {}
        self.count, self.sums, self.products = 0, np.zeros(width), np.zeros((width, width))
        for fold in range(folds):
            count, sums, products = own = self._of(fold)
            self.count += count
            self.sums += sums
            self.products += products
            if width <= max(count, BLOCK_ROWS):  # larger sums would outweigh their rows
                self._kept[fold] = own

    def without(self, fold: int) -> Sums:
        if fold == NO_FOLD:
            return Sums(self.count, self.sums, self.products)
        count, sums, products = self._kept.get(fold) or self._of(fold)
        return Sums(self.count - count, self.sums - sums, self.products - products)

    def _of(self, fold: int) -> Sums:
        count, sums, products = 0, np.zeros(self._width), np.zeros((self._width, self._width))
        for block in self._blocks_of(fold):
            count += len(block)
            sums += np.ones(len(block)) @ block
            products += block.T @ block
        return Sums(count, sums, products)


class FoldMoments:
    """A table's moments without each fold in turn. `take` gives a copy of any of its rows."""

    def __init__(self, take: Callable[[Ints], Floats], folds: Sequence[Ints]) -> None:
        rows = np.sort(np.concatenate(folds))
        sample = take(rows[:: len(rows) // 32 + 1])
        self._origin = origin = np.sort(sample, axis=0)[len(sample) // 2]

        def blocks_of(fold: int) -> Iterator[Floats]:
            for part in blocks(len(folds[fold])):
                block = take(folds[fold][part])
                block -= origin
                yield block

        self._sums = FoldSums(blocks_of, len(folds), len(origin))
        squares = self._sums.products.diagonal()
        self._noise = ROUNDING * squares + ROUNDING**2 * squares.max(initial=0)
        self._noise += len(rows) * (4 * np.spacing(origin)) ** 2

    def without(self, fold: int) -> Moments:
        return Moments(self._origin, *self._sums.without(fold), self._noise)


def blocks(count: int) -> Iterator[slice]:
    return (slice(start, start + BLOCK_ROWS) for start in range(0, count, BLOCK_ROWS))


def by_blocks(work: Callable[..., tuple[Floats, ...]], *tables: Floats) -> tuple[Floats, ...]:
    """What `work` gives for the rows of `tables`."""
    if len(tables[0]) <= BLOCK_ROWS:
        return work(*tables)
    parts = [work(*(table[part] for table in tables)) for part in blocks(len(tables[0]))]
    return tuple(map(np.concatenate, zip(*parts, strict=True)))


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
