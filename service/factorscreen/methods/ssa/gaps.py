"""Gap filling: reconstruct from the chosen components, fill the gaps from that, and repeat.

This is the fixed point of Kondrashov and Ghil (2006).
"""

import numpy as np

from factorscreen.arrays import Bools, Floats, Progress, ignore_progress
from factorscreen.errors import Refusal
from factorscreen.methods.centring import EPSILON
from factorscreen.methods.ssa.decomposition import decompose
from factorscreen.methods.ssa.reconstruction import Group, elementary_series

_TOLERANCE, _ROUGH_TOLERANCE = 1e-9, 1e-3
_MOST_ROUNDS, _ROUGH_ROUNDS = 500, 30
_MEMORY = 8


def fill_gaps(
    series: Floats, window: int, signal: Group, progress: Progress = ignore_progress
) -> Floats:
    """`series` with each NaN filled from the components in `signal`."""
    gaps = np.isnan(series)
    filled = np.array([_interpolated(channel) for channel in series])
    spread = np.nanstd(series, axis=1).max()
    rounding = 32 * EPSILON * np.abs(filled).max()
    # Components are added in stages, or the weak ones would fit the initial linear interpolation.
    ordered = sorted(signal)
    stages = [2**power for power in range(1, (len(ordered) - 1).bit_length())]
    for done, count in enumerate(stages):
        limit = _ROUGH_TOLERANCE * spread + rounding
        _settle(filled, gaps, window, ordered[:count], limit, _ROUGH_ROUNDS)
        progress((done + 1) / (len(stages) + 2))
    if not _settle(filled, gaps, window, ordered, _TOLERANCE * spread + rounding, _MOST_ROUNDS):
        raise Refusal(
            "not_converged",
            f"The {gaps.sum():,} filled values did not settle in {_MOST_ROUNDS} rounds. Name fewer "
            "components in `components` or `groups`, or use a `window` longer than the gaps.",
        )
    return filled


def _interpolated(channel: Floats) -> Floats:
    known = np.flatnonzero(~np.isnan(channel))
    return np.interp(np.arange(len(channel)), known, channel[known])


def _settle(
    filled: Floats, gaps: Bools, window: int, signal: list[int], limit: float, rounds: int
) -> bool:
    """Iterate in place, with Anderson's acceleration, until no value moves by more than `limit`."""
    images: list[Floats] = []
    moves: list[Floats] = []
    for _ in range(rounds):
        elementary = elementary_series(decompose(filled, window, signal[-1] + 1))
        image = sum(elementary[i][gaps] for i in signal if i < len(elementary)) + np.zeros(1)
        move = image - filled[gaps]
        if np.abs(move).max() <= limit:
            return True
        if moves and np.linalg.norm(move) > np.linalg.norm(moves[-1]):
            images, moves = [], []
        images, moves = [*images[-_MEMORY:], image], [*moves[-_MEMORY:], move]
        if len(moves) > 1:
            mix = np.linalg.lstsq(np.diff(moves, axis=0).T, move, rcond=1e-8)[0]
            image = image - mix @ np.diff(images, axis=0)
        filled[gaps] = image
    return False
