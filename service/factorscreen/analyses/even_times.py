"""The check that samples are evenly spaced, for the analyses that count time in samples."""

import numpy as np

from factorscreen.analyses.kind import Selection
from factorscreen.arrays import Floats
from factorscreen.errors import Refusal

# Calendar months and a device's jitter stay within this share of the usual step.
_STEP_TOLERANCE = 0.25
# Rounded times stay in a band this many steps wide about a straight line. A lost row leaves it.
_BAND = 0.5


class EvenTimesOptions(Selection):
    assume_even_times: bool = False
    """Treat unevenly spaced samples, such as trading days, as evenly spaced. Else: a refusal."""


def check_even_times(options: EvenTimesOptions, times: Floats) -> list[str]:
    """Refuse uneven times, or return a warning where the options allow them."""
    check_time_order(times)
    steps = np.diff(times)
    if not steps.size:
        return []
    usual = np.median(steps)
    worst = int(np.abs(steps - usual).argmax())
    if abs(steps[worst] - usual) <= _STEP_TOLERANCE * usual or _is_rounded_clock(times):
        return []
    jump = (
        f"the step after time {times[worst]:.12g} is {steps[worst]:.6g} where the usual one is "
        f"{usual:.6g}"
    )
    if not options.assume_even_times:
        raise Refusal(
            "uneven_times",
            f"The analysis needs evenly spaced samples, but {jump}. Send a row for every step, "
            "choose a `time_range` without the jump, or set `assume_even_times` to count in "
            "samples all the same.",
        )
    return [f"The samples are treated as evenly spaced, but {jump}."]


def check_time_order(times: Floats, name: str = "the series") -> None:
    if (back := np.flatnonzero(~(np.diff(times) > 0))).size:
        sample = int(back[0]) + 1
        raise Refusal(
            "times_not_increasing",
            f"The times of {name} must increase, but sample {sample + 1} is at "
            f"{times[sample]:.12g}, after one at {times[sample - 1]:.12g}. Sort the rows by "
            "time and keep one for each time.",
        )


def _is_rounded_clock(times: Floats) -> bool:
    """Such as 60 Hz written to 0.01 s, whose steps are 0.02, 0.01, 0.02."""
    places, elapsed = np.arange(len(times)) - (len(times) - 1) / 2, times - times[0]
    step = places @ elapsed / (places @ places)
    return bool(np.ptp(elapsed - step * places) < _BAND * step)
