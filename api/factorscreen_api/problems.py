"""Errors as RFC 9457 problems. None echoes its input, which may be health data, or NaN."""

import errno
from collections.abc import Mapping
from http import HTTPStatus

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import Response

from factorscreen.errors import NoSpace, Refusal
from factorscreen.schema import Result
from factorscreen.validation import invalid

MEDIA_TYPE = "application/problem+json"

_HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    429: {"Retry-After": "5"},
    503: {"Retry-After": "1"},
}
# ENOENT is how `tempfile` says that it could write to no folder at all.
_NO_ROOM = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.ENOENT}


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
    elif isinstance(error, HTTPException):
        error = _refusal_behind(error) or error
    if isinstance(error, Refusal):
        return problem(error.status, error.code, error.detail)
    code = HTTPStatus(error.status_code).name.lower()
    detail = f"{error.detail.rstrip('.')}. /docs lists the routes and what they take."
    return problem(error.status_code, code, detail, error.headers)


def _refusal_behind(error: HTTPException) -> Refusal | None:
    """FastAPI wraps what is raised while it reads a form, whose file goes to a temporary one."""
    cause = error.__cause__
    if isinstance(cause, OSError) and cause.errno in _NO_ROOM:
        return NoSpace(
            "temporary_folder_full",
            "The server's temporary folder has no room for the upload. Free some space there, "
            "set TMPDIR to a larger one, or send the data in parts.",
        )
    return cause if isinstance(cause, Refusal) else None
