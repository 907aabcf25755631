"""What the library's six functions share: from data and keywords to findings."""

from typing import Any

import numpy as np

from factorscreen.analyses.kind import Kind, KindFindings, KindOptions
from factorscreen.analyses.selection import select
from factorscreen.arrays import ignore_progress
from factorscreen.series.data import DataLike, as_data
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
    findings = kind.run(options, select(read.series, options), ignore_progress)
    if is_frame(data) and read.source:  # report how the table's columns were read
        findings.warnings += read.source.notes
    return findings
