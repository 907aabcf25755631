"""The leading singular triples of a trajectory matrix that is too large to form.

Restarted Lanczos with deflation. A pass keeps only the values that it can resolve beside its own
largest, so a weak component under a strong trend is as accurate as in a dense SVD. The last pass
starts from a random vector, to find any component that the earlier ones missed.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from factorscreen.arrays import Floats, Progress
from factorscreen.errors import Refusal
from factorscreen.methods.ssa.lanczos import Lanczos, remove
from factorscreen.methods.ssa.trajectory import ShortGram, Trajectory, Triples

GRAM_RANGE = 1e-5
"""H Hᵀ resolves eigenvalues down to this share of its largest."""
_TOLERANCE = 1e-9
_PROBE_STEPS = 10
_MOST_RESTARTS = 200
# Past this share of the length, `ShortGram` no longer saves what it costs to set up.
_SHORT_WINDOW = 0.48


@dataclass(frozen=True)
class Search:
    trajectory: Trajectory
    count: int
    floor: float
    """A singular value under this is rounding error."""
    progress: Progress

    def complete(self, found: Triples) -> Triples:
        """`found`, and whatever else belongs among the `count` largest."""
        rng = np.random.default_rng(0)
        window = self.trajectory.window
        if not len(found) and self.trajectory.channels == 1:
            found, unsettled = self._square_pass(rng)
            if len(unsettled):  # the Krylov space of their sum soon holds them all
                found = found.merged(self._gram_pass(unsettled.sum(axis=0), found), self.count)
        while len(found) < min(window, self.trajectory.columns):
            fresh = self._gram_pass(rng.standard_normal(window), found)
            if not len(fresh):
                break
            found = found.merged(fresh, self.count)
        return found

    def _square_pass(self, rng: np.random.Generator) -> tuple[Triples, Floats]:
        """With a window of half the series, H is a symmetric A and at most one more line, h.

        The Krylov space of A from h holds the singular vectors of both sides, at two FFTs a step
        in place of four. It also sees an oscillation as ±σ, far apart, not as a close pair.
        A restart would lose h, so a full basis ends the pass, and leaves unsettled left vectors.
        """
        trajectory = self.trajectory
        side, longer = sorted((trajectory.window, trajectory.positions))
        edge = trajectory.series[0, side:] if longer > side else np.zeros(side)
        if longer > side + 1:
            return trajectory.no_triples(), np.empty(0)
        start = edge if np.linalg.norm(edge) else rng.standard_normal(side)
        lanczos = Lanczos(
            lambda vector: trajectory.correlate(trajectory.fourier.forward(vector), side),
            start,
            np.empty((0, side)),
            self.count,
            careful=self.count,
            capacity=10 * self.count + 400,
        )
        steps = self.count + 8
        while True:
            ritz, _, residuals = lanczos.advance(steps)
            sizes = np.abs(ritz[: self.count])
            errors = residuals[: self.count][sizes > self.floor] / sizes[sizes > self.floor]
            steps = self._steps_ahead(lanczos, errors)
            if not lanczos.finished and (errors > _TOLERANCE).any():
                continue
            border = np.linalg.norm(edge) * np.eye(lanczos.size, 1)
            u, values, vt = np.linalg.svd(np.hstack([lanczos.projection(), border]), False)
            residuals = lanczos.couplings[-1] * np.maximum(np.abs(u[-1]), np.abs(vt[:, -2]))
            wanted = np.flatnonzero(values[: self.count] > self.floor)
            settled = residuals[wanted] <= _TOLERANCE * values[wanted]
            if lanczos.finished or settled.all():
                break
        short, long = _bordered_vectors(lanczos, u.T[wanted], vt[wanted], side)
        long = long[:, :longer]
        left, right = (short, long) if trajectory.window == side else (long, short)
        triples = Triples(values[wanted], left, right)
        return triples if settled.all() else triples[settled], left[~settled]

    def _gram_pass(self, start: Floats, found: Triples) -> Triples:
        """New triples from Lanczos on H Hᵀ."""
        apply = self._gram_beside(found)
        # A small basis with restarts takes hardly more steps than a large one, and cheaper ones.
        missing, capacity = self.count - len(found), 3 * self.count + 40
        lanczos = Lanczos(apply, start, found.left, self.count, missing, capacity)
        # To be among the largest, the i-th new value must displace the i-th last of those found.
        thresholds = np.full(self.count, self.floor**2)
        thresholds[missing:] = found.values[::-1] ** 2 * (1 + _TOLERANCE)
        steps, restarts = max(missing, 1), 0
        while True:
            ritz, coordinates, residuals = lanczos.advance(steps)
            top = ritz[: self.count]
            wanted = np.flatnonzero(top > np.maximum(thresholds[: len(top)], GRAM_RANGE * top[0]))
            errors = residuals[wanted] / ritz[wanted]
            steps = self._steps_ahead(lanczos, errors) if len(wanted) else 1
            settled = errors <= _TOLERANCE
            if settled.all() and (
                len(wanted)
                or lanczos.finished
                or _nothing_above(thresholds[0], ritz, lanczos.couplings)
            ):
                break
            if lanczos.finished:
                if (restarts := restarts + 1) > _MOST_RESTARTS:
                    break
                lanczos.restart(ritz, coordinates)
        if len(wanted) and not settled.any():
            raise Refusal(
                "not_converged",
                "The leading singular values lie too close together to be told apart. "
                "Use a shorter `window` or fewer `components`.",
            )
        left = lanczos.vectors(coordinates[wanted[settled]])
        # A trace of a strong vector in a weak one would be magnified in the right vector.
        left = np.linalg.inv(np.linalg.cholesky(left @ left.T)) @ left
        return self.trajectory.triples_of(left, found)

    def _gram_beside(self, found: Triples) -> Callable[[Floats], Floats]:
        """The product with H Hᵀ, for vectors that are orthogonal to those `found`."""
        trajectory = self.trajectory
        # Only the much stronger triples leak back in through rounding, so only they are removed.
        weakest = found.values[-1] if len(found) == self.count else 0
        strong = found.right[: (found.values > 100 * weakest).sum()]
        if not len(strong) and trajectory.window < _SHORT_WINDOW * trajectory.length:
            return self._short_gram.times

        def apply(left: Floats) -> Floats:
            right = trajectory.transposed_times(left)
            remove(right, strong)
            return trajectory.times(right)

        return apply

    @cached_property
    def _short_gram(self) -> ShortGram:
        return ShortGram(self.trajectory)

    def _steps_ahead(self, lanczos: Lanczos, errors: Floats) -> int:
        """Report progress, and estimate the steps to take before the next convergence check."""
        if not len(errors):
            return 1
        decades = np.log10(np.maximum(errors / _TOLERANCE, 1))
        if len(errors) == self.count:
            self.progress(max(0.0, 1 + decades.mean() / np.log10(_TOLERANCE)))
        return int(max(3, min(lanczos.size / 3, decades.max() * lanczos.size / 50)))


def _bordered_vectors(lanczos: Lanczos, u: Floats, vt: Floats, side: int) -> tuple[Floats, Floats]:
    """The singular vectors of [A h] from their coordinates, in one sweep of the basis."""
    both = np.empty((2 * len(u), side + 1))
    lanczos.vectors(np.vstack([u, vt[:, :-1]]), out=both[:, :side])
    both[len(u) :, side] = vt[:, -1]
    return both[: len(u), :side], both[len(u) :]


def _nothing_above(threshold: float, ritz: Floats, couplings: Floats) -> bool:
    """Whether the steps so far rule out an eigenvalue over `threshold`.

    They would have amplified its part of the start vector by the Lanczos polynomial's value.
    """
    gain = np.log10(np.maximum(threshold - ritz, np.finfo(float).tiny) / couplings).sum()
    return len(ritz) >= _PROBE_STEPS or bool(gain > 9)
