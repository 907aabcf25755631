"""The Lanczos process for a symmetric operator, with partial reorthogonalisation."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import hessenberg

from factorscreen.arrays import Floats

BASIS_CELLS = 150_000_000
_MOST_OVERLAP = 1e-10
_BREAKDOWN = 1e-15


def remove(vector: Floats, rows: Floats) -> Floats:
    """Take the parts along orthonormal `rows` out of `vector`, in place, and return their sizes."""
    if not len(rows):
        return np.empty(0)
    parts = rows @ vector
    vector -= np.dot(parts, rows)
    return parts


class Lanczos:
    """An orthonormal basis of the Krylov space of `start`, kept orthogonal to the `locked` rows.

    Orthogonalising each vector against all earlier ones would cost more than the FFTs. So past
    the first `careful` steps, random sums of the basis measure how far a new vector overlaps it,
    and the full pass is made only when that nears the accuracy we want.
    """

    def __init__(
        self,
        apply: Callable[[Floats], Floats],
        start: Floats,
        locked: Floats,
        count: int,
        careful: int,
        capacity: int,
    ) -> None:
        dimension = len(start)
        self.size = 0
        self._apply, self._locked, self._careful_steps = apply, locked, careful + 4
        self._count = count
        self._room = dimension - len(locked)
        self._capacity = min(capacity, max(2 * count + 20, BASIS_CELLS // dimension), self._room)
        self._basis = np.empty((self._capacity + 1, dimension))
        self._diagonal, self._couplings = np.zeros((2, self._capacity))
        self._weights = np.random.default_rng(0).normal(size=(2, self._capacity))
        self._sums, self._summed = np.zeros((2, dimension)), 0
        self._dominant = np.empty((0, dimension))
        self._pass_again = False
        self._basis[0] = start
        self._basis[0] /= self._orthogonalise(self._basis[0])

    @property
    def couplings(self) -> Floats:
        """The off-diagonal of the projection; the last leads out of the space."""
        return self._couplings[: self.size]

    @property
    def finished(self) -> bool:
        """Whether the basis is full, or spans an invariant space."""
        return self.size == self._capacity or bool(self.size and not self.couplings[-1])

    def projection(self) -> Floats:
        inner = self.couplings[:-1]
        return np.diag(self._diagonal[: self.size]) + np.diag(inner, 1) + np.diag(inner, -1)

    def vectors(self, coordinates: Floats, out: Floats | None = None) -> Floats:
        return np.matmul(coordinates, self._basis[: self.size], out=out)

    def advance(self, steps: int) -> tuple[Floats, Floats, Floats]:
        """Take more steps; return the Ritz values, their coordinates (rows) and their residuals.

        They come by falling magnitude.
        """
        for _ in range(steps):
            if not self.finished:
                self._step()
        # Not SciPy's solver for a tridiagonal matrix, whose BLAS threads would fight with NumPy's.
        lower = np.diag(self._diagonal[: self.size]) + np.diag(self.couplings[:-1], -1)
        values, columns = np.linalg.eigh(lower)
        order = np.argsort(-np.abs(values))
        values = values[order].astype(np.float64, copy=False)
        coordinates = columns.T[order].astype(np.float64, copy=False)
        residuals = self.couplings[-1] * np.abs(coordinates[:, -1])
        self._watch_dominant(np.abs(values), coordinates, residuals)
        return values, coordinates, residuals

    def restart(self, values: Floats, coordinates: Floats) -> None:
        """Shrink a full basis to the leading Ritz vectors: Wu and Simon's (2000) thick restart.

        They are rotated so that the projection stays tridiagonal.
        """
        kept = self._count + (self.size - self._count) // 4
        arrow = np.diag(np.append(0, values[:kept]))
        arrow[0, 1:] = arrow[1:, 0] = self.couplings[-1] * coordinates[:kept, -1]
        banded, rotation = hessenberg(arrow, calc_q=True)
        couplings = banded.diagonal(-1)
        rotation = rotation[1:, 1:] * np.copysign(1, couplings).cumprod()
        self._basis[:kept] = self.vectors(rotation.T[::-1] @ coordinates[:kept])
        self._basis[kept] = self._basis[self.size]
        self._diagonal[:kept] = banded.diagonal()[:0:-1]
        self._couplings[:kept] = np.abs(couplings[::-1])
        self._couplings[kept:] = self._sums[:] = self._summed = 0
        self.size = kept

    def _step(self) -> None:
        step = self.size
        self.size += 1
        vector = self._apply(self._basis[step])
        remove(vector, self._locked)
        self._diagonal[step] = remove(vector, self._basis[max(step - 1, 0) : self.size])[-1]
        remove(vector, self._dominant)
        norm = float(np.linalg.norm(vector))
        if step < self._careful_steps or self._overlaps(vector, norm):
            norm = self._orthogonalise(vector)
        scale = max(np.abs(self._diagonal).max(), self._couplings.max())
        if norm > _BREAKDOWN * scale and self.size < self._room:
            self._couplings[step] = norm
            np.multiply(vector, 1 / norm, out=self._basis[self.size])

    def _overlaps(self, vector: Floats, norm: float) -> bool:
        # The recurrence draws on two vectors, so two in a row must be reorthogonalised.
        if self._pass_again:
            self._pass_again = False
            return True
        # The overlap grows along converged Ritz vectors, in which the newest rows have no part.
        if self.size - self._summed >= 4:
            fresh = slice(self._summed, self.size)
            self._sums += self._weights[:, fresh] @ self._basis[fresh]
            self._summed = self.size
        self._pass_again = bool(np.abs(self._sums @ vector).max() > _MOST_OVERLAP * norm)
        return self._pass_again

    def _orthogonalise(self, vector: Floats) -> float:
        """A full pass, repeated if it cancelled much of the vector. Returns the norm left."""
        norm = np.linalg.norm(vector)
        for _ in range(3):
            remove(vector, self._locked)
            remove(vector, self._basis[: self.size])
            before, norm = norm, np.linalg.norm(vector)
            if norm >= before / 2:
                break
        return float(norm)

    def _watch_dominant(self, sizes: Floats, coordinates: Floats, residuals: Floats) -> None:
        """Overlap grows fastest along the eigenvectors far above the rest: remove it each step."""
        unsettled = sizes[residuals > 1e-8 * sizes]
        count = int((sizes > 1.5 * unsettled.max(initial=0)).sum())
        needed = self.size >= max(self._careful_steps + 4, 16) and not self.finished
        if needed and len(self._dominant) < count <= self.size // 4:
            self._dominant = self.vectors(coordinates[:count])
