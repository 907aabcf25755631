"""Large JSON bodies, parsed up to their first error and with their samples as arrays.

Pydantic builds the whole document first, at 70 bytes a number, and lists every unknown field. So
msgspec cuts the text into fields, and pydantic checks those against the same declaration.
"""

import re
import struct
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, TypeVar

import msgspec
import numpy as np
from msgspec import Raw
from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from factorscreen.errors import Refusal
from factorscreen.limits import MAX_LENGTH, check_size
from factorscreen.series.json_series import SeriesInput
from factorscreen.validation import invalid
from factorscreen_api.encodings import check_utf8

Body = TypeVar("Body", bound=BaseModel)

SERIES_AT_ONCE = 1000
_STAND_IN = Raw(b"[{}]")
_ARRAYS: dict[str, msgspec.json.Decoder[Any]] = {
    "times": msgspec.json.Decoder(list[float]),
    "values": msgspec.json.Decoder(list[float | None]),
    "matrix": msgspec.json.Decoder(list[list[float | None]]),
}


def parse_large(model: type[Body], body: bytearray) -> Body:
    """Its `series` have the attributes of `SeriesInput`, with arrays for the lists of numbers.

    They are not models, so the request cannot be dumped.
    """
    try:
        outline = _outline(model).decode(body)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        check_utf8(body)
        raise invalid([_as_pydantic(str(error), body)]) from None
    series = getattr(outline, "series", None)
    if not (series and isinstance(series, list)):
        return model.model_validate_json(msgspec.json.encode(outline))
    outline.series = _STAND_IN
    request = model.model_validate_json(msgspec.json.encode(outline))
    if len(series) > (most := _series_schema(model)["maxItems"]):
        detail = f"This request takes at most {most:,} series. Send them in parts."
        raise Refusal("too_much_data", detail)
    for start in range(0, len(series), SERIES_AT_ONCE):
        _fill(series[start : start + SERIES_AT_ONCE], start)
    return request.model_copy(update={"series": series})


@cache
def _outline(model: type[BaseModel]) -> msgspec.json.Decoder[Any]:
    """It refuses an unknown field, and leaves the value of each known one as text."""
    types: dict[str, Any] = dict.fromkeys(model.model_fields, Raw)
    if _series_schema(model):
        own = [(name, Raw, field.default) for name, field in SeriesInput.model_fields.items()]
        series = msgspec.defstruct("Series", own, forbid_unknown_fields=True, gc=False)
        types["series"] = list[series] | None  # type: ignore[valid-type]
    fields = [(name, type, msgspec.UNSET) for name, type in types.items()]
    return msgspec.json.Decoder(msgspec.defstruct("Body", fields, forbid_unknown_fields=True))


@cache
def _series_schema(model: type[BaseModel]) -> dict[str, Any]:
    """Empty unless the model's `series` are `SeriesInput`s."""
    field = model.model_json_schema()["properties"].get("series", {})
    lists = (one for one in field.get("anyOf", [field]) if "$ref" in one.get("items", ()))
    return next(lists, {})


def _fill(series: Sequence[Any], start: int) -> None:
    """Replace each field's text by its value."""
    columns = zip(*map(msgspec.structs.astuple, series), strict=True)
    for name, texts in zip(SeriesInput.model_fields, columns, strict=True):
        if Raw not in map(type, texts) or not (unread := list(_unread(series, name, texts))):
            continue
        column = b"[%b]" % b",".join(texts[place] for place in unread)
        try:
            values = _column(name).validate_json(column)
        except ValidationError as error:
            first = error.errors(include_input=False)[0]
            row, *within = first["loc"] or (0,)
            where = "series", start + unread[int(row)], name, *within
            raise invalid([{**first, "loc": where}]) from None
        for place, value in zip(unread, values, strict=True):
            setattr(series[place], name, value)


def _unread(series: Sequence[Any], name: str, texts: Sequence[Any]) -> Iterator[int]:
    """Read the plain arrays of numbers, and give the places of all else, for pydantic."""
    decoder = _ARRAYS.get(name)
    for place, text in enumerate(texts):
        if type(text) is not Raw:
            continue
        if len(text) > MAX_LENGTH:
            check_size(1, bytes(text).count(b"]" if name == "matrix" else b",") - 1, 1)
        if decoder and (array := _array(decoder, text)) is not None:
            setattr(series[place], name, array)
        else:
            yield place


def _array(decoder: msgspec.json.Decoder[Any], text: Raw) -> Any:
    try:
        numbers = decoder.decode(text)
        try:  # which is twice as fast as NumPy
            array = np.frombuffer(struct.pack(f"{len(numbers)}d", *numbers))
        except struct.error:  # a null, or a matrix
            array = np.array(numbers, np.float64)
    except ValueError:
        return None
    return array if array.size else None


@cache
def _column(name: str) -> TypeAdapter[list[Any]]:
    declared = SeriesInput.model_fields[name].rebuild_annotation()
    rules = ConfigDict(strict=True, allow_inf_nan=False)
    return TypeAdapter(list[declared], config=rules)  # type: ignore[valid-type]


def _as_pydantic(message: str, body: bytearray) -> dict[str, Any]:
    """One of msgspec's errors, as a small body would have had it."""
    cause, _, path = message.partition(" - at `$")
    where = [int(step) if step.isdigit() else step for step in re.findall(r"\w+", path[:200])]
    if (name := cause.removeprefix("Object contains unknown field ")) != cause:
        extra = "Extra inputs are not permitted"
        return {"loc": (*where, name.strip("`")), "type": "extra_forbidden", "msg": extra}
    if not (byte := re.search(r"\(byte (\d+)\)$", message)) and cause.startswith("Expected"):
        return {"loc": tuple(where), "type": "wrong_type", "msg": cause}
    if byte and re.search(b"NaN|Infinity", body[int(byte[1]) - 1 : int(byte[1]) + 9]):
        return {"loc": (), "type": "finite_number", "msg": f"Byte {byte[1]} is not a finite number"}
    return {"loc": (), "type": "json_invalid", "msg": f"Invalid JSON: {cause[:100]}"}
