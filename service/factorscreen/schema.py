"""The base classes and field types of all request and response bodies."""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, GetPydanticSchema, StringConstraints
from pydantic_core import core_schema

from factorscreen.limits import MAX_TEXT

# PostgreSQL cannot store NUL, and other control characters have no place in a name.
Text = Annotated[
    str, StringConstraints(min_length=1, max_length=MAX_TEXT, pattern=r"^[^\x00-\x1f\x7f]*$")
]
Count = Annotated[int, Field(ge=0, lt=2**53)]  # bounded, since it may come from a user's file


NO_SOURCE = ConfigDict(use_attribute_docstrings=False)
"""For a class that is made at run time. Pydantic would search all modules for its docstrings.

A dataclass among its fields must then ask for its own docstrings, by `with_config`.
"""


class Options(BaseModel):
    """A request body. Numbers are strict, and a misspelt field is refused, not ignored."""

    model_config = ConfigDict(
        strict=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True
    )


class Result(BaseModel):
    """An answer. It may hold arrays, which go out as lists of rows with null for NaN."""

    model_config = ConfigDict(
        use_attribute_docstrings=True, json_schema_serialization_defaults_required=True
    )


_AS_LISTS = core_schema.plain_serializer_function_ser_schema(
    lambda array: array.tolist(), when_used="json"
)


def _array_schema(dimensions: int, item: dict[str, Any]) -> GetPydanticSchema:
    def as_array(value: Any) -> NDArray[Any]:
        dtype = np.float64 if item is _NUMBER else np.int64
        return value if isinstance(value, np.ndarray) else np.array(value, dtype)

    published = item
    for _ in range(dimensions):
        published = {"type": "array", "items": published}
    return GetPydanticSchema(
        lambda _type, _handler: core_schema.no_info_plain_validator_function(
            as_array, serialization=_AS_LISTS
        ),
        lambda _schema, _handler: dict(published),
    )


_NUMBER = {"anyOf": [{"type": "number"}, {"type": "null"}]}
Vector = Annotated[NDArray[np.float64], _array_schema(1, _NUMBER)]
Matrix = Annotated[NDArray[np.float64], _array_schema(2, _NUMBER)]
Cube = Annotated[NDArray[np.float64], _array_schema(3, _NUMBER)]
IntVector = Annotated[NDArray[np.int64], _array_schema(1, {"type": "integer"})]
IntMatrix = Annotated[NDArray[np.int64], _array_schema(2, {"type": "integer"})]


def axes(*names: str, **field: Any) -> Any:
    """Name an array field's axes, for the OpenAPI document and the CSV download.

    An axis is labelled by the result's list of that name (`time` by `times`), or else from 1.
    """
    return Field(json_schema_extra={"x-axes": list(names)}, **field)
