"""What the studies of class models share. They fit and screen as the service does."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

import factorscreen as fs
from factorscreen.methods.class_model import Scores
from factorscreen.models.screener import Screener
from factorscreen.series.series_set import SeriesSet, Signal


def fit(series: SeriesSet, signal: Signal = "pupil_mm", **options: Any) -> Screener:
    return fs.fit(fs.Data(series, signal), **options).screener


def screen(screener: Screener, series: SeriesSet) -> Scores:
    """The scores of the curves that can be judged."""
    return screener.score(screener.measure(series))


def rejected(screener: Screener, series: SeriesSet) -> float:
    return float(1 - screen(screener, series).members.mean())


def joined(parts: Sequence[SeriesSet]) -> SeriesSet:
    """Sets on one shared clock, as one."""
    return SeriesSet.of(
        np.concatenate([part.values for part in parts]),
        parts[0].times,
        subjects=[subject for part in parts for subject in part.subjects],
        labels=[label for part in parts for label in part.labels],
    )


def standard_error(shares: ArrayLike) -> float:
    return float(np.std(shares, ddof=1) / np.sqrt(np.size(shares)))


def percent(shares: ArrayLike) -> str:
    """The mean of several runs, with its standard error."""
    return f"{100 * np.mean(shares):.1f} ± {100 * standard_error(shares):.1f}"


def print_table(title: str, heads: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"{title}\n\n| {' | '.join(heads)} |\n{'| --- ' * len(heads)}|")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()
