from typing import Annotated

from fastapi import Query

from api.routing import ANALYSTS, Id, Uses, router_for
from service.jobs.queue import Job, JobFilter
from service.schema import Page

MAX_WAIT_SECONDS = 3600

router = router_for("jobs", ANALYSTS)


@router.get("/jobs")
def list_jobs(service: Uses, filter: Annotated[JobFilter, Query()]) -> Page[Job]:
    return service.jobs.page(filter)


@router.get("/jobs/{id}")
async def get_job(
    service: Uses, id: Id, wait: Annotated[float, Query(ge=0, le=MAX_WAIT_SECONDS)] = 0
) -> Job:
    """With `wait`, answers as soon as the job ends, or after that many seconds."""
    return await service.jobs.wait(id, wait)


@router.post("/jobs/{id}/cancel")
def cancel_job(service: Uses, id: Id) -> Job:
    """Stops the computation. A cancelled job stores nothing."""
    return service.jobs.cancel(id)
