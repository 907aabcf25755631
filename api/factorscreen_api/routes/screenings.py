"""Screening, and the records that it leaves."""

from typing import Annotated

from fastapi import Body, Form, Header, Query, Response
from fastapi.responses import StreamingResponse
from pydantic import GetPydanticSchema
from starlette.types import Receive, Scope, Send

from factorscreen.errors import Refusal
from factorscreen.resources.base import Page
from factorscreen.resources.keys import Caller
from factorscreen.resources.screenings import (
    Answer,
    FileAnswer,
    FilterChoices,
    Record,
    RecordFilter,
    RecordSelection,
    RecordSummary,
    RetakeCounts,
    RetakeFilter,
    ScreeningRequest,
)
from factorscreen.server.origins import Origin
from factorscreen.server.screenings import choices, export, records
from factorscreen.server.service import Service
from factorscreen_api.bodies import parse
from factorscreen_api.forms import ONE_FILE, FileForm
from factorscreen_api.routing import (
    SCREENERS,
    CalledBy,
    GuardedRoute,
    Id,
    Uses,
    light,
    router_for,
)

MAX_KEY_LENGTH = 255

_REMEDIES = {
    "version": "A screening is judged by the model's active version. Choose that with "
    "PUT /v1/models/NAME/active, or try another version with POST /v1/evaluations."
}

router = router_for("screenings", SCREENERS, remedies=_REMEDIES, readers=("supervisor",))

IdempotencyKey = Annotated[
    str | None,
    Header(
        alias="Idempotency-Key",
        min_length=1,
        max_length=MAX_KEY_LENGTH,
        description="A repeat with the same key and body gets the first answer, and no new record.",
    ),
]
# Documented as a `ScreeningRequest`, but received as raw bytes, which the idempotency check hashes.
RawRequest = Annotated[
    bytearray, GetPydanticSchema(lambda _, schema: schema(ScreeningRequest)), Body()
]


@light
async def screen(
    service: Uses, caller: CalledBy, name: Id, body: RawRequest, key: IdempotencyKey = None
) -> bytes:
    """Judge one curve or thousands with the active version. Each is recorded before the answer."""
    version, origin = await service.catalog.active.get(name), Origin.of(caller, key, name, body)
    return await service.batcher.screen(version, origin, parse(ScreeningRequest, body), len(body))


def _screen_many(
    service: Service, caller: Caller, name: str, body: bytearray, key: str | None
) -> bytes:
    version, origin = service.catalog.version(name), Origin.of(caller, key, name, body)
    request = parse(ScreeningRequest, body)
    body.clear()
    return service.screenings.screen(version, origin, request)


class _ScreeningRoute(GuardedRoute):
    """Passes `screen` its arguments directly. FastAPI's own injection would halve throughput."""

    roles, remedies = SCREENERS, _REMEDIES

    async def answer(self, scope: Scope, body: bytearray, receive: Receive, send: Send) -> None:
        name, header = scope["path_params"]["name"], dict(scope["headers"]).get(b"idempotency-key")
        if "\x00" in name:  # which PostgreSQL cannot look up
            raise Refusal("invalid_request", "That is not a model's name.")
        key = None if header is None else header.decode("latin-1")
        if key is not None and not 0 < len(key) <= MAX_KEY_LENGTH:
            detail = f"Give Idempotency-Key 1 to {MAX_KEY_LENGTH} characters."
            raise Refusal("invalid_request", detail)
        state = scope["app"].state
        arguments = state.service, scope["caller"], name, body, key
        answer = await screen(*arguments) if state.bulkhead else _screen_many(*arguments)
        headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(answer))]
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        await send({"type": "http.response.body", "body": answer})


router.add_api_route(
    "/models/{name}/screenings",
    screen,
    methods=["POST"],
    response_model=Answer,
    route_class_override=_ScreeningRoute,
)


@router.post("/models/{name}/screenings/upload", response_model=FileAnswer, dependencies=ONE_FILE)
def screen_file(
    service: Uses,
    caller: CalledBy,
    name: Id,
    form: Annotated[FileForm, Form(media_type="multipart/form-data")],
    idempotency_key: IdempotencyKey = None,
) -> Response:
    """Screen every curve in a table, a device's export or an array file."""
    upload = form.read()
    origin = Origin.of(caller, idempotency_key, name, upload.content, form.canonical())
    answer = service.screenings.screen_file(service.catalog.version(name), origin, upload)
    return Response(answer, media_type="application/json")


@router.get("/screenings")
def list_screenings(
    service: Uses, caller: CalledBy, filter: Annotated[RecordFilter, Query()]
) -> Page[RecordSummary]:
    """Newest first, by `recorded_at` unless `clock` says otherwise. A station sees only its own."""
    return records.page(service, caller, filter)


@router.get(
    "/screenings/csv",
    response_class=Response,
    responses={200: {"content": {"text/csv": {"schema": {"type": "string"}}}}},
)
def export_screenings(
    service: Uses, caller: CalledBy, selection: Annotated[RecordSelection, Query()]
) -> Response:
    """The whole list as a table, one row a record. A station gets only its own."""
    table = export.to_csv(service.database, caller, selection)
    headers = {"Content-Disposition": 'attachment; filename="screenings.csv"'}
    return StreamingResponse(table, media_type="text/csv", headers=headers)


@router.get("/screenings/choices")
def list_filter_choices(service: Uses, caller: CalledBy) -> FilterChoices:
    """The known models, stations and reasons, for the filters of the list."""
    return choices.filter_choices(service.database, caller)


@router.get("/screenings/{id}")
def get_screening(service: Uses, caller: CalledBy, id: Id) -> Record:
    """The stored answer, with its input, its baseline and the curves to plot."""
    return records.get(service, caller, id)


@router.get("/retakes")
def count_retakes(
    service: Uses, caller: CalledBy, filter: Annotated[RetakeFilter, Query()]
) -> RetakeCounts:
    """Retakes by subject or by station. Blinking on purpose shows here."""
    return records.retakes(service, caller, filter)
