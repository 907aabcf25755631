"""Choose the structure, τ and rank that minimise ‖X − M̂‖² + C·k·(d + τ + 4)."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import get_args

import numpy as np
from pydantic import with_config

from factorscreen.arrays import Floats, Progress, ignore_progress
from factorscreen.errors import Refusal
from factorscreen.methods import svd
from factorscreen.methods.centring import EPSILON
from factorscreen.methods.factorization import candidates
from factorscreen.methods.factorization.fit import Factorization, fit
from factorscreen.methods.factorization.noise import penalty, penalty_constant
from factorscreen.methods.factorization.structures import (
    Structure,
    allowed_taus,
    check_tau,
    coordinates,
)

_LEAST_LENGTH = 8


@with_config(use_attribute_docstrings=True)  # it is part of an answer
@dataclass(frozen=True)
class FactorizationCandidate:
    structure: Structure
    """Its structure."""
    tau: int
    """Its τ."""
    rank: int
    """The best rank at this τ."""
    criterion: float
    """The residual sum of squares plus the penalty. The lowest wins."""


@dataclass(frozen=True)
class Selected:
    best: FactorizationCandidate
    factorization: Factorization
    constant: float
    candidates: list[FactorizationCandidate]
    """Each τ that was fitted, at its best rank."""


def highest_selected_rank(count: int, length: int) -> int:
    return max(1, min(count, length) // 2)


def open_structures(
    shape: tuple[int, ...], structure: Structure | None, tau: int | None, rank: int | None
) -> list[Structure]:
    """The structures that agree with what is given. Refuses what leaves none."""
    count, length = shape
    names: list[Structure] = [structure] if structure else list(get_args(Structure))
    if tau is not None:
        agreeing = [name for name in names if tau in allowed_taus(name, length)]
        if not agreeing:
            check_tau(structure or "periodic", tau, length)
        names = agreeing
    if length < _LEAST_LENGTH and not (structure and rank and (tau or structure == "none")):
        raise Refusal(
            "too_few_samples",
            f"Selection needs {_LEAST_LENGTH} samples to estimate the noise, and there are "
            f"{length}. Give `structure`, `rank` and `tau`, or send longer series.",
        )
    tau = tau or max(allowed_taus(name, length)[-1] for name in names)
    if rank is not None and rank > min(count, tau):
        raise Refusal(
            "too_many_components",
            f"The rank is {rank:,}, but {count:,} series with τ = {tau:,} give at most "
            f"{min(count, tau):,}. Lower `rank`, or leave it out to have it selected.",
        )
    return names


def select(
    data: Floats,
    structure: Structure | None = None,
    tau: int | None = None,
    rank: int | None = None,
    progress: Progress = ignore_progress,
) -> Selected:
    """Select whichever of `structure`, `tau` and `rank` is None, and fit."""
    names = open_structures(data.shape, structure, tau, rank)
    search = _Search(data, rank, several_structures=len(names) > 1)
    tried: list[FactorizationCandidate] = []
    for done, name in enumerate(names):
        progress((done + 1) / (len(names) + 2))
        to_beat = min((candidate.criterion for candidate in tried), default=np.inf)
        tried += search.candidates(name, tau, to_beat)
    best = min(tried, key=lambda candidate: candidate.criterion)
    weights = search.vectors[:, : best.rank] if best.structure == "none" else None
    factorization = fit(data, best.structure, best.tau, best.rank, weights)
    return Selected(best, factorization, search.constant, tried)


class _Search:
    """The SVD and the penalty constant, computed once, and the criterion of each candidate."""

    def __init__(self, data: Floats, rank: int | None, several_structures: bool) -> None:
        self.data, self.rank = data, rank
        # With nearly all its terms a smooth fit is the unstructured one, and would win by chance.
        self.longest = data.shape[1] // 2 if several_structures else data.shape[1]
        self.count, self.length = data.shape
        self.most = rank or highest_selected_rank(*data.shape)
        pilot = highest_selected_rank(*data.shape)
        self.energies, self.vectors = svd.left_vectors(data, max(self.most, pilot))
        # Every structure can fit a constant, so residuals are computed from the centred series.
        self.levels = data.mean(axis=1, keepdims=True)
        self.deviations = data - self.levels
        self.spread = float(np.vdot(self.deviations, self.deviations))
        # A floor for the penalty, so that rounding error is never selected as a component.
        rounding = 64 * EPSILON * (self.spread + EPSILON * self.energies[0] / self.count)
        self.constant = penalty_constant(data, self.energies, self.vectors[:, :pilot], rounding)
        above = self.energies[: self.most] > penalty(self.constant, self.count, self.length)
        self.plain_rank = rank or max(1, int(above.sum()))

    def candidates(
        self, name: Structure, given: int | None, to_beat: float
    ) -> Iterator[FactorizationCandidate]:
        if name == "none":
            yield self._at_best_rank(name, self.length, 0.0, self.energies)
            return
        longest = given or self._allowed(name)[-1]
        fourier = coordinates(self.deviations, name, longest) if name == "smooth" else None
        for tau in [given] if given else self._taus(name, fourier):
            if tau < (self.rank or 1):
                continue
            inside = (
                coordinates(self.deviations, name, tau) if fourier is None else fourier[:, :tau]
            )
            outside = max(self.spread - float(np.einsum("ij,ij->", inside, inside)), 0.0)
            least = outside + (self.rank or 1) * penalty(self.constant, self.count, tau)
            if least >= to_beat and self.data.size > 1e6:
                continue
            inside = inside + self.levels * coordinates(np.ones((1, self.length)), name, tau)
            energies = svd.energies(inside, min(self.most, tau))
            candidate = self._at_best_rank(name, tau, outside, energies)
            to_beat = min(to_beat, candidate.criterion)
            yield candidate

    def _allowed(self, name: Structure) -> range:
        taus = allowed_taus(name, self.length)
        return range(1, min(taus.stop, self.longest + 1), taus.step)

    def _taus(self, name: Structure, fourier: Floats | None) -> list[int]:
        allowed = self._allowed(name)
        taus = candidates.affordable_taus(name, allowed, self.count, self.length)
        if len(taus) == len(allowed):
            return taus
        if fourier is None:
            promising = candidates.promising_periods(
                self.deviations, self.plain_rank * self.constant
            )
        else:
            leading = self.vectors[:, : min(self.plain_rank + 2, self.most)].T
            latent = leading @ fourier
            latent[:, :1] += leading @ self.levels * np.sqrt(self.length)
            promising = candidates.promising_smoothness(latent, self.count, self.constant)
        first_that_fits = [tau for tau in allowed[: self.most + 1] if tau >= self.most][:1]
        return sorted({*taus, *promising, *(first_that_fits if self.rank else [])})

    def _at_best_rank(
        self, name: Structure, tau: int, outside: float, energies: Floats
    ) -> FactorizationCandidate:
        cost = penalty(self.constant, self.count, tau)
        rank = self.rank or max(1, int((energies[: self.most] > cost).sum()))
        return FactorizationCandidate(
            name, tau, rank, outside + float(energies[rank:].sum()) + rank * cost
        )
