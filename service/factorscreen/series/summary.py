"""The summary of a set of series that tells the sender what was read."""

from collections import Counter
from typing import Any

import numpy as np

from factorscreen.arrays import Ints
from factorscreen.schema import Result
from factorscreen.series.series_set import DateUnit, SeriesSet
from factorscreen.series.visits import named_visits

RATE_SAMPLE = 1000  # series; the median step of more would be the same
MOST_LABELS = 1000


class Source(Result):
    """How a file was understood."""

    format: str
    layout: str
    notes: list[str]
    """Everything that was decided or passed over while reading."""


class Contents(Result):
    series_count: int
    subject_count: int
    visit_count: int = 0
    """The sittings that the series name by `subject` and `visit`."""
    variables: list[str]
    labels: dict[str, int]
    """The number of series with each label, for the 1,000 commonest."""
    min_samples: int
    max_samples: int
    time_range: list[float] | None
    """The first and last time, counted from the onset; null where no times were given."""
    date_unit: DateUnit | None = None
    """Where the times are dates: years (July 2024 is 2024.5), or days or seconds since 1970."""
    sample_rate: float | None
    """Samples per unit of time, from the median step."""
    missing_samples: int
    """Values that are null or flagged invalid."""
    series_with_gaps: int
    source: Source | None
    """Null for series sent as JSON."""


def describe(series: SeriesSet, source: Source | None) -> dict[str, Any]:
    """The fields of `Contents`, as JSON values."""
    length, gaps = series.values.shape[1], _gaps(series)
    labels = Counter(label for label in series.labels if label is not None)
    return Contents(
        series_count=len(series),
        subject_count=len(set(series.subjects) - {None}),
        visit_count=named_visits(series) if any(series.visits) else 0,
        variables=list(series.variables),
        labels=dict(sorted(labels.most_common(MOST_LABELS))),
        min_samples=int(series.lengths.min(initial=length)),
        max_samples=length,
        time_range=_time_range(series),
        date_unit=series.date_unit,
        sample_rate=_sample_rate(series),
        missing_samples=int(gaps.sum()),
        series_with_gaps=int(np.count_nonzero(gaps)),
        source=source,
    ).model_dump(mode="json")


def subjects_in(series: SeriesSet) -> list[str]:
    return [subject for subject in dict.fromkeys(series.subjects) if subject is not None]


def _gaps(series: SeriesSet) -> Ints:
    """The number of missing values in each series."""
    count, length, width = series.values.shape
    flat = series.trusted_values.reshape(count, length * width)
    counts, rows = np.zeros(count, np.int64), np.isnan(np.vecdot(flat, flat))  # one quick pass
    counts[rows] = np.isnan(flat[rows]).sum(axis=1)
    return counts - (length - series.lengths) * width


def _time_range(series: SeriesSet) -> list[float] | None:
    if series.times is None or np.isnan(series.times).all():
        return None
    ends = [
        pick.reduce(pick.reduce(series.times, axis=1) - series.onsets)
        for pick in (np.fmin, np.fmax)
    ]
    return [float(end) for end in ends]


def _sample_rate(series: SeriesSet) -> float | None:
    steps = np.diff(series.times[:RATE_SAMPLE]) if series.times is not None else np.empty(0)
    steps = steps[steps > 1e-100]
    if not steps.size:
        return None
    # Steps of 33 and 34 ms are one rate, rounded: average all that are near the median.
    median = np.quantile(steps, 0.5, method="lower")
    return float(f"{1 / steps[np.abs(steps - median) < median / 2].mean():.4g}")
