"""What was read from a file."""

from dataclasses import dataclass, field

from factorscreen.series.series_set import SeriesSet, Signal


@dataclass(frozen=True)
class Reading:
    series: SeriesSet
    format: str
    """`csv`, `tsv`, `xlsx`, `parquet`, `npy`, `neuroptics` or `pupil_labs`."""
    layout: str
    """`wide`, `long` or `columns`."""
    signal: Signal | None = None
    """What a device's file implies."""
    device: str | None = None
    """The device and stimulus, where the file states them."""
    notes: list[str] = field(default_factory=list)
    """A sentence for everything that was decided or passed over."""
