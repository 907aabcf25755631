"""A result as a CSV table or an `.npz` archive."""

from __future__ import annotations

import io
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import orjson
from pydantic import BaseModel

from factorscreen.analyses.tables import ResultTables
from factorscreen.deferred import pl

_NEGATIVE_NUMBER = r"^-[0-9]+(\.[0-9]+)?(e[+-][0-9]+)?$"
_FORMULA = r"^(\s*[=+\-@＝＋－＠])"


def to_npz(findings: type[BaseModel], result: Mapping[str, Any]) -> bytes:
    """Every array under its field's name, and all else as JSON text under `json`."""
    arrays: dict[str, Any] = ResultTables(findings, result).arrays
    rest = orjson.dumps(_without_arrays(result)).decode()
    archive = io.BytesIO()
    np.savez(archive, allow_pickle=False, **arrays, json=np.array(rest))
    return archive.getvalue()


def to_csv(
    findings: type[BaseModel], result: Mapping[str, Any], name: str | None
) -> Iterator[bytes]:
    """The field `name` in long form, a column for each axis; or all fields, one under another."""
    tables = ResultTables(findings, result)
    pieces = tables.stacked(tables.arrays) if name is None else tables.long_form(name)
    return (
        without_formulas(piece).write_csv(include_header=not place).encode()
        for place, piece in enumerate(pieces)
    )


def _without_arrays(tree: Any) -> Any:
    if isinstance(tree, Mapping):
        return {k: _without_arrays(v) for k, v in tree.items() if not isinstance(v, np.ndarray)}
    if isinstance(tree, np.ndarray):
        return tree.tolist()
    return [_without_arrays(item) for item in tree] if isinstance(tree, list) else tree


def without_formulas(table: pl.DataFrame) -> pl.DataFrame:
    """A leading apostrophe keeps a spreadsheet from running a name as a formula."""
    texts = pl.col(pl.String).exclude("field", "axes")
    is_number = texts.str.contains(_NEGATIVE_NUMBER)
    # Where a spreadsheet's separator is the semicolon, each one begins a cell, even within quotes.
    safe = texts.str.replace(_FORMULA, "'$1").str.replace_all(r";(\s*[=+\-@])", ";'$1")
    return table.with_columns(pl.when(is_number).then(texts).otherwise(safe))
