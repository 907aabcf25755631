"""A fit as a job."""

from typing import Any

from sqlalchemy import Connection

from factorscreen.arrays import Progress
from factorscreen.models.cohorts import check_cohort
from factorscreen.models.model import fit_model
from factorscreen.resources.jobs import Job
from factorscreen.resources.models import FitRequest
from factorscreen.server.datasets import Datasets
from factorscreen.server.jobs.child import Publish
from factorscreen.server.jobs.queue import JobQueue
from factorscreen.server.models.catalog import Catalog

FIT = "fit"


class Fits:
    def __init__(self, datasets: Datasets, catalog: Catalog, jobs: JobQueue) -> None:
        self._datasets = datasets
        self._catalog = catalog
        self._jobs = jobs

    def submit(self, request: FitRequest) -> Job:
        dataset = self._datasets.load(request.dataset_id)
        check_cohort(dataset.data, request)
        return self._jobs.submit(FIT, request)

    def run(self, stored: Any, progress: Progress) -> Publish:
        request = FitRequest.model_validate(stored)
        dataset = self._datasets.load(request.dataset_id)
        model = fit_model(dataset.data, request, progress)
        add_version = self._catalog.stage(request.name, model, dataset.id)

        def publish(connection: Connection) -> str:
            dataset.check_unchanged(connection)
            return add_version(connection)

        return publish
