"""`Data`: series and how they were recorded. Fits, screenings and analyses all start from it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from factorscreen.deferred import pl
from factorscreen.errors import Refusal
from factorscreen.series.series_set import SOLE_VARIABLE, SeriesSet, Signal
from factorscreen.series.summary import Source, subjects_in
from factorscreen.tabular import Tabular

TEXT_FIELD_OF = {
    "series": "ids",
    "subject": "subjects",
    "label": "labels",
    "eye": "eyes",
    "visit": "visits",
    "recorded_at": "recorded_at",
}
"""The field of a `SeriesSet` that each column of names fills."""

_WIDEST = 10_000  # samples; longer series are written in the long layout


@dataclass(frozen=True, repr=False, eq=False)
class Data(Tabular):
    """Series, with what is known of how they were recorded. `data[rows]` selects some of them."""

    series: SeriesSet
    signal: Signal | None = None
    protocol: str | None = None
    """What the sender says of the device and the stimulus."""
    device: str | None = None
    """What the file says of them."""
    source: Source | None = None
    read_as: Callable[[Signal], Data] | None = field(default=None, init=False)
    """Rereads a file once its signal is known, since a pupil signal changes how it is parsed."""

    def __len__(self) -> int:
        return len(self.series)

    def __getitem__(self, rows: Any) -> Self:
        """The series at a position, a slice, a mask or a list of positions."""
        return replace(self, series=self.series.take(np.atleast_1d(np.arange(len(self))[rows])))

    def known_signal(self) -> Signal:
        if self.signal is None:
            raise Refusal(
                "signal_required",
                "The data do not say what they measure. "
                "Set `signal` to pupil_mm, pupil_percent, pupil_arbitrary or generic.",
            )
        return self.signal

    def check_times(self) -> None:
        """Refuse generic series whose times do not rise. A pupil's is judged curve by curve."""
        if self.signal not in (None, "generic"):
            return
        backwards = np.argwhere(np.diff(self.series.clock) <= 0)
        if len(backwards):
            row, step = backwards[0].tolist()
            raise Refusal(
                "times_not_increasing",
                f"The times of {self.series.name_of(row)} do not increase at sample {step + 2}. "
                "Sort the samples by time, and give each time once.",
            )

    def to_polars(self) -> pl.DataFrame:
        """A table that reads back as these series: wide if they share their times, else long."""
        series = self.series
        if self.signal == "generic":  # columns of onsets and flags would be read as variables
            times = series.clock - series.onsets[:, None] if series.onsets.any() else series.times
            onsets = np.zeros(len(series))
            values = series.trusted_values
            series = replace(series, values=values, times=times, onsets=onsets, valid=None)
        texts = {head: getattr(series, name) for head, name in TEXT_FIELD_OF.items()}
        facts = {head: pl.Series(own, dtype=pl.String) for head, own in texts.items() if any(own)}
        if series.onsets.any():
            facts["onset"] = pl.Series(series.onsets)
        return _wide(series, facts) if _fits_wide(series) else _long(series, facts)

    def _summary(self) -> list[str]:
        series, subjects = self.series, len(subjects_in(self.series))
        lengths = sorted({min(series.lengths, default=0), max(series.lengths, default=0)})
        facts = {
            "Series": f"{len(self):,}",
            "Samples in each": " to ".join(f"{length:,}" for length in lengths),
            "Subjects": subjects and f"{subjects:,}",
            "Signal": self.signal,
            "Protocol": self.protocol or self.device,
        }
        line = " ".join(f"{name}: {fact}." for name, fact in facts.items() if fact)
        return [line, *(self.source.notes if self.source else [])]


def _fits_wide(series: SeriesSet) -> bool:
    count, length, _ = series.values.shape
    if count < 2 or not 2 < length <= _WIDEST or list(series.variables) != [SOLE_VARIABLE]:
        return False
    aligned = len(series.clock) == 1 and (series.lengths == length).all()
    return bool(aligned and series.valid is None and (np.diff(series.clock) > 0).all())


def _wide(series: SeriesSet, facts: dict[str, pl.Series]) -> pl.DataFrame:
    heads = [str(time) for time in series.clock[0].tolist()]
    samples = pl.DataFrame(series.values[:, :, 0], heads, orient="row", nan_to_null=True)
    return pl.DataFrame(facts | samples.to_dict())


def _long(series: SeriesSet, facts: dict[str, pl.Series]) -> pl.DataFrame:
    count, length, _ = series.values.shape
    if count > 1 and len(set(series.ids) - {None}) < count:  # only its name tells a row's series
        ids = [f"{id}/{place}" if id else str(place) for place, id in enumerate(series.ids, 1)]
        facts = {"series": pl.Series(ids)} | {h: own for h, own in facts.items() if h != "series"}
    inside = np.arange(length) < series.lengths[:, None]
    rows = np.repeat(np.arange(count), series.lengths)
    columns: dict[str, Any] = {head: own.gather(rows) for head, own in facts.items()}
    if series.times is not None:
        columns["time"] = np.broadcast_to(series.times, inside.shape)[inside]
    if series.valid is not None:
        columns["valid"] = series.valid[inside]
    for name, values in zip(series.variables, series.values[inside].T, strict=True):
        columns[f"{name}_value" if name in columns else name] = values
    return pl.DataFrame(columns, nan_to_null=True)
