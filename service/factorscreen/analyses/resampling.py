"""Bring series of unequal length to a common one, by linear interpolation."""

import numpy as np

from factorscreen.analyses import shapes, sizes
from factorscreen.analyses.even_times import check_time_order
from factorscreen.arrays import Floats
from factorscreen.errors import Refusal
from factorscreen.series.series_set import SeriesSet


def resampled(series: SeriesSet, length: int) -> Floats:
    """Series × time × variable: each at `length` even times, from its first to its last."""
    values = shapes.complete_values(series)
    count, _, width = values.shape
    sizes.check_cells(count * length * width, "The resampled series", "Lower `resample`.")
    cube = np.empty((count, length, width))
    for row in range(count):
        times, name = series.times_of(row), series.name_of(row)
        if len(times) < 2:
            raise Refusal(
                "too_short", f"Resampling needs two samples, and {name} has fewer. Leave it out."
            )
        check_time_order(times, name)
        places = np.interp(np.linspace(times[0], times[-1], length), times, np.arange(len(times)))
        before = np.minimum(places.astype(np.int64), len(times) - 2)
        start = values[row, before]
        cube[row] = start + (places - before)[:, None] * (values[row, before + 1] - start)
    return cube
