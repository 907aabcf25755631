"""Run a kind of analysis on series without a server."""

import numpy as np
import pytest

from factorscreen.arrays import ignore_progress
from factorscreen.errors import Refusal
from factorscreen.series.series_set import SeriesSet


def as_set(series):
    return series if isinstance(series, SeriesSet) else SeriesSet.of(np.asarray(series, float))


def run(kind, series, /, **options):
    request = kind.options.model_validate(options)
    return kind.run(request, as_set(series), ignore_progress)


def refusal(kind, series, /, **options):
    """The refusal that the request meets at submission."""
    request = kind.options.model_validate(options)
    with pytest.raises(Refusal) as caught:
        kind.check(request, as_set(series))
    return caught.value


def late_refusal(kind, series, /, **options):
    with pytest.raises(Refusal) as caught:
        run(kind, series, **options)
    return caught.value


def ragged(*series, **fields):
    """A set of time × variable arrays of any lengths."""
    lengths = np.array([len(one) for one in series])
    values = np.full((len(series), lengths.max(), series[0].shape[1]), np.nan)
    for row, one in enumerate(series):
        values[row, : len(one)] = one
    return SeriesSet.of(values, lengths=lengths, **fields)
