"""Keywords with an entry for each series. They fill what the data lack, or must agree with them."""

import json
from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from typing import Any
from unicodedata import normalize

import numpy as np
from pydantic import TypeAdapter, ValidationError

from factorscreen.arrays import Floats
from factorscreen.errors import Refusal
from factorscreen.limits import MAX_TEXT, check_size
from factorscreen.schema import Text
from factorscreen.series.data import Data
from factorscreen.series.memory.arrays import padded
from factorscreen.series.readers.stated import SAME_ONSET, contradicts, onsets_on_clock
from factorscreen.series.readers.wording import listed, quoted
from factorscreen.series.series_set import SeriesSet, Texts, default_variables
from factorscreen.series.timestamps import EXPECTED, moment_of
from factorscreen.validation import as_json

_FIELD_OF = {
    "ids": "ids",
    "subjects": "subjects",
    "series_labels": "labels",
    "visits": "visits",
    "recorded_at": "recorded_at",
}
_KEYWORDS = (*_FIELD_OF, "variable_names", "valid", "onset")
_ALSO_FIELDS = ("onset", "recorded_at")
_TEXTS = TypeAdapter(list[Text | None])
_NO_VALUE = {"None", "nan", "<NA>", "NaT", "--"}  # as Python, NumPy and pandas print it


