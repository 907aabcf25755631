"""Typed routes are made for each kind of analysis. The others serve all kinds."""

from enum import StrEnum
from functools import partial
from typing import Annotated, Any

from fastapi import Query, Response
from fastapi.responses import StreamingResponse

from factorscreen.analyses import downloads
from factorscreen.analyses.kind import Kind
from factorscreen.analyses.kinds import KINDS
from factorscreen.analyses.scores import SCORES
from factorscreen.resources.analyses import STORED, TransformRequest
from factorscreen.resources.base import Page
from factorscreen.resources.jobs import Job
from factorscreen.resources.results import ResultFilter, ResultHeader
from factorscreen.schema import Text
from factorscreen.server.analyses import request_type
from factorscreen_api.routes.jobs import Submitted
from factorscreen_api.routing import ANALYSTS, Id, Uses, json_with_arrays, router_for

router = router_for("analyses", ANALYSTS)

AnalysisKind = StrEnum("AnalysisKind", {name: name for name in KINDS})  # type: ignore[misc]
ScoringKind = StrEnum("ScoringKind", {name: name for name in SCORES})  # type: ignore[misc]


class AnalysisFilter(ResultFilter):
    kind: AnalysisKind | None = None


def _add_routes(kind: Kind[Any, Any]) -> None:
    path, name = f"/analyses/{kind.name}", kind.name.replace("-", "_")
    request = request_type(kind)

    @router.post(path, name=f"run_{name}", status_code=202, description=kind.summary)
    def run(service: Uses, options: request, submitted: Submitted) -> Job:  # type: ignore[valid-type]
        return submitted.once(partial(service.analyses.submit, kind, options))

    @router.get(f"{path}/{{id}}", name=f"get_{name}", response_model=STORED[kind.name])
    def get(service: Uses, id: Id) -> Response:
        # A result of an earlier release lacks the fields that came later.
        fields = kind.findings.model_fields.items()
        later = {name: None for name, field in fields if field.default is None}
        return json_with_arrays(later | service.results.read(kind.name, id))

    if scores := SCORES.get(kind.name):

        @router.post(f"{path}/{{id}}/transform", name=f"transform_{name}", response_model=scores)
        def transform(service: Uses, id: Id, new: TransformRequest) -> Response:
            """The scores of new data under this result. Nothing is stored."""
            return json_with_arrays(service.analyses.transform(kind.name, id, new).model_dump())


for _kind in KINDS.values():
    _add_routes(_kind)


def _file(media_type: str, **schema: str) -> dict[int | str, dict[str, Any]]:
    return {200: {"content": {media_type: {"schema": {"type": "string", **schema}}}}}


def _attachment(kind: str, suffix: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{kind}.{suffix}"'}


@router.get("/analyses")
def list_analyses(service: Uses, filter: Annotated[AnalysisFilter, Query()]) -> Page[ResultHeader]:
    return service.results.page([filter.kind.value] if filter.kind else KINDS, filter)


@router.get("/analyses/{kind}/{id}/csv", response_class=Response, responses=_file("text/csv"))
def download_csv(service: Uses, kind: AnalysisKind, id: Id, field: Text | None = None) -> Response:
    """One array field in long form, with a column for each axis; without `field`, all of them."""
    table = downloads.to_csv(KINDS[kind].findings, service.results.read(kind.value, id), field)
    return StreamingResponse(table, media_type="text/csv", headers=_attachment(kind, "csv"))


@router.post(
    "/analyses/{kind}/{id}/transform/csv", response_class=Response, responses=_file("text/csv")
)
def download_scores(service: Uses, kind: ScoringKind, id: Id, new: TransformRequest) -> Response:
    """The scores of `transform` in long form, with a column for each axis."""
    scores = service.analyses.transform(kind.value, id, new)
    table = downloads.to_csv(type(scores), scores.model_dump(), "scores")
    return StreamingResponse(table, media_type="text/csv", headers=_attachment("scores", "csv"))


@router.get(
    "/analyses/{kind}/{id}/npz",
    response_class=Response,
    responses=_file("application/octet-stream", format="binary"),
)
def download_npz(service: Uses, kind: AnalysisKind, id: Id) -> Response:
    """Every array under its field's name, and all else as JSON text under `json`."""
    archive = downloads.to_npz(KINDS[kind].findings, service.results.read(kind.value, id))
    return Response(
        archive, media_type="application/octet-stream", headers=_attachment(kind, "npz")
    )


@router.delete("/analyses/{kind}/{id}", status_code=204)
def delete_analysis(service: Uses, kind: AnalysisKind, id: Id) -> None:
    service.results.delete(id, kind=kind.value)
