"""Renormalise baseline-corrected curves, so that the sender's baseline window does not matter.

A cohort of such curves hardly varies where its baseline was taken. So a curve that another program
normalised to another window would be far outside the class, whatever the pupil did.
"""

from dataclasses import dataclass

import numpy as np

from factorscreen.arrays import Bools, Floats
from factorscreen.series.pupil.units import Unit
from factorscreen.series.series_set import Signal
from factorscreen.series.tuning import Tuning


@dataclass(frozen=True)
class Rebasing:
    weights: Floats
    """Over the model's times, adding up to one: a curve's baseline is `curve @ weights`."""
    level: float
    """The baseline that every curve is scaled to."""

    def gains(self, curves: Floats, unit: Unit, tuning: Tuning) -> Floats:
        """The factor by which to scale each curve's distance from a closed pupil."""
        smallest = tuning.smallest_baseline * unit.millimetre
        sizes = np.maximum(np.vecdot(curves, self.weights) - unit.closed, smallest)
        return (self.level - unit.closed) / sizes


def baseline_window(times: Floats, tuning: Tuning) -> Bools:
    """The times just before the flash; or the first few, of a curve that begins at it."""
    start = max(-tuning.baseline_seconds, times[0])
    window = (times >= start) & (times <= max(0, start + tuning.shortest_baseline))
    return window if window.any() else times == times[times < start][-1]


def conventional_level(
    signal: Signal, unit: Unit, baselines: Floats, tolerance: float
) -> float | None:
    """The level to which a cohort's `baselines` were set, or None where they are real sizes."""
    if signal == "pupil_percent":
        return unit.closed + 100
    if signal == "pupil_arbitrary" and len(baselines):
        for level in (0.0, 1.0, 100.0):  # a baseline was subtracted, divided by, or set to 100%
            if np.quantile(np.abs(baselines - level), 0.75) < tolerance:
                return level
    return None
