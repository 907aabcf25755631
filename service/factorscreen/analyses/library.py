"""What the library's six functions share: from data and keywords to findings."""

from typing import Any

import numpy as np

from factorscreen.analyses.kind import Kind, KindFindings, KindOptions
from factorscreen.analyses.new_data import in_table_order
from factorscreen.analyses.observations import ObservationFindings, stacked_rows
from factorscreen.analyses.selection import select
from factorscreen.arrays import ignore_progress
from factorscreen.series.inputs import DataLike, as_data
from factorscreen.series.memory.arrays import Plain
from factorscreen.series.memory.frames import is_frame
from factorscreen.series.series_set import SeriesSet
from factorscreen.validation import validated

NO_SERIES = SeriesSet.of(np.empty((0, 0)))


def analyse(
    kind: Kind[KindOptions, KindFindings],
    data: DataLike,
    plain: Plain,
    keywords: dict[str, Any],
) -> KindFindings:
    """Keywords that are not options of the analysis describe the data, as for `read`."""
    own = {name: keywords.pop(name) for name in kind.options.model_fields if name in keywords}
    if data is None and not kind.needs_data:
        return kind.run(validated(kind.options, own | keywords), NO_SERIES, ignore_progress)
    options = validated(kind.options, own)
    read = as_data(data, plain, **keywords)
    read.check_times()
    series = select(read.series, options)
    whole = not (keywords or options.series or options.time_range)
    if whole and issubclass(kind.findings, ObservationFindings):
        series = _unshuffled(series, data)
    findings = kind.run(options, series, ignore_progress)
    if is_frame(data) and read.source:  # report how the table's columns were read
        findings.warnings += read.source.notes
    return findings


def _unshuffled(series: SeriesSet, table: DataLike) -> SeriesSet:
    """Scores go back into the caller's table, so its rows must keep their order."""
    if len(series) == 1 and series.times is None:  # nothing has grouped or sorted them
        return series
    plain = in_table_order(table, list(series.variables))
    if plain is None or np.array_equal(stacked_rows(series), stacked_rows(plain)):
        return series
    return plain
