"""The plausible range of each pupil signal, by which blink codes and wrong units are detected."""

from dataclasses import astuple, dataclass

import numpy as np

from factorscreen.arrays import Floats
from factorscreen.errors import Refusal, require
from factorscreen.limits import MAX_MAGNITUDE
from factorscreen.series.series_set import Signal

USUAL_MM = 6.0  # a dark-adapted pupil
USUAL_AMPLITUDE_MM = 1.6
FINEST, BOUNDLESS = 1 / MAX_MAGNITUDE, 1e6 * MAX_MAGNITUDE


@dataclass(frozen=True)
class Unit:
    millimetre: float
    """About one millimetre of diameter in this unit. Limits on speed and noise scale by it."""
    closed: float
    """The value of a pupil of no size."""
    least: float
    greatest: float
    """A sample outside `least` to `greatest` is dropped as impossible."""
    least_mean: float
    greatest_minimum: float
    """A recording with a lower mean, or that never comes down to this, is in another unit."""

    def __post_init__(self) -> None:
        finite = all(abs(number) <= BOUNDLESS for number in astuple(self))
        require(
            finite and self.millimetre >= FINEST and self.least < self.greatest,
            "its unit is unusable",
        )


MILLIMETRES = Unit(1.0, 0.0, 0.6, 12.0, 0.8, 12.0)
# A change from the baseline is about 0 somewhere; diameters in mm or pixels never are.
PERCENT_CHANGE = Unit(100 / USUAL_MM, -100.0, -90.0, 150.0, -90.0, 1.0)
PERCENT_OF_BASELINE = Unit(100 / USUAL_MM, 0.0, 10.0, 250.0, 10.0, 101.0)


def choose_unit(values: Floats, signal: Signal) -> Unit:
    """The unit of a cohort's `values` (a row a trace, NaN where there is no sample)."""
    if signal != "pupil_percent":
        values = np.where(np.isin(values, (0, -1)), np.nan, values)
    values = values[np.isfinite(values).any(axis=1)]
    if not values.size:
        raise Refusal(
            "no_usable_curves",
            "Every sample of the cohort is null, a blink code or flagged as not valid. Check the "
            "value column and the `valid` flags.",
        )
    low, middle, high = (float(np.median(row)) for row in _quantiles(values, (0.1, 0.5, 0.95)))
    if signal == "pupil_arbitrary":
        return _arbitrary_unit(low, middle, high)
    if signal == "pupil_mm":
        if MILLIMETRES.least_mean <= middle <= MILLIMETRES.greatest:
            return MILLIMETRES
    elif PERCENT_CHANGE.least < low <= PERCENT_CHANGE.greatest_minimum:
        return PERCENT_CHANGE
    elif abs(high - 100) <= 20:
        return PERCENT_OF_BASELINE
    raise Refusal(
        "wrong_value_unit",
        f"The cohort's values lie about {low:.3g} to {high:.3g}, which cannot be {signal}. Use "
        "pupil_mm for diameters in millimetres, pupil_percent for percent change from the "
        "baseline, and pupil_arbitrary for pixels or areas.",
    )


def _arbitrary_unit(low: float, middle: float, high: float) -> Unit:
    millimetre = max((high - low) / USUAL_AMPLITUDE_MM, abs(high) / USUAL_MM, FINEST)
    if low > 0.05 * high > 0:
        # A size. As an area, a pinpoint pupil is a fortieth of a usual one.
        return Unit(millimetre, 0.0, middle / 100, middle * 10, middle / 60, middle * 10)
    # Centred or standardised, so that zero and negative values are ordinary.
    least, greatest = middle - 30 * millimetre, middle + 30 * millimetre
    return Unit(millimetre, high - USUAL_MM * millimetre, least, greatest, least, greatest)


def _quantiles(values: Floats, shares: tuple[float, ...]) -> Floats:
    """Share × row. Far quicker than `nanquantile`, which loops over the rows."""
    places = np.outer(np.isfinite(values).sum(axis=1), shares).astype(np.int64)
    return np.take_along_axis(np.sort(values, axis=1), places, axis=1).T
