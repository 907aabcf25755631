"""A JSON file as the body of a request, with the fields that the command line adds."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from factorscreen_api.cli.output import Failure, Fields

_OF_EACH_SERIES = {"subject", "label", "eye", "recorded_at", "onset"}
_OF_THE_REQUEST = {"signal", "protocol", "times", "variables"}


def read_json(file: Path) -> dict[str, Any]:
    try:
        content = json.loads(file.read_bytes())
    except ValueError as error:
        raise Failure(f"{file} is not JSON: {error}.") from None
    if not isinstance(content, dict):
        raise Failure(f"{file} must hold one JSON object.")
    return content


def request_in(file: Path, fields: Fields) -> Fields:
    """A field fills in what the file leaves out. Only a dataset's `name` replaces the file's."""
    request = read_json(file)
    series = request.get("series")
    # Whatever else stands there is for the server to refuse.
    series = [one for one in series if isinstance(one, dict)] if isinstance(series, list) else []
    for name, text in fields.items():
        if name == "name":
            request[name] = text
            continue
        if name not in _OF_EACH_SERIES | _OF_THE_REQUEST:
            known = ", ".join(sorted(_OF_EACH_SERIES | _OF_THE_REQUEST))
            raise Failure(f"{name!r} does not apply to a JSON file. These do: {known}.")
        value = _value(name, text)
        holders = series if name in _OF_EACH_SERIES else [request]
        for holder in (*holders, *series):
            if holder.get(name) not in (None, value):
                raise Failure(
                    f"{file} gives {name} as {holder[name]!r:.80}, not {value!r:.80}. "
                    f"Leave {name} out of the command, or correct the file."
                )
        for holder in holders:
            holder[name] = value
    return request


def _value(name: str, text: str) -> Any:
    """What is not of its field's type is sent as it is, to be refused."""
    with suppress(ValueError):
        if name == "onset":
            return float(text)
        if name in ("times", "variables"):
            if text.startswith("["):
                return json.loads(text)
            return [(float if name == "times" else str.strip)(item) for item in text.split(",")]
    return text
