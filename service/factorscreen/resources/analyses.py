"""Stored analyses, and the request for the scores of new data under one."""

from typing import Annotated, Any

from pydantic import ConfigDict, Field, create_model

from factorscreen.analyses.kind import Names, TimeRange
from factorscreen.analyses.kinds import KINDS
from factorscreen.limits import MAX_SERIES, MAX_VARIABLES
from factorscreen.resources.results import ResultHeader
from factorscreen.schema import NO_SOURCE, Options, Text
from factorscreen.series.json_series import SeriesInput, Times

STORED: dict[str, Any] = {
    name: create_model(
        f"{name.title().replace('-', '')}Analysis",
        __base__=(kind.findings, ResultHeader),
        __config__=NO_SOURCE,
        __module__=__name__,
    )
    for name, kind in KINDS.items()
}
"""For each kind, the library's result with the stored one's `id`, `kind` and `options`."""

globals().update({stored.__name__: stored for stored in STORED.values()})  # where pickle looks


class TransformRequest(Options):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"dataset_id": "00657f1c2a9b3c41d2e5f60718a"}]}
    )

    dataset_id: Text | None = None
    """The new data. Give either this, or `series`."""
    series: (
        Annotated[list[SeriesInput], Field(fail_fast=True, min_length=1, max_length=MAX_SERIES)]
        | None
    ) = None
    """The new data themselves, as for a dataset. They are not stored."""
    times: Times | None = None
    """With `series`: the times of each that has none of its own."""
    variables: Annotated[list[Text], Field(min_length=1, max_length=MAX_VARIABLES)] | None = None
    """The dataset's variables to use; with `series`, the names of the columns of `matrix`."""
    series_ids: Names | None = None
    """The series to score, in this order: by id, or without one by place ("1")."""
    time_range: TimeRange | None = None
    """The first and last time to use, both included."""
