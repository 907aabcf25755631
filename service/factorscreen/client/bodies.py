"""The body of a request, from options or a file. Each gives keyword arguments for httpx."""

import io
import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from factorscreen.errors import Refusal
from factorscreen.validation import as_json

Body = dict[str, Any]

JSON_TYPE = {"Content-Type": "application/json"}

_OF_EACH_SERIES = {"subject", "label", "eye", "visit", "recorded_at", "onset"}
_OF_THE_REQUEST = {"signal", "protocol", "times", "variables"}


def json_body(fields: Mapping[str, Any]) -> Body:
    return {"content": as_json(fields).encode(), "headers": JSON_TYPE}


def curves_body(request: Mapping[str, Any]) -> Body:
    """As `json_body`, but NaN is a missing sample."""
    body = json_body(request)
    if b"NaN" not in body["content"]:
        return body
    return json_body(json.loads(body["content"], parse_constant=_gap))


def _gap(constant: str) -> float | None:
    return None if constant == "NaN" else float(constant)


def form_body(filename: str, content: bytes, fields: Mapping[str, Any]) -> Body:
    texts = {name: _form_text(value) for name, value in fields.items()}
    # A file is sent in pieces. Of bytes, httpx copies all that is left after each send.
    return {"files": {"file": (filename, io.BytesIO(content))}, "data": texts}


def _form_text(value: Any) -> str:
    """JSON, but a text or a date has no quotes."""
    text = as_json(value)
    return json.loads(text) if text.startswith('"') else text


def file_body(file: Path, fields: Mapping[str, Any]) -> Body:
    """A `.json` file is the request itself. Any other is uploaded as it is."""
    if is_json(file):
        return json_body(request_in(file, fields))
    return form_body(file.name, file.read_bytes(), fields)


def is_json(file: Path) -> bool:
    return file.suffix.lower() == ".json"


def read_json(file: Path) -> dict[str, Any]:
    try:
        content = json.loads(file.read_bytes())
    except ValueError as error:
        raise Refusal("invalid_request", f"{file} is not JSON: {error}.") from None
    if not isinstance(content, dict):
        raise Refusal("invalid_request", f"{file} must hold one JSON object.")
    return content


def request_in(file: Path, fields: Mapping[str, Any]) -> dict[str, Any]:
    """A field fills in what the file leaves out. Only a dataset's `name` replaces the file's."""
    request = read_json(file)
    series = request.get("series")
    # Anything else under `series` is refused when the request is validated.
    series = [one for one in series if isinstance(one, dict)] if isinstance(series, list) else []
    for name, value in fields.items():
        if name == "name":
            request[name] = value
            continue
        if name not in _OF_EACH_SERIES | _OF_THE_REQUEST:
            known = ", ".join(sorted(_OF_EACH_SERIES | _OF_THE_REQUEST))
            detail = f"{name!r} does not apply to a JSON file. These do: {known}."
            raise Refusal("conflicting_fields", detail)
        value = _parsed(name, value) if isinstance(value, str) else json.loads(as_json(value))
        holders = series if name in _OF_EACH_SERIES else [request]
        for holder in (*holders, *series):
            if holder.get(name) not in (None, value):
                raise Refusal(
                    "conflicting_fields",
                    f"{file} gives {name} as {holder[name]!r:.80}, not {value!r:.80}. "
                    f"Leave {name} out, or correct the file.",
                )
        for holder in holders:
            holder[name] = value
    return request


def _parsed(name: str, text: str) -> Any:
    """A form's text as its field's type. One that does not parse is kept, to be refused."""
    with suppress(ValueError):
        if name == "onset":
            return float(text)
        if name in ("times", "variables"):
            if text.startswith("["):
                return json.loads(text)
            return [(float if name == "times" else str.strip)(item) for item in text.split(",")]
    return text
