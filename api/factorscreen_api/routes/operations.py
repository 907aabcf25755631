"""Health and metrics."""

import os
from collections.abc import Iterator
from contextlib import suppress

from fastapi import APIRouter
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, REGISTRY, CollectorRegistry, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from factorscreen.errors import NotFound, Unavailable
from factorscreen.schema import Result
from factorscreen.server.service import Service
from factorscreen_api.routing import ANALYSTS, Uses, router_for

open_router = APIRouter(tags=["operations"])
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
    text = generate_latest(counters) + generate_latest(_State(service))
    return PlainTextResponse(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)


class _State(Collector):
    """Gauges that are read from the database, and so are the same in every process."""

    def __init__(self, service: Service) -> None:
        self._service = service

    def collect(self) -> Iterator[GaugeMetricFamily]:
        up = False
        with suppress(Unavailable):
            yield from self._jobs()
            yield from self._drift()
            up = True
        yield GaugeMetricFamily("factorscreen_database_up", "1 if the database answers.", up)

    def _jobs(self) -> Iterator[GaugeMetricFamily]:
        queue = self._service.jobs
        yield GaugeMetricFamily("factorscreen_workers", "Workers alive.", queue.live_workers())
        jobs = GaugeMetricFamily("factorscreen_jobs", "Unfinished jobs.", labels=["status"])
        backlog = queue.backlog()
        for status in ("queued", "running"):
            jobs.add_metric([status], backlog[status])
        yield jobs

    def _drift(self) -> Iterator[GaugeMetricFamily]:
        labels = ["model", "station"]
        flags = GaugeMetricFamily(
            "factorscreen_drift", "1 if a station has drifted.", labels=labels
        )
        levels = GaugeMetricFamily(
            "factorscreen_drift_level", "The drift statistic over its limit.", labels=labels
        )
        for name in self._service.catalog.names():
            with suppress(NotFound):  # deleted just now
                for drift in self._service.drifts.report(name).stations:
                    flags.add_metric([name, drift.station or ""], drift.drifted)
                    levels.add_metric([name, drift.station or ""], drift.statistic / drift.limit)
        yield from (flags, levels)