def split_keywords(fields: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The fields of an upload, and these keywords. A name of both goes by its value's shape."""
    names = [name for name in _KEYWORDS if name in fields]
    names = [name for name in names if name not in _ALSO_FIELDS or _is_list(fields[name])]
    if _is_list(fields.get("times")) and _is_list(next(iter(fields["times"]), None)):
        names.append("times")
        if fields.get("rate") is not None:
            raise Refusal("conflicting_fields", "Give `times` or `rate`, not both.")
    others = {name: value for name, value in fields.items() if name not in names}
    return others, {name: fields[name] for name in names if fields[name] is not None}


def with_keywords(data: Data, keywords: dict[str, Any]) -> Data:
    if not keywords:
        return data
    series, changes = data.series, dict[str, Any]()
    texts = {name: _texts(keywords[name], name) for name in _FIELD_OF if name in keywords}
    for text in dict.fromkeys(texts.get("recorded_at", ())):
        if text and not moment_of(text):
            raise Refusal("bad_time", f"In `recorded_at`, {quoted(text)} is not {EXPECTED}.")
    if any(len(given) == series.values.shape[1] > 1 for given in texts.values()):
        series = _as_observations(series)
    for name, given in texts.items():
        changes[_FIELD_OF[name]] = _agreed_texts(series, name, given)
    if "variable_names" in keywords:
        changes["variables"] = _variables(series, keywords["variable_names"])
    if "valid" in keywords:
        changes |= {"valid": _flags(series, keywords["valid"]), "flagged": None}
    if "times" in keywords:
        changes |= {"times": _times(series, keywords["times"]), "date_unit": None}
    if "onset" in keywords:
        onsets = padded(keywords["onset"], "`onset`")[0]
        _check_shape("onset", onsets.shape, (len(series),))
        check_onsets(series, onsets)
        onsets = onsets_on_clock(onsets, changes.get("times", series.times))
        changes["onsets"] = np.where(np.isnan(onsets), series.onsets, onsets)
    return replace(data, series=SeriesSet.of(**vars(series) | changes))


def check_onsets(series: SeriesSet, onsets: Floats | float) -> None:
    """An onset of 0 is the default, so it contradicts nothing."""
    apart = np.abs(onsets_on_clock(np.asarray(onsets), series.times) - series.onsets)
    _check_agree(series, "onset", (series.onsets != 0) & (apart > SAME_ONSET))


def _is_list(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str) and bool(_axes(value))


def _axes(value: Any) -> int:
    return getattr(value, "ndim", 1)


def _texts(given: Any, name: str) -> list[str | None]:
    """As a file's column of names: 7 and 7.0 are '7', and NaN or an empty text is none."""
    if not _is_list(given) or _axes(given) > 1:
        raise Refusal("invalid_request", f"`{name}` must be a list of names or numbers.")

    def text(cell: Any) -> str | None:
        if str(cell) in _NO_VALUE:
            return None
        is_moment = name == "recorded_at" and isinstance(cell, date | np.datetime64)
        return json.loads(as_json(cell)) if is_moment else str(cell).removesuffix(".0")

    texts = [
        (normalize("NFC", cell.strip()) or None) if isinstance(cell, str) else text(cell)
        for cell in given
    ]
    try:
        return _TEXTS.validate_python(texts)
    except ValidationError as error:
        unfit = quoted(error.errors()[0]["input"])
        problem = f"has over {MAX_TEXT} characters, or a control character. Correct it."
        raise Refusal("bad_text", f"In `{name}`, {unfit} {problem}") from None


def _as_observations(series: SeriesSet) -> SeriesSet:
    """The rows of a plain table, once each has a name: series of one sample."""
    if len(series) > 1 or series.times is not None or series.values.shape[2] == 1:
        return series
    values = series.trusted_values.swapaxes(0, 1)
    check_size(*values.shape)
    rows = replace(series, lengths=np.ones(1, np.int64), valid=None).take([0] * len(values))
    return replace(rows, values=np.ascontiguousarray(values))


def _agreed_texts(series: SeriesSet, name: str, given: Texts) -> Texts:
    _check_shape(name, (len(given),), (len(series),))
    field = _FIELD_OF[name]
    if not any(getattr(series, field)):
        return given
    pairs = list(zip(getattr(series, field), given, strict=True))
    _check_agree(series, name, np.array([contradicts(field, own, new) for own, new in pairs]))
    return [new or own for own, new in pairs]


def _variables(series: SeriesSet, given: Any) -> Texts:
    names, own = _texts(given, "variable_names"), list(series.variables)
    _check_shape("variable_names", (len(names),), (len(own),))
    if len(set(names) - {None}) < len(names):
        raise Refusal("duplicate_variable", "Give each of `variable_names` a name of its own.")
    if own not in (names, default_variables(len(own))):
        detail = f"`variable_names` contradicts the data's own, {listed(own)}. Leave it out."
        raise Refusal("conflicting_fields", detail)
    return names


def _flags(series: SeriesSet, given: Any) -> Any:
    flags = _by_sample(series, "valid", given)
    known = ~np.isnan(flags)
    if not np.isin(flags[known], (0, 1)).all():
        raise Refusal("bad_flag", "`valid` holds validity flags. Give 1 or True, or 0 or False.")
    if series.valid is None:
        return flags != 0
    _check_agree(series, "valid", (known & (flags != series.valid)).any(axis=1))
    return series.valid


def _times(series: SeriesSet, given: Any) -> Floats:
    times = _by_sample(series, "times", given)
    if (lacking := np.isfinite(times).sum(axis=1) < series.lengths).any():
        name = series.name_of(int(lacking.argmax()))
        raise Refusal("length_mismatch", f"`times` lacks a time for {name}. Give one a sample.")
    own = series.times
    if own is not None and (np.abs(np.diff(own) - 1) > 0).any():  # not a count of the samples
        _check_agree(series, "times", (np.abs(times - own) > 1e-6).any(axis=1))
    return times


def _by_sample(series: SeriesSet, name: str, given: Any) -> Floats:
    """Series × time, with NaN past each series' end."""
    cells, lengths = padded(given, f"`{name}`")
    cells = np.atleast_2d(cells)
    _check_shape(name, cells.shape, series.values.shape[:2])
    if lengths is not None and (other := lengths != series.lengths).any():
        row = int(other.argmax())
        _check_shape(f"{name}[{row}]", (int(lengths[row]),), (int(series.lengths[row]),))
    return np.where(np.arange(cells.shape[1]) < series.lengths[:, None], cells, np.nan)


def _check_shape(name: str, shape: tuple[int, ...], needed: tuple[int, ...]) -> None:
    if shape != needed:
        has, needs = (" × ".join(f"{side:,}" for side in sides) for sides in (shape, needed))
        raise Refusal("length_mismatch", f"`{name}` has {has} entries, but the data need {needs}.")


def _check_agree(series: SeriesSet, name: str, differs: Any) -> None:
    if differs.any():
        raise Refusal(
            "subject_mismatch" if name == "subjects" else "conflicting_fields",
            f"`{name}` contradicts what the data say of {series.name_of(int(differs.argmax()))}. "
            f"Leave `{name}` out, or correct the data.",
        )
