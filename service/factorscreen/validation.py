"""Refusals of options that do not fit their declaration, alike in the library and over HTTP."""

import inspect
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date, timedelta
from inspect import Parameter
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from factorscreen.errors import Refusal

Declared = TypeVar("Declared", bound=BaseModel)
Function = TypeVar("Function", bound=Callable[..., Any])

ERRORS_SHOWN = 5

_REMEDIES = {
    "finite_number": "NaN and infinity are not numbers here; send null for a missing sample",
    "extra_forbidden": "check the spelling against /docs",
    "float_type": "send it as a JSON number, without quotes",
    "json_invalid": "this route takes JSON; files go to the routes that end in /upload",
}

_NO_FILE = "file: Send the file itself in a multipart form, as `curl -F file=@PATH` does."


def invalid(errors: Sequence[Mapping[str, Any]]) -> Refusal:
    """The refusal of a request that does not fit its schema."""

    def sentence(error: Mapping[str, Any]) -> str:
        if error["loc"] == ("body", "file"):
            return _NO_FILE
        steps = (f"[{step}]" if isinstance(step, int) else f".{step[:60]}" for step in error["loc"])
        remedy = f" ({_REMEDIES[error['type']]})" if error["type"] in _REMEDIES else ""
        return f"{''.join(steps).removeprefix('.') or 'The body'}: {error['msg']}{remedy}."

    return Refusal("invalid_request", " ".join(map(sentence, errors[:ERRORS_SHOWN])))


def validated(declaration: type[Declared], options: Mapping[str, Any]) -> Declared:
    """Keyword arguments as a request's body. They go through JSON, so the errors are the same."""
    try:
        return declaration.model_validate_json(as_json(options))
    except ValidationError as error:
        raise invalid(error.errors(include_input=False, include_url=False)) from None


def with_options(*declarations: type[BaseModel]) -> Callable[[Function], Function]:
    """Show the declared options in place of `**options`, for `help` and a notebook's tooltips."""

    def document(function: Function) -> Function:
        signature = inspect.signature(function)
        own = {n: p for n, p in signature.parameters.items() if p.kind != p.VAR_KEYWORD}
        fields = {n: f for model in declarations for n, f in model.model_fields.items()}
        fields = {name: field for name, field in fields.items() if name not in own}
        keywords = [
            Parameter(
                name, Parameter.KEYWORD_ONLY, default=field.get_default(call_default_factory=True)
            )
            for name, field in fields.items()
        ]
        rest = [p for p in signature.parameters.values() if p.kind == p.VAR_KEYWORD]
        function.__signature__ = signature.replace(parameters=[*own.values(), *keywords, *rest])  # type: ignore[attr-defined]
        entries = (f"{name}: {field.description or ''}" for name, field in fields.items())
        function.__doc__ = "\n".join([inspect.getdoc(function) or "", "", *entries])
        return function

    return document


def as_json(options: Any) -> str:
    """NaN and infinity are kept, to be refused as the server refuses them."""
    return json.dumps(options, default=_plain)


def _plain(value: Any) -> Any:
    """NumPy's arrays and numbers, ranges, sets, times, and the columns of pandas and Polars."""
    if isinstance(value, timedelta):
        return value.total_seconds()
    if isinstance(value, date):
        return value.isoformat()
    value = value.to_numpy() if hasattr(value, "to_numpy") else value
    if hasattr(value, "tolist"):
        kind = value.dtype.kind  # in nanoseconds, times would become bare integers
        return (value.astype(f"{kind}8[us]") if kind in "mM" else value).tolist()
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        return list(value)
    raise Refusal("invalid_request", f"An option cannot be a {type(value).__name__}.")
