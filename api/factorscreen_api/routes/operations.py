"""Health and metrics."""

import os
from collections.abc import Iterator
from contextlib import suppress

from fastapi import APIRouter
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, REGISTRY, CollectorRegistry, generate_latest
from prometheus_client.core import GaugeMetricFamily as Gauge
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from factorscreen.errors import NotFound, Unavailable
from factorscreen.schema import Result
from factorscreen.server.screenings.drift import drift_report
from factorscreen.server.service import Service
from factorscreen_api.routing import ANALYSTS, Uses, operation_id, router_for

open_router = APIRouter(tags=["operations"], generate_unique_id_function=operation_id)
router = router_for("operations", ANALYSTS, prefix="")


class Health(Result):
    status: str = "ok"


class Readiness(Health):
    workers: int


@open_router.get("/healthz")
async def health() -> Health:
    """The process is up."""
    return Health()


@open_router.get("/readyz")
def readiness(service: Uses) -> Readiness:
    """503 unless the database answers and a worker is alive. Screening needs only the database."""
    if workers := service.jobs.live_workers():
        return Readiness(workers=workers)
    raise Unavailable(
        "no_worker",
        "No worker has written its heartbeat lately, so jobs wait. "
        "Start `factorscreen worker`, or free some space if the database's disk is full.",
    )


@router.get("/metrics", response_class=PlainTextResponse)
def metrics(service: Uses) -> PlainTextResponse:
    """In the Prometheus text format."""
    counters = REGISTRY
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:  # set by `serve --workers`
        counters = CollectorRegistry()
        MultiProcessCollector(counters)  # type: ignore[no-untyped-call]
    text = generate_latest(counters) + generate_latest(_StoredGauges(service))
    return PlainTextResponse(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)


class _StoredGauges(Collector):
    """Gauges that are read from the database, and so are the same in every process."""

    def __init__(self, service: Service) -> None:
        self._service = service

    def collect(self) -> Iterator[Gauge]:
        service, up, labels = self._service, False, ["model", "station"]
        jobs = Gauge("factorscreen_jobs", "Unfinished jobs.", labels=["status"])
        flags = Gauge("factorscreen_drift", "1 if a station has drifted.", labels=labels)
        levels = Gauge(
            "factorscreen_drift_level", "The drift statistic over its limit.", labels=labels
        )
        with suppress(Unavailable):
            yield Gauge("factorscreen_workers", "Workers alive.", service.jobs.live_workers())
            backlog = service.jobs.backlog()
            for status in ("queued", "running"):
                jobs.add_metric([status], backlog[status])
            for name in service.catalog.names():
                with suppress(NotFound):  # deleted just now
                    for drift in drift_report(service, name).stations:
                        key = [name, drift.station or ""]
                        flags.add_metric(key, drift.drifted)
                        levels.add_metric(key, drift.statistic / drift.limit)
            yield from (jobs, flags, levels)
            up = True
        yield Gauge("factorscreen_database_up", "1 if the database answers.", up)
