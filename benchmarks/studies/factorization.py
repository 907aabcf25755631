"""`python -m benchmarks.studies.factorization`: the estimate's error rate, and selection."""

from collections.abc import Iterator

import numpy as np
from scipy.signal import lfilter

import factorscreen as fs
from factorscreen.arrays import Floats
from factorscreen.methods.factorization.structures import Structure, expand

NOISES = {"white": ([1], [1]), "MA(1) 0.6": ([1, 0.6], [1]), "AR(1) 0.5": ([1], [1, -0.5])}
SIZES = [
    (25, 300, 2, 12),
    (50, 600, 2, 12),
    (50, 600, 4, 12),
    (50, 600, 4, 100),
    (200, 2400, 4, 24),
]
BURN_IN = 50


def signal(
    rng: np.random.Generator, count: int, length: int, rank: int, tau: int, structure: Structure
) -> Floats:
    """U V Λ with normal weights and latent series of about unit variance."""
    latent = expand(rng.normal(size=(rank, tau)), structure, length)
    return rng.normal(size=(count, rank)) @ (latent / latent.std())


def noise(rng: np.random.Generator, count: int, length: int, kind: str = "white") -> Floats:
    return lfilter(*NOISES[kind], rng.normal(size=(count, length + BURN_IN)))[:, BURN_IN:]


def error_rates(
    rng: np.random.Generator, runs: int
) -> Iterator[tuple[tuple[int, ...], float, float]]:
    """For each size, the mean squared error of periodic fits and k(d + τ)/(dT)."""
    for count, length, rank, tau in SIZES:
        errors = []
        for _ in range(runs):
            truth = signal(rng, count, length, rank, tau, "periodic")
            data = truth + noise(rng, count, length)
            fitted = fs.factorization(data, structure="periodic", tau=tau, rank=rank).fitted
            errors.append(np.mean((fitted - truth) ** 2))
        rate = rank * (count + tau) / (count * length)
        yield (count, length, rank, tau), float(np.mean(errors)), rate


def selection_rate(rng: np.random.Generator, runs: int, kind: str, structure: Structure) -> float:
    """How often structure, rank (1 to 5) and τ (7 to 61) are all found, on 50 × 600."""
    found = 0
    for _ in range(runs):
        rank, tau = int(rng.integers(1, 6)), int(rng.integers(7, 62))
        tau = {"none": 600, "periodic": tau, "smooth": tau | 1}[structure]
        data = signal(rng, 50, 600, rank, tau, structure) + noise(rng, 50, 600, kind)
        best = fs.factorization(data)
        found += (best.structure, best.rank, best.tau) == (structure, rank, tau)
    return found / runs


def main() -> None:
    rng = np.random.default_rng(0)
    print("| d | T | k | τ | Mean squared error | k(d + τ)/(dT) | Ratio |\n" + "| --- " * 7 + "|")
    for size, error, rate in error_rates(rng, 50):
        print(f"| {' | '.join(map(str, size))} | {error:.5f} | {rate:.5f} | {error / rate:.2f} |")
    structures: list[Structure] = ["periodic", "smooth", "none"]
    print(f"\n| Noise | {' | '.join(structures)} |\n" + "| --- " * 4 + "|")
    for kind in NOISES:
        shares = [f"{selection_rate(rng, 50, kind, structure):.0%}" for structure in structures]
        print(f"| {kind} | {' | '.join(shares)} |", flush=True)


if __name__ == "__main__":
    main()
