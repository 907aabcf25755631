"""Curves sent to a model, checked against what it was fitted on."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from pydantic import ConfigDict

from service.datasets.series import SeriesBatch, check_clock, to_series_set
from service.errors import Refusal
from service.models.screener import Screener
from service.schema import Text
from service.series.series_set import SeriesSet, Signal


class Curves(SeriesBatch):
    """A series with no times, here or of its own, is taken at the model's times."""

    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"series": [{"times": [0, 0.02, 0.04], "values": [5.9, 5.9, 5.8]}]}]
        }
    )

    signal: Signal | None = None
    """If given, it must be the model's."""
    protocol: Text | None = None
    """If given, it must be the model's, where the model has one."""


def curves_for(screener: Screener, requests: Sequence[Curves]) -> SeriesSet:
    for request in requests:
        screener.check_setup(request.signal, request.protocol)
    return screener.own_variables(to_series_set(requests, screener.preparation.times))


def series_for(
    screener: Screener, series: SeriesSet, signal: str | None, protocol: str | None
) -> SeriesSet:
    """The same for series from a file or a dataset."""
    screener.check_setup(signal, protocol)
    series, times = screener.own_variables(series), screener.preparation.times
    if series.times is not None:
        return series
    for row in np.flatnonzero((series.lengths != len(times)) | (series.onsets != 0))[:1].tolist():
        try:
            check_clock(series.lengths[row], times, series.onsets[row], is_models=True)
        except Refusal as refusal:
            raise Refusal(refusal.code, f"The {series.name_of(row)} {refusal.detail}") from None
    return replace(series, times=times[None])
