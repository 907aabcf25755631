"""For the analyses that count time in samples, where one lost row shifts every later phase."""

from service.analyses.kind import DatasetSelection
from service.analyses.shapes import step_warnings
from service.errors import Refusal
from service.methods.arrays import Floats


class EvenTimesOptions(DatasetSelection):
    assume_even_times: bool = False
    """Treat unevenly spaced samples, such as trading days, as evenly spaced. Else: a refusal."""


def check_even_times(options: EvenTimesOptions, times: Floats) -> list[str]:
    """The warnings about uneven times, if the options allow them."""
    warnings = step_warnings(times)
    if warnings and not options.assume_even_times:
        raise Refusal(
            "uneven_times",
            f"{warnings[0]} Send a row for every step, choose a `time_range` without the jump, "
            "or set `assume_even_times` to count in samples all the same.",
        )
    return warnings
