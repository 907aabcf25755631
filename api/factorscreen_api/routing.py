"""What every route shares: who may call it, how its body is read, and its published errors."""

from collections import Counter
from collections.abc import Callable, Collection, Coroutine, Mapping
from typing import Annotated, Any, ClassVar, TypeVar, get_args

import numpy as np
import orjson
from fastapi import APIRouter, Depends, Path, Query, Request, Response
from fastapi.params import Form
from fastapi.routing import APIRoute
from pydantic import BaseModel
from starlette.datastructures import Headers, QueryParams
from starlette.types import Receive, Scope, Send

from factorscreen.errors import Forbidden, Refusal
from factorscreen.resources.base import Paging
from factorscreen.resources.keys import Caller, Role
from factorscreen.schema import Text
from factorscreen.server.service import Service
from factorscreen_api import bodies

ADMINS: tuple[Role, ...] = ("admin",)
ANALYSTS: tuple[Role, ...] = ("admin", "analyst")
SUPERVISORS: tuple[Role, ...] = ("admin", "supervisor")
SCREENERS: tuple[Role, ...] = ("admin", "analyst", "station")
EVERYONE: tuple[Role, ...] = get_args(Role)

SMALL_SERIES = 64

Endpoint = TypeVar("Endpoint")


async def _service(request: Request) -> Service:
    return request.app.state.service


async def _caller(request: Request) -> Caller:
    return request.scope["caller"]


Uses = Annotated[Service, Depends(_service)]
CalledBy = Annotated[Caller, Depends(_caller)]
Id = Annotated[Text, Path()]
Paged = Annotated[Paging, Query()]


def _check_query(query: bytes, known: Collection[str], remedies: Mapping[str, str]) -> None:
    """Refuse unknown and repeated parameters: ignoring one would silently change the answer."""
    names = Counter(name for name, _ in QueryParams(query).multi_items())
    for name, count in names.items():
        if name not in known:
            usual = f"It takes {', '.join(known)}." if known else "It takes none."
            detail = f"This route has no query parameter {name[:60]!r}. {remedies.get(name, usual)}"
            raise Refusal("invalid_request", detail)
        if count > 1:
            raise Refusal("invalid_request", f"The query gives {name!r} {count} times. Give one.")


def json_with_arrays(content: object) -> Response:
    """For large arrays, which orjson writes without turning them into lists."""
    body = orjson.dumps(content, default=np.ndarray.tolist, option=orjson.OPT_SERIALIZE_NUMPY)
    return Response(body, media_type="application/json")


def router_for(
    tag: str,
    roles: tuple[Role, ...],
    prefix: str = "/v1",
    remedies: Mapping[str, str] = {},
    readers: tuple[Role, ...] = (),
) -> APIRouter:
    """`readers` may call the GET routes too.

    `remedies` say what to do in place of query parameters that people try.
    """
    rules = {"roles": roles, "readers": readers, "remedies": remedies}
    route = type("Route", (GuardedRoute,), rules)
    return APIRouter(
        prefix=prefix, tags=[tag], route_class=route, generate_unique_id_function=operation_id
    )


def operation_id(route: APIRoute) -> str:
    return route.name


def _query_names(route: APIRoute) -> list[str]:
    """A parameter is declared alone, or as a field of a model such as `Paging`."""
    return [
        name
        for field in route.dependant.query_params
        for name in getattr(field.field_info.annotation, "model_fields", [field.alias])
    ]


def light(endpoint: Endpoint) -> Endpoint:
    """Mark an endpoint that the API process answers itself, if the body is small."""
    endpoint.is_light = True  # type: ignore[attr-defined]
    return endpoint


class GuardedRoute(APIRoute):
    """Checks the role and query before reading the body, and hands heavy work to a helper."""

    roles: tuple[Role, ...]
    readers: ClassVar[tuple[Role, ...]] = ()
    remedies: ClassVar[Mapping[str, str]]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        if set(kwargs["methods"]) == {"GET"}:
            self.roles += self.readers
        extra = {"x-roles": list(self.roles), **(kwargs.pop("openapi_extra", None) or {})}
        super().__init__(*args, openapi_extra=extra, **kwargs)
        self._is_light = hasattr(self.endpoint, "is_light")

    @property
    def _takes_form(self) -> bool:
        return bool(self.body_field and isinstance(self.body_field.field_info, Form))

    async def handle(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["method"].replace("HEAD", "GET") not in (self.methods or ()):
            return await super().handle(scope, receive, send)  # which answers 405
        if (bulkhead := scope["app"].state.bulkhead) is None:  # this is the helper
            body = bytearray() if self._takes_form else (await bodies.read(receive))[0]
            return await self.answer(scope, body, receive, send)
        self._check_access(scope)
        # A helper is not kept waiting for a small body, nor a large one read before it is admitted.
        body, more = bytearray(), True
        if int(dict(scope["headers"]).get(b"content-length", 0)) <= bodies.SMALL_BYTES:
            body, more = await bodies.read(receive, bodies.SMALL_BYTES)
        if self._is_light and not more and _is_small(body):
            return await self.answer(scope, body, receive, send)
        first = {"type": "http.request", "body": bytes(body), "more_body": more}
        await bulkhead.relay(scope, first, receive, send)

    async def answer(self, scope: Scope, body: bytearray, receive: Receive, send: Send) -> None:
        scope["body"] = body
        await super().handle(scope, receive, send)

    def _check_access(self, scope: Scope) -> None:
        if (role := scope["caller"].role) not in self.roles:
            raise Forbidden(
                "role_not_allowed",
                f"This needs a key of role {' or '.join(self.roles)}, not {role}.",
            )
        # A scraper may add parameters to /metrics.
        if scope["query_string"] and self.path.startswith("/v1"):
            _check_query(scope["query_string"], _query_names(self), self.remedies)

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        if self.body_field is None or self._takes_form:
            return handle
        declared: Any = self.body_field.field_info

        async def with_body(request: Request) -> Response:
            parsed = bodies.parse(declared.annotation, request.scope["body"])
            return await handle(_Parsed(request, parsed))

        return with_body


def _is_small(body: bytearray) -> bool:
    return len(body) <= bodies.SMALL_BYTES and body.count(b"{") <= SMALL_SERIES + 1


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
