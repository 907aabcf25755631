"""Does lagged PCA find the classes of its paper's two simulation designs?

The paper gives the models' forms and sizes, but no coefficients and no intercepts, and it judges
by eye. So each run draws its own coefficients, under several readings of the text.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.stats import ortho_group

import factorscreen as fs
from factorscreen.arrays import Floats, Ints

VARIABLES, BURN_IN, RUNS = 5, 50, 100
READINGS = [  # joint coefficients, the intercepts' size, T
    (True, 0, 100),
    (True, 3, 100),
    (False, 0, 100),
    (False, 0, 500),
    (False, 1, 100),
    (False, 3, 50),
    (False, 3, 100),
    (False, 3, 500),
]
WAYS = {
    "Paths": {"clusters": 4},
    "Paths, count chosen": {},
    "Moments": {"clusters": 4, "cluster_by": "moments"},
    "Moments of changes": {"clusters": 4, "cluster_by": "moments", "difference": 1},
}


@dataclass
class Draws:
    """The random parts of one class. Its state is the vec of a variable × series matrix."""

    rng: np.random.Generator
    series: int
    joint: bool
    """One model of the whole vec, as the paper words it; or else one that each series follows."""
    intercept_size: float

    def matrix(self, low: float, high: float, zeros: float = 0) -> Floats:
        """P·D·Pᵀ with D uniform from `low` to `high`, and that share of it `zeros`."""
        size = VARIABLES * (self.series if self.joint else 1)
        values, turn = self.rng.uniform(low, high, size), ortho_group.rvs(size, 1, self.rng)
        values[: round(zeros * size)] = 0
        return np.kron(np.eye(1 if self.joint else self.series), turn * values @ turn.T)

    def intercept(self) -> Floats:
        return np.tile(self.rng.normal(0, self.intercept_size, VARIABLES), self.series)


Step = Callable[[Floats, Floats, Floats, Floats], Floats]
"""The next state, from the last two states and the last two standard normal shocks."""
Model = Callable[[Draws], Step]


def varma(ar1=(0, 0), ar2=(0, 0), ma=(0, 0)) -> Model:
    def model(draws: Draws) -> Step:
        mu, root = draws.intercept(), draws.matrix(0.5, 1.5)
        a1, a2, b = (draws.matrix(*span) for span in (ar1, ar2, ma))
        return lambda x1, x2, e0, e1: mu + a1 @ x1 + a2 @ x2 + root @ e0 + b @ root @ e1

    return model


def tvar(draws: Draws) -> Step:
    """The regime follows the sign of the first variable's last value."""
    below, above = varma(ar1=(0.3, 0.7))(draws), varma(ar1=(-0.6, -0.2))(draws)

    def step(x1: Floats, *rest: Floats) -> Floats:
        low = x1[0] <= 0 if draws.joint else np.repeat(x1[::VARIABLES] <= 0, VARIABLES)
        return np.where(low, below(x1, *rest), above(x1, *rest))

    return step


def vecm(short_run=(0, 0)) -> Model:
    def model(draws: Draws) -> Step:
        mu, pi, psi = draws.intercept(), draws.matrix(-0.6, -0.2, 0.2), draws.matrix(*short_run)
        return lambda x1, x2, e0, _e1: x1 + mu + pi @ x1 + psi @ (x1 - x2) + e0

    return model


DESIGNS: dict[str, list[tuple[Model, int]]] = {
    "VARMA": [
        (varma(ar1=(0.3, 0.8)), 3),
        (varma(ma=(-0.8, -0.3)), 3),
        (varma(ar1=(0.2, 0.6), ma=(0.3, 0.8)), 3),
        (varma(ar1=(0.2, 0.5), ar2=(-0.4, -0.1)), 2),
    ],
    "VAR, TVAR, VECM": [(varma(ar1=(0.3, 0.8)), 3), (tvar, 3), (vecm(), 3), (vecm((0.2, 0.5)), 3)],
}


def simulate(
    rng: np.random.Generator, design: str, length: int, joint: bool, intercept_size: float
) -> tuple[Floats, Ints]:
    """Series × time × variable, and each series' class."""
    parts, sizes = [], [size for _, size in DESIGNS[design]]
    for model, size in DESIGNS[design]:
        step = model(Draws(rng, size, joint, intercept_size))
        shocks = rng.standard_normal((BURN_IN + length, size * VARIABLES))
        states = np.zeros_like(shocks)
        for t in range(2, len(states)):
            states[t] = step(states[t - 1], states[t - 2], shocks[t], shocks[t - 1])
        parts.append(states[BURN_IN:].reshape(length, size, VARIABLES).transpose(1, 0, 2))
    return np.concatenate(parts), np.repeat(np.arange(len(sizes)), sizes)


def adjusted_rand(first: Ints, second: Ints) -> float:
    """1 for the same partition, and about 0 for unrelated ones (Hubert and Arabie)."""
    one, two = ((c[:, None] == c)[np.triu_indices(len(c), 1)] for c in (first, second))
    chance = one.mean() * two.mean()
    return float(((one & two).mean() - chance) / ((one.mean() + two.mean()) / 2 - chance))


def agreement(cube: Floats, classes: Ints, **options: object) -> float:
    return adjusted_rand(fs.lagged_pca(cube, max_lag=0, **options).clusters, classes)


def main() -> None:
    print(f"Mean adjusted Rand index over {RUNS} runs, and the share of runs clustered exactly\n")
    print(f"| Design | Coefficients | Intercepts | T | {' | '.join(WAYS)} |")
    print("| --- " * (4 + len(WAYS)) + "|")
    for design, (joint, size, length) in product(DESIGNS, READINGS):
        rng = np.random.default_rng(0)
        runs = [simulate(rng, design, length, joint, size) for _ in range(RUNS)]
        found = np.array([[agreement(*run, **way) for run in runs] for way in WAYS.values()])
        cells = [design, "joint" if joint else "shared", str(size), str(length)]
        cells += [f"{way.mean():.2f}, {(way > 1 - 1e-9).mean():.0%}" for way in found]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
