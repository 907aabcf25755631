"""The recurrent and the vector forecast (Golyandina, Nekrutkin and Zhigljavsky 2001).

Several channels share one recurrence, that of the left singular vectors.
"""

import numpy as np

from factorscreen.arrays import Floats
from factorscreen.errors import Refusal
from factorscreen.methods.ssa.trajectory import Triples

_LEAST_SLACK = 1e-9


def recurrence(signal: Triples) -> Floats:
    """The coefficients that give a sample from the L − 1 before it, the oldest first."""
    return signal.left[:, -1] @ signal.left[:, :-1] / _slack(signal)


def recurrent_forecast(signal: Triples, reconstruction: Floats, steps: int) -> Floats:
    """Channel × step: the reconstruction of `signal`, continued by its recurrence."""
    coefficients = recurrence(signal)
    order = len(coefficients)
    series = np.hstack([reconstruction[:, -order:], np.empty((len(reconstruction), steps))])
    with np.errstate(over="ignore", invalid="ignore"):
        for step in range(steps):
            series[:, order + step] = series[:, step : order + step] @ coefficients
    return _finite(series[:, order:])


def vector_forecast(signal: Triples, channels: int, steps: int) -> Floats:
    """Channel × step: the last lagged vector, moved on inside the signal's space and averaged."""
    last = signal.left[:, -1]
    overlap = signal.left[:, :-1] @ signal.left[:, 1:].T
    shift = overlap + np.outer(last, last @ overlap) / _slack(signal)
    state = signal.values[:, None] * signal.right.reshape(len(signal), channels, -1)[:, :, -1]
    series = np.empty((channels, steps))
    with np.errstate(over="ignore", invalid="ignore"):
        reader = _diagonal_average(signal.left.T[::-1], shift)
        for step in range(steps):
            state = shift @ state
            series[:, step] = reader @ state
    return _finite(series)


def undo_differences(forecast: Floats, levels: Floats, order: int) -> Floats:
    """A forecast of the differences of `levels` (channel × time), as one of the levels."""
    with np.errstate(over="ignore", invalid="ignore"):
        for done in reversed(range(order)):
            forecast = np.diff(levels[:, -order:], done)[:, -1:] + forecast.cumsum(axis=1)
    return _finite(forecast)


def _diagonal_average(rows: Floats, shift: Floats) -> Floats:
    """The mean of rows[i] · shiftⁱ, by joining neighbours and squaring the shift."""
    count = len(rows)
    while len(rows) > 1:
        joined = rows[::2].copy()
        joined[: len(rows) // 2] += rows[1::2] @ shift
        rows, shift = joined, shift @ shift
    return rows[0] / count


def _slack(signal: Triples) -> float:
    """1 − ν², where ν is the part of the last axis that lies in the signal's space."""
    slack = 1 - float(signal.left[:, -1] @ signal.left[:, -1])
    if slack < _LEAST_SLACK:
        raise Refusal(
            "no_recurrence",
            f"The {len(signal)} components to forecast from leave the window's last sample free, "
            "so no recurrence continues them. Name fewer in `components` or `groups`.",
        )
    return slack


def _finite(forecast: Floats) -> Floats:
    if not np.isfinite(forecast).all():
        raise Refusal(
            "forecast_diverges",
            "The forecast grows past the largest number. Ask for fewer steps in `forecast`, or "
            "leave the noise components out of `groups`.",
        )
    return forecast
