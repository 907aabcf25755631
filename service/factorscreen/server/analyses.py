"""Submit and run an analysis of any kind."""

from functools import cache
from typing import Any

from pydantic import ConfigDict, create_model

from factorscreen.analyses.kind import Kind, Selection
from factorscreen.analyses.library import NO_SERIES
from factorscreen.analyses.selection import select
from factorscreen.arrays import Progress
from factorscreen.resources.jobs import Job
from factorscreen.schema import Text
from factorscreen.series.series_set import SeriesSet
from factorscreen.server.datasets import Datasets, LoadedDataset
from factorscreen.server.jobs.child import Publish
from factorscreen.server.jobs.queue import JobQueue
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
    return create_model(kind.options.__name__, __base__=(kind.options, source))


class Analyses:
    def __init__(self, datasets: Datasets, results: Results, jobs: JobQueue) -> None:
        self._datasets = datasets
        self._results = results
        self._jobs = jobs

    def submit(self, kind: Kind[Any, Any], options: Selection) -> Job:
        kind.check(options, self._selected(options)[1])
        return self._jobs.submit(kind.name, options)

    def run(self, kind: Kind[Any, Any], stored: Any, progress: Progress) -> Publish:
        options = request_type(kind).model_validate(stored)
        dataset, series = self._selected(options)
        findings = kind.run(options, series, progress)
        return self._results.stage(kind.name, options, dataset, findings)

    def _selected(self, options: Selection) -> tuple[LoadedDataset | None, SeriesSet]:
        dataset_id = getattr(options, "dataset_id", None)
        if dataset_id is None:
            return None, NO_SERIES
        dataset = self._datasets.load(dataset_id)
        return dataset, select(dataset.data.series, options)
