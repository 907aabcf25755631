"""Submit and run an analysis of any kind."""

from typing import Any

import numpy as np

from factorscreen.analyses.kind import Kind, Selection
from factorscreen.analyses.selection import select
from factorscreen.arrays import Progress
from factorscreen.resources.jobs import Job
from factorscreen.series.series_set import SeriesSet
from factorscreen.server.datasets import Datasets, LoadedDataset
from factorscreen.server.jobs.child import Publish
from factorscreen.server.jobs.queue import JobQueue
from factorscreen.server.results import Results


class Analyses:
    def __init__(self, datasets: Datasets, results: Results, jobs: JobQueue) -> None:
        self._datasets = datasets
        self._results = results
        self._jobs = jobs

    def submit(self, kind: Kind[Any, Any], options: Selection) -> Job:
        kind.check(options, self._selected(options)[1])
        return self._jobs.submit(kind.name, options)

    def run(self, kind: Kind[Any, Any], stored: Any, progress: Progress) -> Publish:
        options = kind.options.model_validate(stored)
        dataset, series = self._selected(options)
        findings = kind.run(options, series, progress)
        return self._results.stage(kind.name, options, dataset, findings)

    def _selected(self, options: Selection) -> tuple[LoadedDataset | None, SeriesSet]:
        dataset_id = getattr(options, "dataset_id", None)
        if dataset_id is None:
            return None, SeriesSet.of(np.empty((0, 0)))
        dataset = self._datasets.load(dataset_id)
        return dataset, select(dataset.data.series, options)
