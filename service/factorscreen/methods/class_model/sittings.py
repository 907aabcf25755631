"""The cohort's people on their different days: what a history can be learned and tried on."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.sparse import csr_array

from factorscreen.arrays import Bools, Floats, Ints
from factorscreen.methods.class_model.cohort import NO_SITTING, Cohort, roster
from factorscreen.methods.class_model.moments import BLOCK_ROWS

LEAST_RETURNING = 15
"""History needs this many subjects with two sittings, and so does each calibrated length."""
LENGTHS = (1, 2, 3, 5, 8, 12, 20)


class Sittings:
    """Each sitting is represented by one curve, since a station may send no more than that."""

    def __init__(self, cohort: Cohort, usable: Bools) -> None:
        subjects = np.unique(cohort.subjects, return_inverse=True)[1]
        keys = subjects * (cohort.sittings.max(initial=0) + 1) + cohort.sittings
        dated = cohort.sittings != NO_SITTING
        candidates = np.flatnonzero(dated & usable)
        known, firsts = np.unique(keys[candidates], return_index=True)
        self.rows = candidates[firsts]
        """The representatives, by subject and then by time."""
        counts = np.bincount(subjects[self.rows], minlength=len(subjects))
        self.returning = int(np.count_nonzero(counts > 1))
        self._counts, self._starts = counts[subjects], (counts.cumsum() - counts)[subjects]
        self._places = known.searchsorted(keys) - self._starts
        # A suspect gets no longer history than the rest, or it alone would stand for its subject.
        self._others = np.where(dated, self._counts - 1, 0)
        self._subjects = subjects

    def deviations(self, take: Callable[[Ints], Floats], chosen: Bools) -> Iterator[Floats]:
        """In blocks, each `chosen` subject's sittings less their mean. `take` copies rows."""
        rows = self.rows[chosen[self.rows] & (self._counts[self.rows] > 1)]
        cuts = np.arange(len(rows))[::BLOCK_ROWS] - self._places[rows[::BLOCK_ROWS]]
        for part in np.split(rows, np.unique(cuts))[1:]:
            values, counts = take(part), self._counts[part]
            starts = np.flatnonzero(self._places[part] == 0)
            averaging = csr_array((1 / counts, np.arange(len(part)), np.append(starts, len(part))))
            values -= (averaging @ values).repeat(counts[starts], axis=0)
            yield values

    def repeats(self, chosen: Bools) -> int:
        """The degrees of freedom of those `deviations`."""
        return int(np.count_nonzero(self._places[self.rows[chosen[self.rows]]]))

    def trials(self) -> Iterator[tuple[Ints, Ints]]:
        """For each length, the rows that can have such a history, and row × visit of its rows.

        It is the subject's preceding sittings, going round to their last.
        """
        for length in LENGTHS:
            rows = np.flatnonzero(self._others >= length)
            if len(roster(self._subjects[rows])) < LEAST_RETURNING:
                return
            back = (self._places[rows, None] - np.arange(1, length + 1)) % self._counts[rows, None]
            yield rows, self.rows[self._starts[rows, None] + back]
