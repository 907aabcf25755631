"""What the preparation takes, and what it makes."""

from typing import NamedTuple

from factorscreen.arrays import Floats, Ints


class Recordings(NamedTuple):
    """A block of a `SeriesSet`, as the plain arrays that compiled loops take."""

    values: Floats
    clock: Floats
    lengths: Ints
    onsets: Floats


class Prepared(NamedTuple):
    """One row a series. Of a row with faults, only `faults` has a meaning."""

    curves: Floats
    """The values at the model's times, variable after variable."""
    faults: Ints
    """A mask of `Fault`; 0 where the series can be judged."""
    parameters: Floats
    """The light-reflex `MEASURES`, as the mean over the eyes. NaN where one does not exist."""
    features: Floats
    """The `FEATURES`: noise-robust, always finite forms of the parameters, for the class model."""
    bridged: Floats
    """The share of the model's times that was filled in."""
    unsmoothed: Floats
    """`curves` before the low-pass, for the published rule. It may have no columns."""
