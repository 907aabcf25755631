"""The only middleware: request ids, authentication, body limits, errors, logging and metrics.

Key and size are checked before any of the body is read.
"""

import re
import time
from functools import cache

import prometheus_client
from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.asyncexitstack import AsyncExitStackMiddleware
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from factorscreen.errors import Refusal, TooLarge, Unauthenticated
from factorscreen.resources.ids import new_id
from factorscreen.server.logs import log, log_error
from factorscreen.server.service import Service
from factorscreen.server.store.erasures import note_arrival
from factorscreen_api import problems
from factorscreen_api.encodings import check_uncompressed
from factorscreen_api.prefix import take_prefix

SECONDS = prometheus_client.Histogram(
    "factorscreen_request_seconds",
    "Time to answer a request.",
    ["method", "route", "status"],
    buckets=(0.002, 0.005, 0.01, 0.025, 0.1, 0.5, 2.5, 10),
)

_timer = cache(SECONDS.labels)
_METHODS = {"GET", "HEAD", "POST", "PUT", "DELETE"}
_PLAIN_ID = re.compile(rb"[\w.-]{1,64}")
_PRIVATE = [(b"cache-control", b"no-store"), (b"x-content-type-options", b"nosniff")]


class Responder:
    """FastAPI's router without FastAPI's own middleware, and an answer to every error."""

    def __init__(self, app: FastAPI) -> None:
        self._app = app
        self.routes = AsyncExitStackMiddleware(app.router.app)  # which closes uploaded files

    async def __call__(
        self, scope: Scope, receive: Receive, send: Send, app: ASGIApp | None = None
    ) -> int:
        """Returns the status. `app` stands in for the routes, to do something before them."""
        scope["app"], status = self._app, 0

        async def answer(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await (app or self.routes)(scope, receive, answer)
            return status or 499
        except ClientDisconnect:
            return 499
        except (Refusal, RequestValidationError, HTTPException) as error:
            problem = problems.from_error(error)
        except MemoryError:
            detail = "The service has too little memory for this. Send or ask for less at a time."
            problem = problems.problem(413, "memory_limit", detail)
        except Exception as error:
            log_error("request_failed", error, request_id=scope["request_id"])
            detail = f"The service met a fault. Its log has the request id {scope['request_id']}."
            problem = problems.problem(500, "internal_error", detail)
        if not status:  # or else the connection is cut, which tells that the answer is not whole
            await problem(scope, receive, answer)
        return status


class Gate:
    def __init__(self, app: FastAPI, max_body_mb: int) -> None:
        self._app = app
        self._service: Service = app.state.service
        self._respond = Responder(app)
        self._max_body_mb = max_body_mb

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._respond.routes({**scope, "app": self._app}, receive, send)
        note_arrival(time.time())
        start, headers = time.perf_counter(), dict(scope["headers"])
        given_id = headers.get(b"x-request-id", b"")
        scope["request_id"] = id = given_id.decode() if _PLAIN_ID.fullmatch(given_id) else new_id()
        prefix = headers.get(b"x-forwarded-prefix")
        path = take_prefix(scope, prefix) if prefix else scope["path"]
        guarded = path.startswith(("/v1", "/metrics"))

        async def answer(message: Message) -> None:
            if message["type"] == "http.response.start":
                own = [(b"x-request-id", id.encode()), *(_PRIVATE if guarded else ())]
                message["headers"] = [*message["headers"], *own]
            await send(message)

        async def admit(scope: Scope, receive: Receive, send: Send) -> None:
            if guarded:
                scope["caller"] = await self._service.keys.authenticate(_key(headers))
            self._check_size(int(headers.get(b"content-length", 0)))
            if coding := headers.get(b"content-encoding"):
                check_uncompressed(coding)
            if b"transfer-encoding" in headers:
                receive = self._counting(receive)
            await self._respond.routes(scope, receive, send)

        status = await self._respond(scope, receive, answer, admit)
        _log_request(scope, id, status, time.perf_counter() - start)

    def _check_size(self, size: int) -> None:
        if size > self._max_body_mb * 2**20:
            raise TooLarge(
                "body_too_large",
                f"The body is over the limit of {self._max_body_mb} MB. Send the data in parts.",
            )

    def _counting(self, receive: Receive) -> Receive:
        size = 0

        async def counted() -> Message:
            nonlocal size
            message = await receive()
            size += len(message.get("body", b""))
            self._check_size(size)
            return message

        return counted


def _key(headers: dict[bytes, bytes]) -> str:
    scheme, _, key = headers.get(b"authorization", b"").decode("latin-1").partition(" ")
    if scheme.lower() != "bearer" or not key:
        raise Unauthenticated(
            "key_required", "Send a key in the header `Authorization: Bearer KEY`."
        )
    return key.strip()


def _log_request(scope: Scope, request_id: str, status: int, seconds: float) -> None:
    # The route's template, never the path or query: they may name a subject.
    route = getattr(scope.get("route"), "path", "other")
    method = scope["method"] if scope["method"] in _METHODS else "other"
    _timer(method, route, status).observe(seconds)
    log(
        "request",
        request_id=request_id,
        method=method,
        route=route,
        status=status,
        ms=round(seconds * 1000, 1),
        key_id=getattr(scope.get("caller"), "key_id", None),
    )
