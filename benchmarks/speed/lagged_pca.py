"""Lagged PCA beside the same formulas in plain NumPy."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

import factorscreen as fs
from benchmarks.speed.timing import Row, compare
from factorscreen.arrays import Floats
from factorscreen.methods.lagged_pca.components import Design, lagged_components

COMPONENTS, CLUSTERS = 3, 4
SHAPES = [(24, 68, 8), (100, 1_000, 50), (1_000, 100, 50), (1_000, 1_000, 50)]


def plain_components(cube: Floats) -> tuple[Floats, ...]:
    count, length, width = cube.shape
    centred = cube - cube.mean(axis=(0, 1))
    standard = centred / np.sqrt((centred**2).mean(axis=(0, 1)))
    matrix = np.tensordot(standard[:, :-1], standard[:, 1:], ((0, 1), (0, 1))) / (count * length)
    values, vectors = np.linalg.eig(matrix)
    vectors = vectors[:, np.argsort(-values.real)[:COMPONENTS]].real.copy()

    def circle(data: Floats) -> Floats:
        rows = data.reshape(-1, width)
        projected = rows @ vectors
        sizes = np.outer(np.linalg.norm(rows, axis=0), np.linalg.norm(projected, axis=0))
        return rows.T @ projected / sizes

    return standard @ vectors, circle(standard), circle(np.diff(standard, axis=1))


def plain_analysis(cube: Floats) -> object:
    paths = plain_components(cube)[0].reshape(len(cube), -1)
    return fcluster(linkage(paths, "ward"), CLUSTERS, "maxclust")


def rows(rng: np.random.Generator) -> Iterator[Row]:
    for shape in SHAPES:
        count, _, width = shape
        cube = rng.standard_normal(shape)
        cube += rng.standard_normal((CLUSTERS, 1, width))[np.arange(count) % CLUSTERS]
        size = " × ".join(f"{side:,}" for side in shape)
        target = 2 if shape == SHAPES[-1] else None
        yield compare(
            f"Lagged PCA with scores and circles, {size}",
            partial(lagged_components, cube, Design(), at_most=COMPONENTS),
            "NumPy formula",
            partial(plain_components, cube),
            target,
        )
        yield compare(
            f"The same with checks and clusters, {size}",
            partial(fs.lagged_pca, cube, components=COMPONENTS, clusters=CLUSTERS, max_lag=0),
            "NumPy formula, SciPy Ward",
            partial(plain_analysis, cube),
            target,
        )
