"""What the caller states of a file's series: it fills what the file lacks, or must agree."""

from dataclasses import replace
from typing import Any

import numpy as np

from factorscreen.arrays import Floats
from factorscreen.errors import Refusal
from factorscreen.series.data import TEXT_FIELD_OF, Data
from factorscreen.series.readers.options import Layout
from factorscreen.series.readers.parsing.heads import signal_of
from factorscreen.series.readers.wording import listed, quoted
from factorscreen.series.series_set import UNIX_TIME, SeriesSet, Signal
from factorscreen.series.timestamps import moment_of

OF_ALL_SERIES = ("subject", "visit", "recorded_at")
SAME_ONSET = 0.001  # seconds
_DRIFT = 0.01  # a camera of 30 Hz may run at 29.9


def apply(data: Data, layout: Layout) -> Data:
    """With the caller's `subject`, `visit`, `recorded_at`, `times`, `rate` and `onset`."""
    series, source = data.series, data.source
    for name in OF_ALL_SERIES:
        series = _with_text(series, name, getattr(layout, name))
    stated = layout.stated_times(series.values.shape[1])
    if stated is not None or layout.onset is not None:
        times = series.times if stated is None else _agreed_times(series, stated, layout)
        given = series.onsets if layout.onset is None else np.full(len(series), layout.onset)
        onsets = given if layout.onset is None else onsets_on_clock(given, times)
        unit = series.date_unit if stated is None else None
        series = SeriesSet.of(**vars(replace(series, times=times, onsets=onsets, date_unit=unit)))
        if source and (onsets != given).any():
            note = "The times count from 1970, and `onset` from each curve's first sample."
            source = source.model_copy(update={"notes": [*source.notes, note]})
    return data if series is data.series else replace(data, series=series, source=source)


def onsets_on_clock(onsets: Floats, times: Floats | None) -> Floats:
    """With Unix timestamps, a small onset counts from the curve's first sample."""
    if times is None or not times.flat[0] > UNIX_TIME:
        return onsets
    return onsets + ((onsets != 0) & (onsets < UNIX_TIME)) * np.atleast_2d(times)[:, 0]


def check_signal(heads: list[str], signal: Signal | None) -> None:
    """`heads` are those of a pupil's sizes."""
    for head in heads:
        if (own := signal_of(head)) not in (None, signal):
            raise Refusal(
                "signal_mismatch",
                f"The head {quoted(head)} says {own}, but {signal} is expected. Use the file with "
                f"a `signal` and a model of {own}, or correct the head.",
            )


def contradicts(field: str, own: str | None, given: str | None) -> bool:
    """Whether two texts of a `SeriesSet`'s `field` differ. One moment has several spellings."""
    if not own or not given or own == given:
        return False
    return field != "recorded_at" or moment_of(own) != moment_of(given)


def _with_text(series: SeriesSet, name: str, text: str | None) -> SeriesSet:
    if not text:
        return series
    field = TEXT_FIELD_OF[name]
    distinct = dict.fromkeys(getattr(series, field))
    if others := [own for own in distinct if contradicts(field, own, text)]:
        raise Refusal(
            "subject_mismatch" if name == "subject" else "conflicting_fields",
            f"`{name}` is {quoted(text)}, but the file names {listed(others)}. Leave "
            f"`{name}` out, or correct the file.",
        )
    changes: dict[str, Any] = {field: [text] * len(series)}
    return replace(series, **changes)


def _agreed_times(series: SeriesSet, stated: Floats, layout: Layout) -> Floats:
    """The `stated` times, which must keep step with any clock that the file has."""
    own = series.times
    if own is None:
        return stated
    steps = np.diff(own)
    timed = ~(steps <= 0).any(axis=1, keepdims=True) & ~np.isnan(own)
    if not timed[:, 1:].any() or (steps[~np.isnan(steps)] == 1).all():
        return stated  # the clock is broken, or counts the samples
    # Times from before the flash say where it is, which a clock that starts at 0 would lose.
    places_flash = not layout.onset and (own[:, 0] < series.onsets).any()
    slack = np.abs(np.gradient(stated)) / 2 + _DRIFT * np.abs(stated - stated[0])
    for per_second in (1, 1e3, 1e6, 1e9):  # the file need not name its unit
        clock = own / per_second
        shift = 0 if places_flash and layout.times else clock[:, :1] - stated[0]
        if not (timed & (np.abs(clock - shift - stated) > slack)).any():
            return clock if places_flash else stated
    field = "times" if layout.times else "rate"
    raise Refusal(
        "conflicting_fields",
        f"`{field}` contradicts the file's own times, which begin {listed(own[0, :3].tolist())}. "
        f"Leave `{field}` out, or remove the times from the file.",
    )
