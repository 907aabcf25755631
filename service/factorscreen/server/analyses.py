"""Submit and run an analysis of any kind, and score new data under its result."""

from functools import cache
from typing import Any

from pydantic import ConfigDict, create_model

from factorscreen.analyses.kind import Kind, Selection
from factorscreen.analyses.kinds import KINDS
from factorscreen.analyses.library import NO_SERIES
from factorscreen.analyses.scores import SCORES, Scores
from factorscreen.analyses.selection import select
from factorscreen.arrays import Progress
from factorscreen.errors import Refusal
from factorscreen.resources.analyses import TransformRequest
from factorscreen.schema import NO_SOURCE, Text
from factorscreen.series.json_series import SeriesBatch, to_series_set
from factorscreen.series.series_set import SeriesSet
from factorscreen.server.datasets import Datasets, LoadedDataset
from factorscreen.server.jobs.child import Publish
from factorscreen.server.jobs.queue import JobQueue, StoredJob
from factorscreen.server.origins import Origin
from factorscreen.server.results import Results

_EXAMPLE = ConfigDict(
    json_schema_extra={"examples": [{"dataset_id": "00657f1c2a9b3c41d2e5f60718a"}]}
)


class _OfDataset(Selection):
    model_config = _EXAMPLE

    dataset_id: Text


class _OfOptionalDataset(Selection):
    model_config = _EXAMPLE

    dataset_id: Text | None = None
    """The data. Give either this, or `correlation` and `observations`."""


@cache
def request_type(kind: Kind[Any, Any]) -> type[Selection]:
    """The library's options with a `dataset_id`, published under the options' name."""
    source = _OfDataset if kind.needs_data else _OfOptionalDataset
    return create_model(
        kind.options.__name__, __base__=(kind.options, source), __config__=NO_SOURCE
    )


class Analyses:
    def __init__(self, datasets: Datasets, results: Results, jobs: JobQueue) -> None:
        self._datasets = datasets
        self._results = results
        self._jobs = jobs

    def submit(
        self, kind: Kind[Any, Any], options: Selection, origin: Origin | None = None
    ) -> StoredJob:
        kind.check(options, self._selected(options)[1])
        return self._jobs.submit(kind.name, options, origin)

    def run(self, kind: Kind[Any, Any], stored: Any, progress: Progress) -> Publish:
        options = request_type(kind).model_validate(stored)
        dataset, series = self._selected(options)
        findings = kind.run(options, series, progress)
        return self._results.stage(kind.name, options, dataset, findings)

    def transform(self, kind: str, id: str, request: TransformRequest) -> Scores:
        fitted = KINDS[kind].findings.model_validate(self._results.read(kind, id))
        given = self._new_series(request)
        part = Selection(
            series=request.series_ids,
            variables=None if request.series else request.variables,
            time_range=request.time_range,
        )
        # `transform` skips the curves that a device lost, even those that `series_ids` names.
        new = select(select(given, part), Selection())
        scores = SCORES[kind].of(fitted, new)
        if lost := len(request.series_ids or given) - len(new):
            scores.warnings.append(f"Series that hold no sample have no scores: {lost} here.")
        return scores

    def _new_series(self, request: TransformRequest) -> SeriesSet:
        if request.series and not request.dataset_id:
            batch = SeriesBatch.model_construct(
                series=request.series, times=request.times, variables=request.variables
            )
            return to_series_set([batch])
        if request.dataset_id and not request.series and request.times is None:
            return self._datasets.load(request.dataset_id).data.series
        raise Refusal(
            "conflicting_options",
            "Give either a `dataset_id`, or `series` with their `times`. `series_ids` chooses "
            "among a dataset's series.",
        )

    def _selected(self, options: Selection) -> tuple[LoadedDataset | None, SeriesSet]:
        dataset_id = getattr(options, "dataset_id", None)
        if dataset_id is None:
            return None, NO_SERIES
        dataset = self._datasets.load(dataset_id)
        return dataset, select(dataset.data.series, options)
