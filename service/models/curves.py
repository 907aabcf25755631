"""Curves sent to a model, checked against what it was fitted on."""

from collections.abc import Sequence
from dataclasses import replace

from pydantic import ConfigDict

from service.datasets.series import SeriesBatch, to_series_set
from service.errors import Refusal
from service.models.screener import Screener
from service.schema import Text
from service.series.padding import pad_clocks
from service.series.series_set import SeriesSet, Signal


class Curves(SeriesBatch):
    """A series with no times, here or of its own, is taken at the model's times, or with an
    `onset` on the clock that its cohort shared."""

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
    return screener.own_variables(to_series_set(requests, screener.times_for))


def series_for(
    screener: Screener,
    series: SeriesSet,
    signal: str | None,
    protocol: str | None,
    device: str | None = None,
) -> SeriesSet:
    """The same for series from a file or a dataset."""
    screener.check_setup(signal, protocol, device)
    series = screener.own_variables(series)
    if series.times is not None:
        return series
    lengths, clocks = series.lengths.tolist(), []
    for row, (length, onset) in enumerate(zip(lengths, series.onsets.tolist(), strict=True)):
        try:
            clocks.append(screener.times_for(length, onset))
        except Refusal as refusal:
            raise Refusal(refusal.code, f"The {series.name_of(row)} {refusal.detail}") from None
    return replace(series, times=pad_clocks(clocks, lengths))
