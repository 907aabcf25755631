"""A fit as a job."""

from dataclasses import replace
from typing import Any

import numpy as np
from sqlalchemy import Connection

from service.datasets.datasets import Datasets
from service.jobs.child import Publish
from service.jobs.queue import Job, JobQueue
from service.methods.arrays import Progress
from service.models.catalog import Catalog
from service.models.cohorts import gather
from service.models.fitting import fit_screener
from service.models.options import FitRequest
from service.models.screener import Screener
from service.series.series_set import SeriesSet

FIT = "fit"


class Fits:
    def __init__(self, datasets: Datasets, catalog: Catalog, jobs: JobQueue) -> None:
        self._datasets = datasets
        self._catalog = catalog
        self._jobs = jobs

    def submit(self, request: FitRequest) -> Job:
        dataset = self._datasets.load(request.dataset_id)
        gather(dataset.series, dataset.signal, request)
        return self._jobs.submit(FIT, request)

    def run(self, stored: Any, progress: Progress) -> Publish:
        request = FitRequest.model_validate(stored)
        dataset = self._datasets.load(request.dataset_id)
        fitted = fit_screener(dataset.series, dataset.signal, request, dataset.protocol, progress)
        options = request.model_dump(mode="json", exclude={"name"})
        options["labels"] = request.labels or list(filter(None, dataset.series.labels[:1])) or None
        screener = _with_cohort_times(fitted.screener, dataset.series)
        add_version = self._catalog.stage(
            request.name, screener, options, fitted.report, fitted.subjects
        )

        def publish(connection: Connection) -> str:
            dataset.check_unchanged(connection)
            return add_version(connection)

        return publish


def _with_cohort_times(screener: Screener, series: SeriesSet) -> Screener:
    """So that a curve can be screened in the form in which the cohort's were sent."""
    times = series.times
    if times is None or len(times) > 1 or np.array_equal(times[0], screener.preparation.times):
        return screener
    return replace(screener, cohort_times=times[0]) if np.isfinite(times).all() else screener
