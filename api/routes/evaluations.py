from typing import Annotated

from fastapi import Query

from api.routing import ANALYSTS, Id, Uses, router_for
from service.jobs.queue import Job
from service.models.evaluation import EVALUATION, Evaluation, EvaluationRequest
from service.results import ResultFilter, ResultHeader
from service.schema import Page

router = router_for("evaluations", ANALYSTS)


@router.post("/evaluations", status_code=202)
def evaluate(service: Uses, request: EvaluationRequest) -> Job:
    """Try any version of a model on a labelled dataset. No screening is recorded."""
    return service.evaluations.submit(request)


@router.get("/evaluations")
def list_evaluations(service: Uses, filter: Annotated[ResultFilter, Query()]) -> Page[ResultHeader]:
    return service.results.page([EVALUATION], filter)


@router.get("/evaluations/{id}")
def get_evaluation(service: Uses, id: Id) -> Evaluation:
    return Evaluation(**service.results.read(EVALUATION, id))


@router.delete("/evaluations/{id}", status_code=204)
def delete_evaluation(service: Uses, id: Id) -> None:
    service.results.delete(id, kind=EVALUATION)
