"""Errors as RFC 9457 problems. None echoes its input, which may be health data, or NaN."""

from collections.abc import Mapping
from http import HTTPStatus

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import Response

from factorscreen.errors import Refusal
from factorscreen.schema import Result
from factorscreen.validation import invalid

MEDIA_TYPE = "application/problem+json"

_HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    429: {"Retry-After": "5"},
    503: {"Retry-After": "1"},
}


class Problem(Result):
    type: str = "about:blank"
    title: str
    status: int
    code: str
    """Stable, for programs."""
    detail: str
    """The cause and the remedy, for people."""


def problem(
    status: int, code: str, detail: str, headers: Mapping[str, str] | None = None
) -> Response:
    # A detail may quote a lone surrogate, which UTF-8 cannot carry.
    text = detail.encode(errors="replace").decode()
    body = Problem(title=HTTPStatus(status).phrase, status=status, code=code, detail=text)
    return Response(body.model_dump_json(), status, headers or _HEADERS.get(status), MEDIA_TYPE)


def from_error(error: Refusal | RequestValidationError | HTTPException) -> Response:
    if isinstance(error, RequestValidationError):
        error = invalid(error.errors())
    elif isinstance(error, HTTPException) and isinstance(error.__cause__, Refusal):
        error = error.__cause__  # FastAPI wraps what is raised while it reads a form
    if isinstance(error, Refusal):
        return problem(error.status, error.code, error.detail)
    code = HTTPStatus(error.status_code).name.lower()
    detail = f"{error.detail.rstrip('.')}. /docs lists the routes and what they take."
    return problem(error.status_code, code, detail, error.headers)
