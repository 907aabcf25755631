"""Find the curves that a cohort holds more than once, which would count as several people."""

import numpy as np
import scipy

from factorscreen.arrays import Bools, Floats, Ints

LEAST_LEVELS = 8
"""Curves with fewer distinct values, such as counts or flat lines, can be equal by chance."""


def find_originals(curves: Floats, judged: Bools) -> Ints:
    """For each row, the first that holds the same curve: itself, unless it is a copy."""
    originals = np.arange(len(curves))
    checksums = np.ascontiguousarray(curves).view(np.int64).sum(axis=1)
    _, groups, sizes = np.unique(checksums, return_inverse=True, return_counts=True)
    first_rows: dict[bytes, int] = {}
    for row in np.flatnonzero((sizes[groups] > 1) & judged).tolist():
        if len(np.unique(curves[row])) >= min(LEAST_LEVELS, curves.shape[1]):
            originals[row] = first_rows.setdefault(curves[row].tobytes(), row)
    return originals


def merge_subjects(subjects: Ints, originals: Ints) -> Ints:
    """The subjects' codes, with one code for all those who share a curve."""
    if (subjects == subjects[originals]).all():
        return subjects
    size = int(subjects.max()) + 1
    links = scipy.sparse.coo_array(
        (np.ones(len(subjects)), (subjects, subjects[originals])), (size, size)
    )
    return scipy.sparse.csgraph.connected_components(links, directed=False)[1][subjects].astype(
        np.int64
    )
