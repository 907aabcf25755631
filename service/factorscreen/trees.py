"""Trees of JSON values, dataclasses and arrays, which is how models and results are stored."""

from collections.abc import Callable
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray


def to_json(tree: object, on_array: Callable[[NDArray[Any]], object]) -> bytes:
    def convert(value: Any) -> object:
        if isinstance(value, np.ndarray):
            return on_array(value)
        if isinstance(value, np.generic):
            return value.item()
        if is_dataclass(value):  # by its fields, which leaves out what it has cached
            return {field.name: getattr(value, field.name) for field in fields(value)}
        raise TypeError(type(value))

    return orjson.dumps(tree, default=convert, option=orjson.OPT_PASSTHROUGH_DATACLASS)
