"""Orbit analysis beside the paper's table, applied to all pairs at once in plain NumPy."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import factorscreen as fs
from benchmarks.speed.timing import Row, compare
from factorscreen.arrays import Floats
from factorscreen.methods.orbit.relations import relate

SHAPES = [(60, 4), (1_000, 50), (10_000, 50), (100_000, 50)]
TARGET_SHAPE = (10_000, 50)


def plain_points(values: Floats) -> Floats:
    """Only the points, with no allowance for rounding: less than we give."""
    rows = np.ascontiguousarray(values.T)
    first, both = rows[:, 1:-1] - rows[:, :-2], rows[:, 2:] - rows[:, :-2]
    points = np.zeros_like(first)
    for x in range(len(rows) - 1):
        y = slice(x + 1, None)
        turn, slope = first[x] * both[y] - first[y] * both[x], first[x] * first[y]
        x_leads = np.where(slope == 0, first[y] == 0, (turn > 0) == (slope > 0))
        share = np.where(turn == 0, 0.5, x_leads)
        points[x] += share.sum(axis=0)
        points[y] += 1 - share
    return points.T


def rows(rng: np.random.Generator) -> Iterator[Row]:
    for shape in SHAPES:
        values = rng.standard_normal(shape).cumsum(axis=0)
        size = f"{shape[1]} variables × {shape[0]:,}"
        yield compare(
            f"Orbit relations and points, {size}",
            partial(relate, values),
            "NumPy formula, points only",
            partial(plain_points, values),
            2 if shape == TARGET_SHAPE else None,
        )
        yield compare(
            f"The whole orbit analysis, with developmental PCA, {size}",
            partial(fs.orbit, values),
        )
