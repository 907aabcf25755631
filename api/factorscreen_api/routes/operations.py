"""Health and metrics."""

import asyncio
import os
from collections.abc import Iterator
from contextlib import suppress

from fastapi import APIRouter, Request
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, REGISTRY, CollectorRegistry, generate_latest
from prometheus_client.core import GaugeMetricFamily as Gauge
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector
from starlette.types import Receive, Scope, Send

from factorscreen.errors import Unavailable
from factorscreen.schema import Result
from factorscreen.server.screenings.drift import current_drifts
from factorscreen.server.service import Service
from factorscreen_api.routing import ANALYSTS, GuardedRoute, Uses, operation_id, router_for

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
    service.database.check_writable()
    if workers := service.jobs.live_workers():
        return Readiness(workers=workers)
    raise Unavailable(
        "no_worker",
        "No worker has written its heartbeat lately, so jobs wait. "
        "Start `factorscreen worker`, or free some space if the database's disk is full.",
    )


def metrics(service: Uses, request: Request) -> PlainTextResponse:
    """In the Prometheus text format."""
    text = request.state.counters + generate_latest(_StoredGauges(service))
    return PlainTextResponse(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)


class _MetricsRoute(GuardedRoute):
    """The counters are the API process's, and a helper adds the gauges."""

    roles = ANALYSTS

    async def handle(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["app"].state.bulkhead and scope["caller"].role in self.roles:
            scope["state"]["counters"] = await asyncio.to_thread(_counters)
        await super().handle(scope, receive, send)


router.add_api_route(
    "/metrics",
    metrics,
    methods=["GET"],
    response_class=PlainTextResponse,
    route_class_override=_MetricsRoute,
)


def _counters() -> bytes:
    registry = REGISTRY
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:  # set by `serve --workers`
        registry = CollectorRegistry()
        MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    return generate_latest(registry)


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
        states = Gauge("factorscreen_drift_status", "Always 1.", labels=[*labels, "status"])
        with suppress(Unavailable):
            yield Gauge("factorscreen_workers", "Workers alive.", service.jobs.live_workers())
            backlog = service.jobs.backlog()
            for status in ("queued", "running"):
                jobs.add_metric([status], backlog[status])
            for name, drift in current_drifts(service):
                key = [name, drift.station or ""]
                flags.add_metric(key, drift.drifted)
                states.add_metric([*key, drift.status], 1)
                levels.add_metric(key, drift.statistic / drift.limit)
            yield from (jobs, flags, states, levels)
            up = True
        yield Gauge("factorscreen_database_up", "1 if the database answers.", up)
