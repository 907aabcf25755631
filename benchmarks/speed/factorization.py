"""Factorisation with selection, beside the plain NumPy formula.

The formula needs an SVD for every τ, which takes many minutes here. So the peer selects only the
rank, without structure, even in the rows where ours also selects the structure and τ.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

import factorscreen as fs
from benchmarks.speed.timing import Row, compare
from benchmarks.studies.factorization import noise, signal
from factorscreen.arrays import Floats

PEER = "NumPy SVD, rank alone"


def plain_formula(data: Floats) -> Floats:
    count, length = data.shape
    u, values, vt = np.linalg.svd(data, full_matrices=False)
    pilot = min(count, length) // 10
    residuals = data - (u[:, :pilot] * values[:pilot]) @ vt[:pilot]
    constant = 2 * (np.abs(np.fft.rfft(residuals)) ** 2).mean(axis=0).max() / length
    rank = int((values**2 > constant * (count + length + 4)).sum())
    return (u[:, :rank] * values[:rank]) @ vt[:rank]


def rows(rng: np.random.Generator) -> Iterator[Row]:
    for count, length, target in [(1_000, 1_000, None), (100, 10_000, None), (1_000, 10_000, 2.0)]:
        data = signal(rng, count, length, 5, 48, "periodic") + noise(rng, count, length)
        work, peer = f"Factorisation, {count:,} × {length:,}", partial(plain_formula, data)
        yield compare(
            f"{work}: rank", partial(fs.factorization, data, structure="none"), PEER, peer, target
        )
        yield compare(
            f"{work}: structure, τ and rank", partial(fs.factorization, data), PEER, peer, target
        )
