"""Series in memory as the body of a request: binary where they are large, and else JSON."""

import io
from contextlib import suppress
from typing import Any

import numpy as np
import orjson

from factorscreen.client.bodies import JSON_TYPE, Body, form_body
from factorscreen.client.connection import given
from factorscreen.deferred import pl
from factorscreen.errors import Refusal
from factorscreen.series.data import TEXT_FIELD_OF, Data
from factorscreen.series.inputs import FileOptions, Upload, read_upload
from factorscreen.series.json_series import from_series_set
from factorscreen.series.series_set import SeriesSet, default_variables

LARGE_VALUES = 100_000
LARGE_NAMED_VALUES = 1_000_000  # these need Parquet, whose reader takes long to start
MAX_FORM_TIMES = 40_000  # a form's field holds 1 MB


def compact_body(data: Data, **others: Any) -> Body:
    """A binary file if the server would read exactly these series from it, and else JSON."""
    series = data.series
    named = any(any(getattr(series, field)) for field in TEXT_FIELD_OF.values())
    large = LARGE_NAMED_VALUES if named else LARGE_VALUES
    if series.values.size >= large and not data.device:  # a form has no field for it
        stated = _setup(data)
        if series.times is not None and series.times.size <= MAX_FORM_TIMES:
            stated["times"] = series.times[0].tolist()
        if series.onsets.any() and not np.ptp(series.onsets):
            stated["onset"] = float(series.onsets[0])
        with suppress(Refusal):
            content = _binary_file(series)
            upload = Upload("", content, FileOptions(layout="wide", **stated))
            if _are_same(read_upload(upload).series, series):
                return form_body("series", content, {"layout": "wide", **stated, **others})
    return series_as_json(data, **others)


def series_as_json(data: Data, **others: Any) -> Body:
    series, request = data.series, _setup(data) | others
    request["series"] = [given(vars(one)) for one in from_series_set(series)]
    if series.times is None or (len(series.times) == 1 and not np.ptp(series.lengths)):
        clocks = [one.pop("times") for one in request["series"]]
        request |= {} if series.times is None else {"times": clocks[0]}
    if list(series.variables) != default_variables(len(series.variables)):
        request["variables"] = list(series.variables)
    return {"content": orjson.dumps(request), "headers": JSON_TYPE}  # it writes NaN as null


def _setup(data: Data) -> dict[str, Any]:
    return given({"signal": data.signal, "protocol": data.protocol, "device": data.device})


def _binary_file(series: SeriesSet) -> bytes:
    """An .npy array; or, since that holds no names, a Parquet table with one curve per row."""
    file = io.BytesIO()
    columns = {head: getattr(series, field) for head, field in TEXT_FIELD_OF.items()}
    names = [pl.Series(head, texts, pl.String) for head, texts in columns.items() if any(texts)]
    if names:
        heads = [f"sample_{n + 1}" for n in range(series.values.shape[1])]
        table = pl.DataFrame(series.values[..., 0], heads, orient="row")
        pl.DataFrame(names).hstack(table).write_parquet(file)
    else:
        np.save(file, series.values)
    return file.getvalue()


def _are_same(read: SeriesSet, sent: SeriesSet) -> bool:
    def same(one: Any, other: Any) -> bool:
        are_arrays = isinstance(one, np.ndarray) and isinstance(other, np.ndarray)
        return np.array_equal(one, other, equal_nan=are_arrays)

    fields = vars(sent).keys() - {"date_unit"}
    return all(same(getattr(sent, name), getattr(read, name)) for name in fields)
