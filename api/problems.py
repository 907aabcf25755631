"""Errors as RFC 9457 problems. None echoes its input, which may be health data, or NaN."""

from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any

from starlette.exceptions import HTTPException
from starlette.responses import Response

from service.errors import Refusal
from service.schema import Result

MEDIA_TYPE = "application/problem+json"
ERRORS_SHOWN = 5

_HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    429: {"Retry-After": "5"},
    503: {"Retry-After": "1"},
}
_REMEDIES = {
    "finite_number": "NaN and infinity are not numbers here; send null for a missing sample",
    "extra_forbidden": "check the spelling against /docs",
    "float_type": "send it as a JSON number, without quotes",
    "json_invalid": "this route takes JSON; files go to the routes that end in /upload",
}
_NO_FILE = "file: Send the file itself in a multipart form, as `curl -F file=@PATH` does."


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


def from_refusal(refusal: Refusal) -> Response:
    return problem(refusal.status, refusal.code, refusal.detail)


def from_http_error(error: HTTPException) -> Response:
    if isinstance(error.__cause__, Refusal):  # FastAPI wraps what is raised while it reads a form
        return from_refusal(error.__cause__)
    code = HTTPStatus(error.status_code).name.lower()
    detail = f"{error.detail.rstrip('.')}. /docs lists the routes and what they take."
    return problem(error.status_code, code, detail, error.headers)


def invalid(errors: Sequence[Mapping[str, Any]]) -> Refusal:
    """The refusal of a request that does not fit its schema."""

    def sentence(error: Mapping[str, Any]) -> str:
        if error["loc"] == ("body", "file"):
            return _NO_FILE
        steps = (f"[{step}]" if isinstance(step, int) else f".{step[:60]}" for step in error["loc"])
        remedy = f" ({_REMEDIES[error['type']]})" if error["type"] in _REMEDIES else ""
        return f"{''.join(steps).removeprefix('.') or 'The body'}: {error['msg']}{remedy}."

    return Refusal("invalid_request", " ".join(map(sentence, errors[:ERRORS_SHOWN])))
