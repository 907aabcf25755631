"""Fits and evaluations as jobs, and the table of all job handlers.

A request is checked when it is submitted, so that most refusals come at once.
"""

from functools import partial
from typing import Any

from sqlalchemy import Connection

from factorscreen.analyses.kinds import KINDS
from factorscreen.arrays import Progress
from factorscreen.models.cohorts import check_cohort
from factorscreen.models.curves import series_for
from factorscreen.models.evaluation import choose_labels, evaluate
from factorscreen.models.leaving_out import excluded_numbers
from factorscreen.models.model import fit_model
from factorscreen.resources.evaluations import EvaluationRequest, Outcome
from factorscreen.resources.models import FitRequest
from factorscreen.server.jobs.child import Handler, Publish
from factorscreen.server.jobs.queue import StoredJob
from factorscreen.server.models.catalog import check_kept
from factorscreen.server.origins import Origin
from factorscreen.server.refits.passed_only import check_failures_are_in
from factorscreen.server.results import EVALUATION
from factorscreen.server.service import Service
from factorscreen.server.settings import Settings
from factorscreen.server.store.database import Database

FIT = "fit"


def job_handlers(settings: Settings, database: Database) -> dict[str, Handler]:
    service = Service(settings, database)
    analyses = {name: partial(service.analyses.run, kind) for name, kind in KINDS.items()}
    return {FIT: partial(_fit, service), EVALUATION: partial(_evaluate, service), **analyses}


def submit_fit(service: Service, request: FitRequest, origin: Origin) -> StoredJob:
    dataset = service.datasets.load(request.dataset_id)
    series = dataset.data.series
    check_cohort(dataset.data, request)
    if request.exclude or not dataset.from_model:
        check_failures_are_in(service, dataset, request)
    numbered = request.model_copy(update={"exclude": excluded_numbers(series, request)})
    return service.jobs.submit(FIT, numbered, origin)


def _fit(service: Service, stored: Any, progress: Progress) -> Publish:
    request = FitRequest.model_validate(stored)
    dataset = service.datasets.load(request.dataset_id)
    return service.catalog.stage(request.name, fit_model(dataset.data, request, progress), dataset)


def submit_evaluation(service: Service, request: EvaluationRequest, origin: Origin) -> StoredJob:
    version = service.catalog.version(request.model, request.version)
    series = series_for(version.screener, service.datasets.load(request.dataset_id).data)
    labels, cases = choose_labels(
        version.screener, series, request.labels, request.cases, version.options.get("labels")
    )
    # Fixed now, so that activating another version does not change the queued job.
    settled = {"version": version.number, "labels": labels, "cases": cases}
    return service.jobs.submit(EVALUATION, request.model_copy(update=settled), origin)


def _evaluate(service: Service, stored: Any, _progress: Progress) -> Publish:
    request = EvaluationRequest.model_validate(stored)
    version = service.catalog.version(request.model, request.version)
    dataset = service.datasets.load(request.dataset_id)
    findings = evaluate(
        version.screener,
        series_for(version.screener, dataset.data),
        request.labels,
        request.cases,
        cohort_subjects=service.catalog.subjects(version),
        is_cohort=version.options.get("dataset_id") == dataset.id,
    )
    outcome = Outcome(model=version.name, version=version.number, **findings)
    store = service.results.stage(EVALUATION, request, dataset, outcome)

    def publish(connection: Connection) -> dict[str, Any]:
        check_kept(connection, version)
        return store(connection)

    return publish
