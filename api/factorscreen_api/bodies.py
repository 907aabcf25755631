"""Read a request's body, and parse it as JSON."""

import codecs
from typing import TypeVar

from pydantic import BaseModel, ValidationError
from starlette.requests import ClientDisconnect
from starlette.types import Receive

from factorscreen.errors import TooLarge
from factorscreen.limits import MAX_SERIES
from factorscreen.schema import Options
from factorscreen.validation import invalid
from factorscreen_api.encodings import check_utf8
from factorscreen_api.large_json import parse_large

SMALL_BYTES = 65_536
MAX_JSON_NUMBERS = 50_000_000
MAX_JSON_LISTS = 10_000_000

Body = TypeVar("Body", bound=BaseModel)


async def read(receive: Receive, enough: float = float("inf")) -> tuple[bytearray, bool]:
    """The body, or more than `enough` bytes of it; and whether more is to come."""
    body, more = bytearray(), True
    while more and len(body) <= enough:
        if (message := await receive())["type"] != "http.request":
            raise ClientDisconnect
        body += message["body"]
        more = message["more_body"]
    return body, more


def parse(model: type[Body], body: bytearray) -> Body:
    text = body[len(codecs.BOM_UTF8) :] if body.startswith(codecs.BOM_UTF8) else body
    try:
        if len(text) > SMALL_BYTES:
            _check_counts(text)
            if issubclass(model, Options):
                return parse_large(model, text)
        return model.model_validate_json(text)
    except ValidationError as error:
        errors = error.errors(include_input=False, include_url=False)
    if errors[0]["type"] == "json_invalid":
        check_utf8(body)
    raise invalid(errors)


def _check_counts(body: bytearray) -> None:
    """Parsed JSON takes many times its size in memory, so count before parsing."""
    limits = {b",": MAX_JSON_NUMBERS, b"[": MAX_JSON_LISTS, b"{": MAX_SERIES + 1}
    # In JSON each of these comes with another byte at least.
    if any(len(body) > 2 * most and body.count(mark) > most for mark, most in limits.items()):
        raise TooLarge(
            "body_too_large",
            f"A JSON body holds at most {MAX_SERIES:,} series, {MAX_JSON_LISTS:,} rows and "
            f"{MAX_JSON_NUMBERS:,} numbers. Send it in parts, or upload a file.",
        )
