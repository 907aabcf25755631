"""Screening, and the records that it leaves."""

import re
from typing import Annotated

from fastapi import Form, Header, Query, Response
from fastapi.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope, Send

from factorscreen.errors import Refusal
from factorscreen.resources.base import Page
from factorscreen.resources.screenings import (
    Answer,
    FileAnswer,
    Record,
    RecordFilter,
    RecordSummary,
    RetakeCounts,
    RetakeFilter,
    ScreeningRequest,
)
from factorscreen.server.screenings.screenings import Ticket
from factorscreen.server.service import Service
from factorscreen_api.forms import ONE_FILE, FileForm
from factorscreen_api.routing import EVERYONE, CalledBy, Id, Uses, check_query, parse, router_for

SMALL_BODY_BYTES = 65_536
MAX_KEY_LENGTH = 255

_PATH = re.compile(r"/v1/models/([^/\x00]+)/screenings")
_REMEDIES = {
    "version": "A screening is judged by the model's active version. Choose that with "
    "PUT /v1/models/NAME/active, or try another version with POST /v1/evaluations."
}

router = router_for("screenings", EVERYONE, remedies=_REMEDIES)

IdempotencyKey = Annotated[
    str | None,
    Header(
        alias="Idempotency-Key",
        min_length=1,
        max_length=MAX_KEY_LENGTH,
        description="A repeat with the same key and body gets the first answer, and no new record.",
    ),
]


@router.post("/models/{name}/screenings")
def screen(name: Id, request: ScreeningRequest, idempotency_key: IdempotencyKey = None) -> Answer:
    """Judge one curve or thousands with the active version. Each is recorded before the answer."""
    # This publishes the schema. `serve` takes the requests, past FastAPI, at twice the rate;
    # it leaves only names that no model can have.
    raise Refusal("invalid_request", "That is not a model's name.")


_ROUTE = router.routes[-1]


def model_addressed(method: str, path: str) -> str | None:
    """The model's name, if this request is for `screen`."""
    match = method == "POST" and _PATH.fullmatch(path)
    return match[1] if match else None


async def serve(
    service: Service,
    name: str,
    scope: Scope,
    headers: dict[bytes, bytes],
    receive: Receive,
    send: Send,
) -> None:
    scope["route"] = _ROUTE
    if query := scope["query_string"]:
        check_query(query, (), _REMEDIES)
    key = headers.get(b"idempotency-key")
    if key is not None and not 0 < len(key) <= MAX_KEY_LENGTH:
        raise Refusal("invalid_request", f"Give Idempotency-Key 1 to {MAX_KEY_LENGTH} characters.")
    body = await _read_body(receive)
    version = await service.catalog.active.get(name)
    ticket = Ticket.of(scope["caller"], key.decode("latin-1") if key else None, name, body)
    if len(body) <= SMALL_BODY_BYTES:
        answer = await service.desk.screen(version, ticket, parse(ScreeningRequest, body))
    else:  # in a thread of its own, so that single curves do not queue behind it
        answer = await run_in_threadpool(
            lambda: service.screenings.screen(version, ticket, parse(ScreeningRequest, body))
        )
    kind_and_size = [
        (b"content-type", b"application/json"),
        (b"content-length", b"%d" % len(answer)),
    ]
    await send({"type": "http.response.start", "status": 200, "headers": kind_and_size})
    await send({"type": "http.response.body", "body": answer})


async def _read_body(receive: Receive) -> bytes:
    parts = []
    while (message := await receive())["type"] == "http.request":
        parts.append(message["body"])
        if not message["more_body"]:
            return b"".join(parts)
    raise ClientDisconnect


@router.post("/models/{name}/screenings/upload", response_model=FileAnswer, dependencies=ONE_FILE)
def screen_file(
    service: Uses,
    caller: CalledBy,
    name: Id,
    form: Annotated[FileForm, Form(media_type="multipart/form-data")],
    idempotency_key: IdempotencyKey = None,
) -> Response:
    """Screen every curve in a table, a device's export or an array file."""
    upload, fields = form.read(), form.model_dump_json(exclude={"file"}, exclude_defaults=True)
    ticket = Ticket.of(caller, idempotency_key, name, upload.content, fields.encode())
    answer = service.screenings.screen_file(service.catalog.version(name), ticket, upload)
    return Response(answer, media_type="application/json")


@router.get("/screenings")
def list_screenings(
    service: Uses, caller: CalledBy, filter: Annotated[RecordFilter, Query()]
) -> Page[RecordSummary]:
    """Newest first. A station sees only its own."""
    return service.records.page(caller, filter)


@router.get("/screenings/{id}")
def get_screening(service: Uses, caller: CalledBy, id: Id) -> Record:
    """The stored answer, with its input, its baseline and the curves to plot."""
    return service.records.get(caller, id)


@router.get("/retakes")
def count_retakes(
    service: Uses, caller: CalledBy, filter: Annotated[RetakeFilter, Query()]
) -> RetakeCounts:
    """Retakes by subject or by station. Blinking on purpose shows here."""
    return service.records.retakes(caller, filter)
