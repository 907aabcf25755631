"""A fit as a job."""

from typing import Any

from sqlalchemy import Connection

from service.datasets.datasets import Datasets
from service.jobs.child import Publish
from service.jobs.queue import Job, JobQueue
from service.methods.arrays import Progress
from service.models.catalog import Catalog
from service.models.cohorts import gather
from service.models.fitting import fit_screener
from service.models.options import FitRequest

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
        fitted = fit_screener(
            dataset.series, dataset.signal, request, dataset.protocol, dataset.device, progress
        )
        options = request.model_dump(mode="json", exclude={"name"})
        options["labels"] = request.labels or list(filter(None, dataset.series.labels[:1])) or None
        add_version = self._catalog.stage(
            request.name, fitted.screener, options, fitted.report, fitted.subjects
        )

        def publish(connection: Connection) -> str:
            dataset.check_unchanged(connection)
            return add_version(connection)

        return publish
