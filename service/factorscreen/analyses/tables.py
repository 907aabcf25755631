"""The arrays of a result as long tables, labelled by their axes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from factorscreen.deferred import pl
from factorscreen.errors import Refusal

ROWS_PER_PIECE = 200_000


class ResultTables:
    """`result` holds the fields of `findings`. Tables come in pieces, so that they can stream."""

    def __init__(self, findings: type[BaseModel], result: Mapping[str, Any]) -> None:
        self._result = result
        self._axes: dict[str, list[str]] = {}
        self.arrays: dict[str, NDArray[Any]] = {}
        """By name; a nested one as `development.scores`."""
        self._collect(findings, result)

    def long_form(self, name: str) -> Iterator[pl.DataFrame]:
        """One array, with a column for each axis and one for the value."""
        if name not in self.arrays:
            raise Refusal(
                "unknown_field",
                f"The result has no table {name!r}. Choose from {list(self.arrays)}.",
            )
        axes = self._axes[name]
        heads = [f"other_{axis}" if axis in axes[:n] else axis for n, axis in enumerate(axes)]
        return self._pieces(name, heads)

    def stacked(self, names: Iterable[str]) -> Iterator[pl.DataFrame]:
        """Several arrays, one under another, with their axes in numbered columns."""
        heads = [f"index_{n + 1}" for n in range(max(map(len, self._axes.values())))]
        for name in names:
            for piece in self._pieces(name, heads):
                yield piece.select(
                    pl.lit(name).alias("field"),
                    pl.lit(" ".join(self._axes[name])).alias("axes"),
                    *(head if head in piece else pl.lit(None).alias(head) for head in heads),
                    "value",
                )

    def _collect(self, model: type[BaseModel], tree: Mapping[str, Any], prefix: str = "") -> None:
        for name, info in model.model_fields.items():
            value = tree.get(name)
            extra: Any = info.json_schema_extra or {}
            if value is not None and "x-axes" in extra:
                if isinstance(value, list):
                    value = np.array([text or "" for text in value])
                self.arrays[prefix + name], self._axes[prefix + name] = value, extra["x-axes"]
            elif isinstance(value, dict):
                for inner in (info.annotation, *get_args(info.annotation)):
                    if isinstance(inner, type) and issubclass(inner, BaseModel):
                        self._collect(inner, value, f"{prefix}{name}.")

    def _pieces(self, name: str, heads: list[str]) -> Iterator[pl.DataFrame]:
        shape, flat = self.arrays[name].shape, self.arrays[name].reshape(-1)
        labels = list(map(self._labels, self._axes[name], shape))
        for start in range(0, max(flat.size, 1), ROWS_PER_PIECE):
            values = pl.Series(flat[start : start + ROWS_PER_PIECE], nan_to_null=True)
            places = np.unravel_index(np.arange(start, start + len(values)), shape)
            columns = map(pl.Series.gather, labels, places)
            yield pl.DataFrame(dict(zip(heads, columns, strict=False), value=values))

    def _labels(self, axis: str, size: int) -> pl.Series:
        """The result's list that is named after the axis (`times` for `time`), or else 1, 2, ..."""
        result = self._result
        if axis == "observation":
            return _observation_labels(result)
        for part in [result, *(part for part in result.values() if isinstance(part, Mapping))]:
            labels: Any = part.get(f"{axis.removesuffix('s')}s")
            is_list = isinstance(labels, list | np.ndarray) and len(labels) == size > 0
            if is_list and np.isscalar(labels[0]):
                return pl.Series(labels)
        return pl.Series(np.arange(1, size + 1))


def _observation_labels(result: Mapping[str, Any]) -> pl.Series:
    """The series' id if a series is one observation, the time if there is one series, else both."""
    names = pl.Series(result["series"]).gather(result["observation_series"] - 1)
    if len(names) == len(result["series"]):
        return names
    times = pl.Series(result["observation_times"])
    return times if len(result["series"]) == 1 else names + "/" + times.cast(pl.String)
