from functools import partial
from typing import Annotated

from fastapi import Query

from factorscreen.resources.base import Page
from factorscreen.resources.evaluations import Evaluation, EvaluationFilter, EvaluationRequest
from factorscreen.resources.jobs import Job
from factorscreen.resources.results import ResultHeader
from factorscreen.server.handlers import submit_evaluation
from factorscreen.server.results import EVALUATION
from factorscreen_api.routes.jobs import Submitted
from factorscreen_api.routing import ANALYSTS, Id, Uses, router_for

router = router_for("evaluations", ANALYSTS, readers=("supervisor",))


@router.post("/evaluations", status_code=202)
def evaluate(service: Uses, request: EvaluationRequest, submitted: Submitted) -> Job:
    """Try any version of a model on a labelled dataset. No screening is recorded."""
    return submitted.once(partial(submit_evaluation, service, request))


@router.get("/evaluations")
def list_evaluations(
    service: Uses, filter: Annotated[EvaluationFilter, Query()]
) -> Page[ResultHeader]:
    return service.results.evaluations(filter)


@router.get("/evaluations/{id}")
def get_evaluation(service: Uses, id: Id) -> Evaluation:
    return Evaluation(**service.results.read(EVALUATION, id))


@router.delete("/evaluations/{id}", status_code=204)
def delete_evaluation(service: Uses, id: Id) -> None:
    service.results.delete(id, kind=EVALUATION)
