"""What every route shares: who may call it, how its body is read, and its published errors."""

from collections.abc import Callable, Coroutine
from typing import Annotated, Any, ClassVar, TypeVar

import numpy as np
import orjson
from fastapi import APIRouter, Depends, Path, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRoute
from pydantic import BaseModel, ValidationError
from starlette.datastructures import Headers

from api.problems import invalid
from service.errors import Forbidden, TooLarge
from service.keys import Caller, Role
from service.schema import Paging, Text
from service.series.limits import MAX_SERIES
from service.service import Service

ADMINS: tuple[Role, ...] = ("admin",)
ANALYSTS: tuple[Role, ...] = ("admin", "analyst")
EVERYONE: tuple[Role, ...] = ("admin", "analyst", "station")

MAX_JSON_NUMBERS = 50_000_000
MAX_JSON_LISTS = 10_000_000

Body = TypeVar("Body", bound=BaseModel)


async def _service(request: Request) -> Service:
    return request.app.state.service


async def _caller(request: Request) -> Caller:
    return request.scope["caller"]


Uses = Annotated[Service, Depends(_service)]
CalledBy = Annotated[Caller, Depends(_caller)]
Id = Annotated[Text, Path()]
Paged = Annotated[Paging, Query()]


def parse(model: type[Body], body: bytes) -> Body:
    # Parsed JSON takes many times its size in memory, so count before parsing.
    if len(body) > MAX_SERIES and (
        body.count(b",") > MAX_JSON_NUMBERS
        or body.count(b"[") > MAX_JSON_LISTS
        or body.count(b"{") > MAX_SERIES + 1
    ):
        raise TooLarge(
            "body_too_large",
            f"A JSON body holds at most {MAX_SERIES:,} series, {MAX_JSON_LISTS:,} rows and "
            f"{MAX_JSON_NUMBERS:,} numbers. Send it in parts, or upload a file.",
        )
    try:
        return model.model_validate_json(body)
    except ValidationError as error:
        raise invalid(error.errors(include_input=False, include_url=False)) from None


def json_with_arrays(content: object) -> Response:
    """For large arrays, which orjson writes without turning them into lists."""
    body = orjson.dumps(content, default=np.ndarray.tolist, option=orjson.OPT_SERIALIZE_NUMPY)
    return Response(body, media_type="application/json")


def router_for(tag: str, roles: tuple[Role, ...], prefix: str = "/v1") -> APIRouter:
    return APIRouter(
        prefix=prefix, tags=[tag], route_class=type("Route", (_Route,), {"roles": roles})
    )


class _Route(APIRoute):
    """Checks the role before reading the body, and parses JSON off the event loop."""

    roles: ClassVar[tuple[Role, ...]]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        extra = {"x-roles": list(self.roles), **(kwargs.pop("openapi_extra", None) or {})}
        super().__init__(*args, openapi_extra=extra, **kwargs)

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()
        body: Any = self.body_field and self.body_field.field_info
        model = body.annotation if body and body.media_type == "application/json" else None

        async def guarded(request: Request) -> Response:
            role = request.scope["caller"].role
            if role not in self.roles:
                raise Forbidden(
                    "role_not_allowed",
                    f"This needs a key of role {' or '.join(self.roles)}, not {role}.",
                )
            if model:
                request = _Parsed(
                    request, await run_in_threadpool(parse, model, await request.body())
                )
            return await handle(request)

        return guarded


class _Parsed(Request):
    """Hands FastAPI a body that is parsed already, whatever content type it was sent with."""

    def __init__(self, request: Request, parsed: BaseModel) -> None:
        super().__init__(request.scope, request.receive)
        self._parsed = parsed

    @property
    def headers(self) -> Headers:
        return Headers(raw=[(b"content-type", b"application/json"), *self.scope["headers"]])

    async def body(self) -> bytes:
        return b"{}"

    async def json(self) -> BaseModel:
        return self._parsed
