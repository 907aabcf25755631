from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated
from urllib.parse import quote

from fastapi import Depends, Query, Request

from factorscreen.resources.base import Page
from factorscreen.resources.jobs import Job, JobFilter
from factorscreen.server.handlers import FIT
from factorscreen.server.jobs.queue import StoredJob
from factorscreen.server.origins import Origin
from factorscreen.server.results import EVALUATION
from factorscreen_api.routes.screenings import IdempotencyKey
from factorscreen_api.routing import ANALYSTS, CalledBy, Id, Uses, light, router_for

MAX_WAIT_SECONDS = 3600

router = router_for("jobs", ANALYSTS)


@dataclass
class Submission:
    """A request for a job. However often it is sent under one key, it makes one."""

    service: Uses
    caller: CalledBy
    http: Request
    key: IdempotencyKey = None

    def once(self, submit: Callable[[Origin], StoredJob]) -> Job:
        scope = self.http.scope
        origin = Origin.of(self.caller, self.key, scope["route"].path, scope["body"])
        return _linked(self.service.jobs.once(origin, submit), self.http)


Submitted = Annotated[Submission, Depends()]


@router.get("/jobs")
def list_jobs(service: Uses, request: Request, filter: Annotated[JobFilter, Query()]) -> Page[Job]:
    page = service.jobs.page(filter)
    return Page(items=[_linked(job, request) for job in page.items], next=page.next)


@router.get("/jobs/{id}")
@light
async def get_job(
    service: Uses,
    request: Request,
    id: Id,
    wait: Annotated[float, Query(ge=0, le=MAX_WAIT_SECONDS)] = 0,
) -> Job:
    """With `wait`, answers as soon as the job ends, or after that many seconds."""
    return _linked(await service.jobs.wait(id, wait), request)


@router.post("/jobs/{id}/cancel")
def cancel_job(service: Uses, id: Id) -> Job:
    """Stops the computation. A cancelled job stores nothing."""
    return service.jobs.cancel(id)


def _linked(job: StoredJob, request: Request) -> Job:
    """With the URL of what it made, under the proxy's prefix."""
    if job.result is None:
        return job
    if job.kind == FIT:
        path = f"models/{quote(job.result['name'])}/versions/{job.result['version']}"
    elif job.kind == EVALUATION:
        path = f"evaluations/{job.result['id']}"
    else:
        path = f"analyses/{job.kind}/{job.result['id']}"
    return job.model_copy(update={"result_url": f"{request.scope['root_path']}/v1/{path}"})
