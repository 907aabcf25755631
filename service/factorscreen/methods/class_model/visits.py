"""Average the curves of a visit, so that it gets one decision."""

from typing import NamedTuple

import numpy as np
import scipy

from factorscreen.arrays import Bools, Floats, Ints

GROSS_SCORE = 2.0


class Visits(NamedTuple):
    """For each curve, codes from 0 with none unused. No two visits share a code for an eye."""

    visits: Ints
    eyes: Ints


def pool(groups: Visits, gross: Bools, scores: Floats, *tables: Floats) -> list[Floats]:
    """Each visit's mean in each table; or its worst curve, if a `gross` one counts.

    A mean would hide one gross eye. But gross curves that are fewer than half of their eye's are
    artefacts, and are left out: else every further flash would be one more chance of a false alarm.
    """
    outvoted = 2 * np.bincount(groups.eyes, gross) < np.bincount(groups.eyes)
    counting = np.flatnonzero(gross & ~outvoted[groups.eyes])
    counting = counting[np.argsort(-scores[counting])]
    failing, worst = np.unique(groups.visits[counting], return_index=True)
    kept = np.append(np.flatnonzero(~gross & ~np.isin(groups.visits, failing)), counting[worst])
    visits = groups.visits[kept]
    counts = np.bincount(visits)
    means = scipy.sparse.csr_array((1 / counts[visits], (visits, kept)), (len(counts), len(gross)))
    return [np.asarray(means @ table) for table in tables]


def medians(visits: Ints, values: Floats) -> Floats:
    """For each row, its visit's median of each column."""
    order = np.lexsort(np.broadcast_arrays(values, visits[:, None]), axis=0)
    ordered, counts = np.take_along_axis(values, order, axis=0), np.bincount(visits)
    starts = counts.cumsum() - counts
    return (ordered[starts + (counts - 1) // 2] + ordered[starts + counts // 2])[visits] / 2
