"""Which curves are one visit."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import repeat

import numpy as np

from factorscreen.arrays import Ints
from factorscreen.series.series_set import SeriesSet
from factorscreen.series.timestamps import moment_of, to_microseconds

LONGEST_VISIT = 6 * 3600 * 10**6
"""In microseconds. A name such as "morning" comes again the next day."""
_UNDATED = -(2**62)


def codes_of(keys: Iterable[Hashable]) -> Ints:
    """A number for each distinct key, in the order of their first appearance."""
    codes: dict[Hashable, int] = {}
    return np.array([codes.setdefault(key, len(codes)) for key in keys], np.int64)


def visit_codes(series: SeriesSet, requests: Sequence[Hashable] | None = None) -> Ints:
    """One code for a request's curves of one subject, `visit` and label, within `LONGEST_VISIT`.

    The label, since tests before and after a dose may share a session.
    """
    if not any(series.visits):
        return np.arange(len(series))
    keys = zip(
        series.subjects, series.visits, series.labels, requests or repeat(None), strict=False
    )
    names = codes_of(key if key[0] and key[1] else row for row, key in enumerate(keys))
    if not len(shared := np.flatnonzero(np.bincount(names)[names] > 1)):
        return names
    moments = [moment_of(series.recorded_at[row]) for row in shared.tolist()]
    times = [to_microseconds(moment) if moment else _UNDATED for moment in moments]
    firsts, begun = list(range(len(series))), dict[int, tuple[int, int]]()
    for time, row, name in sorted(zip(times, shared.tolist(), names[shared].tolist(), strict=True)):
        if time - begun.setdefault(name, (time, row))[0] > LONGEST_VISIT:
            begun[name] = time, row
        firsts[row] = begun[name][1]
    return codes_of(firsts)


def named_visits(series: SeriesSet) -> int:
    named = [all(names) for names in zip(series.subjects, series.visits, strict=True)]
    return len(np.unique(visit_codes(series)[named])) if any(named) else 0
