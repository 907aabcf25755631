"""A result as a CSV table or an `.npz` archive."""

import io
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, get_args

import numpy as np
import orjson
import polars as pl
from numpy.typing import NDArray
from pydantic import BaseModel

from factorscreen.errors import Refusal

ROWS_PER_PIECE = 200_000
_NEGATIVE_NUMBER = r"^-[0-9]+(\.[0-9]+)?(e[+-][0-9]+)?$"
_FORMULA = r"^(\s*[=+\-@＝＋－＠])"


@dataclass(frozen=True)
class _Field:
    axes: list[str]
    array: NDArray[Any]


def to_npz(findings: type[BaseModel], result: Mapping[str, Any]) -> bytes:
    """Every array under its field's name, and all else as JSON text under `json`."""
    arrays: dict[str, Any] = {name: field.array for name, field in _fields(findings, result)}
    rest = orjson.dumps(_without_arrays(result)).decode()
    archive = io.BytesIO()
    np.savez(archive, allow_pickle=False, **arrays, json=np.array(rest))
    return archive.getvalue()


def to_csv(
    findings: type[BaseModel], result: Mapping[str, Any], name: str | None
) -> Iterator[bytes]:
    """The field `name` in long form, a column for each axis; or all fields, one under another."""
    fields = dict(_fields(findings, result))
    if name is not None and name not in fields:
        raise Refusal(
            "unknown_field", f"The result has no table {name!r}. Choose from {list(fields)}."
        )
    if name is not None:
        return _write(_long_form(fields[name], result, _distinct(fields[name].axes)))
    axes = [f"index_{n + 1}" for n in range(max(field.array.ndim for field in fields.values()))]
    return _write(
        piece.select(
            pl.lit(name).alias("field"),
            pl.lit(" ".join(field.axes)).alias("axes"),
            *(pl.col(a) if a in piece.columns else pl.lit(None).alias(a) for a in axes),
            "value",
        )
        for name, field in fields.items()
        for piece in _long_form(field, result, axes)
    )


def _fields(model: type[BaseModel], tree: Mapping[str, Any]) -> Iterator[tuple[str, _Field]]:
    for name, info in model.model_fields.items():
        value = tree.get(name)
        extra: Any = info.json_schema_extra or {}
        if isinstance(value, list) and "x-axes" in extra:
            value = np.array([text or "" for text in value])
        if isinstance(value, np.ndarray):
            yield name, _Field(extra.get("x-axes", ["index"] * value.ndim), value)
        elif isinstance(value, dict):
            for inner in (info.annotation, *get_args(info.annotation)):
                if isinstance(inner, type) and issubclass(inner, BaseModel):
                    yield from ((f"{name}.{n}", field) for n, field in _fields(inner, value))


def _without_arrays(tree: Any) -> Any:
    if isinstance(tree, Mapping):
        return {k: _without_arrays(v) for k, v in tree.items() if not isinstance(v, np.ndarray)}
    if isinstance(tree, np.ndarray):
        return tree.tolist()
    return [_without_arrays(item) for item in tree] if isinstance(tree, list) else tree


def _distinct(axes: list[str]) -> list[str]:
    return [f"other_{axis}" if axis in axes[:place] else axis for place, axis in enumerate(axes)]


def _long_form(
    field: _Field, result: Mapping[str, Any], heads: list[str]
) -> Iterator[pl.DataFrame]:
    shape, flat = field.array.shape, field.array.reshape(-1)
    labels = [
        _inert(_labels(axis, size, result)) for axis, size in zip(field.axes, shape, strict=True)
    ]
    for start in range(0, max(flat.size, 1), ROWS_PER_PIECE):
        values = pl.Series(flat[start : start + ROWS_PER_PIECE], nan_to_null=True)
        places = np.unravel_index(np.arange(start, start + len(values)), shape)
        columns = {
            head: own.gather(at) for head, own, at in zip(heads, labels, places, strict=False)
        }
        yield pl.DataFrame(columns | {"value": _inert(values)})


def _labels(axis: str, size: int, result: Mapping[str, Any]) -> pl.Series:
    if axis == "observation":
        return _observation_labels(result)
    parts = [result, *(part for part in result.values() if isinstance(part, Mapping))]
    for part in parts:
        labels: Any = part.get(f"{axis.removesuffix('s')}s")
        is_list = isinstance(labels, list | np.ndarray) and len(labels) == size > 0
        if is_list and np.isscalar(labels[0]):
            return pl.Series(labels)
    return pl.Series(np.arange(1, size + 1))


def _observation_labels(result: Mapping[str, Any]) -> pl.Series:
    """Its series where each gives one, its time in a single series, or else `series/time`."""
    names = pl.Series(result["series"]).gather(result["observation_series"] - 1)
    if len(names) == len(result["series"]):
        return names
    times = pl.Series(result["observation_times"])
    return times if len(result["series"]) == 1 else names + "/" + times.cast(pl.String)


def _inert(column: pl.Series) -> pl.Series:
    """A leading apostrophe keeps a spreadsheet from running a name as a formula."""
    if column.dtype != pl.String:
        return column
    is_negative_number = column.str.contains(_NEGATIVE_NUMBER)
    return column.zip_with(is_negative_number, column.str.replace(_FORMULA, "'$1"))


def _write(pieces: Iterator[pl.DataFrame]) -> Iterator[bytes]:
    for place, piece in enumerate(pieces):
        yield piece.write_csv(include_header=not place).encode()
